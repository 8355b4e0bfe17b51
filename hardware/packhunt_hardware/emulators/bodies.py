"""What an emulated device moves. A physics engine can stand behind either protocol."""

import math
import threading
import time
from collections.abc import Callable
from typing import Protocol

from packhunt_hardware.geometry import Pair

Clock = Callable[[], float]


class Wheels(Protocol):
    def drive(self, left_radps: float, right_radps: float) -> None: ...

    def wheels_rad(self) -> Pair: ...

    def charge(self) -> float:
        """0 to 1, where 0 is the point at which the robot stops."""

    def charging(self) -> bool: ...

    def bumped(self) -> bool: ...


class Shafts(Protocol):
    def push(self, index: int, torque_nm: float) -> None: ...

    def state(self, index: int) -> tuple[float, float]:
        """Position in rad, and speed in rad/s."""


class IdealWheels:
    """Wheels that turn exactly as told. Set `level`, `docked` and `touching` to stage events."""

    def __init__(self, clock: Clock = time.monotonic) -> None:
        self.level, self.docked, self.touching = 1.0, False, False
        self._clock = clock
        # One value, so that other threads never see half of a change.
        self._motion: tuple[float, Pair, Pair] = (clock(), (0.0, 0.0), (0.0, 0.0))

    @property
    def speeds_radps(self) -> Pair:
        return self._motion[2]

    def drive(self, left_radps: float, right_radps: float) -> None:
        now_s = self._clock()
        self._motion = (now_s, self._angles_rad(now_s), (left_radps, right_radps))

    def wheels_rad(self) -> Pair:
        return self._angles_rad(self._clock())

    def charge(self) -> float:
        return self.level

    def charging(self) -> bool:
        return self.docked

    def bumped(self) -> bool:
        return self.touching

    def _angles_rad(self, now_s: float) -> Pair:
        then_s, (left_rad, right_rad), (left_radps, right_radps) = self._motion
        return left_rad + left_radps * (now_s - then_s), right_rad + right_radps * (now_s - then_s)


class Rotors:
    """Free shafts, each with viscous friction and a lag."""

    LAG_S = 0.05

    def __init__(self, count: int, damping_nms: float, clock: Clock = time.monotonic) -> None:
        self.torques_nm = [0.0] * count
        self._damping_nms, self._clock = damping_nms, clock
        self._states = [(clock(), 0.0, 0.0)] * count
        self._lock = threading.RLock()

    def push(self, index: int, torque_nm: float) -> None:
        with self._lock:
            self.state(index)
            self.torques_nm[index] = torque_nm

    def state(self, index: int) -> tuple[float, float]:
        with self._lock:
            then_s, position_rad, speed_radps = self._states[index]
            now_s = self._clock()
            final_radps = self.torques_nm[index] / self._damping_nms
            gain_radps = (speed_radps - final_radps) * math.expm1((then_s - now_s) / self.LAG_S)
            position_rad += final_radps * (now_s - then_s) - gain_radps * self.LAG_S
            self._states[index] = (now_s, position_rad, speed_radps + gain_radps)
            return position_rad, speed_radps + gain_radps
