"""Publishes what a hunter's body measures, whether it is simulated, virtual or on a serial port."""

import array
import math
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import Any

from packhunt.readings import Battery, Fix, Imu, Odometry, Pose, Scan
from packhunt.ros.nodes import convert, topics
from packhunt.ros.nodes.base import BaseNode
from packhunt.ros.nodes.body_frames import BodyFrames
from packhunt.ros.nodes.tf import TfOut
from packhunt.ros.nodes.topics import Topic
from packhunt.scenario.pursuit import Robot

_UNMEASURED = ("voltage", "temperature", "current", "charge", "capacity", "design_capacity")


class SensorTopics:
    """A topic is offered only once there is something to say on it: others may supply the rest."""

    def __init__(
        self, node: BaseNode, robot: Robot, delay_s: float = 0.0, out: TfOut | None = None
    ) -> None:
        self._node, self._robot, self._out = node, robot, out or TfOut(node)
        self._frames: BodyFrames | None = None
        self._angles_rad: dict[str, float] = {}
        self._publisher = cache(self._new_publisher)
        self._pose = convert.framed(topics.POSE.type, convert.MAP_FRAME)
        self._odom = convert.framed(topics.ODOM.type, node.frame(robot.name, "odom"))
        self._odom.child_frame_id = node.frame(robot.name, robot.body.frames.moved)
        self._battery = topics.BATTERY.type(**dict.fromkeys(_UNMEASURED, math.nan))
        self._imu = convert.framed(topics.IMU.type, self._odom.child_frame_id)
        self._joints = topics.JOINTS.type()
        self._senders: dict[str, Callable[[Any], None]] = {
            "odom": self.send_odometry,
            "scan": self.send_scan,
            "pose": lambda fix: self.send_pose(fix.pose, delay_s),
            "initialpose": self._send_initial_pose,
            "battery_state": self.send_battery,
            "bumper": self.send_bumper,
        }
        if robot.lidar:
            self._scan = convert.framed(topics.SCAN.type, node.frame(robot.name, robot.lidar.link))
            self._scan.scan_time = 1 / robot.lidar.rate_hz

    def offer(self, *sure_to_come: Topic) -> None:
        """Making a publisher can take longer than a control period."""
        for topic in sure_to_come:
            self._publisher(topic)

    def send(self, readings: Mapping[str, Any]) -> None:
        for usual, reading in readings.items():
            self._senders[usual](reading)

    def send_odometry(self, odometry: Odometry, age_s: float = 0.0) -> None:
        """Whoever sends it tells of the robot's frames too."""
        convert.fill_pose(self._odom.pose.pose, odometry.pose)
        convert.fill_twist(self._odom.twist.twist, odometry.twist)
        self._send(topics.ODOM, self._odom, age_s)
        self._frames = self._frames or BodyFrames(
            self._node, self._out, self._robot.name, self._robot.body
        )
        self._frames.send(odometry.pose, self._angles_rad, self._node.stamp_s - age_s)

    def send_wheels(self, angles_rad: Sequence[float]) -> None:
        """The left one's and the right one's. Nothing of ours needs them."""
        names = self._robot.body.wheel_joints
        angles_rad = [*angles_rad] * (len(names) // 2)
        self.on_joints(names, angles_rad)
        if self._publisher(topics.JOINTS).get_subscription_count():
            self.send_joints(names, angles_rad)

    def on_joints(self, names: Sequence[str], angles_rad: Sequence[float]) -> None:
        self._angles_rad = dict(zip(names, angles_rad, strict=False))

    def send_scan(self, scan: Scan) -> None:
        convert.fill_scan(self._scan, scan)
        self._send(topics.SCAN, self._scan, scan.step_s * (len(scan.ranges_m) - 1))

    def send_pose(self, pose: Pose, delay_s: float = 0.0) -> None:
        convert.fill_pose(self._pose.pose, pose)
        self._send(topics.POSE, self._pose, delay_s)

    def send_battery(self, battery: Battery, volts: float = math.nan) -> None:
        convert.fill_battery(self._battery, battery)
        self._battery.voltage = volts
        self._send(topics.BATTERY, self._battery)

    def send_imu(self, imu: Imu) -> None:
        convert.fill_imu(self._imu, imu)
        self._send(topics.IMU, self._imu)

    def send_joints(
        self, names: Sequence[str], angles_rad: Sequence[float], speeds_radps: Sequence[float] = ()
    ) -> None:
        self._joints.name, self._joints.position = list(names), array.array("d", angles_rad)
        self._joints.velocity = array.array("d", speeds_radps)
        self._send(topics.JOINTS, self._joints)

    def send_bumper(self, pressed: bool) -> None:
        self._publisher(topics.BUMPER).publish(topics.BUMPER.type(data=pressed))

    def _send_initial_pose(self, fix: Fix) -> None:
        message = convert.framed(topics.INITIAL_POSE.type, convert.MAP_FRAME)
        convert.fill_pose(message.pose.pose, fix.pose)
        self._send(topics.INITIAL_POSE, message)

    def _send(self, topic: Topic, message: Any, delay_s: float = 0.0) -> None:
        convert.fill_time(message.header.stamp, self._node.stamp_s - delay_s)
        self._publisher(topic).publish(message)

    def _new_publisher(self, topic: Topic) -> Any:
        if topic in (topics.BUMPER, topics.JOINTS, topics.INITIAL_POSE):
            return self._node.publisher(topic.of(self._robot.name))
        return self._node.publisher(Topic(self._robot.topic(topic.name), topic.type))
