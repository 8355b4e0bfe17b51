"""An OpenCR board with TurtleBot3's ROS 2 firmware, after that firmware's source."""

import math
import struct
import time
from pathlib import Path

from packhunt_hardware.codecs import protocol2
from packhunt_hardware.emulators.bodies import Clock, Wheels
from packhunt_hardware.emulators.emulator import WheeledEmulator
from packhunt_hardware.emulators.receiver import Receiver
from packhunt_hardware.errors import SettingError
from packhunt_hardware.odometry import wrapped

ROBOTS = {"burger": (1, 0.160, 61, 265), "waffle": (2, 0.287, 77, 330)}
"""The code at address 2, the track in m, the motors' rpm, and their Velocity Limit."""
ID = 200
WHEEL_RADIUS_M = 0.033
UNIT_RADPS = 0.229 * math.tau / 60
UNITS_PER_MPS = 1263.632956882
MAX_UNITS = 337
"""The board's own clamp, which is above what either kind of servo accepts."""
HEARTBEAT_TIMEOUT_S = 0.5
CUTOFF_V, CUTOFF_AFTER_S = 11.0, 6.0
BOOT_GRACE_S = 2.0
"""How much later the cut comes when the battery is flat from the start."""
STALLED_LOOP_S = 0.5
"""A loop reads the servos five times, and waits 0.1 s each time that they have no power."""
MAX_WAITING_PACKETS = 100
"""A guess."""
CALIBRATION_S = 5.0
TABLE_BYTES = 512

_ITEMS = {
    **dict.fromkeys((6, 14, 15, 18, 19, 26, 27, 28, 29, 50, 59, 148, 149), 1),
    0: 2,
    **dict.fromkeys((2, 10, 42, 46, *range(60, 112, 4), *range(120, 144, 4)), 4),
    **dict.fromkeys(range(150, 182, 4), 4),
}
"""Sizes, by address."""
_BAD_INSTRUCTION, _OUT_OF_RANGE, _TOO_SHORT, _NO_ACCESS = 2, 4, 5, 7


