"""The arrays of a batch of worlds, and the threads that step them."""

import os
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache, partial
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from packhunt.core.compiled import bound
from packhunt.hunt.capture import FourSides
from packhunt.hunt.controller import OBSERVATION_SIZE
from packhunt.hunt.evasion import STYLES
from packhunt.hunt.users import PreyView, users_names, users_point
from packhunt.readings import Floats
from packhunt.scenario.pursuit import PursuitScenario
from packhunt.senses.rays import RAYS
from packhunt.sim.batch import agents
from packhunt.sim.batch.hunts import STEPS_PER_AIM, starts_of
from packhunt.sim.batch.lidar import lidars_for
from packhunt.sim.batch.stage import STEP_S, Body, cast_of, stage_for

# With fewer worlds than this for each, a thread costs more than it saves.
WORLDS_PER_THREAD = 64
# Drawing a start takes as long as a hundred steps, so after so many they come round again.
STARTS = 8192


class Batch:
    """Arrays are by world and then by robot, in the stage's order."""

    OUTCOMES = agents.OUTCOMES
    WORDS = np.array([outcome or "" for outcome in OUTCOMES])

    def __init__(
        self,
        scenario: PursuitScenario,
        worlds: int,
        lidar: bool,
        prey_as_agent: bool,
        tactics: bool,
    ) -> None:
        """Raises ValueError for what it cannot play."""
        game, robots = _game(scenario, prey_as_agent, tactics, lidar), len(scenario.robots)
        self._scenario = scenario
        self.bodies = Body.array(worlds * robots).reshape(worlds, robots)
        self.actions, self.gains_m = np.zeros((worlds, robots, 2)), np.zeros((worlds, robots))
        self.observations = np.zeros((worlds, robots, OBSERVATION_SIZE + RAYS * lidar), np.float32)
        self._steps, self.outcomes, self._seeds = np.zeros((3, worlds), np.int32)
        self._told_m, self._hunts = np.zeros((worlds, 2)), 0
        flat = agents.Worlds(
            self.bodies.ravel(),
            self.actions.reshape(-1, 2),
            self.observations.reshape(worlds * robots, -1),
            self.gains_m,
            self._steps,
            self.outcomes,
            self._seeds,
            self._told_m,
        )
        threads = max(1, min(len(os.sched_getaffinity(0)), worlds // WORLDS_PER_THREAD))
        lidars, self._parts = lidars_for(scenario), []
        for first, last in pairwise(np.linspace(0, worlds, threads + 1).astype(int).tolist()):
            own = (
                game._replace(others_m=game.others_m.copy()),
                lidars._replace(ways=lidars.ways.copy()),
            )
            given = stage_for(scenario), *own, flat
            self._parts.append(bound(agents.advance, *given, first, last))
        self._restart, self._threads = bound(agents.restart, *given), ThreadPoolExecutor(threads)
        told = range(worlds * (game.prey == agents.IS_TOLD))
        self._goals = [users_names(scenario.behaviour)["goal"] for _ in told]

    @property
    def times_s(self) -> Floats:
        return STEP_S * self._steps.astype(float)

    def reset(self, seed: int) -> None:
        self._starts = lru_cache(STARTS)(partial(starts_of, self._scenario, seed))
        self._rng, self._hunts = np.random.default_rng(seed), 0
        self.restart(np.arange(len(self._steps)))

    def restart(self, worlds: NDArray[np.int64]) -> None:
        self._seeds[worlds] = self._rng.integers(2**30, size=len(worlds))
        for world in worlds.tolist():
            self._restart(world, self._starts(self._hunts % STARTS))
            self._hunts += 1

    def step(self) -> int:
        """Returns how many hunts have ended."""
        if self._goals:
            self._ask_prey()
        others = [self._threads.submit(part) for part in self._parts[1:]]
        return self._parts[0]() + sum([other.result() for other in others])

    def _ask_prey(self) -> None:
        scenario, prey = self._scenario, self._scenario.prey[0]
        speeds_mps = scenario.speed_limit_mps(prey), scenario.predator_speed_mps
        floor = scenario.arena.floor.routes(scenario.room_m(prey))
        for world in np.flatnonzero(self._steps % STEPS_PER_AIM == 0).tolist():
            at_m, *predators_m = self.bodies[world][["x_m", "y_m"]].tolist()
            view = PreyView(STEP_S * int(self._steps[world]), at_m, predators_m, *speeds_mps, floor)
            self._told_m[world] = users_point(self._goals[world], view)


def _game(
    scenario: PursuitScenario, prey_as_agent: bool, tactics: bool, lidar: bool
) -> agents.Game:
    rule, behaviour = scenario.rule, scenario.behaviour
    if len(scenario.prey) > 1:
        raise ValueError("robots: a batched world has one prey")
    if tactics and (lidar or prey_as_agent or isinstance(rule, FourSides)):
        raise ValueError("tactics are for predators, under the rule of reach, and take no lidar")
    if prey_as_agent:
        prey = agents.AGENT
    elif behaviour in STYLES and scenario.prey_goes_by_routes:
        prey = agents.FLEES
    elif behaviour == "paper" and scenario.is_paper_game:
        prey = agents.RUNS_FOR_EDGE
    elif behaviour.endswith(".py") and "goal" in users_names(behaviour) and not tactics:
        prey = agents.IS_TOLD
    else:
        raise ValueError(
            f"prey_behaviour: {behaviour} is not batched here; use evade, or prey_as_agent"
        )
    cell_m, style = (
        isinstance(rule, FourSides) * scenario.arena.cell_m,
        STYLES.get(behaviour, STYLES["evade"]),
    )
    turns_radps = np.array([[robot.body.top_turn_radps] for robot in cast_of(scenario)])
    field = scenario.arena.cells, cell_m, scenario.is_paper_game
    return agents.Game(prey, style, tactics, *field, turns_radps, np.zeros((len(turns_radps), 2)))
