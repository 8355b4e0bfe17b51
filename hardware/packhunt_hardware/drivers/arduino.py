"""A base whose motors hang on an Arduino that runs ros_arduino_bridge or Andino's firmware."""

import math

from packhunt_hardware.codecs import arduino
from packhunt_hardware.drivers.base import REPLY_TIMEOUT_S, Base, Sample
from packhunt_hardware.errors import NoReplyError, SettingError
from packhunt_hardware.geometry import Geometry, Pair
from packhunt_hardware.port import Port
from packhunt_hardware.runaway import RunawayWatch

DEFAULT_LIMIT_MPS = 1.0
"""The firmware knows nothing of its motors, so this holds unless the geometry gives a limit."""
AGREEMENT_TURNS = 0.005
"""More than a wheel turns between two replies, which are under 2 ms apart."""


class Arduino(Base):
    own_timeout_s = 3.0
    """Andino's. ros_arduino_bridge stops after 2 s."""

    _BAUD = _HALT_BAUD = 57600
    _HALT = arduino.END_LINE + arduino.STOP
    _RATE_HZ = 30.0  # The firmware's own control rate.

    def _check_description(self, geometry: Geometry | None) -> None:
        if geometry is None or geometry.ticks_per_turn is None:
            raise SettingError(
                f"{self.port}: an Arduino does not know its robot; "
                "give a geometry with wheel_radius_m, track_m and ticks_per_turn"
            )
        self._geometry, self._ticks_per_turn = geometry, geometry.ticks_per_turn

    def _identify(self, port: Port) -> str:
        for line in arduino.lines(port.ask(self._HALT + arduino.ASK_DIALECT, 2 * REPLY_TIMEOUT_S)):
            if line in arduino.DIALECTS:
                self._dialect = arduino.DIALECTS[line]
                self._read_ticks(port, b"")
                return f"Arduino, {self._dialect.name} firmware"
        raise _no_reply()

    def _prepare(self, port: Port) -> None:
        super()._prepare(port)
        self._watches, self._problem = {"left": RunawayWatch(), "right": RunawayWatch()}, ""

    def _measures(self) -> tuple[Geometry, float]:
        geometry = self._geometry
        motors_radps = geometry.max_wheel_radps or DEFAULT_LIMIT_MPS / geometry.wheel_radius_m
        protocol_radps = self._dialect.max_ticks_per_s / self._ticks_per_turn * math.tau
        return geometry, min(motors_radps, protocol_radps)

    def _drive(self, port: Port, wheels_radps: Pair) -> Sample:
        left, right = (radps / math.tau * self._ticks_per_turn for radps in wheels_radps)
        ticks = self._read_ticks(port, self._dialect.drive(left, right))
        if ticks == (0, 0):  # The board may have restarted, from counts too small to betray it.
            self._odometry.restart(self._geometry, self._COUNTER_BITS)
        self._watch_wheels(wheels_radps)
        return Sample(ticks, problem=self._problem)

    def _watch_wheels(self, wheels_radps: Pair) -> None:
        """The fault lasts until the next connection: each new try would be another lunge."""
        radius_m = self._geometry.wheel_radius_m
        step_radps = math.tau / self._ticks_per_turn / self._dialect.frame_s
        for (side, watch), told_radps, seen_radps in zip(
            self._watches.items(), wheels_radps, self._odometry.wheels_radps, strict=True
        ):
            told_mps = told_radps * radius_m if abs(told_radps) >= step_radps else 0.0
            if watch.update(told_mps, seen_radps * radius_m, 1 / self.rate_hz):
                self._problem = (
                    f"the {side} wheel does not turn as told; free it, or check the motors' power "
                    "and the encoder's wiring, then unplug the board and plug it in again"
                )

    def _read_ticks(self, port: Port, before: bytes) -> tuple[int, int]:
        pieces = port.ask(before + 2 * arduino.ASK_TICKS, REPLY_TIMEOUT_S)
        ticks = arduino.ticks(pieces, tolerance=1 + AGREEMENT_TURNS * self._ticks_per_turn)
        if ticks is None:
            raise _no_reply()
        return ticks


def _no_reply() -> NoReplyError:
    return NoReplyError(
        "no Arduino motor bridge answers; give it 2 s to start, then check the port, "
        "and that it runs ros_arduino_bridge or Andino's firmware at 57600 baud"
    )