class OpenCREmulator(WheeledEmulator):
    baud = 1_000_000
    _TICK_S = 0.02

    def __init__(
        self,
        body: Wheels | None = None,
        link: Path | None = None,
        *,
        model: str = "burger",
        motors: bool = True,
        switched_on: bool = True,
        start_ticks: int = 0,
        clock: Clock = time.monotonic,
    ) -> None:
        if model not in ROBOTS:
            raise SettingError(f"model is {model!r}; give {' or '.join(ROBOTS)}")
        self._code, self._track_m, rpm, self._limit_units = ROBOTS[model]
        self._max_mps = WHEEL_RADIUS_M * rpm * math.tau / 60
        self.motors = motors
        """Whether the motors' cables are in when the board starts."""
        self.switched_on = switched_on
        """False leaves the board on USB power alone, which does not reach the motors."""
        self.refused_goals = 0
        """Wheel goals that were over a servo's limit. The board sends two every 20 ms."""
        super().__init__(body, link, clock=clock)
        self._offsets = [start_ticks - ticks for ticks in self._body_ticks()]

    def _power_on(self) -> None:
        self._table = bytearray(TABLE_BYTES)
        self._receiver = Receiver()
        self._put(0, "HIB", 0x5000, self._code, 5)
        found = self.motors and self.switched_on
        self._put(18, "b", 0 if found else -1)
        self._put(80, "f", 9.81)
        self._put(96, "f", 1.0)
        self._put(148, "BB", found, found)
        self._torque, self._powered = found, self.switched_on
        self._goal_units = [0, 0]
        self._waiting: list[protocol2.Packet] = []
        self._goal_mps = self._goal_radps = 0.0
        self._beat, self._beat_s = 0, -math.inf
        self._booted_s = self._looped_s = self._busy_until_s = self._clock()
        self._charged_s = self._booted_s + BOOT_GRACE_S
        self._measured = (self._booted_s, self.body.wheels_rad())
        self._overdue = b""
        self._fold_positions()
        self._turn_wheels(0.0, 0.0)

    def _tick(self, now_s: float) -> bytes:
        if now_s < self._busy_until_s:
            return b""
        if self._stalled() and now_s - self._looped_s < STALLED_LOOP_S:
            return b""
        self._looped_s = now_s
        alive = now_s - self._beat_s < HEARTBEAT_TIMEOUT_S or bool(self._table[14])
        if not alive:
            self._goal_mps = self._goal_radps = 0.0
        self._put(10, "I", int((now_s - self._booted_s) * 1000) % 2**32)
        self._put(15, "B", alive)
        self._put(28, "B", self.body.bumped())
        self._watch_battery(now_s)
        self._put(149, "B", self._torque)
        # Without power, the speeds and positions in the table stay as they were last read.
        if self._table[148] and self._powered:
            self._read_motors(now_s)
            self._send_goals()
        self._turn_wheels(*(units * UNIT_RADPS * self._torque for units in self._goal_units))
        said, self._overdue = self._overdue, b""
        return said + self._serve(1 if self._stalled() else len(self._waiting), now_s)

    def _stalled(self) -> bool:
        return bool(self._table[148]) and not self._powered

    def _send_goals(self) -> None:
        swing_mps = _single(self._goal_radps * _single(self._track_m)) / 2
        for side, speed_mps in enumerate((self._goal_mps - swing_mps, self._goal_mps + swing_mps)):
            units = int(_clamp(_single(_single(speed_mps) * _single(UNITS_PER_MPS)), MAX_UNITS))
            if abs(units) <= self._limit_units:
                self._goal_units[side] = units
            else:  # The servo keeps its last goal, and a Sync Write has no reply to say so.
                self.refused_goals += 1

    def _watch_battery(self, now_s: float) -> None:
        charge = self.body.charge()
        battery_v = CUTOFF_V + 1.6 * charge if charge > 0 else CUTOFF_V - 0.1
        volts = battery_v if self.switched_on else 0.0
        self._put(42, "I", round(volts * 100))
        if volts >= 10.5:
            self._put(46, "I", int((volts - 10.5) / 1.8 * 10_000))
        if volts >= CUTOFF_V:
            if not self._powered:
                self._fold_positions()
            self._charged_s, self._powered = now_s, True
        elif not self.switched_on or now_s - self._charged_s >= CUTOFF_AFTER_S:
            self._powered = self._torque = False
            self._goal_units = [0, 0]

    def _body_ticks(self) -> list[int]:
        return [round(angle_rad / math.tau * 4096) for angle_rad in self.body.wheels_rad()]

    def _fold_positions(self) -> None:
        """A servo that starts knows its angle, but not its whole turns."""
        self._offsets = [ticks % 4096 - ticks for ticks in self._body_ticks()]

    def _read_motors(self, now_s: float) -> None:
        then_s, before_rad = self._measured
        angles_rad = self.body.wheels_rad()
        self._measured = (now_s, angles_rad)
        for side, ticks in enumerate(self._body_ticks()):
            radps = (angles_rad[side] - before_rad[side]) / max(now_s - then_s, self._TICK_S / 2)
            self._put(128 + 4 * side, "i", round(_clamp(radps / UNIT_RADPS, 1023)))
            self._put(136 + 4 * side, "i", wrapped(ticks + self._offsets[side], 32))

    def _receive(self, data: bytes, now_s: float) -> bytes:
        if now_s < self._busy_until_s:
            return b""
        heard = self._receiver.feed(data, now_s)
        self._waiting += [packet for packet in heard if packet.intact and packet.id == ID]
        if self._stalled():
            del self._waiting[MAX_WAITING_PACKETS:]
            return b""
        return self._serve(len(self._waiting), now_s)

    def _serve(self, count: int, now_s: float) -> bytes:
        """The board takes one packet in each loop, which shows only when its loop is slow."""
        packets, self._waiting = self._waiting[:count], self._waiting[count:]
        said = b""
        for packet in packets:
            reply = protocol2.status(ID, *self._obey(packet, now_s))
            if now_s < self._busy_until_s:
                self._overdue = reply
                break
            said += reply
        return said

    def _obey(self, packet: protocol2.Packet, now_s: float) -> tuple[int, bytes]:
        """The error number and the data of the reply."""
        address, rest = int.from_bytes(packet.params[:2], "little"), packet.params[2:]
        if packet.instruction == protocol2.PING:
            return 0, bytes(self._table[0:2] + self._table[6:7])
        if packet.instruction == protocol2.READ:
            if len(rest) != 2:
                return _TOO_SHORT, b""
            return self._read(address, int.from_bytes(rest, "little"))
        if packet.instruction == protocol2.WRITE:
            return self._write(address, rest, now_s) if rest else _TOO_SHORT, b""
        return _BAD_INSTRUCTION, b""

    def _read(self, start: int, size: int) -> tuple[int, bytes]:
        if size > TABLE_BYTES:
            return _OUT_OF_RANGE, b""
        data = bytearray(size)
        for address, end in _covered(start, size):
            data[address - start : end - start] = self._table[address:end]
        return 0, bytes(data)

    def _write(self, start: int, data: bytes, now_s: float) -> int:
        for address, end in _covered(start, len(data)):
            if address < 10:
                return _NO_ACCESS
            self._table[address:end] = data[address - start : end - start]
            value = int.from_bytes(self._table[address:end], "little", signed=True)
            if address == 19 and value != self._beat:
                self._beat, self._beat_s = value, now_s
            elif address == 59 and value:
                self._busy_until_s, self._table[59] = now_s + CALIBRATION_S, 0
            elif address == 149:
                self._torque = bool(value and self._table[148] and self._powered)
            elif address == 150:
                self._goal_mps = _command(value, self._max_mps)
            elif address == 170:
                self._goal_radps = _command(value, self._max_mps / (self._track_m / 2))
        return 0

    def _put(self, address: int, format: str, *values: float) -> None:
        struct.pack_into("<" + format, self._table, address, *values)


def _covered(start: int, size: int) -> list[tuple[int, int]]:
    """The board passes over any item that a request does not cover whole."""
    return [
        (at, at + length) for at, length in _ITEMS.items() if start <= at <= start + size - length
    ]


def _command(hundredths: int, limit: float) -> float:
    return _single(_clamp(hundredths * _single(0.01), limit))


def _single(value: float) -> float:
    """The firmware computes in 32-bit floats."""
    return float(struct.unpack("f", struct.pack("f", value))[0])


def _clamp(value: float, limit: float) -> float:
    return min(max(value, -limit), limit)
