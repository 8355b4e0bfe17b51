"""One step of one world. `bodies` are its robots, in the stage's order."""

import math

from packhunt.core.compiled import Pair, Table, compiled, inlined
from packhunt.core.shapes import RADIUS, X, Y, distance
from packhunt.floor.roadmap import ahead, node_at
from packhunt.hunt.capture import is_in_reach
from packhunt.hunt.race import PREY, RADIUS_M, X_MPS, Y_MPS, locate
from packhunt.hunt.steering import approach, steer
from packhunt.readings import Point, wrap
from packhunt.safety.filter import filtered
from packhunt.senses.surroundings import NEARBY_M
from packhunt.sim.batch.stage import STEP_S, Body, Stage, rows_near


@compiled
def stand(bodies: Body, starts: Table) -> None:
    for robot in range(len(bodies)):
        b = bodies[robot]
        b.x_m, b.y_m, b.yaw_rad = starts[robot, 0], starts[robot, 1], starts[robot, 2]
        b.cos, b.sin, b.via_x_m, b.via_y_m = math.cos(b.yaw_rad), math.sin(b.yaw_rad), b.x_m, b.y_m
        b.speed_mps = b.turn_radps = b.wanted_mps = b.wanted_radps = b.detour_rad = 0.0
        b.plan = -1


@compiled
def report(stage: Stage, bodies: Body) -> None:
    """Enters them in the race."""
    for robot in range(len(bodies)):
        b, row = bodies[robot], stage.race.robots[robot]
        row[X], row[Y], row[X_MPS], row[Y_MPS] = (
            b.x_m,
            b.y_m,
            b.speed_mps * b.cos,
            b.speed_mps * b.sin,
        )
    locate(stage.race)


@inlined
def head_for(stage: Stage, bodies: Body, robot: int, to_m: Point) -> None:
    """After `report`."""
    b, race = bodies[robot], stage.race
    left_m = race.table_m[node_at(race.roadmap, to_m, race.region)]
    b.via_x_m, b.via_y_m = ahead(race.roadmap, left_m, race.nodes[robot], (b.x_m, b.y_m), to_m)[0]


@compiled
def pilot(
    stage: Stage, bodies: Body, robot: int, velocity_mps: Pair, way_m: float, on_route: bool
) -> None:
    b, helm, nearby, count = bodies[robot], stage.helms[robot : robot + 1], stage.nearby, 0
    for other in range(len(bodies)):
        x_m, y_m, radius_m = bodies[other].x_m, bodies[other].y_m, stage.discs[2 * other, RADIUS]
        if other != robot and (x_m - b.x_m) ** 2 + (y_m - b.y_m) ** 2 < (NEARBY_M + radius_m) ** 2:
            nearby[count, 0], nearby[count, 1], nearby[count, 2] = x_m, y_m, radius_m
            count += 1
    helm[0].detour_rad, floor = (
        b.detour_rad,
        stage.tiles.shapes[rows_near(stage.tiles, b.x_m, b.y_m)],
    )
    b.wanted_mps, b.wanted_radps = steer(
        helm,
        floor,
        stage.scratch,
        nearby[:count],
        b.x_m,
        b.y_m,
        b.yaw_rad,
        *velocity_mps,
        way_m,
        on_route,
    )
    b.detour_rad = helm[0].detour_rad


@inlined
def follow_route(stage: Stage, bodies: Body, robot: int) -> None:
    b, speed_mps = bodies[robot], stage.helms[robot].speed_mps
    course = approach((b.x_m, b.y_m, b.yaw_rad), (b.via_x_m, b.via_y_m), (0.0, 0.0), speed_mps)
    pilot(stage, bodies, robot, course[0], course[1], True)


@inlined
def _is_blocked(stage: Stage, bodies: Body, robot: int, x_m: float, y_m: float) -> bool:
    robots = stage.race.robots
    radius_m = robots[robot, RADIUS_M]
    blocked = distance(stage.tiles.shapes[rows_near(stage.tiles, x_m, y_m)], x_m, y_m) < radius_m
    for other in range(len(bodies)):
        apart_m2 = (bodies[other].x_m - x_m) ** 2 + (bodies[other].y_m - y_m) ** 2
        blocked |= other != robot and apart_m2 < (radius_m + robots[other, RADIUS_M]) ** 2
    return blocked


@compiled
def move(stage: Stage, bodies: Body) -> None:
    """Each wanted command passes the filter, and the motors follow it with their lag."""
    discs = stage.discs
    for robot in range(len(bodies)):
        discs[2 * robot, X], discs[2 * robot, Y] = bodies[robot].x_m, bodies[robot].y_m
    for robot in range(len(bodies)):
        b, limits = bodies[robot], stage.limits[robot : robot + 1]
        pose, floor = (
            (b.x_m, b.y_m, b.yaw_rad),
            stage.tiles.shapes[rows_near(stage.tiles, b.x_m, b.y_m)],
        )
        wanted = b.wanted_mps, b.wanted_radps
        speed_mps, turn_radps = filtered(
            limits,
            floor,
            discs,
            floor[:0],
            pose,
            pose,
            pose,
            0.0,
            b.turn_radps,
            0.0,
            0.0,
            False,
            *wanted,
        )[0]
        left = stage.left[robot]
        lag_s = limits[0].response_s * (1 - left)
        forward_m = speed_mps * STEP_S + (b.speed_mps - speed_mps) * lag_s
        turn_rad = turn_radps * STEP_S + (b.turn_radps - turn_radps) * lag_s
        b.speed_mps = speed_mps + (b.speed_mps - speed_mps) * left
        b.turn_radps = turn_radps + (b.turn_radps - turn_radps) * left
        b.yaw_rad = wrap(b.yaw_rad + turn_rad)
        cos, sin = math.cos(b.yaw_rad), math.sin(b.yaw_rad)
        x_m, y_m = b.x_m + forward_m * (cos + b.cos) / 2, b.y_m + forward_m * (sin + b.sin) / 2
        b.cos, b.sin = cos, sin
        if _is_blocked(stage, bodies, robot, x_m, y_m):
            b.speed_mps = 0.0
        else:
            b.x_m, b.y_m = x_m, y_m


@compiled
def is_within_reach(stage: Stage, bodies: Body) -> bool:
    robots, near = stage.race.robots, 0
    prey = (bodies[PREY].x_m, bodies[PREY].y_m), robots[PREY, RADIUS_M]
    for robot in range(1, len(bodies)):
        predator = (bodies[robot].x_m, bodies[robot].y_m), robots[robot, RADIUS_M]
        near += is_in_reach(stage.solids, prey, predator, stage.race.within_m)
    return near >= stage.race.pack_size
