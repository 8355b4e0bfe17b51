"""The iRobot Create 2 Open Interface: bare commands, and a checksummed stream of sensors."""

import math
import struct
from collections.abc import Mapping
from typing import NamedTuple

START, SAFE, FULL = bytes([128]), bytes([131]), bytes([132])
PAUSE_STREAM = bytes([150, 0])
RESTORE_BAUD = bytes([129, 11])
STRAY_BAUDS = (300, 600)
"""One flipped bit turns a drive command into a change of rate, and its next byte picks these."""
FILLER = bytes(36)
"""Completes a command that was cut short. Zero is no opcode, so the rest is ignored."""

PASSIVE_MODE, SAFE_MODE, FULL_MODE = 1, 2, 3
BUMPS, WHEEL_DROPS = 0b0011, 0b1100
CHARGER_CABLE, HOME_BASE = 0b01, 0b10
CHARGING_STATES = (1, 2, 3)

STEP_MMPS = 28.5
MAX_MMPS = 17 * STEP_MMPS
"""The last whole step under the limit of 500."""

_FRAME_START = 19


class Sensors(NamedTuple):
    contacts: int
    cliff_left: int
    cliff_front_left: int
    cliff_front_right: int
    cliff_right: int
    charging_state: int
    millivolts: int
    charge_mah: int
    capacity_mah: int
    left_ticks: int
    right_ticks: int
    chargers: int
    mode: int
    virtual_wall: int
    """Unused, and last on purpose: a byte lost or gained in the last packet shifts no id, and can
    pass the checksum."""

    @property
    def cliff(self) -> bool:
        return any(
            (self.cliff_left, self.cliff_front_left, self.cliff_front_right, self.cliff_right)
        )


SENSOR_PACKETS = {
    **dict.fromkeys((7, 9, 10, 11, 12, 21), "B"),
    **dict.fromkeys((22, 25, 26), "H"),
    **dict.fromkeys((43, 44), "h"),
    **dict.fromkeys((34, 35, 13), "B"),
}
"""Each packet's id and `struct` code, in the order of `Sensors`."""


def drive(left_mmps: float, right_mmps: float) -> bytes:
    return struct.pack(">Bhh", 145, _nearest_step(right_mmps), _nearest_step(left_mmps))


def _nearest_step(speed_mmps: float) -> int:
    # Just above the step, so that the robot takes that step whether it rounds or truncates.
    steps = round(abs(speed_mmps) / STEP_MMPS)
    return int(math.copysign(math.ceil(steps * STEP_MMPS), speed_mmps))


class Stream:
    """Asks for some packets, and finds their frames in bytes that arrive in any pieces."""

    def __init__(self, packets: Mapping[int, str] = SENSOR_PACKETS) -> None:
        self._ids = tuple(packets)
        self._body = struct.Struct(">" + "".join("B" + code for code in packets.values()))
        self._start = bytes([_FRAME_START, self._body.size])
        self.request = bytes([148, len(packets), *packets])
        self.pending = b""

    def feed(self, data: bytes) -> list[tuple[int, ...]]:
        frames = []
        size = len(self._start) + self._body.size + 1
        self.pending += data
        while 0 <= (start := self.pending.find(self._start)) <= len(self.pending) - size:
            frame = self.pending[start : start + size]
            fields = self._body.unpack_from(frame, len(self._start))
            # Data can look like a start, and the checksum is one byte: the ids must match too.
            sound = sum(frame) % 256 == 0 and fields[::2] == self._ids
            if sound:
                frames.append(fields[1::2])
            self.pending = self.pending[start + (size if sound else 1) :]
        self.pending = self.pending[-(size - 1) :]
        return frames
