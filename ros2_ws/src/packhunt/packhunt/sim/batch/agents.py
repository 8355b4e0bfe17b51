"""Worlds whose robots are driven from outside, a step at a time."""

import math
from typing import NamedTuple

import numpy as np

from falcon_pkg.grid import DIRECTIONS
from packhunt.core.compiled import Field, Indices, Size, Table, compiled, inlined
from packhunt.floor.roadmap import apart_m, point_of
from packhunt.hunt.capture import closes_side, is_at_edge
from packhunt.hunt.controller import OBSERVATION_SIZE
from packhunt.hunt.evasion import Style
from packhunt.hunt.features import CHASE
from packhunt.hunt.observation import observe
from packhunt.hunt.outlook import outlook
from packhunt.hunt.prey import best_edges
from packhunt.hunt.race import PREY, X_MPS, Y_MPS, way_m
from packhunt.hunt.tactics import aim
from packhunt.sim.batch.hunts import STEPS_PER_AIM, STEPS_PER_CHOICE, evade
from packhunt.sim.batch.lidar import Lidars, scan
from packhunt.sim.batch.motion import (
    follow_route,
    head_for,
    is_within_reach,
    move,
    pilot,
    report,
    stand,
)
from packhunt.sim.batch.stage import STEP_S, Body, Stage

OUTCOMES = (None, "captured", "escaped", "timeout")
RUNNING, CAPTURED, ESCAPED, TIMEOUT = range(len(OUTCOMES))
AGENT, FLEES, RUNS_FOR_EDGE, IS_TOLD = range(4)


class Game(NamedTuple):
    prey: int
    """One of the four kinds above."""
    style: Style
    by_tactics: bool
    cells: Size
    cell_m: float
    """0 under the rule of reach."""
    has_edge: bool
    top_turns_radps: Table
    others_m: Table
    """Scratch."""


class Worlds(NamedTuple):
    """Each array has a row for each robot of each world, or else for each world."""

    bodies: Body
    actions: Table
    observations: Field
    gains_m: Table
    steps: Indices
    outcomes: Indices
    seeds: Indices
    told_m: Table
    """Where a prey that is told makes for."""


@inlined
def _outcome(stage: Stage, game: Game, bodies: Body, steps: int) -> int:
    prey_m, closed = (bodies[PREY].x_m, bodies[PREY].y_m), 0
    if game.has_edge and is_at_edge(prey_m[0], prey_m[1], game.cells, game.cell_m):
        return ESCAPED
    for robot in range(1, len(bodies) if game.cell_m else 0):
        for side in range(4):
            closed |= (
                closes_side(prey_m, (bodies[robot].x_m, bodies[robot].y_m), side, game.cell_m)
                << side
            )
    if closed == 15 if game.cell_m else is_within_reach(stage, bodies):
        return CAPTURED
    return TIMEOUT if steps * STEP_S > stage.limit_s - 1e-6 else RUNNING


@compiled
def _look(stage: Stage, game: Game, lidars: Lidars, worlds: Worlds, world: int) -> None:
    race, robots, others_m = stage.race, len(stage.limits), game.others_m
    bodies = worlds.bodies[world * robots : (world + 1) * robots]
    report(stage, bodies)
    prey_m = bodies[PREY].x_m, bodies[PREY].y_m
    for robot in range(int(game.prey != AGENT), robots):
        b, seen, count = bodies[robot], worlds.observations[world * robots + robot], 0
        here_m, nodes = (b.x_m, b.y_m), race.nodes
        # The table's steps would show in a reward, so it gives only what the walls add.
        straight_m = apart_m(
            point_of(race.roadmap, nodes[robot]), point_of(race.roadmap, nodes[PREY])
        )
        now_m = apart_m(here_m, prey_m) + max(
            0.0, way_m(race, robot, nodes[PREY]) - 1.1 * straight_m
        )
        worlds.gains_m[world, robot], b.way_m = b.way_m - now_m, now_m
        if game.by_tactics:
            seen[0] = outlook(race, robot)
            continue
        if game.cell_m:
            b.via_x_m, b.via_y_m = prey_m
        elif robot and worlds.steps[world] % STEPS_PER_AIM == 0:
            head_for(stage, bodies, robot, aim(race, robot, CHASE))
        for other in range(1, robots):
            others_m[count, 0], others_m[count, 1] = bodies[other].x_m, bodies[other].y_m
            count += other != robot
        per_mps, target_m = (
            1 / stage.helms[robot].speed_mps,
            prey_m if robot else (math.nan, math.nan),
        )
        share = race.robots[PREY, X_MPS] * per_mps, race.robots[PREY, Y_MPS] * per_mps
        floor, via_m = race.roadmap.clearance, (b.via_x_m, b.via_y_m)
        observe(floor, seen, others_m[:count], here_m, (b.cos, b.sin), target_m, share, via_m)
        if len(seen) > OBSERVATION_SIZE:
            scan(lidars, bodies, robot, seen[OBSERVATION_SIZE:])


