"""Today's supervisor and pilot, living through a recorded robot's turns.

They are given what that robot heard whatever they decide, so each decision is judged in the
situation that really arose.
"""

from dataclasses import replace
from typing import Any

from packhunt import from_ros
from packhunt.bags.replay_turns import Heard, Turn
from packhunt.hunt.casting import make_pilot
from packhunt.messages import HuntState, Report
from packhunt.needs.intake import Gauge, SenderClock, SharedFrame
from packhunt.needs.negotiation import Negotiation
from packhunt.needs.supervisor import Supervisor
from packhunt.readings import Battery
from packhunt.scenario.pursuit import PursuitScenario, Robot


class Understudy:
    """A prey keeps its recorded pilot, which may have been chance or a person."""

    def __init__(self, scenario: PursuitScenario, robot: Robot, real: bool) -> None:
        negotiation = Negotiation(scenario)
        self._scenario, self._real, self._roster = scenario, real, negotiation.roster
        self._supervisor = Supervisor(scenario, robot, negotiation, real)
        # A pilot that learned would try moves at random, and save files.
        learning = scenario.learning.model_copy(update={"enabled": False})
        settled = scenario.model_copy(update={"learning": learning})
        self._pilot = make_pilot(settled, robot, seed=0) if robot.role == "predator" else None
        self._source, self._gauge = scenario.pose_of(robot), Gauge(robot)
        self._frame, self._tracker = SharedFrame(self._source, robot), SenderClock()
        self._clocks = {name: SenderClock() for name in self._roster.names}
        """These and the tracker's go by the bag's clock: delays are as the recorder met them."""

    def take(self, turn: Turn) -> Turn:
        """The turn as it would go today."""
        supervisor, now_s = self._supervisor, turn.report.time_s
        ticked_s = turn.logged_s - self._clocks[supervisor.name].late_s(now_s, turn.logged_s)
        for heard in turn.heard:  # From the bag's clock to the robot's own.
            self._hear(heard, now_s - max(0.0, ticked_s - heard.time_s))
        if self._real and not self._gauge.measures:
            supervisor.senses.on_battery(Battery(1.0, False), now_s)
        supervisor.emergency_stop = turn.report.emergency_stop
        report, orders, sent = supervisor.tick(now_s)
        self._roster.hear(report, now_s)
        wanted = turn.wanted
        if wanted is not None:  # Otherwise its pilot was silent, and so is today's.
            wanted = self._pilot.on_orders(orders) if self._pilot else wanted
            sent = supervisor.on_wanted(wanted, now_s)
        if turn.sent is not None and sent != turn.sent:
            # The odometry follows what was really sent, and must not be taken for a weak wheel.
            supervisor.senses.wheels.match(turn.sent)
        return replace(turn, report=report, wanted=wanted, sent=sent)

    def _hear(self, heard: Heard, now_s: float) -> None:
        supervisor, senses, content = self._supervisor, self._supervisor.senses, heard.content
        match heard.kind:
            case "odom":
                senses.on_odometry(from_ros.odometry(content), now_s)
            case "scan":
                senses.on_scan(from_ros.scan(content), now_s)
            case "battery_state" if not self._real:
                senses.on_battery(from_ros.battery(content), now_s)
            case "battery_state" if self._gauge.measures:
                percentage, charging = from_ros.battery(content)
                senses.on_battery(Battery(self._gauge.charge(percentage, now_s), charging), now_s)
            case "bumper":
                senses.on_bumper(content.data)
            case "fallen":
                senses.fallen = content.data
            case "fault":
                senses.base_fault = content.data
            case "watchdog":
                supervisor.watchdog.update(True, now_s)
            case "pose":
                self._hear_pose(content, heard.time_s, now_s)
            case "hunt":
                self._hear_referee(content, now_s)
            case "joy" if supervisor.permit:
                supervisor.permit.on_buttons(content.buttons.tolist(), now_s)
            case "teammate" if content.name != supervisor.name:
                self._hear_teammate(content, heard.time_s, now_s)

    def _hear_pose(self, message: Any, logged_s: float, now_s: float) -> None:
        pose, stamp_s = from_ros.pose(message), from_ros.seconds(message.header.stamp)
        if self._real:
            if self._source.source == "marks":
                return
            pose = self._frame.on_field(pose)
            stamp_s = now_s - self._source.delay_s - self._tracker.late_s(stamp_s, logged_s)
        self._supervisor.senses.on_pose(pose, stamp_s, now_s)

    def _hear_referee(self, state: HuntState, now_s: float) -> None:
        if state.arming:  # Today's station would have today's scenario.
            arming = replace(state.arming, fingerprint=self._scenario.fingerprint)
            state = replace(state, arming=arming)
        self._supervisor.on_hunt(state, now_s)

    def _hear_teammate(self, report: Report, logged_s: float, now_s: float) -> None:
        if clock := self._clocks.get(report.name):
            if self._real:
                report = replace(report, time_s=now_s - clock.late_s(report.time_s, logged_s))
            self._roster.hear(report, now_s)
