"""One robot's nodes without ROS, wired as on the graph and subject to the same faults."""

from collections.abc import Callable

from packhunt.core.messages import Report
from packhunt.hunt.learning import Saver
from packhunt.hunt.mission import Hunt, negotiation_for
from packhunt.hunt.pilot import Pilot
from packhunt.legs.walker import Walker
from packhunt.messages import HuntState
from packhunt.readings import STOP, Twist
from packhunt.safety.watchdog import Watchdog
from packhunt.scenario.fleet import Fleet
from packhunt.scenario.pursuit import PursuitScenario, Robot
from packhunt.sim.faults import Faults, Radio
from packhunt.sim.sensor_faults import Readings
from packhunt.team.negotiation import Negotiation

# About what a killed node takes to be started again and be heard.
RESTART_S = 3.0
MakePilot = Callable[[PursuitScenario, Robot, int], Pilot]


class Onboard:
    """`shared` is a team's common view, where none can miss a message."""

    def __init__(
        self,
        scenario: PursuitScenario,
        fleet: Fleet,
        robot: Robot,
        seed: int,
        shared: Negotiation | None,
        make_pilot: MakePilot,
    ) -> None:
        self._scenario, self._fleet, self._robot, self._seed = scenario, fleet, robot, seed
        self._shared, self._make_pilot = shared, make_pilot
        self._faults = Faults(scenario, robot.name)
        self._radio = Radio(self._faults, f"{seed} {robot.name}")
        self._watchdog, self._back_s = Watchdog(), {"supervisor": 0.0, "pilot": 0.0}
        self.walker = Walker(robot.body.legs) if robot.body.legs else None
        hides = scenario.prey_is_hidden and robot.role == "predator"
        self._hidden = fleet.index[scenario.prey[0].name] if hides else None
        self._start("supervisor")
        self._start("pilot")

    @property
    def learner(self) -> Saver | None:
        return self.pilot.learner or self.hunt.learner

    def hear(self, reports: list[Report], now_s: float) -> None:
        for report in reports if "dead" not in self._faults.kinds else ():
            if report.name == self._robot.name:
                self.supervisor.neighbours.hear(report, now_s)
            elif self._hidden is None or not self._fleet.member(report.name).hidden:
                self._inputs["/team"](report, now_s)

    def tick(
        self, readings: Readings, state: HuntState, now_s: float
    ) -> tuple[Report | None, Twist | None]:
        """Its report, and the command that reaches its base."""
        report = command = None
        if staged := self._faults.scheduled:
            self._faults.on_hunt(state)
        if "dead" in self._faults.kinds:
            return None, None
        if not staged or self._is_up("supervisor", now_s):
            inputs, walker = self._inputs, self.walker
            if walker:
                readings = {"odom": walker.odometry, "fallen": walker.fallen} | readings
            for topic, reading in readings.items():
                inputs[topic](reading, now_s)
            inputs["watchdog"](True, now_s)
            inputs["/hunt"](state if self._hidden is None else state.without(self._hidden), now_s)
            if staged:
                self._radio.deliver(now_s)
            report, command = self.supervisor.tick(now_s)
            goal = self.hunt.goal
            if walker:
                walker.on_leave(goal.armed, goal.being_placed)
            if not staged:
                command = self.supervisor.on_wanted(self.pilot.on_goal(goal), now_s)
            elif self._is_up("pilot", now_s):
                wanted = self._faults.spoil(self.pilot.on_goal(goal), goal)
                command = self.supervisor.on_wanted(wanted, now_s)
        if self._watchdog.tick() and command is None:
            return report, STOP
        if command is not None:
            self._watchdog.on_command()
        return report, command

    def _is_up(self, node: str, now_s: float) -> bool:
        if now_s >= self._back_s[node] and self._faults.active("kill", now_s, node):
            self._back_s[node] = now_s + RESTART_S
            self._start(node)
        return now_s >= self._back_s[node] and not self._faults.active("freeze", now_s, node)

    def _start(self, node: str) -> None:
        if node == "supervisor":
            negotiation = self._shared or negotiation_for(
                self._scenario, self._fleet, self._robot.name
            )
            self.hunt = Hunt(self._scenario, self._robot.name, negotiation, self._seed)
            self.supervisor = self.hunt.supervisor
            self._inputs = self._radio.before(self.supervisor.inputs)
        else:
            self.pilot = self._make_pilot(self._scenario, self._robot, self._seed)
