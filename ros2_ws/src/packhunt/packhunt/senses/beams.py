"""Each beam of a scan, from where the odometry had the lidar as it was cast."""

import math
from typing import Any

import numpy as np

from packhunt.core.compiled import Ranges, Record, Table, bound, compiled, inlined
from packhunt.description import Lidar
from packhunt.readings import MAX_STAMP_AGE_S, SANE, Floats, Point, Scan, Vector
from packhunt.senses.trail import Trail, pose_at

MAX_BEAMS = 20_000
END_X, END_Y, COS, SIN, RANGE = range(5)
"""In the trail's frame. A range is inf with nothing in range, and NaN with no answer."""


class Mount(Record):
    x_m: float
    y_m: float
    facing_rad: float
    sweep: float
    min_m: float
    max_m: float


def mount_of(lidar: Lidar) -> Any:
    return Mount.array(
        x_m=lidar.offset_m[0],
        y_m=lidar.offset_m[1],
        facing_rad=lidar.facing_rad,
        sweep=lidar.sweep,
        min_m=lidar.min_m,
        max_m=lidar.max_m,
    )


def is_sound(scan: Scan) -> bool:
    ranges_m, first_rad, step_rad, min_m, max_m, _, step_s = scan
    sane = math.hypot(first_rad, step_rad, min_m, step_s) < SANE and abs(step_rad) > 1e-6
    return sane and max_m > min_m and 0 < len(ranges_m) <= MAX_BEAMS


def timed(scan: Scan) -> tuple[Scan, float]:
    """With how long its sweep took. One that cannot be true is taken to be instant."""
    if 0 < (sweep_s := scan.step_s * (len(scan.ranges_m) - 1)) < MAX_STAMP_AGE_S:
        return scan, sweep_s
    return scan._replace(step_s=0.0) if scan.step_s else scan, 0.0


@inlined
def range_of(given_m: float, min_m: float, max_m: float) -> float:
    """Some lidars give 0 for no return, even where min_m is 0."""
    range_m = min_m if given_m == -math.inf else given_m
    if range_m > max_m:
        return math.inf
    return range_m if range_m >= min_m - 1e-6 and given_m != 0.0 else math.nan


@inlined
def cast(m: Mount, pose: Vector, angle_rad: float, range_m: float) -> tuple[Point, Point]:
    """Where a beam at that angle of the scan ends, and the cosine and sine of its way."""
    cos, sin = math.cos(pose[2]), math.sin(pose[2])
    way_rad = pose[2] + m.facing_rad + m.sweep * angle_rad
    way = math.cos(way_rad), math.sin(way_rad)
    x_m, y_m = pose[0] + cos * m.x_m - sin * m.y_m, pose[1] + sin * m.x_m + cos * m.y_m
    return (x_m + range_m * way[0], y_m + range_m * way[1]), way


@compiled
def _lay(
    mount: Mount,
    trail: Trail,
    beams: Table,
    ranges_m: Ranges,
    first_rad: float,
    step_rad: float,
    min_m: float,
    max_m: float,
    first_s: float,
    step_s: float,
) -> None:
    pose = pose_at(trail[0], first_s)
    for beam in range(len(ranges_m)):
        row, range_m = beams[beam], range_of(ranges_m[beam], min_m, max_m)
        # Too near to be ranged, it is there, but says nothing of where.
        row[RANGE] = math.nan if ranges_m[beam] == -math.inf else range_m
        if range_m < math.inf:
            pose = pose_at(trail[0], first_s + beam * step_s) if step_s else pose
            end_m, way = cast(mount[0], pose, first_rad + beam * step_rad, range_m)
            row[END_X], row[END_Y], row[COS], row[SIN] = end_m[0], end_m[1], way[0], way[1]


class Beams:
    def __init__(self, mount: Mount, trail: Trail) -> None:
        self._lay = bound(_lay, mount, trail)

    def of(self, scan: Scan, first_s: float) -> Floats:
        """A row for each, with the columns above. The scan is sound."""
        beams = np.zeros((len(scan.ranges_m), 5))
        self._lay(beams, *scan[:5], first_s, scan.step_s)
        return beams
