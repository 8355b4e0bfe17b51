"""What the lidar has found that neither the map nor a teammate explains, such as a shut door."""

import math

import numpy as np

from packhunt.core.compiled import Row, Table, Triple, bound, compiled
from packhunt.core.shapes import RADIUS, X, Y, nearest
from packhunt.floor.clearance import Clearance, clearance_at
from packhunt.readings import Floats, Pose, carried
from packhunt.senses.senses import Senses

# A return this far from the map and all robots, beyond the pose's noise, is of something new.
EXPLAINED_M = 0.105
APART_M, DOT_M, KEPT_S, MOST_DOTS = 0.08, 0.02, 120.0, 2000
# A dot between these ranges, with no return on the way to it, is of something that has gone.
LOOKED_M = (0.3, 0.9)


@compiled
def _update(
    clearance: Clearance,
    dots: Table,
    seen_s: Row,
    robots: Table,
    returns: Table,
    count: int,
    me: int,
    explained_m: float,
    pose: Triple,
    on_trail: Triple,
    now_s: float,
) -> int:
    for dot in range(count - 1, -1, -1):
        x_m, y_m, _ = carried(on_trail, pose, (dots[dot, X], dots[dot, Y], 0.0))
        dx_m, dy_m = x_m - on_trail[0], y_m - on_trail[1]
        range_m = math.hypot(dx_m, dy_m)
        gone = LOOKED_M[0] < range_m < LOOKED_M[1]
        for row in range(len(returns) if gone else 0):
            x_m, y_m = returns[row, X] - on_trail[0], returns[row, Y] - on_trail[1]
            along_m, aside_m = (
                (x_m * dx_m + y_m * dy_m) / range_m,
                (x_m * dy_m - y_m * dx_m) / range_m,
            )
            gone &= not (0 < along_m < range_m + 2 * APART_M and abs(aside_m) < APART_M)
        if gone or not 0 <= now_s - seen_s[dot] < KEPT_S:
            count -= 1
            dots[dot, X], dots[dot, Y], seen_s[dot] = dots[count, X], dots[count, Y], seen_s[count]
    for row in range(len(returns)):
        x_m, y_m, _ = carried(pose, on_trail, (returns[row, X], returns[row, Y], 0.0))
        new = clearance_at(clearance, x_m, y_m) > explained_m
        for robot in range(len(robots) if new else 0):
            new &= robot >> 1 == me or nearest(robots, robot, x_m, y_m)[0] > explained_m
        for dot in range(count if new else 0):
            if (dots[dot, X] - x_m) ** 2 + (dots[dot, Y] - y_m) ** 2 < APART_M * APART_M:
                seen_s[dot], new = now_s, False
        if new and count < len(dots):
            dots[count, X], dots[count, Y], seen_s[count] = x_m, y_m, now_s
            count += 1
    return count


class Unmapped:
    def __init__(self, mapped: Clearance, robots: Floats, me: int, pose_noise_m: float) -> None:
        self._dots, self._count = np.zeros((MOST_DOTS, 5)), 0
        self._dots[:, RADIUS] = DOT_M
        self._update = bound(_update, mapped, self._dots, np.zeros(MOST_DOTS), robots)
        self._given = me, EXPLAINED_M + 3 * pose_noise_m

    def shapes(self, senses: Senses, pose: Pose, now_s: float) -> Floats:
        """In the shared frame. It notes what is in view, unless the pose is in doubt."""
        if senses.localiser.other is None:
            self._count = self._update(
                senses.returns.shapes, self._count, *self._given, pose, senses.on_trail, now_s
            )
        return self._dots[: self._count]
