"""The messages in a sqlite3 file that is cut short, read page by page (sqlite.org/fileformat).

SQLite finds rows from the root of a tree whose inner pages are written after the leaves under
them, so a cut can hide from it most of the rows that are still there.
"""

import os
from collections.abc import Iterator
from contextlib import suppress
from typing import IO

from packhunt.bags.storage.base import Damage, Row

TABLE_LEAF = 13
# The size of an integer, by its serial type. Types 8 and 9 are the constants 0 and 1.
INTEGER_BYTES = {1: 1, 2: 2, 3: 3, 4: 4, 5: 6, 6: 8, 8: 0, 9: 0}


class Pages:
    def __init__(self, file: IO[bytes]) -> None:
        self._file, header = file, file.read(100)
        if len(header) < 100:
            raise Damage("is cut short")
        self._size = _number(header[16:18]) if header[16:18] != b"\0\1" else 1 << 16
        self._usable = self._size - header[20]
        self._file_bytes = file.seek(0, os.SEEK_END)
        self.cut = self._file_bytes < self._size * _number(header[28:32])

    def rows(self) -> Iterator[Row]:
        """Each whole message's topic id, time and bytes."""
        for number in range(2, self._file_bytes // self._size + 1):
            page = self._page(number)
            for cell in range(_number(page[3:5]) if page[0] == TABLE_LEAF else 0):
                # Rows of other tables, and rows whose end is lost, fail to parse.
                with suppress(IndexError, KeyError, ValueError):
                    yield _message(self._record(page, _number(page[8 + 2 * cell :][:2])))

    def _page(self, number: int) -> bytes:
        self._file.seek((number - 1) * self._size)
        return self._file.read(self._usable)

    def _record(self, page: bytes, at: int) -> bytes:
        size, at = _varint(page, at)
        _, at = _varint(page, at)
        most, least = self._usable - 35, (self._usable - 12) * 32 // 255 - 23
        if size <= most:
            return page[at : at + size]
        local = least + (size - least) % (self._usable - 4)
        local = local if local <= most else least
        record, following = bytearray(page[at : at + local]), _number(page[at + local :][:4])
        while following and len(record) < size <= self._file_bytes:
            page = self._page(following)
            record += page[4:]
            following = _number(page[:4])
        return bytes(record[:size])


def _message(record: bytes) -> Row:
    (body, at), types = _varint(record, 0), []
    while at < body:
        serial_type, at = _varint(record, at)
        types.append(serial_type)
    _, *integer_types, blob_type = types
    integers = []
    for serial_type in integer_types:
        end = at + INTEGER_BYTES[serial_type]
        integers.append(int.from_bytes(record[at:end], "big", signed=True) + (serial_type == 9))
        at = end
    topic_id, time_ns = integers
    if blob_type != 12 + 2 * (len(record) - at):
        raise ValueError("not a whole blob")
    return topic_id, time_ns, record[at:]


def _varint(data: bytes, at: int) -> tuple[int, int]:
    value = 0
    while data[at] & 0x80:
        value, at = value << 7 | data[at] & 0x7F, at + 1
    return value << 7 | data[at], at + 1


def _number(data: bytes) -> int:
    return int.from_bytes(data, "big")
