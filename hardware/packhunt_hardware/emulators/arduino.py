"""An Arduino with ros_arduino_bridge or with Andino's firmware, after their sources.

The speed loop is taken as perfect: the wheels get their set speed, and gains change nothing.
"""

import math
import re
import time
from abc import abstractmethod
from pathlib import Path
from typing import ClassVar

from packhunt_hardware.emulators.bodies import Clock, Wheels
from packhunt_hardware.emulators.emulator import WheeledEmulator
from packhunt_hardware.errors import check_positive
from packhunt_hardware.odometry import wrapped

BOOT_S = 2.0
FULL_PWM_RADPS = 35.0
"""A guess at a small gearmotor. No command turns a wheel faster."""
MAX_LINE_BYTES = 64


class ArduinoEmulator(WheeledEmulator):
    baud = 57600

    _TICKS_PER_TURN: ClassVar[float]
    _AUTO_STOP_S: ClassVar[float]

    def __init__(
        self,
        body: Wheels | None = None,
        link: Path | None = None,
        *,
        ticks_per_turn: float | None = None,
        resets_on_open: bool = True,
        start_ticks: int = 0,
        clock: Clock = time.monotonic,
    ) -> None:
        """A board that `resets_on_open`, as most do, is then deaf for `faults.boot_s`."""
        check_positive(ticks_per_turn=ticks_per_turn, optional=True)
        self.ticks_per_turn = ticks_per_turn or self._TICKS_PER_TURN
        self._resets_on_open, self._start_ticks = resets_on_open, start_ticks
        super().__init__(body, link, clock=clock)
        self.faults.boot_s = BOOT_S if resets_on_open else 0.0

    @abstractmethod
    def _answer(self, line: bytes, now_s: float) -> list[str]:
        """Obey one request, and give the lines of the reply."""

    def _power_on(self) -> None:
        self._line, self._fed_s = b"", -math.inf
        self._origin_rad = self.body.wheels_rad()
        self._turn_wheels(0.0, 0.0)

    def _on_open(self) -> None:
        if self._resets_on_open:
            self._power_on()

    def _tick(self, now_s: float) -> bytes:
        if now_s - self._fed_s > self._AUTO_STOP_S:
            self._turn_wheels(0.0, 0.0)
        return b""

    def _receive(self, data: bytes, now_s: float) -> bytes:
        *lines, rest = (self._line + data).split(b"\r")
        self._line = rest[:MAX_LINE_BYTES]
        replies = [reply for line in lines for reply in self._answer(line[:MAX_LINE_BYTES], now_s)]
        return "".join(f"{reply}\r\n" for reply in replies).encode()

    def _counts(self) -> str:
        turns = [
            (angle_rad - origin_rad) / math.tau
            for angle_rad, origin_rad in zip(self.body.wheels_rad(), self._origin_rad, strict=True)
        ]
        return " ".join(
            str(wrapped(round(turn * self.ticks_per_turn) + self._start_ticks, 32))
            for turn in turns
        )

    def _zero_counts(self) -> None:
        self._origin_rad, self._start_ticks = self.body.wheels_rad(), 0

    def _hold(self, left_ticks: int, right_ticks: int) -> None:
        """Turn by this many ticks in each control frame."""
        full_ticks = FULL_PWM_RADPS / math.tau * self.ticks_per_turn * self._TICK_S
        self._throttle(left_ticks / full_ticks, right_ticks / full_ticks)

    def _throttle(self, *shares: float) -> None:
        self._turn_wheels(*(min(max(share, -1.0), 1.0) * FULL_PWM_RADPS for share in shares))


class BridgeEmulator(ArduinoEmulator):
    _TICK_S, _TICKS_PER_TURN, _AUTO_STOP_S = 0.033, 1920, 2.0

    def _answer(self, line: bytes, now_s: float) -> list[str]:
        word, first, second = [*line.split(b" ", 2), b"", b""][:3]
        # Each character before the first space overwrites the command, and later spaces vanish.
        command, left, right = word[-1:], _atoi(first), _atoi(second.replace(b" ", b""))
        if command == b"e":
            return [self._counts()]
        if command == b"b":
            return [str(self.baud)]
        if command in (b"a", b"d", b"p"):
            return ["0"]
        if command == b"m":
            self._fed_s = now_s
            self._hold(left, right)
        elif command == b"o":
            self._fed_s = now_s
            self._throttle(left / 255, right / 255)
        elif command == b"r":
            self._zero_counts()
        elif command not in (b"u", b"c", b"w", b"x"):
            return ["Invalid Command"]
        return ["OK"]


class AndinoEmulator(ArduinoEmulator):
    # A frame ends once more than 33 whole milliseconds have passed since the last.
    _TICK_S, _TICKS_PER_TURN, _AUTO_STOP_S = 0.034, 585, 3.0

    def _answer(self, line: bytes, now_s: float) -> list[str]:
        command, *words = [word for word in line.replace(b"\n", b"").split(b" ") if word] or [b""]
        numbers = [_atoi(word) for word in words]
        if len(numbers) < {b"m": 2, b"o": 2, b"u": 1, b"a": 1, b"d": 1}.get(command, 0):
            return []
        if command == b"e":
            return [self._counts()]
        if command in (b"a", b"d"):
            return ["0"]
        if command == b"u":
            gains = [*map(_atoi, words[0].split(b":")), 0, 0, 0][:4]
            return ["PID Updated: " + " ".join(map(str, gains)), "OK"]
        if command == b"m":
            self._fed_s = now_s
            self._hold(int(numbers[0] / 30), int(numbers[1] / 30))
        elif command == b"o":
            self._throttle(numbers[0] / 255, numbers[1] / 255)
        elif command == b"r":
            self._zero_counts()
        else:
            return ["Unknown command."]
        return ["OK"]

    def _tick(self, now_s: float) -> bytes:
        said = super()._tick(now_s)
        # Its timer starts again after each stop, so `o` runs until the next one.
        if now_s - self._fed_s > self._AUTO_STOP_S:
            self._fed_s = now_s
        return said


def _atoi(text: bytes) -> int:
    """C's, on a 16-bit processor."""
    match = re.match(rb"\s*([-+]?\d+)", text)
    return wrapped(int(match[1]), 16) if match else 0
