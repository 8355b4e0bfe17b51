"""The ground as robots are told of it, in the shared frame."""

import math
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from packhunt.core import shapes
from packhunt.floor.clearance import Clearance
from packhunt.floor.grid import Grid
from packhunt.floor.routes import Routes
from packhunt.floor.sight import field_of
from packhunt.readings import Floats, Point

DOCK_RADIUS_M = 0.12
Shapes = Sequence[Sequence[float]] | Floats


class Floor:
    """`corners_m` hold all of it, and `walls` start with the outer four.

    An obstacle without a height is as tall as any lidar. The fence and the keep-out zones stop no
    body and no beam, but no robot may cross them.
    """

    def __init__(
        self,
        corners_m: tuple[Point, Point] = ((0.0, 0.0), (0.0, 0.0)),
        walls: Shapes = (),
        fence: Shapes = (),
        obstacles: Sequence[tuple[Sequence[float], float | None]] = (),
        docks_m: Sequence[Point] = (),
        zones: Shapes = (),
        grid: Grid | None = None,
    ) -> None:
        self.grid, self._outer, self._obstacles = grid, walls[:4], obstacles
        self.corners_m, self.docks_m = corners_m, docks_m
        self.fence = _stacked(fence, zones)
        self.shapes = _stacked(walls, self.fence, [row for row, _ in obstacles])
        """All that a robot must keep clear of."""
        self.names = ["a wall"] * len(walls) + ["the geofence"] * len(fence)
        self.names += ["a keep-out zone"] * len(zones) + ["an obstacle"] * len(obstacles)
        heights_m = [height_m or math.inf for _, height_m in obstacles]
        self.heights_m = np.array([math.inf] * len(walls) + [0.0] * len(self.fence) + heights_m)
        self._key = self.shapes.tobytes()

    def is_outside_fence(self, x_m: float, y_m: float) -> bool:
        return len(self.fence) > 0 and shapes.distance(self.fence, x_m, y_m) < 0

    def holds(self, x_m: float, y_m: float, beyond_m: float = 0.0) -> bool:
        (x0_m, y0_m), (x1_m, y1_m) = self.corners_m
        return (
            x0_m - beyond_m <= x_m <= x1_m + beyond_m and y0_m - beyond_m <= y_m <= y1_m + beyond_m
        )

    def opaque(self, beams_m: float) -> Clearance:
        """The distance to all that may stop beams of that height, unknown ground included."""
        return field_of(self.shapes[self.heights_m > beams_m], self.corners_m)

    def surfaces(self, beams_m: float) -> Clearance:
        """The same, to what surely does. It has a map."""
        assert self.grid
        tall = [row for row, height_m in self._obstacles if (height_m or math.inf) > beams_m]
        return field_of(_stacked(self._outer, self.grid.zones, tall), self.corners_m)

    def routes(self, room_m: float) -> Routes:
        """For robots whose centres keep that much room. Equal floors share them."""
        return _routes(self._key, self.corners_m, room_m)


@lru_cache(maxsize=16)
def _routes(rows: bytes, corners_m: tuple[Point, Point], room_m: float) -> Routes:
    return Routes(np.frombuffer(rows).reshape(-1, 5).copy(), corners_m, room_m)


def _stacked(*parts: Shapes) -> Floats:
    return np.vstack([np.array(part, float).reshape(-1, 5) for part in parts])
