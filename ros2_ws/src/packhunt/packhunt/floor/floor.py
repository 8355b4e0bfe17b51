"""The ground as robots are told of it, in the shared frame."""

import math
from collections.abc import Sequence
from functools import cache

import numpy as np

from packhunt.core import shapes
from packhunt.floor.routes import Routes
from packhunt.readings import Point

DOCK_RADIUS_M = 0.12
Shapes = Sequence[Sequence[float]]


class Floor:
    """`corners_m` hold all of it. An obstacle without a height is as tall as any lidar."""

    def __init__(
        self,
        corners_m: tuple[Point, Point] = ((0.0, 0.0), (0.0, 0.0)),
        walls: Shapes = (),
        fence: Shapes = (),
        obstacles: Sequence[tuple[Sequence[float], float | None]] = (),
        docks_m: Sequence[Point] = (),
    ) -> None:
        self.corners_m, self.docks_m = corners_m, docks_m
        self.fence = np.array(fence, float).reshape(-1, 5)
        self.shapes = np.array([*walls, *fence, *(row for row, _ in obstacles)], float).reshape(
            -1, 5
        )
        """All that a robot must keep clear of."""
        self.names = ["a wall"] * len(walls) + ["the geofence"] * len(fence)
        self.names += ["an obstacle"] * len(obstacles)
        heights_m = [height_m or math.inf for _, height_m in obstacles]
        self.heights_m = np.array([math.inf] * len(walls) + [0.0] * len(fence) + heights_m)
        self.routes = cache(self._routes)
        """For robots whose centres keep that much room."""

    def is_outside_fence(self, x_m: float, y_m: float) -> bool:
        return len(self.fence) > 0 and shapes.distance(self.fence, x_m, y_m) < 0

    def holds(self, x_m: float, y_m: float, beyond_m: float = 0.0) -> bool:
        (x0_m, y0_m), (x1_m, y1_m) = self.corners_m
        return (
            x0_m - beyond_m <= x_m <= x1_m + beyond_m and y0_m - beyond_m <= y_m <= y1_m + beyond_m
        )

    def _routes(self, room_m: float) -> Routes:
        return Routes(self.shapes, self.corners_m, room_m)
