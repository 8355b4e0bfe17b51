"""The few things near a robot that its pilot should steer round."""

import math

import numpy as np

from packhunt.core.compiled import Table, Triple, bound, compiled
from packhunt.core.shapes import RADIUS, X, Y
from packhunt.readings import Floats, Pose, carried

NEARBY_M = 0.9
SECTORS = 24


@compiled
def _fill(
    found: Table,
    robots: Table,
    me: int,
    returns: Table,
    return_radius_m: float,
    pose: Triple,
    odometry: Triple,
) -> int:
    count, x_m, y_m, odom_x_m, odom_y_m = 0, pose[0], pose[1], odometry[0], odometry[1]
    for index in range(len(robots)):
        dx_m, dy_m, radius_m = robots[index, X] - x_m, robots[index, Y] - y_m, robots[index, RADIUS]
        if dx_m * dx_m + dy_m * dy_m < (NEARBY_M + radius_m) ** 2 and index >> 1 != me:
            found[count, 0], found[count, 1], found[count, 2] = x_m + dx_m, y_m + dy_m, radius_m
            count += 1
    sectors = found[len(robots) :]  # Until they are moved up: x, y and range.
    for sector in range(SECTORS):
        sectors[sector, 2] = NEARBY_M
    for index in range(len(returns)):
        dx_m, dy_m = returns[index, X] - odom_x_m, returns[index, Y] - odom_y_m
        range_m = math.sqrt(dx_m * dx_m + dy_m * dy_m)
        if range_m < NEARBY_M:
            best = sectors[int((math.atan2(dy_m, dx_m) / (2 * math.pi) + 1) * SECTORS) % SECTORS]
            if range_m < best[2]:
                best[0], best[1], best[2] = returns[index, X], returns[index, Y], range_m
    for sector in range(SECTORS):
        if sectors[sector, 2] < NEARBY_M:
            at = carried(pose, odometry, (sectors[sector, 0], sectors[sector, 1], 0.0))
            found[count, 0], found[count, 1], found[count, 2] = at[0], at[1], return_radius_m
            count += 1
    return count


class Surroundings:
    def __init__(self, robots: Floats, me: int) -> None:
        self._found, self._me = np.empty((len(robots) + SECTORS, 3)), me
        self._fill = bound(_fill, self._found, robots)

    def nearby(self, returns: Floats, radius_m: float, pose: Pose, odometry: Pose) -> Floats:
        """x, y and radius in the shared frame: robots in range, and each sector's nearest return.

        They hold until the next call.
        """
        return self._found[: self._fill(self._me, returns, radius_m, pose, odometry)]
