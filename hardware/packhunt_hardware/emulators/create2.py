"""An iRobot Create 2, after its Open Interface specification. It never cleans or docks itself."""

import math
import struct
import time
from pathlib import Path

from packhunt_hardware.emulators.bodies import Clock, Wheels
from packhunt_hardware.emulators.emulator import WheeledEmulator

OFF, PASSIVE, SAFE, FULL = range(4)
WHEEL_RADIUS_MM, TRACK_MM, TICKS_PER_TURN = 36.0, 235.0, 508.8
STEP_MMPS, MAX_MMPS = 28.5, 500
AT_REST_RADPS = 0.05
SLEEP_AFTER_S = 300.0
BAUDS = (300, 600, 1200, 2400, 4800, 9600, 14400, 19200, 28800, 38400, 57600, 115200)

_MODES = {
    **dict.fromkeys((128, 133, 134, 135, 136, 143), PASSIVE),
    **{130: SAFE, 131: SAFE, 132: FULL, 173: OFF},
}
_DATA_BYTES = {
    **dict.fromkeys((129, 138, 141, 142, 148, 149, 150, 165), 1),
    **dict.fromkeys((137, 145, 146, 163, 164), 4),
    **{139: 3, 140: 2, 144: 3, 162: 2, 167: 15, 168: 3},
}
"""By opcode. Songs and lists of packets then say how much more follows."""
_WIDE_PACKETS = {19, 20, 22, 23, *range(25, 32), 33, *range(39, 45), *range(46, 52), *range(54, 58)}
_PACKETS = range(7, 59)


