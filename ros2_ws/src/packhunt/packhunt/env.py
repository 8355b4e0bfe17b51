"""The MuJoCo hunt as a PettingZoo parallel environment. Each action passes its supervisor."""

import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from gymnasium.spaces import Box
from numpy.typing import ArrayLike
from pettingzoo import ParallelEnv

from packhunt.core.errors import InputError, RunError
from packhunt.hunt.controller import (
    OBSERVATION_SIZE,
    TICKS_PER_ACTION,
    Observation,
    PolicyController,
)
from packhunt.hunt.pilot import Pilot
from packhunt.hunt.policies import make_pilot
from packhunt.ros.graph.loading import load_checked
from packhunt.ros.graph.run import Run
from packhunt.scenario.pursuit import PursuitScenario, Robot
from packhunt.sim.loop import PATIENCE_S, Loop

PROGRESS_REWARD = 0.1
"""For each cell gained on one's side."""
END_REWARDS = {None: 0.0, "captured": 1.0, "escaped": -1.0, "timeout": 0.0}

Infos = dict[str, dict[str, Any]]


class HuntEnv(ParallelEnv):
    """An episode is one hunt, and the agents are the scenario's predators."""

    metadata = {"name": "packhunt_hunt_v0", "render_modes": []}
    render_mode = None

    def __init__(
        self, scenario: str | Path = "pursuit", changes: Mapping[str, Any] | None = None
    ) -> None:
        loaded = load_checked(Run.of(scenario=str(scenario)), changes)
        if not isinstance(loaded, PursuitScenario):
            raise InputError(f"{scenario}: kind: this is no pursuit")
        self._scenario, self._rng = loaded, np.random.default_rng()
        self.possible_agents = [robot.name for robot in loaded.predators]
        self.agents: list[str] = []
        names = self.possible_agents
        self.observation_spaces = {n: Box(-np.inf, np.inf, (OBSERVATION_SIZE,)) for n in names}
        self.action_spaces = {name: Box(-1.0, 1.0, (2,)) for name in names}
        self._controllers: dict[str, PolicyController] = {}

    def observation_space(self, agent: str) -> Box:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Box:
        return self.action_spaces[agent]

    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[dict[str, Observation], Infos]:
        """With a seed, it is the first hunt of `packhunt eval` with that seed."""
        if seed is None:
            seed = int(self._rng.integers(2**31))
        else:
            self._rng = np.random.default_rng(seed)
        self._loop = loop = Loop(self._scenario, seed, make_pilot=self._make_pilot)
        while loop.referee.state.phase != "running":
            if loop.time_s > PATIENCE_S:
                raise RunError(f"gave up {loop.referee.status}")
            loop.tick()
        loop.tick()  # Now the supervisors have heard, and give their goal.
        self.agents = list(self.possible_agents)
        self._observations = self._observe()
        return self._observations, self._infos()

    def step(
        self, actions: Mapping[str, ArrayLike]
    ) -> tuple[dict[str, Observation], dict[str, float], dict[str, bool], dict[str, bool], Infos]:
        if not self.agents:
            raise RuntimeError("no hunt is on; call reset")
        for name in self.agents:
            self._controllers[name].take(actions[name])
        referee, before, outcome = self._loop.referee, self._observations, None
        for _ in range(TICKS_PER_ACTION):
            result = self._loop.tick()
            if outcome := result.outcome if result else referee.outcome:
                break
        after = self._observations = self._observe()
        rewards = {
            name: END_REWARDS[outcome] + PROGRESS_REWARD * _gained(before[name], after[name])
            for name in self.agents
        }
        ended = dict.fromkeys(self.agents, outcome in ("captured", "escaped"))
        timed_out = dict.fromkeys(self.agents, outcome == "timeout")
        infos = {name: info | {"outcome": outcome} for name, info in self._infos().items()}
        self.agents = [] if outcome else self.agents
        return after, rewards, ended, timed_out, infos

    def _make_pilot(self, scenario: PursuitScenario, robot: Robot, seed: int) -> Pilot:
        if robot.role == "prey":
            return make_pilot(scenario, robot, seed)
        self._controllers[robot.name] = PolicyController(scenario, robot, None)
        return self._controllers[robot.name]

    def _observe(self) -> dict[str, Observation]:
        return {name: self._controllers[name].observe() for name in self.agents}

    def _infos(self) -> Infos:
        reasons = {report.name: report.reason for report in self._loop.reports}
        contacts = self._loop.world.tally.contacts
        return {n: {"supervisor": reasons.get(n, ""), "contacts": contacts} for n in self.agents}


def _gained(before: Observation, after: Observation) -> float:
    return math.hypot(*before[1:3]) - math.hypot(*after[1:3]) if before[0] and after[0] else 0.0
