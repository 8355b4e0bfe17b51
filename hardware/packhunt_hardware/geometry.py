"""The shape of a two-wheeled base, and the motion that follows from it."""

import math
from dataclasses import dataclass

from packhunt_hardware.errors import check_positive

Pair = tuple[float, float]
"""Left, then right."""


@dataclass(frozen=True)
class Geometry:
    wheel_radius_m: float
    track_m: float
    ticks_per_turn: float | None = None
    """Encoder counts in one turn of a wheel."""
    max_wheel_radps: float | None = None
    """Faster commands are scaled down to this, or to the device's own limit if that is lower."""

    def __post_init__(self) -> None:
        check_positive(wheel_radius_m=self.wheel_radius_m, track_m=self.track_m)
        check_positive(
            ticks_per_turn=self.ticks_per_turn, max_wheel_radps=self.max_wheel_radps, optional=True
        )

    def wheels_radps(self, speed_mps: float, turn_radps: float, limit_radps: float) -> Pair:
        """Both wheels slow by one factor to fit the limit, which keeps the curve driven."""
        # Normalised first, so that no finite command overflows.
        size = max(abs(speed_mps), abs(turn_radps), 1.0)
        forward_mps, swing_mps = speed_mps / size, turn_radps / size * self.track_m / 2
        fastest_mps = abs(forward_mps) + abs(swing_mps)
        if fastest_mps == 0:
            return 0.0, 0.0
        limit_radps = min(limit_radps, self.max_wheel_radps or math.inf)
        scale = min(size / self.wheel_radius_m, limit_radps / fastest_mps)
        return (forward_mps - swing_mps) * scale, (forward_mps + swing_mps) * scale

    def motion(self, left_rad: float, right_rad: float) -> Pair:
        """The distance and the turn that these wheel angles make; or rates, from rates."""
        left_m, right_m = left_rad * self.wheel_radius_m, right_rad * self.wheel_radius_m
        return (left_m + right_m) / 2, (right_m - left_m) / self.track_m
