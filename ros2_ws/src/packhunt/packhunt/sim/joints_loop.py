"""Episodes of a jointed robot in one process, through the same controller and guard as on ROS."""

from collections.abc import Iterator

import numpy as np

from packhunt.legs.controller import GaitController, controller_for, load_policy
from packhunt.legs.guard import JointGuard
from packhunt.legs.results import EpisodeResult
from packhunt.readings import Floats
from packhunt.scenario.joints import JointsScenario
from packhunt.sim.walk_world import WalkWorld, world_for
from packhunt.sim.walking_variety import random_commands

# Of a legged robot's episode, where its scenario gives none.
TIME_LIMIT_S = 60.0


class JointsLoop:
    """With nobody to send `cmd_vel`, a legged robot gets the random commands of its training."""

    def __init__(self, scenario: JointsScenario, seed: int = 0) -> None:
        if scenario.type and not scenario.time_limit_s:
            scenario = scenario.model_copy(update={"time_limit_s": TIME_LIMIT_S})
        self.world, self.controller = world_for(scenario, seed), controller_for(scenario)
        self.guard = JointGuard(load_policy(scenario).interface, scenario.guard)
        self._seed, self._commands = seed, iter(list[Floats]())
        self.time_s = 0.0

    def results(self, count: int) -> Iterator[EpisodeResult]:
        for number in range(count):
            self.world.reset(number)
            if isinstance(self.controller, GaitController):
                self.controller.gait.reset()
                rng = np.random.default_rng(self._seed + number)
                self._commands = random_commands(self.controller.gait.pace, rng)
            self.guard.on_episode(placing=True)
            self.answer()
            self.guard.on_episode(placing=False)
            while not self.world.step():
                self.answer()
            yield self.world.result

    def answer(self) -> None:
        """One tick's readings in, and its efforts out."""
        self.time_s += self.world.period_s
        names, now_s = self.world.names, self.time_s
        if (wanted := next(self._commands, None)) is not None:
            assert isinstance(self.controller, GaitController) and isinstance(self.world, WalkWorld)
            self.controller.command(tuple(wanted), now_s)
            self.world.wanted = wanted
        positions_rad, speeds_radps, imu, trunk, _ = self.world.read()
        for body in (self.controller.body, self.guard.body):
            body.on_imu(imu, now_s)
            body.on_trunk(trunk, now_s)
            body.on_joints(names, positions_rad.tolist(), speeds_radps.tolist(), now_s)
        efforts_nm = self.guard.after_readings(now_s)
        if (wanted_nm := self.controller.efforts_nm(now_s)) is not None:
            targets_rad = self.controller.targets_rad
            efforts_nm = self.guard.on_wanted(names, wanted_nm.tolist(), now_s, targets_rad)
        if efforts_nm is not None:
            self.world.command(names, efforts_nm.tolist(), self.guard.targets_rad)
