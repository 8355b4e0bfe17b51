"""Reading users' YAML, whose aliases let a short file stand for a vast or endless one."""

from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.constructor import SafeConstructor
from ruamel.yaml.error import YAMLError

MAX_CHARACTERS = 1_000_000


class TooLarge(YAMLError):
    pass


class Bounded(SafeConstructor):
    def construct_document(self, node: Any) -> Any:
        """Measured first, since merge keys are copied out as the document is built."""
        pending, size = [node], 0
        while pending:
            item = pending.pop()
            parts = item if isinstance(item, tuple) else item.value  # A tuple is a key and value.
            size += len(parts)
            if size > MAX_CHARACTERS:
                raise TooLarge(
                    f"with its aliases spelt out, this has over {MAX_CHARACTERS:,} characters; "
                    "nest fewer of them"
                )
            if not isinstance(parts, str):
                pending += parts
        return super().construct_document(node)


def load_yaml(text: str | bytes, constructor: type[Bounded] = Bounded) -> Any:
    yaml = YAML(typ="safe", pure=True)
    yaml.Constructor = constructor
    return yaml.load(text)
