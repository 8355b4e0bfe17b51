"""What a robot's lidar could show: only things that reach its plane."""

import math
from functools import cache

from packhunt.description.robot import RobotType

# A robot rocks, and its beams with it.
TILT_M, LEGGED_TILT_M = 0.008, 0.03


def plane_m(viewer: RobotType) -> tuple[float, float]:
    """The heights above the floor between which its beams pass. Infinite if it has no lidar."""
    height_m = viewer.wheel_radius_m + viewer.lidar.offset_m[2] if viewer.lidar else math.inf
    tilt_m = LEGGED_TILT_M if viewer.legs else TILT_M
    return height_m - tilt_m, height_m + tilt_m


@cache
def overhang_m(viewer: RobotType, other: RobotType) -> float | None:
    """How far the other robot may reach beyond a return from it. None if the beams can miss it."""
    low_m, high_m = (height_m - other.wheel_radius_m for height_m in plane_m(viewer))
    offsets_m = []
    for height_m in (low_m, (low_m + high_m) / 2, high_m):
        cut = [
            s
            for s in other.solids
            if abs(height_m - s.frame[2, 3]) <= s.depth_m + s.frame[2, 3] + 1e-3
        ]
        if not cut:
            return None
        offsets_m.append(min(math.hypot(*solid.frame[:2, 3]) for solid in cut))
    return other.radius_m + max(offsets_m)
