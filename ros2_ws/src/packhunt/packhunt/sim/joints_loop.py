"""Episodes of a jointed robot in one process, through the same controller and guard as on ROS."""

from collections.abc import Iterator

from packhunt.legs.controller import Controller, load_policy
from packhunt.legs.guard import JointGuard
from packhunt.legs.results import EpisodeResult
from packhunt.scenario.joints import JointsScenario
from packhunt.sim.gym_world import GymWorld


class JointsLoop:
    def __init__(self, scenario: JointsScenario, seed: int = 0) -> None:
        interface = load_policy(scenario).interface
        self.world = GymWorld(interface, seed)
        self.controller, self.guard = Controller(scenario), JointGuard(interface, scenario.guard)
        self.time_s = 0.0

    def results(self, count: int) -> Iterator[EpisodeResult]:
        for number in range(count):
            self.world.reset(number)
            self.guard.on_episode(placing=True)
            self.answer()
            self.guard.on_episode(placing=False)
            while not self.world.step():
                self.answer()
            yield self.world.result

    def answer(self, controller_alive: bool = True) -> None:
        """One tick's readings in, and its efforts out."""
        self.time_s += self.world.period_s
        names, now_s = self.world.names, self.time_s
        positions_rad, speeds_radps, imu, trunk, _ = self.world.read()
        for body in (self.controller.body, self.guard.body):
            body.on_imu(imu, now_s)
            body.on_trunk(trunk, now_s)
            body.on_joints(names, positions_rad.tolist(), speeds_radps.tolist(), now_s)
        efforts_nm = self.guard.after_readings(now_s)
        if controller_alive and (wanted_nm := self.controller.efforts_nm(now_s)) is not None:
            efforts_nm = self.guard.on_wanted(names, wanted_nm.tolist(), now_s)
        if efforts_nm is not None:
            self.world.command(names, efforts_nm.tolist())