class Create2Emulator(WheeledEmulator):
    _TICK_S = 0.015

    def __init__(
        self,
        body: Wheels | None = None,
        link: Path | None = None,
        *,
        mode_offset: int = 0,
        start_ticks: int = 0,
        clock: Clock = time.monotonic,
    ) -> None:
        """With a `mode_offset` of 1 it reports each mode one too high, as some units do."""
        self.cliff = self.wheel_drop = self.charger_cable = False
        """Set these to stage events. The body's `charging` stands for the Home Base."""
        self.capacity_mah = 2696
        self._mode_offset = mode_offset
        super().__init__(body, link, clock=clock)
        self._ticks = [float(start_ticks)] * 2

    def _power_on(self) -> None:
        self.baud, self.mode, self.asleep = 115200, OFF, False
        self._pending, self._stream, self._streaming = b"", b"", False
        self._ticks, self._directions = [0.0, 0.0], [1.0, 1.0]
        self._angles_rad, self._active_s = self.body.wheels_rad(), self._clock()
        self._requested_mmps = (0, 0)
        self._turn_wheels(0.0, 0.0)

    def _tick(self, now_s: float) -> bytes:
        self._count()
        self._keep_safe()
        if self.mode != PASSIVE or self._chargers():
            self._active_s = now_s
        elif now_s - self._active_s > SLEEP_AFTER_S:
            self._enter(OFF)
            self.asleep = True
        if not self._streaming:
            return b""
        body = self._report(self._stream, with_ids=True)[:255]
        frame = bytes([19, len(body)]) + body
        return frame + bytes([-sum(frame) % 256])

    def _count(self) -> None:
        """The encoders cannot sense direction. They take the command's, and count up at rest."""
        before_rad, self._angles_rad = self._angles_rad, self.body.wheels_rad()
        for side, commanded_radps in enumerate(self.speeds_radps):
            turned_rad = abs(self._angles_rad[side] - before_rad[side])
            if commanded_radps:
                self._directions[side] = math.copysign(1.0, commanded_radps)
            self._ticks[side] += self._directions[side] * turned_rad / math.tau * TICKS_PER_TURN
            if not commanded_radps and turned_rad < AT_REST_RADPS * self._TICK_S:
                self._directions[side] = 1.0

    def _keep_safe(self) -> None:
        over_edge = self.cliff and max(self.speeds_radps) > 0
        if self.mode == SAFE and (over_edge or self.wheel_drop or self._chargers()):
            self._enter(PASSIVE)

    def _chargers(self) -> int:
        return self.charger_cable + 2 * self.body.charging()

    def _enter(self, mode: int) -> None:
        self.mode = mode
        if mode in (OFF, PASSIVE):
            self._set_speeds(0, 0)
        if mode == OFF:
            self._streaming = False

    def _receive(self, data: bytes, now_s: float) -> bytes:
        if self.asleep:
            return b""
        said, self._active_s = b"", now_s
        self._pending += data
        while self._pending and len(self._pending) >= (size := self._command_size()):
            command, self._pending = self._pending[:size], self._pending[size:]
            said += self._obey(command[0], command[1:])
            self._keep_safe()
        return said

    def _command_size(self) -> int:
        opcode = self._pending[0]
        if self.mode == OFF:
            return 1
        size = 1 + _DATA_BYTES.get(opcode, 0)
        if len(self._pending) >= size:
            size += {140: 2, 148: 1, 149: 1}.get(opcode, 0) * self._pending[size - 1]
        return size

    def _obey(self, opcode: int, data: bytes) -> bytes:
        if opcode == 7:
            self._power_on()
            return b"bl-start\r\nRoomba by iRobot!\r\n"
        if self.mode == OFF and opcode != 128:
            return b""
        if opcode in _MODES:
            self._enter(_MODES[opcode])
        elif opcode == 129 and data[0] < len(BAUDS):
            self.baud = BAUDS[data[0]]
        elif opcode in (137, 145, 146) and self.mode in (SAFE, FULL):
            self._drive(opcode, *struct.unpack(">hh", data))
        elif opcode == 148:
            self._stream, self._streaming = data[1:], len(data) > 1
        elif opcode == 150:
            self._streaming = bool(data[0] and self._stream)
        elif opcode in (142, 149):
            return self._report(data if opcode == 142 else data[1:], with_ids=False)
        return b""

    def _drive(self, opcode: int, first: int, second: int) -> None:
        if opcode == 145:
            self._set_speeds(second, first)
        elif opcode == 146:
            self._set_speeds(second * MAX_MMPS / 255, first * MAX_MMPS / 255)
        elif second in (1, -1):  # Opcode 137 takes a speed and a radius, and these spin in place.
            self._set_speeds(-first * second, first * second)
        else:
            swing = 0.0 if second in (0, 32767, -32768) else TRACK_MM / 2 / second
            self._set_speeds(first * (1 - swing), first * (1 + swing))

    def _set_speeds(self, left_mmps: float, right_mmps: float) -> None:
        self._count()
        left, right = (round(min(max(v, -MAX_MMPS), MAX_MMPS)) for v in (left_mmps, right_mmps))
        self._requested_mmps = (left, right)
        self._turn_wheels(
            *(int(v / STEP_MMPS) * STEP_MMPS / WHEEL_RADIUS_MM for v in (left, right))
        )

    def _report(self, ids: bytes, with_ids: bool) -> bytes:
        level = min(max(self.body.charge(), 0.0), 1.0)
        charging = bool(self._chargers()) and self.mode <= PASSIVE
        values = {
            7: 0b0011 * self.body.bumped() + 0b1100 * self.wheel_drop,
            **dict.fromkeys((10, 11), int(self.cliff)),
            21: 2 * charging,
            22: round(13_200 + 3_200 * level),
            23: 1500 if charging else -200 - sum(map(abs, self._requested_mmps)),
            24: 25,
            25: round(self.capacity_mah * level),
            26: self.capacity_mah,
            34: self._chargers(),
            35: self.mode + self._mode_offset,
            41: self._requested_mmps[1],
            42: self._requested_mmps[0],
            43: round(self._ticks[0]),
            44: round(self._ticks[1]),
        }
        report = b""
        for id in ids:
            if id in _PACKETS:
                size = 2 if id in _WIDE_PACKETS else 1
                report += bytes([id] * with_ids) + (values.get(id, 0) % 256**size).to_bytes(
                    size, "big"
                )
        return report
