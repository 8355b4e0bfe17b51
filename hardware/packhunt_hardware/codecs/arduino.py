"""The text protocol of ros_arduino_bridge, and Andino's dialect of it. Nothing is checksummed."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

MAX_LINE_BYTES = 64
MAX_ARGUMENT = 32767
"""Both firmwares read arguments with a 16-bit `atoi`."""

END_LINE = b"?\r"
"""Ends a half-written request without adding a digit. Alone, it is an unknown command."""
STOP = b"m 0 0\r"
ASK_DIALECT = b"b\r"
ASK_TICKS = b"e\r"

_TICKS = re.compile(rb"(0|-?[1-9]\d{0,9}) (0|-?[1-9]\d{0,9})")


class Dialect(NamedTuple):
    name: str
    frame_s: float
    """The firmware holds a whole number of ticks in each control frame."""
    units_per_tick: int
    """The argument of `m` that asks for one tick a frame."""

    @property
    def max_ticks_per_s(self) -> float:
        return MAX_ARGUMENT // self.units_per_tick / self.frame_s

    def drive(self, left_ticks_per_s: float, right_ticks_per_s: float) -> bytes:
        return b"m %d %d\r" % (
            round(left_ticks_per_s * self.frame_s) * self.units_per_tick,
            round(right_ticks_per_s * self.frame_s) * self.units_per_tick,
        )


DIALECTS = {
    b"57600": Dialect("ros_arduino_bridge", 0.033, 1),
    b"Unknown command.": Dialect("Andino", 0.034, 30),  # It divides by 30, but waits 34 ms.
}
"""By their answers to `ASK_DIALECT`, which no damaged byte can turn into one another."""


def lines(pieces: Iterable[bytes]) -> Iterator[bytes]:
    pending = b""
    for piece in pieces:
        *whole, pending = (pending + piece).split(b"\r\n")
        pending = pending[-MAX_LINE_BYTES:]
        yield from (line[-MAX_LINE_BYTES:] for line in whole)


def ticks(pieces: Iterable[bytes], tolerance: float) -> tuple[int, int] | None:
    """The counts, if two replies in a row agree on them. Asking twice stands in for a checksum."""
    first = None
    for line in lines(pieces):
        if match := _TICKS.fullmatch(line):
            counts = int(match[1]), int(match[2])
            if first is not None:
                apart = max(abs(counts[0] - first[0]), abs(counts[1] - first[1]))
                return counts if apart <= tolerance else None
            first = counts
    return None
