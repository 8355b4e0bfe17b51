"""Stock robots as their makers' stacks show them on the graph: rates, frames, types and QoS.

They drive over an empty walled field.
"""

import json
import math
import time

import numpy as np

SIDE_M, WALL_M = 5.0, 0.5
STARTS = {"create": (1.0, 1.0, 0.5), "turtle": (4.0, 1.0, 2.0)}


def scenario(pose_topic):
    wiring = {"topics": {"pose": pose_topic}}
    robots = [
        {"name": "create", "type": "create3", "hardware": wiring | {"computer": "station"}},
        {"name": "turtle", "type": "lds02.yaml", "hardware": wiring | {"computer": "station"}},
        {"name": "rabbit", "role": "prey", "presence": "virtual"},
    ]
    return {"robots": robots, "arena": {"cells": [10, 10]}, "capture": {"predators": 2}}


def write_files(folder, pose_topic="pose"):
    (folder / "lds02.yaml").write_text("description: burger\nlidar: {model: LDS-02}")
    (path := folder / "stock.yaml").write_text(json.dumps(scenario(pose_topic)))
    return str(path)


class Stock:
    """Its odometry starts at zero, and a tracker follows it at 100 Hz."""

    def __init__(self, probe, name, pack, kind, by_tf):
        from geometry_msgs.msg import PoseStamped
        from nav_msgs.msg import Odometry
        from sensor_msgs.msg import BatteryState
        from tf2_msgs.msg import TFMessage

        self.node, self.name, self.prefix = probe.node, name, "/".join(filter(None, (pack, name)))
        self.pose, self.odometry = np.array(STARTS[name]), np.zeros(3)
        self.wanted, self.twist, self.driven_m = np.zeros(2), np.zeros(2), 0.0
        self.stepped_s = self.commanded_s = time.monotonic()
        self.rng, self.by_tf = np.random.default_rng(0), by_tf
        self.odom, self.battery = (
            self.offer(Odometry, "odom"),
            self.offer(BatteryState, "battery_state"),
        )
        self.tracker = (
            self.node.create_publisher(TFMessage, "/tf", 100)
            if by_tf
            else self.offer(PoseStamped, "pose", reliable=False)
        )
        self.node.create_subscription(kind, f"/{self.prefix}/cmd_vel", self.obey, self.qos(None))
        self.node.create_timer(0.01, self.step)

    def qos(self, reliable):
        from rclpy.qos import qos_profile_sensor_data

        return 10 if (self.reliable if reliable is None else reliable) else qos_profile_sensor_data

    def offer(self, kind, topic, reliable=None):
        return self.node.create_publisher(kind, f"/{self.prefix}/{topic}", self.qos(reliable))

    def stamped(self, message, frame):
        message.header.stamp = self.node.get_clock().now().to_msg()
        message.header.frame_id = frame
        return message

    def step(self):
        from geometry_msgs.msg import TransformStamped

        step_s, self.stepped_s = time.monotonic() - self.stepped_s, time.monotonic()
        self.twist += (self.wanted - self.twist) * -math.expm1(-step_s / self.response_s)
        (ahead_m, turn_rad), self.driven_m = (
            self.twist * step_s,
            self.driven_m + abs(self.twist[0]) * step_s,
        )
        for pose in (self.pose, self.odometry):
            pose += ahead_m * math.cos(pose[2]), ahead_m * math.sin(pose[2]), turn_rad
        seen = self.pose + self.rng.normal(0, 0.001, 3)
        if self.by_tf:
            link = self.stamped(TransformStamped(child_frame_id=self.name), "world")
            fill(link.transform.translation, link.transform.rotation, seen)
            self.tracker.publish(self.tracker.msg_type(transforms=[link]))
        else:
            message = self.stamped(self.tracker.msg_type(), "world")
            fill(message.pose.position, message.pose.orientation, seen)
            self.tracker.publish(message)

    def send_odometry(self, frame, child, noise=0.0):
        message = self.stamped(self.odom.msg_type(child_frame_id=child), frame)
        fill(message.pose.pose.position, message.pose.pose.orientation, self.odometry)
        twist = message.twist.twist
        twist.linear.x, twist.angular.z = (self.twist * self.rng.normal(1, noise)).tolist()
        self.odom.publish(message)


