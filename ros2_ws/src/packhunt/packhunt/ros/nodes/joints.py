"""A jointed robot's controller and supervisor on the graph."""

from collections.abc import Callable
from functools import partial
from typing import Any

from packhunt.core import from_ros
from packhunt.core.messages import Report
from packhunt.core.timing import HARDWARE
from packhunt.legs.body import Body, Trunk
from packhunt.legs.controller import GaitController, controller_for, load_policy
from packhunt.legs.guard import JointGuard
from packhunt.messages import HuntState
from packhunt.readings import CONTROL_PERIOD_S, Floats, Vector
from packhunt.ros.graph.loading import load_joints
from packhunt.ros.graph.motors import Motors
from packhunt.ros.graph.run import Run
from packhunt.ros.nodes import convert, topics
from packhunt.ros.nodes.base import BaseNode
from packhunt.ros.nodes.estop import EmergencyStop
from packhunt.ros.nodes.needs import NeedsPublisher
from packhunt.ros.nodes.publishers import COMMAND_TYPES, EffortPublisher
from packhunt.ros.nodes.subscriptions import AnyType
from packhunt.ros.nodes.topics import Topic
from packhunt.safety.arming import ArmingSwitch
from packhunt.scenario.joints import JointsScenario


def _connect(
    node: BaseNode, scenario: JointsScenario, body: Body, after_joints: Callable[[], None]
) -> None:
    """Keep a `Body` up to date."""

    def on_imu(message: Any) -> None:
        body.on_imu(from_ros.imu(message), node.now_s)

    def on_odom(message: Any) -> None:
        v = message.twist.twist.linear
        body.on_trunk(Trunk(message.pose.pose.position.z, (v.x, v.y, v.z)), node.now_s)

    def on_joints(message: Any) -> None:
        body.on_joints(message.name, message.position, message.velocity, node.now_s)
        after_joints()

    for topic, callback in (topics.IMU, on_imu), (topics.ODOM, on_odom), (topics.JOINTS, on_joints):
        node.listen(Topic(scenario.topic(topic.name), topic.type), callback)


def listen_to_cmd_vel(node: BaseNode, robot: str, callback: Callable[[Vector], None]) -> None:
    def on_command(message: Any) -> None:
        speed_mps, turn_radps = from_ros.twist(message)
        callback((speed_mps, from_ros.leftward_mps(message), turn_radps))

    AnyType(node, topics.COMMAND.of(robot).name, COMMAND_TYPES, on_command)


def _named(node: BaseNode, topic: Topic, names: list[str]) -> EffortPublisher:
    motors = Motors(topic=topic.name, type="JointState", joints=tuple(names))
    return EffortPublisher(node, motors, names, frame="")


class ControllerNode(BaseNode):
    def __init__(self, run: Run, robot: str) -> None:
        super().__init__("controller", robot, run.real)
        scenario = load_joints(run)
        self._controller = controller = controller_for(scenario)
        self._publisher = _named(self, topics.EFFORT_WANTED, self._controller.body.names)
        self.follow_clock()
        _connect(self, scenario, self._controller.body, self._answer)
        if isinstance(controller, GaitController):

            def on_report(report: Report) -> None:
                if report.name == robot and report.state != "ready":
                    controller.gait.reset()  # So that it starts from rest when it is let go.

            listen_to_cmd_vel(self, robot, lambda wanted: controller.command(wanted, self.now_s))
            self.listen_json(topics.TEAM, Report, on_report)

    def _answer(self) -> None:
        if (efforts_nm := self._controller.efforts_nm(self.now_s)) is not None:
            self._publisher.send(efforts_nm.tolist(), self._controller.targets_rad)


class GuardNode(BaseNode):
    def __init__(self, run: Run, robot: str) -> None:
        super().__init__("supervisor", robot, run.real)
        scenario = load_joints(run)
        self._robot, self._reported_s = robot, 0.0
        arming = (
            ArmingSwitch(scenario.fingerprint, scenario.gamepad.deadman_button)
            if run.timing.needs_arming
            else None
        )
        self._guard = guard = JointGuard(
            load_policy(scenario).interface, scenario.guard, arming, HARDWARE.watchdog_timeout_s
        )
        names = guard.body.names
        self._motors = [_named(self, topics.EFFORT, names)]
        if scenario.hardware.controller:
            motors = Motors.of_joints(scenario.hardware, names)
            self._motors.append(EffortPublisher(self, motors, names, frame=""))
        self._needs, self._send_report = NeedsPublisher(self, robot), self.sender(topics.TEAM)
        self.follow_clock(self._tick, min(guard.body.period_s, CONTROL_PERIOD_S))
        _connect(self, scenario, guard.body, lambda: self._send(guard.after_readings(self.now_s)))
        EmergencyStop(self, robot, partial(setattr, guard, "emergency_stop"))
        self.listen(topics.HEARTBEAT, lambda _: guard.watchdog.update(True, self.now_s))
        self.listen(topics.FAULT, lambda message: setattr(guard, "base_fault", message.data[:200]))
        self.listen_json(
            topics.HUNT,
            HuntState,
            lambda state: guard.on_episode(state.phase == "placing", state.arming, self.now_s),
        )
        self.listen(
            topics.EFFORT_WANTED,
            lambda m: self._send(guard.on_wanted(m.name, m.effort, self.now_s, m.position)),
        )
        if arming and scenario.gamepad.deadman_button is not None:
            joy = Topic(scenario.gamepad.full_topic, topics.JOY.type)
            self.listen(joy, lambda message: arming.on_buttons(message.buttons, self.now_s))

    def close(self) -> None:
        # Nobody will be left to update a damping torque.
        self.say_farewell(self._let_go)

    def _let_go(self) -> None:
        for publisher in self._motors:
            publisher.stop()

    def _send(self, efforts_nm: Floats | None) -> None:
        if efforts_nm is not None:
            for publisher in self._motors:
                publisher.send(efforts_nm.tolist(), self._guard.targets_rad)

    def _tick(self) -> None:
        guard, now_s = self._guard, self.now_s
        if guard.body.joints.fault(now_s):  # Otherwise the readings that follow will answer.
            self._send(guard.after_readings(now_s))
        needs, ruling = {"safety": guard.need}, "safety" if guard.need else "none"
        self._needs.update(needs, ruling, guard.reason)
        if abs(now_s - self._reported_s) >= CONTROL_PERIOD_S:
            self._reported_s = now_s
            ready = not guard.fault(now_s)
            report = Report(self._robot, now_s, "ready" if ready else "stopped")
            report.needs, report.ruling, report.reason = needs, ruling, guard.reason
            report.emergency_stop = guard.emergency_stop
            report.armed = guard.arming is None or guard.arming.armed
            self._send_report(convert.json_message(report))
