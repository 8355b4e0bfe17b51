"""Tables that are filled a few rows at a time, and read once.

Growing hundreds of arrays side by side fragments the heap, so their parts wait in one file.
"""

import os
from array import array
from typing import IO

import numpy as np

from packhunt.bags.kinds.base import EFFORT, Columns


class Spool:
    """One topic's table. A column is NaN or zero in the rows that came without it."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file, self._rows = file, 0
        self._blanks: Columns = {}
        self._parts: dict[str, array[int]] = {}
        """For each part of a column: its offset in the file, its first row and its length."""

    def append(self, columns: Columns) -> None:
        count = len(columns["logged_ns"])
        if any(v.shape[1:] != self._blanks.get(n, v).shape[1:] for n, v in columns.items()):
            columns = {n: columns[n] for n in ("logged_ns", "place")} | {
                "fits": np.zeros(count, bool)
            }
        offset = self._file.seek(0, os.SEEK_END)
        for name, values in columns.items():
            if name.startswith(EFFORT) and np.isnan(values).all():
                continue  # Another robot's joint, which came in the same batch.
            if name not in self._blanks:
                fill = np.nan if values.dtype.kind == "f" else 0
                self._blanks[name] = np.full((1, *values.shape[1:]), fill, values.dtype)
                self._parts[name] = array("q")
            self._parts[name].extend((offset, self._rows, count))
            offset += self._file.write(np.ascontiguousarray(values, self._blanks[name].dtype).data)
        self._rows += count

    def read(self) -> Columns:
        columns = {}
        for name, blank in self._blanks.items():
            columns[name] = column = blank.repeat(self._rows, axis=0)
            for offset, first, count in np.reshape(self._parts[name], (-1, 3)).tolist():
                self._file.seek(offset)
                part = np.frombuffer(self._file.read(count * blank.nbytes), blank.dtype)
                column[first : first + count] = part.reshape(count, *blank.shape[1:])
        return columns
