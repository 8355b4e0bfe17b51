"""The MuJoCo hunt as a PettingZoo parallel environment. Each action passes its supervisor."""

import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from gymnasium.spaces import Box
from gymnasium.utils import EzPickle
from numpy.typing import ArrayLike, NDArray
from pettingzoo import ParallelEnv

from packhunt.core.errors import RunError
from packhunt.env.shared import END_REWARDS, PROGRESS_REWARD, global_state, loaded_hunt, state_space
from packhunt.hunt.capture import FourSides
from packhunt.hunt.controller import (
    OBSERVATION_SIZE,
    TICKS_PER_ACTION,
    Observation,
    PolicyController,
)
from packhunt.hunt.pilot import Pilot
from packhunt.hunt.policies import make_pilot
from packhunt.hunt.results import HuntResult
from packhunt.scenario.pursuit import PursuitScenario, Robot
from packhunt.sim.loop import PATIENCE_S, Loop

Infos = dict[str, dict[str, Any]]


class HuntEnv(ParallelEnv, EzPickle):
    """An episode is one hunt, and the agents are the scenario's predators. A copy starts afresh."""

    metadata = {"name": "packhunt_hunt_v0", "render_modes": ["rgb_array"], "render_fps": 5}

    def __init__(
        self,
        scenario: str | Path = "pursuit",
        changes: Mapping[str, Any] | None = None,
        render_mode: str | None = "rgb_array",
    ) -> None:
        EzPickle.__init__(self, scenario, changes, render_mode)
        loaded, self.render_mode = loaded_hunt(scenario, changes), render_mode
        self.state_space = state_space(len(loaded.robots))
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
        for _ in range(2):  # For the supervisors to hear the referee, and then each other.
            loop.tick()
        self._began_s, self._track = loop.time_s, [(0.0, loop.world.poses)]
        self.agents = list(self.possible_agents)
        self._ways_m = self._route_lengths_m()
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
        self._track.append((self._loop.time_s - self._began_s, self._loop.world.poses))
        was_m, self._ways_m = self._ways_m, self._route_lengths_m()
        gains = {
            n: was_m[n] - self._ways_m[n] if was_m else _gained(before[n], after[n]) for n in after
        }
        rewards = {name: END_REWARDS[outcome] + PROGRESS_REWARD * gains[name] for name in after}
        ended = dict.fromkeys(self.agents, outcome in ("captured", "escaped"))
        timed_out = dict.fromkeys(self.agents, outcome == "timeout")
        infos = {name: info | {"outcome": outcome} for name, info in self._infos().items()}
        self.agents = [] if outcome else self.agents
        return after, rewards, ended, timed_out, infos

    def state(self) -> Observation:
        """As `BatchEnv` gives it for one world."""
        scenario, world = self._scenario, self._loop.world
        order = [scenario.robots.index(robot) for robot in (*scenario.prey, *scenario.predators)]
        speeds_mps = [self._loop.robots[n].supervisor.senses.odometry.value.twist[0] for n in order]
        share = (world.time_s - self._began_s) / scenario.limit_s
        return global_state([*world.places[order].T, np.array(speeds_mps)], np.array(share))

    def render(self) -> NDArray[np.uint8]:
        """The hunt so far, from above."""
        from packhunt.view.pictures import snapshot

        return snapshot(self._scenario, HuntResult(0, track=self._track))

    def _route_lengths_m(self) -> dict[str, float]:
        """From each predator to the nearest prey. None where they have sides."""
        scenario = self._scenario
        if isinstance(scenario.rule, FourSides):
            return {}
        at_m = {
            r.name: pose[:2]
            for r, pose in zip(scenario.robots, self._loop.world.poses, strict=True)
        }
        way_m = scenario.ground.routes.distance_m
        return {
            n: min(1e3, *(way_m(at_m[n], at_m[p.name]) for p in scenario.prey)) for n in self.agents
        }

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
