"""The batched world's lidar: a few exact rays, against the floor's solids and the other robots."""

import math
from typing import NamedTuple

import numpy as np

from packhunt.core.compiled import Ranges, Table, compiled, inlined
from packhunt.core.shapes import HALF_X, HALF_Y, RADIUS, X, Y, inverse, to_box_m, to_disc_m
from packhunt.description.sight import overhang_m, plane_m
from packhunt.scenario.pursuit import PursuitScenario
from packhunt.senses.rays import RAYS, WAYS_RAD
from packhunt.sim.batch.stage import Body, Tiles, cast_of, rows_near, tiles_of

_COS, _SIN = np.cos(WAYS_RAD), np.sin(WAYS_RAD)


class Lidars(NamedTuple):
    tiles: Tiles
    mounts_m: Table
    """For each robot: forward, left, and the least and the greatest range."""
    shown_m: Table
    """For each pair, the radius of the second at the height of the first's beams, or 0."""
    ways: Table
    """Scratch: the rays' cosines, sines and ranges, and 1 over the first two."""


def lidars_for(scenario: PursuitScenario) -> Lidars:
    """A robot with no lidar has no return."""
    robots = cast_of(scenario)
    mounts_m = [
        (*r.lidar.offset_m[:2], r.lidar.min_m, r.lidar.max_m) if r.lidar else (0, 0, 1, 1)
        for r in robots
    ]
    shown_m = np.zeros((len(robots), len(robots)))
    for me, other in np.ndindex(shown_m.shape):
        hidden_m = overhang_m(robots[me].body, robots[other].body)
        if me != other and hidden_m is not None and robots[other].presence != "virtual":
            shown_m[me, other] = max(robots[other].body.radius_m - hidden_m, 0.0)
    beams_m = min(plane_m(robot.body)[1] for robot in robots)
    tall = [one.shape for one in scenario.arena.obstacles if (one.height_m or math.inf) >= beams_m]
    solids, reach_m = np.vstack([scenario.arena.walls(), *tall]), max(m[3] for m in mounts_m) + 0.3
    tiles = tiles_of(solids, scenario.arena.corners_m, reach_m)
    return Lidars(tiles, np.array(mounts_m, float), shown_m, np.empty((5, RAYS)))


@inlined
def _meet_disc(ways: Table, x_m: float, y_m: float, radius_m: float) -> None:
    for ray in range(RAYS):
        ways[2, ray] = min(ways[2, ray], to_disc_m(x_m, y_m, radius_m, ways[0, ray], ways[1, ray]))


@compiled
def scan(lidars: Lidars, bodies: Body, robot: int, shares: Ranges) -> None:
    b, (forward_m, left_m, min_m, max_m) = bodies[robot], lidars.mounts_m[robot]
    at_m = b.x_m + b.cos * forward_m - b.sin * left_m, b.y_m + b.sin * forward_m + b.cos * left_m
    cos, sin, ranges_m, per_x, per_y = (
        lidars.ways[0],
        lidars.ways[1],
        lidars.ways[2],
        lidars.ways[3],
        lidars.ways[4],
    )
    for ray in range(RAYS):
        cos[ray], sin[ray] = (
            b.cos * _COS[ray] - b.sin * _SIN[ray],
            b.sin * _COS[ray] + b.cos * _SIN[ray],
        )
        ranges_m[ray], per_x[ray], per_y[ray] = max_m, inverse(cos[ray]), inverse(sin[ray])
    shapes = lidars.tiles.shapes[rows_near(lidars.tiles, b.x_m, b.y_m)]
    for index in range(len(shapes)):
        x_m, y_m = shapes[index, X] - at_m[0], shapes[index, Y] - at_m[1]
        half_x_m, half_y_m, radius_m = (
            shapes[index, HALF_X],
            shapes[index, HALF_Y],
            shapes[index, RADIUS],
        )
        if radius_m:
            _meet_disc(lidars.ways, x_m, y_m, radius_m)
            continue
        for ray in range(RAYS):  # With no branch, these are vector instructions.
            range_m = to_box_m(x_m, y_m, half_x_m, half_y_m, per_x[ray], per_y[ray])
            ranges_m[ray] = range_m if range_m < ranges_m[ray] else ranges_m[ray]
    for other in range(len(bodies)):
        x_m, y_m, radius_m = (
            bodies[other].x_m - at_m[0],
            bodies[other].y_m - at_m[1],
            lidars.shown_m[robot, other],
        )
        if radius_m and x_m * x_m + y_m * y_m < (max_m + radius_m) ** 2:
            _meet_disc(lidars.ways, x_m, y_m, radius_m)
    for ray in range(RAYS):
        shares[ray] = max(ranges_m[ray], min_m) / max_m
