"""What a robot's lidar could show: only things that reach its plane."""

import math
from functools import cache
from typing import NamedTuple

from packhunt.description.robot import RobotType

# A robot rocks, and its beams with it.
TILT_M, LEGGED_TILT_M = 0.008, 0.03
SURE_SHARE, MOST_M = 0.8, 5.0


def plane_m(viewer: RobotType) -> tuple[float, float]:
    """The heights above the floor between which its beams pass. Infinite if it has no lidar."""
    height_m = viewer.wheel_radius_m + viewer.lidar.offset_m[2] if viewer.lidar else math.inf
    tilt_m = LEGGED_TILT_M if viewer.legs else TILT_M
    return height_m - tilt_m, height_m + tilt_m


class CrossSection(NamedTuple):
    """Of a robot, where another's beams cut it."""

    offset_m: float
    """From its middle to that of the nearest part."""
    thinnest_m: float
    width_m: float
    """Across all of it, from the narrowest side and from the widest."""


@cache
def section_of(viewer: RobotType, other: RobotType) -> CrossSection | None:
    """None if the beams can miss it."""
    if not (viewer.lidar and viewer.lidar.sees_all_round):
        return None
    low_m, high_m = (height_m - other.wheel_radius_m for height_m in plane_m(viewer))
    offset_m, thinnest_m, width_m = 0.0, math.inf, 0.0
    for height_m in (low_m, (low_m + high_m) / 2, high_m):
        cut = [
            (s.frame[:2, 3], math.hypot(*s.half_m[:2]) if s.kind == "box" else s.half_m[0], s)
            for s in other.solids
            if abs(height_m - s.frame[2, 3]) <= s.depth_m + s.frame[2, 3] + 1e-3
        ]
        if not cut:
            return None
        offset_m = max(offset_m, min(math.hypot(*at_m) for at_m, _, _ in cut))
        thinnest_m = min(thinnest_m, max(2 * min(solid.half_m[:2]) for _, _, solid in cut))
        width_m = max(width_m, *(math.dist(a[0], b[0]) + a[1] + b[1] for a in cut for b in cut))
    return CrossSection(offset_m, float(thinnest_m), float(width_m))


@cache
def overhang_m(viewer: RobotType, other: RobotType) -> float | None:
    """How far the other robot may reach beyond a return from it. None if the beams can miss it."""
    section = section_of(viewer, other)
    return other.radius_m + section.offset_m if section else None


def sure_range_m(viewer: RobotType, other: RobotType) -> float:
    """Within which two beams meet the other robot."""
    section, lidar = section_of(viewer, other), viewer.lidar
    if not (section and lidar):
        return 0.0
    return min(section.thinnest_m * lidar.beams / math.tau / 2, SURE_SHARE * lidar.max_m, MOST_M)
