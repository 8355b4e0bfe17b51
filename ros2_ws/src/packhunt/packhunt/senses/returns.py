"""What the lidar sees, as shapes in the odometry's frame, where they hold still."""

import math

import numpy as np

from packhunt.core.compiled import Ranges, Table, compiled
from packhunt.core.inputs import Input
from packhunt.core.shapes import X, Y
from packhunt.readings import SANE, Floats, Pose, Scan
from packhunt.scenario.fleet import Member
from packhunt.scenario.needs import Safety

# Pilots steer by returns up to this far beyond the clearance.
HORIZON_M = 1.0
MAX_BAD_BEAMS = 0.5


@compiled
def _place(
    points: Table,
    ranges_m: Ranges,
    first_rad: float,
    step_rad: float,
    min_m: float,
    max_m: float,
    x_m: float,
    y_m: float,
) -> tuple[int, int]:
    """Fills in the first points. Returns how many, and how many beams were bad."""
    count = bad = 0
    for beam in range(len(ranges_m)):
        range_m = min_m if ranges_m[beam] == -np.inf else ranges_m[beam]
        bad += math.isnan(range_m)
        # Some lidars give 0 for no return, even where min_m is 0.
        if min_m - 1e-6 <= range_m <= max_m and ranges_m[beam] != 0.0:
            angle_rad = first_rad + beam * step_rad
            points[count, X] = x_m + range_m * math.cos(angle_rad)
            points[count, Y] = y_m + range_m * math.sin(angle_rad)
            count += 1
    return count, bad


class Returns(Input[Floats]):
    def __init__(self, member: Member, safety: Safety) -> None:
        super().__init__("scan", safety.scan_timeout_s if member.lidar else None, np.zeros((0, 5)))
        self.bad_beams = 0.0
        """Their share in the last scan."""
        self._lidar, body, speed_mps = member.lidar, member.body, member.speed_limit_mps
        stopping_m = speed_mps * (safety.reaction_s + speed_mps / (2 * body.braking_mps2))
        needed_m = 2 * stopping_m + speed_mps * safety.scan_timeout_s
        self._horizon_m = body.radius_m + safety.clearance_m + max(HORIZON_M, needed_m)

    def on_scan(self, scan: Scan, odometry: Pose, now_s: float) -> None:
        lidar, (ranges_m, first_rad, step_rad, min_m, max_m) = self._lidar, scan
        assert lidar is not None
        points = np.zeros((len(ranges_m), 5))
        count, bad = _place(
            points,
            ranges_m,
            odometry.yaw_rad + lidar.facing_rad + lidar.sweep * first_rad,
            lidar.sweep * step_rad,
            min_m,
            min(max_m, self._horizon_m),
            *odometry.to_world(*lidar.offset_m[:2]),
        )
        self.bad_beams = bad / len(ranges_m) if len(ranges_m) else 1.0
        good = (math.hypot(first_rad, step_rad, min_m) < SANE) and max_m > min_m
        self.update(points[:count], now_s, good and self.bad_beams < MAX_BAD_BEAMS)
