"""A scan cut down to a few rays, for policies from outside."""

import math

import numpy as np

from packhunt.description import Lidar
from packhunt.readings import Scan

RAYS = 36
WAYS_RAD = np.arange(RAYS) * math.tau / RAYS
"""From straight ahead, to the left."""


def rays(scan: Scan, lidar: Lidar) -> tuple[float, ...]:
    """Shares of the lidar's range. A ray with no return, or no beam, is 1."""
    turns = (lidar.sweep * (WAYS_RAD - lidar.facing_rad) - scan.first_rad) / scan.step_rad
    around = math.tau / abs(scan.step_rad)
    beams = np.rint((turns + 0.5) % around - 0.5).astype(int)
    ranges_m = np.append(scan.ranges_m, np.nan)[beams.clip(0, len(scan.ranges_m))]
    shares = np.where(np.isnan(ranges_m) | (ranges_m == 0), np.inf, ranges_m) / lidar.max_m
    return tuple(shares.clip(lidar.min_m / lidar.max_m, 1).round(4).tolist())