def fill(place, turn, pose):
    place.x, place.y = float(pose[0]), float(pose[1])
    turn.z, turn.w = math.sin(pose[2] / 2), math.cos(pose[2] / 2)


class Create3(Stock):
    """All best effort, in frames with no prefix. It tells of its battery every 10 s."""

    reliable, response_s = False, 0.12

    def __init__(self, probe, pack="", by_tf=False, override="backup_only"):
        import rclpy
        from geometry_msgs.msg import Twist

        super().__init__(probe, "create", pack, Twist, by_tf)
        self.control = rclpy.create_node(
            "motion_control", namespace=self.prefix, context=self.node.context
        )
        self.control.declare_parameter("safety_override", override)
        for name in ("reflexes_enabled", "reflexes.REFLEX_BUMP", "reflexes.REFLEX_PANIC"):
            self.control.declare_parameter(name, True)
        self.node.executor.add_node(self.control)
        self.current_a = -0.4
        self.node.create_timer(0.05, lambda: self.send_odometry("odom", "base_link"))
        self.node.create_timer(10.0, self.send_battery)

    def obey(self, message):
        backs = self.control.get_parameter("safety_override").value != "none"
        self.wanted = np.array(
            [np.clip(message.linear.x, -0.306 * backs, 0.306), message.angular.z]
        )

    def send_battery(self):
        battery = self.battery.msg_type(
            percentage=0.9, current=self.current_a, power_supply_status=0
        )
        self.battery.publish(self.stamped(battery, "base_link"))


class TurtleBot3(Stock):
    """turtlebot3_node in a namespace, with an LDS-02. It keeps its last command for good."""

    reliable, response_s = True, 0.07

    def __init__(self, probe, pack="", by_tf=False, facing_rad=0.0):
        from geometry_msgs.msg import TransformStamped, TwistStamped
        from rclpy.qos import DurabilityPolicy, QoSProfile
        from sensor_msgs.msg import LaserScan
        from tf2_msgs.msg import TFMessage

        super().__init__(probe, "turtle", pack, TwistStamped, by_tf)
        self.scan, self.ticks, self.refused = self.offer(LaserScan, "scan", reliable=False), 0, 0
        link = TransformStamped(child_frame_id=f"{self.prefix}/laser")
        self.stamped(link, f"{self.prefix}/base_footprint")
        fill(link.transform.translation, link.transform.rotation, (-0.032, 0, facing_rad))
        qos = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
        self.node.create_publisher(TFMessage, "/tf_static", qos).publish(
            TFMessage(transforms=[link])
        )
        self.node.create_timer(0.05, self.tick)
        self.node.create_timer(0.2, self.send_scan)

    def obey(self, message):
        wanted = np.trunc(100 * np.array([message.twist.linear.x, message.twist.angular.z])) / 100
        if int((abs(wanted[0]) + 0.08 * abs(wanted[1])) * 1263.633) > 265:
            self.refused += 1
        else:
            self.wanted = wanted

    def tick(self):
        self.ticks += 1
        if self.ticks % 60 > 1:  # Gaps of 0.15 s.
            self.send_odometry(f"{self.prefix}/odom", f"{self.prefix}/base_footprint", noise=0.2)
            self.battery.publish(self.battery.msg_type(percentage=97.0, voltage=12.2))

    def send_scan(self):
        beams, (x_m, y_m, yaw_rad) = int(self.rng.integers(258, 264)), self.pose
        scan = self.scan.msg_type(range_max=100.0, angle_increment=math.tau / beams)
        ways_rad = yaw_rad + np.arange(beams) * scan.angle_increment
        ways = np.array([np.cos(ways_rad), np.sin(ways_rad)]) + 1e-9
        at_m = np.array([[x_m - 0.032 * math.cos(yaw_rad)], [y_m - 0.032 * math.sin(yaw_rad)]])
        ranges_m = ((np.where(ways > 0, SIDE_M + WALL_M, -WALL_M) - at_m) / ways).min(axis=0)
        ranges_m[(ranges_m < 0.16) | (self.rng.random(beams) < 0.08)] = math.nan
        scan.ranges = (ranges_m + self.rng.normal(0, 0.005, beams)).tolist()
        self.scan.publish(self.stamped(scan, f"{self.prefix}/laser"))
