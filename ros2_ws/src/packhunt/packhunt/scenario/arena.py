"""The floor: a map, whose frame is the shared one, or a field with the origin at its corner."""

from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import Annotated

import numpy as np
from pydantic import AfterValidator, Field, ValidationInfo, model_validator

import falcon_pkg
from falcon_pkg.grid import MAX_FIELD_CELLS, Cell
from packhunt.core import shapes
from packhunt.core.errors import InputError
from packhunt.core.sections import Count, Number, Section
from packhunt.floor.floor import Floor
from packhunt.floor.grid import FREE, Grid
from packhunt.floor.routes import NO_SHAPES
from packhunt.readings import Floats, Point
from packhunt.scenario.maps import locate_map, read_map

Length = Annotated[Number, Field(ge=0.02, le=1000)]
Cells = Annotated[Count, Field(ge=5, le=200)]
# So thick that a robot which thinks itself outside is still inside a wall, and may only come back.
WALL_DEPTH_M = 1e4


def _readable_map(name: str, info: ValidationInfo) -> str:
    path = locate_map(name, info.context or Path())
    try:
        grid = read_map(path)
    except InputError as error:
        raise ValueError(str(error)) from None
    if info.field_name == "map" and FREE not in grid.cells:
        raise ValueError(f"{path} has no free floor; check its `negate` and `free_thresh`")
    _ = grid.zones, info.field_name == "map" and grid.walls  # They may be too many.
    return path


MapPath = Annotated[str, Field(max_length=1000), AfterValidator(_readable_map)]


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
    map: MapPath | None = None
    keepout: MapPath | None = None
    cells: tuple[Cells, Cells] = (16, 16)
    cell_m: Number = Field(default=0.5, gt=0, le=5)
    obstacles: list[Obstacle] = Field(default=[], max_length=1000)
    docks_m: list[tuple[Number, Number]] = Field(default=[], max_length=100)
    geofence_m: tuple[tuple[Number, Number], tuple[Number, Number]] | None = None
    """Two opposite corners of a rectangle that no robot may leave."""

    @model_validator(mode="after")
    def _has_one_size(self) -> "Arena":
        if self.map and "cells" in self.model_fields_set:
            raise ValueError("a map has a size of its own; remove `cells`")
        return self

    @cached_property
    def grid(self) -> Grid | None:
        return read_map(self.map) if self.map else None

    @cached_property
    def mask(self) -> Grid | None:
        return read_map(self.keepout) if self.keepout else None

    @cached_property
    def corner_m(self) -> Point:
        """The lower left one of the field, or of the map's free floor."""
        return self.grid.corners_m[0] if self.grid else (0.0, 0.0)

    @property
    def size_m(self) -> Point:
        if self.grid:
            (x0_m, y0_m), (x1_m, y1_m) = self.grid.corners_m
            return x1_m - x0_m, y1_m - y0_m
        return self.cells[0] * self.cell_m, self.cells[1] * self.cell_m

    @property
    def corners_m(self) -> tuple[Point, Point]:
        """Of the outer walls' faces, which stand one cell outside a field."""
        if self.grid:
            return self.grid.corners_m
        (width_m, height_m), cell_m = self.size_m, self.cell_m
        return (-cell_m, -cell_m), (width_m + cell_m, height_m + cell_m)

    def walls(self, depth_m: float = WALL_DEPTH_M) -> Floats:
        """The outer four, and then the map's."""
        outer = enclosure(*self.corners_m, depth_m)
        return np.vstack([outer, self.grid.walls if self.grid else NO_SHAPES])

    @cached_property
    def zones(self) -> Floats:
        return self.mask.zones if self.mask else NO_SHAPES

    @cached_property
    def solids(self) -> Floats:
        """The walls and every obstacle."""
        return np.vstack([self.walls(), *(obstacle.shape for obstacle in self.obstacles)])

    @cached_property
    def floor(self) -> Floor:
        fence = enclosure(*self.geofence_m, WALL_DEPTH_M) if self.geofence_m else []
        mapped = [(o.shape, o.height_m) for o in self.obstacles if o.mapped]
        return Floor(
            self.corners_m, self.walls(), fence, mapped, self.docks_m, self.zones, self.grid
        )

    @cached_property
    def field(self) -> falcon_pkg.Field:
        """Without obstacles: a grid policy dithers before them, where steering gets round."""
        if not self.grid:
            return falcon_pkg.Field(*self.cells)
        width, height = np.ceil(np.divide(self.size_m, self.cell_m)).clip(5, MAX_FIELD_CELLS)
        return falcon_pkg.Field(int(width), int(height))

    def cells_near(self, solids: Floats, distance_m: float) -> set[Cell]:
        """The cells whose centres lie within a distance of any of the shapes."""
        cells = ((x, y) for x in range(self.cells[0]) for y in range(self.cells[1]))
        return {c for c in cells if shapes.distance(solids, *self.centre_m(c)) < distance_m}

    def centre_m(self, cell: Cell) -> Point:
        (x_m, y_m), cell_m = self.corner_m, self.cell_m
        return x_m + (cell[0] + 0.5) * cell_m, y_m + (cell[1] + 0.5) * cell_m

    def grid_over(self, prey_m: Point, points_m: Iterable[Point]) -> tuple[Cell, list[Cell]]:
        """The prey's cell and the points', on a grid that is shifted to centre a cell on it."""
        (width, height), cell_m, (prey_x_m, prey_y_m) = self.field.size, self.cell_m, prey_m
        x, y = prey = _clamped(*self.in_cells(prey_m), width, height)
        return prey, [
            _clamped(x + (x_m - prey_x_m) / cell_m, y + (y_m - prey_y_m) / cell_m, width, height)
            for x_m, y_m in points_m
        ]

    def in_cells(self, point_m: Point) -> Point:
        """In the grid's units, where a cell's centre has whole coordinates."""
        (x_m, y_m), cell_m = self.corner_m, self.cell_m
        return (point_m[0] - x_m) / cell_m - 0.5, (point_m[1] - y_m) / cell_m - 0.5


def _clamped(x: float, y: float, width: int, height: int) -> Cell:
    return (
        0 if x < 0 else round(x) if x < width - 1 else width - 1,
        0 if y < 0 else round(y) if y < height - 1 else height - 1,
    )


def enclosure(corner_m: Point, opposite_m: Point, depth_m: float) -> list[list[float]]:
    mid_x, mid_y = ((a + b) / 2 for a, b in zip(corner_m, opposite_m, strict=True))
    half = depth_m / 2
    out_x, out_y = abs(corner_m[0] - mid_x) + half, abs(corner_m[1] - mid_y) + half
    return [
        *([mid_x + sign * out_x, mid_y, half, out_y + half, 0.0] for sign in (1, -1)),
        *([mid_x, mid_y + sign * out_y, out_x + half, half, 0.0] for sign in (1, -1)),
    ]
