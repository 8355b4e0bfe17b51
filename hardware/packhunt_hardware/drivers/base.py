"""What the two-wheeled bases share: commands, saturation, odometry and readings."""

import math
import time
from abc import abstractmethod
from collections.abc import Callable
from dataclasses import replace
from typing import ClassVar, NamedTuple

from packhunt_hardware.drivers.driver import Driver
from packhunt_hardware.errors import HardwareError, NoReplyError
from packhunt_hardware.geometry import Geometry, Pair
from packhunt_hardware.odometry import Odometry
from packhunt_hardware.port import Port

REPLY_TIMEOUT_S = 0.06
GEOMETRY_TOLERANCE = 0.12
"""Wider than calibration moves a measure, and narrower than the gap between robots."""
SHORT_GAP_S = 1.5
"""After a silence shorter than this, on a port that stayed open, the counts are still good."""


class BaseReading(NamedTuple):
    x_m: float
    y_m: float
    yaw_rad: float
    """From -pi to pi. The pose starts at zero, and neither an unplug nor a restart moves it."""
    speed_mps: float
    turn_radps: float
    wheels_rad: tuple[float, float]
    battery_v: float
    """NaN if unmeasured."""
    charge: float
    """0 to 1, where 0 is the point at which the robot stops. NaN if unmeasured."""
    charging: bool
    bumped: bool


class Sample(NamedTuple):
    """What a device says in one exchange."""

    ticks: tuple[int, int]
    wheels_radps: Pair | None = None
    battery_v: float = math.nan
    charge: float = math.nan
    charging: bool = False
    bumped: bool = False
    problem: str = ""


class Base(Driver[Pair, BaseReading]):
    _BAUD: ClassVar[int]
    _RATE_HZ: ClassVar[float] = 50.0
    _COUNTER_BITS: ClassVar[int] = 32
    _PATIENCE_S = 0.5

    def __init__(
        self,
        port: str,
        geometry: Geometry | None = None,
        on_reading: Callable[[BaseReading], None] | None = None,
        *,
        command_timeout_s: float = 0.25,
    ) -> None:
        super().__init__(port, self._BAUD, self._RATE_HZ, command_timeout_s, on_reading)
        self._check_description(geometry)
        self._described = geometry
        self._odometry = Odometry()
        self._commanded_radps = 0.0
        self._counted_on: Port | None = None
        self._counted_s = -math.inf

    def command(self, speed_mps: float, turn_radps: float) -> None:
        """Drive like this, for `command_timeout_s` at most. Positive is forward and left."""
        finite = math.isfinite(speed_mps) and math.isfinite(turn_radps)
        self._want((float(speed_mps), float(turn_radps)) if finite else None)

    def _check_description(self, geometry: Geometry | None) -> None:
        """Raise `SettingError` if the device needs to be told more."""

    @abstractmethod
    def _measures(self) -> tuple[Geometry, float]:
        """The device's nominal geometry, and the fastest its wheels may turn in rad/s."""

    @abstractmethod
    def _drive(self, port: Port, wheels_radps: Pair) -> Sample:
        """Set the wheels' speeds and read the sensors, or raise `NoReplyError`."""

    def _prepare(self, port: Port) -> None:
        own, self._limit_radps = self._measures()
        described = self._described or own
        for name in ("wheel_radius_m", "track_m", "ticks_per_turn"):
            found, given = getattr(own, name), getattr(described, name)
            if given is not None and abs(given / found - 1) > GEOMETRY_TOLERANCE:
                raise HardwareError(
                    f"found {self.identity}, whose {name} is {found:g}, but the description "
                    f"says {given:g}; use this robot's description"
                )
        # A radius and a track can be measured better than the maker's; a count cannot.
        self._geometry = replace(described, ticks_per_turn=own.ticks_per_turn)
        if port is not self._counted_on or time.monotonic() - self._counted_s > SHORT_GAP_S:
            self._odometry.restart(self._geometry, self._COUNTER_BITS)

    def _exchange(self, port: Port, command: Pair | None) -> tuple[BaseReading, str]:
        wheels_radps = self._geometry.wheels_radps(*command or (0.0, 0.0), self._limit_radps)
        asked_radps = max(map(abs, wheels_radps))
        self._commanded_radps = max(self._commanded_radps, asked_radps)
        sample = self._drive(port, wheels_radps)
        odometry, now_s = self._odometry, time.monotonic()
        if not odometry.update(sample.ticks, now_s, self._commanded_radps):
            raise NoReplyError(
                "the encoders count faster than the wheels can be turning; "
                "check their wiring and ticks_per_turn"
            )
        self._commanded_radps, self._counted_on, self._counted_s = asked_radps, port, now_s
        reading = BaseReading(
            odometry.x_m,
            odometry.y_m,
            odometry.yaw_rad,
            *self._geometry.motion(*sample.wheels_radps or odometry.wheels_radps),
            odometry.wheels_rad,
            sample.battery_v,
            sample.charge,
            sample.charging,
            sample.bumped,
        )
        return reading, sample.problem
