"""Decodes many messages of one type at once, into one array for each field that is asked for.

It walks the type's definition once, with an array of positions in place of one, so the cost in
Python is by the field and not by the message.
"""

from collections.abc import Collection
from copy import copy
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from packhunt.bags.definitions import ARRAY, BASE, NAME, Types, types_of
from packhunt.bags.storage.base import Buffer, Channel, Ints, numbers_at

ALIASES = {"bool": "u1", "byte": "u1", "char": "u1", "octet": "u1"}
CDR_HEADER_BYTES = 4
CDR_PADDING_BYTES = 3
MAX_NAMES = 1000
"""In one list of strings."""
MAX_ROUNDS = 4000
"""Of seeking the messages in one list, each of which finds at least one."""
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

    def take(self, rows: Ints) -> "Texts":
        return Texts(self.data, self.starts[rows], self.sizes[rows])

    def distinct(self) -> tuple[list[str], Ints]:
        """For names and frames, which repeat: those that there are, and which each message has."""
        along = np.arange(min(int(self.sizes.max(initial=1)), MAX_NAME_BYTES))
        letters = np.frombuffer(self.data, np.uint8).take(self.starts[:, None] + along, mode="clip")
        words = (letters * (along < self.sizes[:, None])).view(f"S{len(along)}")[:, 0]
        if (words == words[:1]).all():
            found, which = words[:1], np.zeros(len(words), np.int64)
        else:
            found, which = np.unique(words, return_inverse=True)
        return [word.decode(errors="replace") for word in found], which


class Items(NamedTuple):
    """A list of messages from each message, end to end."""

    fields: dict[str, Any]
    counts: Ints

    @property
    def firsts(self) -> Ints:
        return self.counts.cumsum() - self.counts

    @property
    def owners(self) -> Ints:
        """The message that each item is in."""
        return np.arange(len(self.counts)).repeat(self.counts)


def extract(
    channel: Channel, paths: Collection[str], data: Buffer, starts: Ints, ends: Ints
) -> tuple[dict[str, Any], NDArray[np.bool_]]:
    """The fields at dotted `paths` that the type has, and which messages fit the type.

    A list of strings comes as one `Texts` for each place in it, and a list of messages as
    `Items`. Raises ValueError if the definition is of no use.
    """
    types = types_of(channel.type, channel.encoding, channel.definition)
    walk = _Walk(types, channel.encoding == "cdr", paths, data, starts, ends)
    try:
        walk.message(channel.type, "")
    except (KeyError, TypeError, IndexError, RecursionError) as error:
        raise ValueError(f"{channel.type} cannot be decoded: {error!r}") from None
    return walk.found, walk.fits & (walk.at <= ends) & (ends - walk.at <= walk.padding)


class _Walk:
    def __init__(
        self,
        types: Types,
        cdr: bool,
        paths: Collection[str],
        data: Buffer,
        starts: Ints,
        ends: Ints,
    ) -> None:
        self._types, self._cdr, self._paths, self._data, self._ends = types, cdr, paths, data, ends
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
        if kind == NAME:
            return self.message(detail, path + ".")
        if kind == BASE:
            return self._text() if detail[0] == "string" else self._number(detail[0], wanted)
        item, length = detail
        counts = np.full(len(self.at), length) if kind == ARRAY else self._count()
        if item[0] == BASE and item[1][0] != "string":
            return self._numbers(item[1][0], counts, wanted)
        if item[0] != BASE:
            return self._messages(item[1], counts, path)
        self.fits &= counts <= MAX_NAMES
        return [self._text(counts > n) for n in range((counts * self.fits).max(initial=0))]

    def _messages(self, name: str, counts: Ints, path: str) -> Items:
        """Only the end of one tells where the next starts, but most are as long as the last.

        So each round guesses several starts, and keeps those that the ends before them bear out.
        """
        left, at = counts * self.fits, self.at.copy()
        strides, guesses = np.zeros_like(at), np.ones_like(at)
        all_owners, all_starts = [left[:0]], [left[:0]]
        for _ in range(MAX_ROUNDS):
            if not len(rows := np.flatnonzero(left)):
                break
            tried = np.minimum(left[rows], guesses[rows])
            firsts, owners = tried.cumsum() - tried, rows.repeat(tried)
            starts = at[owners] + strides[owners] * (np.arange(len(owners)) - firsts.repeat(tried))
            walk = self._part(name, owners, starts, ())
            wrong = np.append(False, (walk.at[:-1] != starts[1:]) | ~walk.fits[:-1]).cumsum()
            right = wrong == wrong[firsts].repeat(tried)
            found = np.add.reduceat(right, firsts, dtype=np.int64)
            lasts = firsts + found - 1
            all_owners.append(owners[right])
            all_starts.append(starts[right])
            self.fits[rows] &= walk.fits[lasts] & (walk.at[lasts] <= self._ends[rows])
            at[rows], strides[rows] = walk.at[lasts], walk.at[lasts] - starts[lasts]
            left[rows], guesses[rows] = (left[rows] - found) * self.fits[rows], 4 * found
        self.at, self.fits = at, self.fits & (left == 0)
        owners, starts = np.concatenate(all_owners), np.concatenate(all_starts)
        order = owners.argsort(kind="stable")
        paths = [p.removeprefix(path + ".") for p in self._paths if p.startswith(path + ".")]
        fields = self._part(name, owners[order], starts[order], paths).found if paths else {}
        return Items(fields, np.bincount(owners, minlength=len(counts)))

    def _part(self, name: str, owners: Ints, starts: Ints, paths: Collection[str]) -> "_Walk":
        walk = copy(self)
        walk.found, walk.at, walk.fits, walk._paths = {}, starts, np.ones(len(starts), bool), paths
        walk._ends, walk._origin = self._ends[owners], self._origin[owners]
        walk._big_endian = self._big_endian[owners]
        walk.message(name, "")
        return walk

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
