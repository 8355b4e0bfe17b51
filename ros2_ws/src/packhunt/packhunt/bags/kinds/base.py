"""What every kind of message shares. Strings are kept as indices into `Words`."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from packhunt.bags.columns import Texts

Columns = dict[str, NDArray[Any]]
Fields = dict[str, Any]

STAMP = ("header.stamp.sec", "header.stamp.nanosec")
FRAME, CHILD = "header.frame_id", "child_frame_id"
EFFORT = "effort of "
"""With a joint's name, the name of a column."""
OWNER = "owner"
"""In a table with a row for each item of a list: the row of the item's message."""


class Words(dict[str, int]):
    """Gives each new string the next number."""

    def __missing__(self, word: str) -> int:
        self[word] = len(self)
        return self[word]

    def of(self, texts: Texts) -> NDArray[np.int32]:
        found, which = texts.distinct()
        return np.array([self[word] for word in found], np.int32)[which]

    def frames(self, texts: Texts) -> NDArray[np.int32]:
        """tf takes a name with a slash before it for the same name."""
        found, which = texts.distinct()
        return np.array([self[word.strip("/")] for word in found], np.int32)[which]


class Kind(NamedTuple):
    name: str
    paths: tuple[str, ...]
    keep: Callable[[Fields, Words], Columns]
    """A column `fits`, if there is one, is false for messages that make no sense."""


def stamp(fields: Fields) -> Columns:
    if STAMP[0] not in fields:
        return {}
    return {"stamp_s": fields[STAMP[0]] + fields[STAMP[1]] * 1e-9}


def under(prefix: str, *paths: str) -> tuple[str, ...]:
    return tuple(prefix + path for path in paths)
