"""The ground as robots are told of it, in the shared frame."""

from collections.abc import Sequence

import numpy as np

from packhunt.core import shapes
from packhunt.readings import Point

DOCK_RADIUS_M = 0.12
Shapes = Sequence[Sequence[float]]


class Floor:
    def __init__(
        self,
        walls: Shapes = (),
        fence: Shapes = (),
        obstacles: Shapes = (),
        docks_m: Sequence[Point] = (),
    ) -> None:
        self.docks_m = docks_m
        self.fence = np.array(fence, float).reshape(-1, 5)
        self.shapes = np.array([*walls, *fence, *obstacles], float).reshape(-1, 5)
        """All that a robot must keep clear of."""
        self.names = ["a wall"] * len(walls) + ["the geofence"] * len(fence)
        self.names += ["an obstacle"] * len(obstacles)

    def is_outside_fence(self, x_m: float, y_m: float) -> bool:
        return len(self.fence) > 0 and shapes.distance(self.fence, x_m, y_m) < 0
