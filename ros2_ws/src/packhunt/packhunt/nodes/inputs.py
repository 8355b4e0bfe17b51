"""How readings and the team's messages reach a supervisor, in simulation and on a real robot."""

from collections.abc import Callable
from functools import partial
from typing import Any

from packhunt import from_ros
from packhunt.faults import Faults, Radio
from packhunt.messages import HuntState, Report
from packhunt.needs.intake import Gauge, SenderClock
from packhunt.needs.roster import Roster
from packhunt.needs.supervisor import Supervisor
from packhunt.nodes import topics
from packhunt.nodes.base import BaseNode
from packhunt.nodes.poses import PoseListener
from packhunt.nodes.sabotage import is_down
from packhunt.nodes.topics import Topic
from packhunt.readings import Battery, Pose
from packhunt.scenario.pursuit import PursuitScenario, Robot


class SimulatedInputs:
    """The simulator sends a tick's readings and then its /clock, so they are taken in at that."""

    fault = ""

    def __init__(
        self,
        node: BaseNode,
        scenario: PursuitScenario,
        supervisor: Supervisor,
        roster: Roster,
        seed: int,
    ) -> None:
        self._faults = Faults(scenario, supervisor.name)
        self._radio = Radio(self._faults, f"{seed} {supervisor.name}")
        self._wired: dict[str, Callable[[float], None]] = {}
        self._aired: dict[str, Callable[[float], None]] = {}
        senses = supervisor.senses

        def wire(topic: Topic, take: Callable[..., None], read: Callable[..., Any]) -> None:
            node.listen(topic, lambda m: self._wired.update({topic.name: partial(take, read(m))}))

        def on_pose(message: Any) -> None:
            pose, stamp_s = from_ros.pose(message), from_ros.seconds(message.header.stamp)
            self._aired["/pose"] = partial(senses.on_pose, pose, stamp_s)

        def on_hunt(state: HuntState) -> None:
            self._faults.on_hunt(state)
            self._aired["/hunt"] = partial(supervisor.on_hunt, state)

        def on_report(report: Report) -> None:
            if report.name != supervisor.name and report.name in roster.names:
                self._aired[report.name] = partial(roster.hear, report)

        wire(topics.ODOM, senses.on_odometry, from_ros.odometry)
        wire(topics.SCAN, senses.on_scan, from_ros.scan)
        wire(topics.BATTERY, senses.on_battery, from_ros.battery)
        wire(topics.HEARTBEAT, supervisor.watchdog.update, bool)
        node.listen(topics.POSE, on_pose)
        node.listen_json(topics.HUNT, HuntState, on_hunt)
        node.listen_json(topics.TEAM, Report, on_report, depth=2 * len(roster.names))

    def deliver(self, now_s: float) -> bool:
        """False while the scenario has this supervisor frozen."""
        wired, aired, self._wired, self._aired = self._wired, self._aired, {}, {}
        if is_down(self._faults, "supervisor", now_s):
            return False
        for name in sorted(wired):  # Odometry before the scan, which is placed by it.
            wired[name](now_s)
        for deliver in aired.values():
            self._radio.carry(deliver, now_s)
        self._radio.deliver(now_s)
        return True


class RealInputs:
    """Each is taken in as it arrives, and is as old as the steady clock says."""

    def __init__(
        self, node: BaseNode, scenario: PursuitScenario, supervisor: Supervisor, roster: Roster
    ) -> None:
        robot, senses, permit = (
            scenario.robot(supervisor.name),
            supervisor.senses,
            supervisor.permit,
        )
        self._senses, self._gauge = senses, Gauge(robot)
        clocks = {name: SenderClock() for name in roster.names if name != robot.name}

        def take(name: str, kind: Topic, callback: Callable[[Any, float], None]) -> None:
            node.listen(Topic(robot.topic(name), kind.type), lambda m: callback(m, node.now_s))

        def on_report(report: Report) -> None:
            if clock := clocks.get(report.name):
                now_s = node.now_s
                report.time_s = now_s - clock.late_s(report.time_s, now_s)
                roster.hear(report, now_s)

        take("odom", topics.ODOM, lambda m, now_s: senses.on_odometry(from_ros.odometry(m), now_s))
        if robot.lidar:
            take("scan", topics.SCAN, lambda m, now_s: senses.on_scan(from_ros.scan(m), now_s))
        if self._gauge.measures:
            take("battery_state", topics.BATTERY, self._on_battery)
        self._poses = self._listen_for_poses(node, scenario, robot)
        node.listen(topics.HEARTBEAT, lambda _: supervisor.watchdog.update(True, node.now_s))
        node.listen_json(topics.HUNT, HuntState, lambda m: supervisor.on_hunt(m, node.now_s))
        node.listen_json(topics.TEAM, Report, on_report, depth=2 * len(roster.names))
        if permit and scenario.gamepad.deadman_button is not None:
            joy = Topic(scenario.gamepad.full_topic, topics.JOY.type)
            node.listen(joy, lambda message: permit.on_buttons(message.buttons, node.now_s))

    @property
    def fault(self) -> str:
        return self._poses.fault if self._poses else ""

    def deliver(self, now_s: float) -> bool:
        if not self._gauge.measures:
            self._senses.on_battery(Battery(1.0, False), now_s)
        return True

    def _on_battery(self, message: Any, now_s: float) -> None:
        percentage, charging = from_ros.battery(message)
        self._senses.on_battery(Battery(self._gauge.charge(percentage, now_s), charging), now_s)

    def _listen_for_poses(
        self, node: BaseNode, scenario: PursuitScenario, robot: Robot
    ) -> PoseListener | None:
        source = scenario.pose_of(robot)

        def on_pose(pose: Pose, late_s: float) -> None:
            now_s = node.now_s
            self._senses.on_pose(pose, now_s - source.delay_s - late_s, now_s)

        return None if source.source == "marks" else PoseListener(node, source, robot, on_pose)
