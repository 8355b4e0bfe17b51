"""How much room there is at each point of the floor, on a grid, and along a line."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from packhunt.core.compiled import Field, Pair, Table, compiled, inlined
from packhunt.core.shapes import HALF_X, HALF_Y, RADIUS, X, Y, nearest
from packhunt.readings import Floats, Point

FINEST_M, MOST_CELLS = 0.05, 6_500_000
# A robot that has too little room must gain this much for each metre that it goes.
GAIN = 0.3


class Clearance(NamedTuple):
    metres: Field
    """By x and then y. Far from everything it levels off."""
    corner_m: Pair
    cell_m: float

    @classmethod
    def of(cls, shapes: Floats, corners_m: tuple[Point, Point], most_m: float) -> "Clearance":
        size_m = np.subtract(corners_m[1], corners_m[0])
        cell_m = max(FINEST_M, math.sqrt(size_m.prod() / MOST_CELLS))
        metres = np.full(np.ceil(size_m / cell_m - 1e-6).astype(int) + 1, most_m, np.float32)
        clearance = cls(metres, (float(corners_m[0][0]), float(corners_m[0][1])), cell_m)
        _carve(*clearance, shapes, most_m)
        return clearance

    def at(self, points_m: Floats) -> NDArray[np.float32]:
        """At the nearest cell to each."""
        cells = np.rint((points_m - self.corner_m) / self.cell_m).astype(int)
        return self.metres[
            tuple(np.moveaxis(cells.clip(0, np.subtract(self.metres.shape, 1)), -1, 0))
        ]

    def among(self, shapes: Floats, most_m: float) -> "Clearance":
        """With more in the way, wherever that is within `most_m`."""
        clearance = self._replace(metres=self.metres.copy())
        _carve(*clearance, shapes, most_m)
        return clearance


@compiled
def _carve(metres: Field, corner_m: Pair, cell_m: float, shapes: Table, most_m: float) -> None:
    for index in range(len(shapes)):
        shape = shapes[index]
        x_m, reach_x_m = shape[X] - corner_m[0], shape[HALF_X] + shape[RADIUS] + most_m
        y_m, reach_y_m = shape[Y] - corner_m[1], shape[HALF_Y] + shape[RADIUS] + most_m
        for i in range(
            max(0, int((x_m - reach_x_m) / cell_m)),
            min(len(metres), int((x_m + reach_x_m) / cell_m) + 2),
        ):
            for j in range(
                max(0, int((y_m - reach_y_m) / cell_m)),
                min(metres.shape[1], int((y_m + reach_y_m) / cell_m) + 2),
            ):
                at_m = corner_m[0] + i * cell_m, corner_m[1] + j * cell_m
                metres[i, j] = min(metres[i, j], nearest(shapes, index, at_m[0], at_m[1])[0])


@inlined
def cell_at(clearance: Clearance, at_m: Point) -> tuple[int, int]:
    (rows, columns), per_m = clearance.metres.shape, 1 / clearance.cell_m
    x, y = (at_m[0] - clearance.corner_m[0]) * per_m, (at_m[1] - clearance.corner_m[1]) * per_m
    return int(max(0.0, min(x + 0.5, rows - 1.0))), int(max(0.0, min(y + 0.5, columns - 1.0)))


@inlined
def clearance_at(clearance: Clearance, x_m: float, y_m: float) -> float:
    metres, per_m = clearance.metres, 1 / clearance.cell_m
    x = max(0.0, min((x_m - clearance.corner_m[0]) * per_m, metres.shape[0] - 1.001))
    y = max(0.0, min((y_m - clearance.corner_m[1]) * per_m, metres.shape[1] - 1.001))
    i, j = int(x), int(y)
    low = metres[i, j] + (y - j) * (metres[i, j + 1] - metres[i, j])
    high = metres[i + 1, j] + (y - j) * (metres[i + 1, j + 1] - metres[i + 1, j])
    return float(low + (x - i) * (high - low))


@inlined
def is_clear(
    clearance: Clearance, from_m: Point, to_m: Point, room_m: float, berth_m: float
) -> bool:
    """Whether a line keeps that room, and as much of the berth beyond it as its ends have."""
    dx_m, dy_m = to_m[0] - from_m[0], to_m[1] - from_m[1]
    length_m, along_m = math.sqrt(dx_m * dx_m + dy_m * dy_m), 0.0
    first_m = clearance_at(clearance, from_m[0], from_m[1]) - 0.01
    last_m = clearance_at(clearance, to_m[0], to_m[1]) - 0.01
    wanted_m = min(room_m + berth_m, first_m, last_m)
    while along_m < length_m:
        share = along_m / length_m
        here_m = clearance_at(clearance, from_m[0] + share * dx_m, from_m[1] + share * dy_m)
        least_m = min(room_m, first_m + GAIN * along_m, last_m + GAIN * (length_m - along_m))
        if here_m < max(wanted_m, least_m):
            return False
        along_m += max(here_m - max(wanted_m, room_m), clearance.cell_m)
    return True
