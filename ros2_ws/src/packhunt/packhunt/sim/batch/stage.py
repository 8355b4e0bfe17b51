"""All that a batch of hunts shares, and its scratch. Each thread needs its own."""

from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from packhunt.core.compiled import Indices, Pair, Record, Row, Table, inlined
from packhunt.core.shapes import RADIUS, gather
from packhunt.hunt.controller import TICKS_PER_ACTION
from packhunt.hunt.race import RADIUS_M, TOP_MPS, Race
from packhunt.hunt.steering import BERTH_M, LOOK_AHEAD_M, Helm, helm_for
from packhunt.readings import CONTROL_PERIOD_S, Floats, Point
from packhunt.safety.filter import Limits, limits_for
from packhunt.scenario.ground import Ground
from packhunt.scenario.pursuit import PursuitScenario, Robot
from packhunt.team.neighbours import NOWHERE_M

STEP_S = TICKS_PER_ACTION * CONTROL_PERIOD_S
LEAST_TILE_M, MOST_TILES = 0.5, 4000


class Body(Record):
    x_m: float
    y_m: float
    yaw_rad: float
    cos: float
    sin: float
    speed_mps: float
    turn_radps: float
    wanted_mps: float
    wanted_radps: float
    via_x_m: float
    via_y_m: float
    detour_rad: float
    plan: int
    """A predator's tactic, or a prey's refuge or side."""
    way_m: float
    """A predator's, to the prey."""


class Tiles(NamedTuple):
    """For each square of the floor, the shapes that a robot in it could meet."""

    corner_m: Pair
    side_m: float
    columns: int
    first: Indices
    shapes: Table


class Stage(NamedTuple):
    """Robots are in the race's order: the prey, and then the predators."""

    race: Race
    tiles: Tiles
    solids: Table
    limit_s: float
    limits: Limits
    helms: Helm
    left: Row
    """The share of a change of speed that its motors have yet to make after a step."""
    discs: Table
    """As a supervisor has its neighbours."""
    nearby: Table
    scratch: Table


_STAGES = WeakKeyDictionary[Ground, Stage]()


def cast_of(scenario: PursuitScenario) -> list[Robot]:
    return [scenario.prey[0], *scenario.predators]


def stage_for(scenario: PursuitScenario) -> Stage:
    """With scratch of its own."""
    stage = shared_stage(scenario)
    race = Race.on(scenario, len(stage.limits))
    race.robots[:] = stage.race.robots
    own = ("helms", "discs", "nearby", "scratch")
    return stage._replace(race=race, **{name: getattr(stage, name).copy() for name in own})


def shared_stage(scenario: PursuitScenario) -> Stage:
    if scenario.ground not in _STAGES:
        _STAGES[scenario.ground] = _built(scenario)
    return _STAGES[scenario.ground]


def _built(scenario: PursuitScenario) -> Stage:
    fleet, robots = scenario.fleet(), cast_of(scenario)
    race = Race.on(scenario, len(robots))
    race.robots[:, TOP_MPS] = [scenario.speed_limit_mps(robot) for robot in robots]
    race.robots[:, RADIUS_M] = [robot.body.radius_m for robot in robots]
    limits: Any = np.hstack([limits_for(fleet, fleet.member(robot.name)) for robot in robots])
    helms: Any = np.hstack([helm_for(scenario, robot) for robot in robots])
    limits["me"], discs = np.arange(len(robots)), np.full((2 * len(robots), 5), 0.0)
    discs[1::2, :2] = NOWHERE_M
    # A report is a tick old when it is heard.
    grown_m = 3 * scenario.pose.noise_m + CONTROL_PERIOD_S * race.robots[:, TOP_MPS]
    discs[::2, RADIUS] = race.robots[:, RADIUS_M] + grown_m
    unmapped = [one.shape for one in scenario.arena.obstacles if not one.mapped]
    reach_m = LOOK_AHEAD_M + float(helms["least_m"].max()) + BERTH_M
    tiles = tiles_of(np.vstack([fleet.floor.shapes, *unmapped]), scenario.arena.corners_m, reach_m)
    scratch = np.empty((len(robots), 3)), np.empty((np.diff(tiles.first).max(), 5))
    left = np.exp(-STEP_S / limits["response_s"])
    rules = scenario.arena.solids, scenario.limit_s
    return Stage(
        race, tiles, *rules, limits.astype(Limits.array().dtype), helms, left, discs, *scratch
    )


def tiles_of(shapes: Floats, corners_m: tuple[Point, Point], reach_m: float) -> Tiles:
    low_m, high_m = corners_m
    size_m = np.subtract(high_m, low_m)
    side_m = max(LEAST_TILE_M, float(np.sqrt(size_m.prod() / MOST_TILES)))
    rows, columns = (size_m // side_m + 1).astype(int).tolist()
    found, parts = np.empty_like(shapes), []
    for middle_m in (np.array(list(np.ndindex(rows, columns))) + 0.5) * side_m + low_m:
        parts.append(
            found[: gather(shapes, middle_m[0], middle_m[1], reach_m + side_m / 2, found)].copy()
        )
    first = np.cumsum([0, *map(len, parts)], dtype=np.int32)
    return Tiles((float(low_m[0]), float(low_m[1])), side_m, columns, first, np.vstack(parts))


@inlined
def rows_near(tiles: Tiles, x_m: float, y_m: float) -> slice:
    row, column = (x_m - tiles.corner_m[0]) / tiles.side_m, (y_m - tiles.corner_m[1]) / tiles.side_m
    tile = max(0, min(int(row) * tiles.columns + int(column), len(tiles.first) - 2))
    return slice(tiles.first[tile], tiles.first[tile + 1])
