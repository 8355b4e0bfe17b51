"""The floor. The shared frame has its origin at a corner of the field, with x and y along it."""

from collections.abc import Iterable
from functools import cached_property
from typing import Annotated

import numpy as np
from pydantic import Field, model_validator

import falcon_pkg
from falcon_pkg.grid import Cell
from packhunt.core import shapes
from packhunt.floor.floor import Floor
from packhunt.readings import Floats, Point
from packhunt.scenario.base import Count, Number, Section

Length = Annotated[Number, Field(ge=0.02, le=1000)]
Cells = Annotated[Count, Field(ge=5, le=200)]
# So thick that a robot which thinks itself outside is still inside a wall, and may only come back.
WALL_DEPTH_M = 1e4


class Obstacle(Section):
    at_m: tuple[Number, Number]
    size_m: tuple[Length, Length] | None = None
    radius_m: Length | None = None
    height_m: Length | None = None
    """Without one it is as tall as any lidar."""
    mapped: bool = True
    """If not, robots know of it only through their lidars."""

    @model_validator(mode="after")
    def _is_box_or_cylinder(self) -> "Obstacle":
        if (self.size_m is None) == (self.radius_m is None):
            raise ValueError("give either size_m for a box or radius_m for a cylinder")
        return self

    @property
    def shape(self) -> list[float]:
        length_m, width_m = self.size_m or (0.0, 0.0)
        return [*self.at_m, length_m / 2, width_m / 2, self.radius_m or 0.0]


class Arena(Section):
    cells: tuple[Cells, Cells] = (16, 16)
    cell_m: Number = Field(default=0.5, gt=0, le=5)
    obstacles: list[Obstacle] = Field(default=[], max_length=1000)
    docks_m: list[tuple[Number, Number]] = Field(default=[], max_length=100)
    geofence_m: tuple[tuple[Number, Number], tuple[Number, Number]] | None = None
    """Two opposite corners of a rectangle that no robot may leave."""

    @property
    def size_m(self) -> Point:
        return self.cells[0] * self.cell_m, self.cells[1] * self.cell_m

    @property
    def corners_m(self) -> tuple[Point, Point]:
        """Of the walls' faces, which stand one cell outside the field."""
        (width_m, height_m), cell_m = self.size_m, self.cell_m
        return (-cell_m, -cell_m), (width_m + cell_m, height_m + cell_m)

    def walls(self, depth_m: float = WALL_DEPTH_M) -> list[list[float]]:
        return _enclosure(*self.corners_m, depth_m)

    @cached_property
    def solids(self) -> Floats:
        """The walls and every obstacle."""
        return np.array(self.walls() + [obstacle.shape for obstacle in self.obstacles])

    @cached_property
    def floor(self) -> Floor:
        fence = _enclosure(*self.geofence_m, WALL_DEPTH_M) if self.geofence_m else []
        mapped = [(o.shape, o.height_m) for o in self.obstacles if o.mapped]
        return Floor(self.corners_m, self.walls(), fence, mapped, self.docks_m)

    @cached_property
    def field(self) -> falcon_pkg.Field:
        """Without obstacles: a grid policy dithers before them, where steering gets round."""
        return falcon_pkg.Field(*self.cells)

    def cells_near(self, solids: Floats, distance_m: float) -> set[Cell]:
        """The cells whose centres lie within a distance of any of the shapes."""
        cells = ((x, y) for x in range(self.cells[0]) for y in range(self.cells[1]))
        return {c for c in cells if shapes.distance(solids, *self.centre_m(c)) < distance_m}

    def centre_m(self, cell: Cell) -> Point:
        return (cell[0] + 0.5) * self.cell_m, (cell[1] + 0.5) * self.cell_m

    def grid_over(self, prey_m: Point, points_m: Iterable[Point]) -> tuple[Cell, list[Cell]]:
        """The prey's cell and the points', on a grid that is shifted to centre a cell on it."""
        (width, height), cell_m, (prey_x_m, prey_y_m) = self.cells, self.cell_m, prey_m
        x, y = prey = _clamped(*self.in_cells(prey_m), width, height)
        return prey, [
            _clamped(x + (x_m - prey_x_m) / cell_m, y + (y_m - prey_y_m) / cell_m, width, height)
            for x_m, y_m in points_m
        ]

    def in_cells(self, point_m: Point) -> Point:
        """In the grid's units, where a cell's centre has whole coordinates."""
        return point_m[0] / self.cell_m - 0.5, point_m[1] / self.cell_m - 0.5


def _clamped(x: float, y: float, width: int, height: int) -> Cell:
    return (
        0 if x < 0 else round(x) if x < width - 1 else width - 1,
        0 if y < 0 else round(y) if y < height - 1 else height - 1,
    )


def _enclosure(corner_m: Point, opposite_m: Point, depth_m: float) -> list[list[float]]:
    mid_x, mid_y = ((a + b) / 2 for a, b in zip(corner_m, opposite_m, strict=True))
    half = depth_m / 2
    out_x, out_y = abs(corner_m[0] - mid_x) + half, abs(corner_m[1] - mid_y) + half
    return [
        *([mid_x + sign * out_x, mid_y, half, out_y + half, 0.0] for sign in (1, -1)),
        *([mid_x, mid_y + sign * out_y, out_x + half, half, 0.0] for sign in (1, -1)),
    ]
