"""What the views draw: the arena and the robots as boxes, cylinders and spheres."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy.spatial.transform import Rotation

from packhunt.core import shapes
from packhunt.description import RobotType, tree
from packhunt.floor.floor import DOCK_RADIUS_M
from packhunt.scenario.arena import Arena

Vector = tuple[float, float, float]
Quaternion = tuple[float, float, float, float]
"""x, y, z, w."""

UPRIGHT: Quaternion = (0.0, 0.0, 0.0, 1.0)
PAINT_M = 0.002
"""The thickness of what is only painted on the floor."""
WALL_M, WALL_HEIGHT_M, OBSTACLE_HEIGHT_M = 0.06, 0.15, 0.3
FLOOR, ESCAPE, WALL, UNMAPPED = "#ffffff", "#fbe9dc", "#8b95a3", "#d3d8df"
DOCK, FENCE, KEEPOUT, FITTING = "#e6b800", "#c62828", "#f4c7c3", "#2b313a"


@dataclass(frozen=True)
class Solid:
    shape: str
    """box, sphere, or cylinder, which stands along its z."""
    at_m: Vector
    size_m: Vector
    colour: str
    orientation: Quaternion = UPRIGHT

    def placed(self, at_m: Vector, orientation: Quaternion) -> "Solid":
        """Where it is when the frame that it is given in has that pose."""
        turn = Rotation.from_quat(orientation)
        centre_m = tuple((turn.apply(self.at_m) + at_m).tolist())
        turned = tuple((turn * Rotation.from_quat(self.orientation)).as_quat().tolist())
        return Solid(self.shape, centre_m, self.size_m, self.colour, turned)


@dataclass(frozen=True)
class Body:
    at_m: Vector
    orientation: Quaternion
    solids: Sequence[Solid]
    """In its own frame."""


def floor_solids(arena: Arena, has_edge: bool) -> list[Solid]:
    """The paint on the floor, from the bottom up. The prey escapes into an edge's cells."""
    (half_x_m, half_y_m), edge_m = np.divide(arena.size_m, 2).tolist(), arena.cell_m * has_edge
    middle_m = arena.corner_m[0] + half_x_m, arena.corner_m[1] + half_y_m
    layers = [
        [([*middle_m, half_x_m, half_y_m, 0.0], ESCAPE)] * has_edge,
        [([*middle_m, half_x_m - edge_m, half_y_m - edge_m, 0.0], FLOOR)],
        [(zone, KEEPOUT) for zone in arena.zones.tolist()],
        [([*at_m, 0.0, 0.0, DOCK_RADIUS_M], DOCK) for at_m in arena.docks_m],
        [(line, FENCE) for line in _fence_lines(arena)],
    ]
    return [
        _extruded(shape, (depth - len(layers)) * PAINT_M, PAINT_M, colour)
        for depth, layer in enumerate(layers)
        for shape, colour in layer
    ]


def standing_solids(arena: Arena) -> list[Solid]:
    walls = [_extruded(shape, 0.0, WALL_HEIGHT_M, WALL) for shape in arena.walls(WALL_M).tolist()]
    return walls + [
        _extruded(obstacle.shape, 0.0, OBSTACLE_HEIGHT_M, WALL if obstacle.mapped else UNMAPPED)
        for obstacle in arena.obstacles
    ]


@cache
def robot_solids(body: RobotType, colour: str) -> tuple[Solid, ...]:
    """From the middle of the axle."""
    return painted(body.solids, colour)


def painted(parts: Sequence[tree.Solid], colour: str) -> tuple[Solid, ...]:
    """The largest has the robot's colour."""
    largest = max(parts, key=lambda part: math.prod(part.half_m))
    turns = Rotation.from_matrix([part.frame[:3, :3] for part in parts]).as_quat().tolist()
    return tuple(
        Solid(
            part.kind,
            tuple(part.frame[:3, 3].tolist()),
            tuple(np.multiply(2, part.half_m).tolist()),
            colour if part is largest else FITTING,
            tuple(turn),
        )
        for part, turn in zip(parts, turns, strict=True)
    )


def _fence_lines(arena: Arena) -> list[list[float]]:
    if arena.geofence_m is None:
        return []
    (x0_m, y0_m), (x1_m, y1_m) = arena.geofence_m
    half_m = WALL_M / 4
    return [
        *([x_m, (y0_m + y1_m) / 2, half_m, abs(y1_m - y0_m) / 2, 0.0] for x_m in (x0_m, x1_m)),
        *([(x0_m + x1_m) / 2, y_m, abs(x1_m - x0_m) / 2, half_m, 0.0] for y_m in (y0_m, y1_m)),
    ]


def _extruded(shape: list[float], base_m: float, height_m: float, colour: str) -> Solid:
    at_m = shape[shapes.X], shape[shapes.Y], base_m + height_m / 2
    if radius_m := shape[shapes.RADIUS]:
        return Solid("cylinder", at_m, (2 * radius_m, 2 * radius_m, height_m), colour)
    size_m = 2 * shape[shapes.HALF_X], 2 * shape[shapes.HALF_Y], height_m
    return Solid("box", at_m, size_m, colour)
