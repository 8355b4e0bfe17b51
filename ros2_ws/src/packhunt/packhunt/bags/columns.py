"""Decodes many messages of one type at once, into one array for each field that is asked for.

It walks the type's definition once, with an array of positions in place of one, so the cost in
Python is by the field and not by the message.
"""

from collections.abc import Collection
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from rosbags.interfaces import Nodetype

from packhunt.bags.definitions import types_of
from packhunt.bags.storage.base import Buffer, Channel, Ints, numbers_at

ALIASES = {"bool": "u1", "byte": "u1", "char": "u1", "octet": "u1"}
CDR_HEADER_BYTES = 4
CDR_PADDING_BYTES = 3
MAX_NAMES = 1000
"""In one list of strings."""
MAX_MESSAGES = 32
"""In one list of messages."""
MAX_NAME_BYTES = 200
ALL = slice(None)


class Numbers(NamedTuple):
    """A list of numbers from each message, end to end."""

    values: NDArray[Any]
    counts: Ints


class Texts(NamedTuple):
    """A string from each message, left where it is until it is needed."""

    data: Buffer
    starts: Ints
    sizes: Ints

    def each(self, rows: Ints | slice = ALL) -> list[Buffer]:
        data, starts, ends = self.data, self.starts[rows], (self.starts + self.sizes)[rows]
        return [data[a:b] for a, b in zip(starts.tolist(), ends.tolist(), strict=True)]

    def distinct(self) -> tuple[list[str], Ints]:
        """For names and frames, which repeat: those that there are, and which each message has."""
        along = np.arange(np.clip(self.sizes.max(), 1, MAX_NAME_BYTES))
        letters = np.frombuffer(self.data, np.uint8).take(self.starts[:, None] + along, mode="clip")
        words = (letters * (along < self.sizes[:, None])).view(f"S{len(along)}")[:, 0]
        found, which = np.unique(words, return_inverse=True)
        return [word.decode(errors="replace") for word in found], which


def extract(
    channel: Channel, paths: Collection[str], data: Buffer, starts: Ints, ends: Ints
) -> tuple[dict[str, Any], NDArray[np.bool_]]:
    """The fields at dotted `paths` that the type has, and which messages fit the type.

    A list of strings comes as one `Texts` for each place in it. Raises ValueError if the
    definition is of no use.
    """
    walk = _Walk(channel, paths, data, starts, ends)
    try:
        walk.message(channel.type, "")
    except (KeyError, TypeError, IndexError, RecursionError) as error:
        raise ValueError(f"{channel.type} cannot be decoded: {error!r}") from None
    return walk.found, walk.fits & (walk.at <= ends) & (ends - walk.at <= walk.padding)


class _Walk:
    def __init__(
        self, channel: Channel, paths: Collection[str], data: Buffer, starts: Ints, ends: Ints
    ) -> None:
        self._types = types_of(channel.type, channel.encoding, channel.definition)
        self._paths, self._data, self._ends = paths, data, ends
        self._cdr = channel.encoding == "cdr"
        self.found: dict[str, Any] = {}
        self.at, self.padding = starts, 0
        self.fits = np.ones(len(starts), bool)
        self._big_endian = ~self.fits
        if self._cdr:
            form = self._peek(">u2")
            self.fits, self._big_endian = form <= 1, form == 0
            self.at, self.padding = starts + CDR_HEADER_BYTES, CDR_PADDING_BYTES
        self._origin, self._swap = self.at, self._big_endian.any()

    def message(self, name: str, prefix: str) -> None:
        for field, node in self._types[name][1]:
            if (value := self._field(node, prefix + field)) is not None:
                self.found[prefix + field] = value

    def _field(self, node: Any, path: str) -> Any:
        kind, detail = node
        wanted = path in self._paths
        if kind == Nodetype.NAME:
            return self.message(detail, path + ".")
        if kind == Nodetype.BASE:
            return self._text() if detail[0] == "string" else self._number(detail[0], wanted)
        item, length = detail
        counts = np.full(len(self.at), length) if kind == Nodetype.ARRAY else self._count()
        if item[0] == Nodetype.BASE and item[1][0] != "string":
            return self._numbers(item[1][0], counts, wanted)
        if item[0] != Nodetype.BASE:
            return self._messages(item[1], counts, path)
        self.fits &= counts <= MAX_NAMES
        return [self._text(counts > n) for n in range((counts * self.fits).max())]

    def _messages(self, name: str, counts: Ints, path: str) -> Ints:
        """Their fields go under their places, as in `status.0.name`."""
        self.fits &= counts <= MAX_MESSAGES
        for place in range((counts * self.fits).max()):
            at, fits, present = self.at, self.fits.copy(), counts > place
            self.message(name, f"{path}.{place}.")
            self.at, self.fits = np.where(present, self.at, at), np.where(present, self.fits, fits)
        return counts

    def _number(self, name: str, wanted: bool = True) -> NDArray[Any] | None:
        dtype = np.dtype(ALIASES.get(name, name))
        self.at = self._aligned(dtype.itemsize)
        values = self._peek(dtype.str) if wanted else None
        self.at = self.at + dtype.itemsize
        if values is not None and self._swap:
            return np.where(self._big_endian, values.byteswap(), values)
        return values

    def _count(self, present: Any = True) -> Ints:
        """Never more than the bytes that are left, whatever a damaged message claims."""
        before, counts = self.at, np.asarray(self._number("uint32"), np.int64) * present
        self.at = np.where(present, self.at, before)
        self.fits &= counts <= self._ends - self.at
        return counts * self.fits

    def _text(self, present: Any = True) -> Texts:
        sizes = self._count(present)
        starts, self.at = self.at, self.at + sizes
        return Texts(self._data, starts, np.maximum(sizes - self._cdr, 0))  # CDR's ends in a zero.

    def _numbers(self, name: str, counts: Ints, wanted: bool) -> Numbers | None:
        dtype = np.dtype(ALIASES.get(name, name))
        starts = np.where(counts > 0, self._aligned(dtype.itemsize), self.at)
        self.at = starts + counts * dtype.itemsize
        self.fits &= self.at <= self._ends
        if not wanted:
            return None
        counts, view = counts * self.fits, memoryview(self._data)
        spans = zip(starts.tolist(), (starts + counts * dtype.itemsize).tolist(), strict=True)
        values = np.frombuffer(b"".join([view[a:b] for a, b in spans]), dtype)
        if self._swap:
            values = np.where(self._big_endian.repeat(counts), values.byteswap(), values)
        return Numbers(values, counts)

    def _aligned(self, size: int) -> Ints:
        return self.at + (self._origin - self.at & size - 1) if self._cdr else self.at

    def _peek(self, dtype: str) -> NDArray[Any]:
        last = len(self._data) - np.dtype(dtype).itemsize
        if last < 0:
            return np.zeros(len(self.at), dtype)
        return numbers_at(self._data, dtype, np.minimum(self.at, last))