@inlined
def _run_for_edge(stage: Stage, game: Game, bodies: Body, step: int, seed: int) -> None:
    """As the paper's prey does: `plan` is its side, and `way_m` the step at which a dash ends."""
    b, others_m, speed_mps = bodies[PREY], game.others_m, stage.helms[PREY].speed_mps
    for robot in range(1, len(bodies)):
        others_m[robot - 1, 0], others_m[robot - 1, 1] = bodies[robot].x_m, bodies[robot].y_m
    best = best_edges(others_m[: len(bodies) - 1], (b.x_m, b.y_m), game.cells, game.cell_m)
    if b.plan < 0 or (not best >> b.plan & 1 if best else step >= b.way_m):
        np.random.seed(seed + 7919 * step)  # noqa: NPY002 (numba's own generator, one to a thread)
        b.plan = np.random.randint(4)  # noqa: NPY002
        while best and not best >> b.plan & 1:
            b.plan = np.random.randint(4)  # noqa: NPY002
        b.way_m = b.way_m if best else step + game.cell_m / speed_mps / STEP_S
    dx, dy = DIRECTIONS[b.plan]
    pilot(stage, bodies, PREY, (dx * speed_mps, dy * speed_mps), game.cell_m, False)


@inlined
def _command(stage: Stage, game: Game, worlds: Worlds, world: int, bodies: Body) -> None:
    step, actions = worlds.steps[world], worlds.actions[world * len(bodies) :]
    aims, by_route = step % STEPS_PER_AIM == 0, game.prey == FLEES or game.prey == IS_TOLD
    if aims and (by_route or game.by_tactics):
        report(stage, bodies)
    if aims and game.prey == FLEES:
        evade(stage, bodies, game.style)
    elif aims and game.prey == IS_TOLD:
        head_for(stage, bodies, PREY, (worlds.told_m[world, 0], worlds.told_m[world, 1]))
    for robot in range(len(bodies)):
        b = bodies[robot]
        if robot and game.by_tactics and aims:
            head_for(stage, bodies, robot, aim(stage.race, robot, int(actions[robot, 0])))
        if game.by_tactics if robot else by_route:
            follow_route(stage, bodies, robot)
        elif robot or game.prey == AGENT:
            sound = math.isfinite(actions[robot, 0] + actions[robot, 1])
            speed, turn = (
                max(-1.0, min(actions[robot, 0], 1.0)),
                max(-1.0, min(actions[robot, 1], 1.0)),
            )
            b.wanted_mps = speed * stage.helms[robot].speed_mps if sound else 0.0
            b.wanted_radps = turn * game.top_turns_radps[robot, 0] if sound else 0.0
        else:
            _run_for_edge(stage, game, bodies, step, worlds.seeds[world])


@compiled
def advance(stage: Stage, game: Game, lidars: Lidars, worlds: Worlds, first: int, last: int) -> int:
    """Returns how many hunts have ended."""
    robots, ended = len(stage.limits), 0
    for world in range(first, last):
        bodies = worlds.bodies[world * robots : (world + 1) * robots]
        for _ in range(STEPS_PER_CHOICE if game.by_tactics else 1):
            _command(stage, game, worlds, world, bodies)
            move(stage, bodies)
            worlds.steps[world] += 1
            worlds.outcomes[world] = _outcome(stage, game, bodies, worlds.steps[world])
            if worlds.outcomes[world] != RUNNING:
                ended += 1
                break
        _look(stage, game, lidars, worlds, world)
    return ended


@compiled
def restart(
    stage: Stage, game: Game, lidars: Lidars, worlds: Worlds, world: int, starts: Table
) -> None:
    robots = len(stage.limits)
    stand(worlds.bodies[world * robots : (world + 1) * robots], starts)
    worlds.steps[world] = 0
    _look(stage, game, lidars, worlds, world)
