"""Publishes what a hunter's body measures, whether it is simulated, virtual or on a serial port."""

import array
import math
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import Any

from packhunt.readings import Battery, Fix, Imu, Odometry, Pose, Scan
from packhunt.ros.nodes import convert, topics
from packhunt.ros.nodes.base import BaseNode
from packhunt.ros.nodes.topics import Topic
from packhunt.scenario.pursuit import Robot

_UNMEASURED = ("voltage", "temperature", "current", "charge", "capacity", "design_capacity")


class SensorTopics:
    """A topic is offered only once there is something to say on it: others may supply the rest."""

    def __init__(self, node: BaseNode, robot: Robot, delay_s: float = 0.0) -> None:
        self._node, self._robot = node, robot
        self._sender = cache(self._new_sender)
        self._pose = convert.framed(topics.POSE.type, convert.MAP_FRAME)
        self.odom = convert.framed(topics.ODOM.type, f"{robot.name}/odom")
        self.odom.child_frame_id = f"{robot.name}/base_link"
        self._battery = topics.BATTERY.type(**dict.fromkeys(_UNMEASURED, math.nan))
        self._imu = convert.framed(topics.IMU.type, self.odom.child_frame_id)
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
            self._scan = convert.framed(topics.SCAN.type, f"{robot.name}/{robot.lidar.link}")
            self._scan.scan_time = 1 / robot.lidar.rate_hz

    def offer(self, *sure_to_come: Topic) -> None:
        """Making a publisher can take longer than a control period."""
        for topic in sure_to_come:
            self._sender(topic)

    def send(self, readings: Mapping[str, Any]) -> None:
        for usual, reading in readings.items():
            self._senders[usual](reading)

    def send_odometry(self, odometry: Odometry) -> None:
        convert.fill_pose(self.odom.pose.pose, odometry.pose)
        convert.fill_twist(self.odom.twist.twist, odometry.twist)
        self._send(topics.ODOM, self.odom)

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
        self._joints.name, self._joints.position = names, array.array("d", angles_rad)
        self._joints.velocity = array.array("d", speeds_radps)
        self._send(topics.JOINTS, self._joints)

    def send_bumper(self, pressed: bool) -> None:
        self._sender(topics.BUMPER)(topics.BUMPER.type(data=pressed))

    def _send_initial_pose(self, fix: Fix) -> None:
        message = convert.framed(topics.INITIAL_POSE.type, convert.MAP_FRAME)
        convert.fill_pose(message.pose.pose, fix.pose)
        self._send(topics.INITIAL_POSE, message)

    def _send(self, topic: Topic, message: Any, delay_s: float = 0.0) -> None:
        convert.fill_time(message.header.stamp, self._node.stamp_s - delay_s)
        self._sender(topic)(message)

    def _new_sender(self, topic: Topic) -> Callable[[Any], None]:
        if topic in (topics.BUMPER, topics.JOINTS, topics.INITIAL_POSE):
            return self._node.sender(topic.of(self._robot.name))
        return self._node.sender(Topic(self._robot.topic(topic.name), topic.type))
