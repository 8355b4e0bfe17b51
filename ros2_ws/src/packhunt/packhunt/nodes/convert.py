"""Between ROS messages and the plain types. `fill_*` reuse a message: making one is slow."""

import array
import math
from typing import Any

import numpy as np
from std_msgs.msg import String

from packhunt.messages import Message, encode
from packhunt.readings import Battery, Imu, Odometry, Pose, Scan, Twist

MAP_FRAME = "map"


def seconds(stamp: Any) -> float:
    return stamp.sec + stamp.nanosec * 1e-9


def fill_time(stamp: Any, time_s: float) -> None:
    stamp.sec, stamp.nanosec = divmod(round(max(time_s, 0.0) * 1e6) * 1000, 10**9)


def framed(kind: Any, frame: str) -> Any:
    message = kind()
    message.header.frame_id = frame
    return message


def json_message(message: Message) -> Any:
    return String(data=encode(message))


def pose(message: Any) -> Pose:
    return planar(message.position, message.orientation)


def planar(place: Any, q: Any) -> Pose:
    sin, cos = 2 * (q.w * q.z + q.x * q.y), q.w * q.w + q.x * q.x - q.y * q.y - q.z * q.z
    # Trackers that lose a body send an all-zero quaternion, which is no heading at all.
    known = math.isfinite(sin + cos) and (sin or cos)
    return Pose(place.x, place.y, math.atan2(sin, cos) if known else math.nan)


def fill_pose(message: Any, value: Pose) -> None:
    position, orientation = message.position, message.orientation
    position.x, position.y = value.x_m, value.y_m
    orientation.z, orientation.w = math.sin(value.yaw_rad / 2), math.cos(value.yaw_rad / 2)


def twist(message: Any) -> Twist:
    return Twist(message.linear.x, message.angular.z)


def fill_twist(message: Any, value: Twist) -> None:
    message.linear.x, message.angular.z = value


def odometry(message: Any) -> Odometry:
    return Odometry(pose(message.pose.pose), twist(message.twist.twist))


def imu(message: Any) -> Imu:
    q, turn = message.orientation, message.angular_velocity
    return Imu((q.w, q.x, q.y, q.z), (turn.x, turn.y, turn.z))


def fill_imu(message: Any, value: Imu) -> None:
    q, turn = message.orientation, message.angular_velocity
    (q.w, q.x, q.y, q.z), (turn.x, turn.y, turn.z) = value
    message.linear_acceleration_covariance[0] = -1.0  # Not measured.


def battery(message: Any) -> Battery:
    charging = message.power_supply_status == message.POWER_SUPPLY_STATUS_CHARGING
    return Battery(message.percentage, charging)


def fill_battery(message: Any, value: Battery) -> None:
    message.percentage, message.present = value.charge, True
    message.power_supply_status = (
        message.POWER_SUPPLY_STATUS_CHARGING
        if value.charging
        else message.POWER_SUPPLY_STATUS_DISCHARGING
    )


def scan(message: Any) -> Scan:
    return Scan(
        np.array(message.ranges, dtype=np.float32),
        message.angle_min,
        message.angle_increment,
        message.range_min,
        message.range_max,
    )


def fill_scan(message: Any, value: Scan) -> None:
    message.ranges = array.array("f", value.ranges_m.tobytes())
    message.angle_min, message.angle_increment = value.first_rad, value.step_rad
    message.angle_max = value.first_rad + (len(value.ranges_m) - 1) * value.step_rad
    message.range_min, message.range_max = value.min_m, value.max_m
