"""Hunts in one process, without ROS: the classes that the nodes wrap, in the graph's order."""

from collections.abc import Iterator

from packhunt.core.errors import RunError
from packhunt.core.messages import Report
from packhunt.core.timing import HARDWARE, SIMULATED
from packhunt.hunt.mission import negotiation_for
from packhunt.hunt.policies import make_pilot
from packhunt.hunt.referee import Referee
from packhunt.hunt.results import HuntResult
from packhunt.hunt.station import Operator
from packhunt.scenario.load import Scenario
from packhunt.scenario.pursuit import PursuitScenario
from packhunt.sim.joints_loop import JointsLoop
from packhunt.sim.onboard import MakePilot, Onboard
from packhunt.sim.sensors import Sensors
from packhunt.sim.world import STEPS_PER_TICK, World
from packhunt.team.neighbours import Neighbours

PATIENCE_S = 600.0
REARM_TICKS = 5


def loop_for(scenario: Scenario, seed: int, keep_tracks: bool) -> "Loop | JointsLoop":
    if isinstance(scenario, PursuitScenario):
        return Loop(scenario, seed, keep_tracks)
    return JointsLoop(scenario, seed)


class Loop:
    def __init__(
        self,
        scenario: PursuitScenario,
        seed: int = 0,
        keep_tracks: bool = False,
        make_pilot: MakePilot = make_pilot,
    ) -> None:
        timing = HARDWARE if scenario.as_hardware else SIMULATED
        self.world, fleet = World(scenario, seed), scenario.fleet(timing)
        self._scenario, self._sensors = scenario, Sensors(scenario, fleet, self.world, seed)
        self._shared = negotiation_for(scenario, fleet) if scenario.robots_hear_alike else None
        self._neighbours = self._shared.neighbours if self._shared else Neighbours(fleet)
        self.robots = [
            Onboard(scenario, fleet, robot, seed, self._shared, make_pilot)
            for robot in scenario.robots
        ]
        self.referee = Referee(scenario, self._neighbours, keep_tracks, seed)
        self._operator = Operator(scenario.fingerprint) if timing.needs_arming else None
        self.reports: list[Report] = []
        """Of the last tick."""

    @property
    def time_s(self) -> float:
        return self.world.time_s

    def results(self, count: int) -> Iterator[HuntResult]:
        referee, hunting_s = self.referee, self.time_s
        try:
            while referee.state.number < count:
                if result := self.tick():
                    yield result
                if referee.state.phase != "placing":
                    hunting_s = self.time_s
                elif self.time_s - hunting_s > PATIENCE_S:
                    raise RunError(f"gave up {referee.status}")
        finally:
            for robot in self.robots:
                robot.pilot.rest()

    def tick(self) -> HuntResult | None:
        world, hunt, now_s = self.world, self.referee.state, self.world.time_s
        world.on_hunt(hunt)
        self._walk()
        self.reports = []
        for index, readings in enumerate(self._sensors.read()):
            report, command = self.robots[index].tick(readings, hunt, now_s)
            if report is not None:
                self.reports.append(report)
            if command is not None and (walker := self.robots[index].walker):
                walker.command(command, now_s)
            elif command is not None:
                world.command(index, command)
        for report in self.reports:
            self._neighbours.hear(report, now_s)
        if self._shared is None:
            for robot in self.robots:
                robot.hear(self.reports, now_s)
        if self._scenario.learning.enabled:
            self._pool_experience()
        if self._operator and world.ticks % REARM_TICKS == 0:
            self._operator.rehearse(self.reports, len(self.robots) - len(self._scenario.dead))
        result = self.referee.on_truth(
            world.truth(), self._operator.arming if self._operator else None
        )
        if world.limbs:
            world.step(STEPS_PER_TICK // 2)
            self._walk()
        world.step(STEPS_PER_TICK // 2 if world.limbs else STEPS_PER_TICK)
        return result

    def _walk(self) -> None:
        """Legs are controlled twice a tick."""
        now_s = self.world.time_s
        for index, limbs in self.world.limbs.items():
            walker, felt = self.robots[index].walker, self._sensors.read_limbs(index)
            assert walker is not None
            walker.body.on_imu(felt.imu, now_s)
            walker.body.on_joints(limbs.names, felt.positions_rad, felt.speeds_radps, now_s)
            if (efforts_nm := walker.efforts_nm(now_s)) is not None:
                limbs.command(walker.body.names, efforts_nm.tolist(), walker.targets_rad)

    def _pool_experience(self) -> None:
        learners = [robot.pilot.learner for robot in self.robots if robot.pilot.learner]
        for teller in learners:
            while teller.outbox:
                experience = teller.outbox.pop(0)
                for learner in learners:
                    learner.hear(experience)
