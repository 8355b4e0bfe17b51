"""ROS 2's files of parameters, in which a node's name, or `/**`, may head several sections."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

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


class Section(NamedTuple):
    node: str
    """Its full name, in which `*` stands for one part and `**` for any number."""
    parameters: dict[str, Any]

    def reaches(self, node: str) -> bool:
        wild = {"**": r"(/\w+)*", "*": r"/\w+"}
        parts = (wild.get(part, f"/{re.escape(part)}") for part in self.node.split("/")[1:])
        return bool(re.fullmatch("".join(parts), node))


def sections(data: Any, node: str = "") -> Iterator[Section]:
    """In the file's order."""
    for key, value in data.items() if isinstance(data, dict) else ():
        if key != HEADING:
            yield from sections(value, f"{node}/{str(key).partition(' ')[0].strip('/')}")
        elif isinstance(value, dict):
            yield Section(node, value)


def read(path: Path) -> list[Section]:
    return list(sections(reading.parsed(reading.locate(path, {}, NOUN), NOUN, Repeating)))
