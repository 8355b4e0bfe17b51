"""A pose from encoder counters that wrap, restart and are sometimes misread."""

import math
from collections import deque

from packhunt_hardware.geometry import Geometry, Pair

SPEED_WINDOW_S = 0.1
"""Speeds are averaged over about this long, since serial adapters deliver in bursts."""
LATENESS_S = 0.1
"""How much older than its arrival a count may be."""
SURPRISE_MPS = 0.25
"""How much faster than it was going, or was told to go, a wheel is believed to turn."""


def wrapped(ticks: int, bits: int) -> int:
    """The value that a signed counter of this width shows."""
    half = 1 << (bits - 1)
    return (ticks + half) % (2 * half) - half


class Odometry:
    def __init__(self) -> None:
        self.x_m = self.y_m = self.yaw_rad = 0.0
        self.wheels_rad: Pair = (0.0, 0.0)
        self.wheels_radps: Pair = (0.0, 0.0)
        self._ticks = (0, 0)
        self._history: deque[tuple[float, Pair]] = deque(maxlen=64)

    def restart(self, geometry: Geometry, counter_bits: int) -> None:
        """Keep the pose, and take the next counts as they come: the device may have restarted."""
        assert geometry.ticks_per_turn is not None
        self._geometry, self._counter_bits = geometry, counter_bits
        self._tick_rad = math.tau / geometry.ticks_per_turn
        self.wheels_radps = (0.0, 0.0)
        self._history.clear()

    def update(self, ticks: tuple[int, int], now_s: float, commanded_radps: float) -> bool:
        """Move the pose. A step that no wheel could have made moves nothing, and gives False."""
        left_rad, right_rad = (
            wrapped(new - old, self._counter_bits) * self._tick_rad
            for new, old in zip(ticks, self._ticks, strict=True)
        )
        self._ticks = ticks
        if self._history:
            if max(abs(left_rad), abs(right_rad)) > self._reach_rad(now_s, commanded_radps):
                return False
            self._advance(left_rad, right_rad)
            self._measure_speed(now_s)
        self._history.append((now_s, self.wheels_rad))
        return True

    def _reach_rad(self, now_s: float, commanded_radps: float) -> float:
        # The last counts may have waited in a buffer ever since the ones before them.
        since_s, _ = self._history[max(len(self._history) - 2, 0)]
        fastest_radps = max(commanded_radps, *map(abs, self.wheels_radps))
        fastest_radps += SURPRISE_MPS / self._geometry.wheel_radius_m
        return fastest_radps * (now_s - since_s + LATENESS_S) + self._tick_rad

    def _advance(self, left_rad: float, right_rad: float) -> None:
        arc_m, turn_rad = self._geometry.motion(left_rad, right_rad)
        half_rad = turn_rad / 2
        chord_m = arc_m * math.sin(half_rad) / half_rad if half_rad else arc_m
        self.x_m += chord_m * math.cos(self.yaw_rad + half_rad)
        self.y_m += chord_m * math.sin(self.yaw_rad + half_rad)
        self.yaw_rad = math.remainder(self.yaw_rad + turn_rad, math.tau)
        self.wheels_rad = (self.wheels_rad[0] + left_rad, self.wheels_rad[1] + right_rad)

    def _measure_speed(self, now_s: float) -> None:
        while len(self._history) > 1 and now_s - self._history[1][0] >= SPEED_WINDOW_S:
            self._history.popleft()
        then_s, (left_rad, right_rad) = self._history[0]
        span_s = max(now_s - then_s, SPEED_WINDOW_S)
        self.wheels_radps = (
            (self.wheels_rad[0] - left_rad) / span_s,
            (self.wheels_rad[1] - right_rad) / span_s,
        )
