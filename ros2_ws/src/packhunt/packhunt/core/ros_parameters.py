"""ROS 2's files of parameters, in which a node's name, or `/**`, may head several sections."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ruamel.yaml.nodes import MappingNode, ScalarNode

from packhunt.core import reading
from packhunt.core.bounded_yaml import Bounded

HEADING, NOUN = "ros__parameters", "file of parameters"


class Repeating(Bounded):
    def construct_document(self, node: Any) -> Any:
        """Sections are told apart by their place, as YAML allows each key only once."""
        for place, (key, _) in enumerate(node.value if isinstance(node, MappingNode) else ()):
            if isinstance(key, ScalarNode) and key.value != HEADING:
                key.value = f"{key.value} {place}"
        return super().construct_document(node)


def sections(data: Any) -> Iterator[dict[str, Any]]:
    """The parameters of each node, in the file's order."""
    for key, value in data.items() if isinstance(data, dict) else ():
        if key != HEADING:
            yield from sections(value)
        elif isinstance(value, dict):
            yield value


def read(path: Path) -> list[dict[str, Any]]:
    return list(sections(reading.parsed(reading.locate(path, {}, NOUN), NOUN, Repeating)))
