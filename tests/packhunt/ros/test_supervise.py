"""`packhunt supervise` on the graph, with the test as the base and as whatever commands it."""

import math
import os
import signal
import time

import numpy as np
import pytest
from rosbags.rosbag2 import Writer
from rosbags.typesys import Stores, get_typestore

from packhunt.bags.analysis import analyse

pytestmark = pytest.mark.real_time
BURGER_M = 0.1237


class Base:
    """A Burger that faces a wall, keeps its last command for good, and reports at 20 Hz."""

    def __init__(self, probe, kind, namespace="", wall_m=0.7):
        from nav_msgs.msg import Odometry
        from rclpy.qos import qos_profile_sensor_data as qos
        from sensor_msgs.msg import LaserScan

        from packhunt.ros.nodes.topics import NEEDS, Topic

        self.x_m, self.wall_m, self.speed_mps, self.least_gap_m = 0.0, wall_m, 0.0, math.inf
        self.scanning, self.wanted, self.spoil = True, {}, lambda scan: scan
        self._node, self._namespace, self._senders = probe.node, namespace, {}
        self._odom = probe.node.create_publisher(Odometry, f"{namespace}/odom", qos)
        self._scan = probe.node.create_publisher(LaserScan, f"{namespace}/scan", qos)
        self._stepped_s, self._rng = time.monotonic(), np.random.default_rng(0)
        self.needs = probe.listen(Topic(f"{namespace}/needs", NEEDS.type))
        probe.node.create_subscription(kind, f"{namespace}/cmd_vel", self._obey, 10)
        probe.node.create_timer(0.05, self._step)

    @property
    def reason(self):
        return self.needs[-1].status[0].message if self.needs else ""

    def _obey(self, message):
        self.speed_mps = getattr(message, "twist", message).linear.x

    def _step(self):
        now_s, odom, scan = time.monotonic(), self._odom.msg_type(), self._scan.msg_type()
        self.x_m += self.speed_mps * (now_s - self._stepped_s)
        self._stepped_s = now_s
        self.least_gap_m = min(self.least_gap_m, self.wall_m - self.x_m - BURGER_M)
        odom.pose.pose.position.x, odom.twist.twist.linear.x = self.x_m, self.speed_mps
        scan.angle_increment, scan.range_min, scan.range_max = math.tau / 360, 0.12, 3.5
        cos = np.cos(np.arange(360) * scan.angle_increment)
        ranges_m = (self.wall_m - self.x_m + 0.032) / np.maximum(cos, 1e-9)
        ranges_m += self._rng.normal(0, 0.002, 360)
        scan.ranges = np.where(ranges_m < 3.5, ranges_m, np.inf).tolist()
        scan = self.spoil(scan)
        for message in (odom, scan):
            message.header.stamp = self._node.get_clock().now().to_msg()
        self._odom.publish(odom)
        if self.scanning:
            self._scan.publish(scan)
        for topic, message in self.wanted.items():
            if topic not in self._senders:
                name = f"{self._namespace}/{topic}"
                self._senders[topic] = self._node.create_publisher(type(message), name, 10)
            self._senders[topic].publish(message)


def going(kind, speed_mps):
    message = kind()
    getattr(message, "twist", message).linear.x = speed_mps
    return message


def test_a_base_stops_short_of_a_wall_backs_away_and_stops_when_anything_dies(lab, tmp_path):
    from geometry_msgs.msg import Twist, TwistStamped
    from rclpy.qos import qos_profile_sensor_data as qos
    from rclpy.serialization import serialize_message

    probe, logged = lab.probe(), []
    base, process = Base(probe, TwistStamped), lab.start("supervise --type burger")
    probe.wait_for(lambda: base.reason.startswith("idle"))
    for topic, (type_name, *_) in probe.node.get_topic_names_and_types():
        if topic in ("/odom", "/cmd_vel", "/needs"):
            kind = {"/odom": base._odom.msg_type, "/needs": type(base.needs[0])}.get(topic)

            def log(message, key=(topic, type_name)):
                logged.append((key, time.time_ns(), serialize_message(message)))

            probe.node.create_subscription(kind or TwistStamped, topic, log, qos)

    base.wanted = {"cmd_vel_wanted": going(Twist, 5.0)}
    probe.wait_for(lambda: base.x_m > 0.4 and base.speed_mps < 0.005)
    probe.spin(1.5)
    assert 0.02 < base.least_gap_m < 0.08
    assert base.reason == "following cmd_vel_wanted: held back by a lidar return"

    def backs_away():
        base.wanted, base.scanning = {"cmd_vel_wanted": going(Twist, -0.1)}, True
        probe.wait_for(lambda: base.speed_mps == -0.1)

    backs_away()
    base.wanted = {}
    probe.wait_for(lambda: base.speed_mps == 0 and "no command for over" in base.reason)
    backs_away()
    base.scanning = False
    probe.wait_for(lambda: base.speed_mps == 0 and "stopped: no scan" in base.reason)
    probe.spin(1.5)
    backs_away()
    process.send_signal(signal.SIGSTOP)  # Or it would start another.
    os.kill(lab.nodes(process)["supervisor"], signal.SIGKILL)
    probe.wait_for(lambda: base.speed_mps == 0)

    # As `ros2 bag record` would have it.
    with Writer(tmp_path / "bag", version=8) as bag:
        store = get_typestore(Stores.LATEST)
        ends = {k: bag.add_connection(*k, typestore=store) for k in {key for key, *_ in logged}}
        for key, time_ns, cdr in logged:
            bag.write(ends[key], time_ns, cdr)
    stops = analyse(tmp_path / "bag").summary.robots["robot"].stops
    reasons = {stop.reason for stop in stops if stop.cause == "overridden"}
    assert {"held back by a lidar return", "no scan for over 0.5 s"} <= reasons


def test_a_gamepad_overrides_navigation_and_a_low_battery_only_shows(lab, tmp_path):
    from geometry_msgs.msg import Twist, TwistStamped
    from sensor_msgs.msg import BatteryState

    (config := tmp_path / "robot.yaml").write_text(
        "type: burger\nsources:\n"
        "  - {topic: cmd_vel_nav, priority: 10}\n  - {topic: cmd_vel_joy, priority: 100}\n"
    )
    probe = lab.probe()
    base = Base(probe, Twist, "/floor2/tb3", wall_m=3.0)
    lab.start(f"supervise {config} --namespace /floor2/tb3")
    base.wanted = {"cmd_vel_nav": going(TwistStamped, 0.05)}
    probe.wait_for(lambda: base.speed_mps == 0.05)
    base.wanted["cmd_vel_joy"] = going(Twist, -0.08)
    probe.wait_for(lambda: base.reason == "following cmd_vel_joy")
    speeds_mps = {probe.spin(0.02) or base.speed_mps for _ in range(50)}
    assert -0.08 in speeds_mps and 0.05 not in speeds_mps
    del base.wanted["cmd_vel_joy"]
    base.wanted["battery_state"] = BatteryState(percentage=32.0)  # 11.1 V.
    probe.wait_for(lambda: base.reason == "following cmd_vel_nav: the battery is low")
    probe.wait_for(lambda: base.speed_mps == 0.05)
