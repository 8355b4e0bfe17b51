"""From the plain types to ROS messages. `fill_*` reuse a message: making one is slow."""

import array
import math
from typing import Any

from std_msgs.msg import String

from packhunt.core.messages import Message, encode
from packhunt.readings import Battery, Imu, Pose, Scan, Twist

MAP_FRAME = "map"


def fill_time(stamp: Any, time_s: float) -> None:
    stamp.sec, stamp.nanosec = divmod(round(max(time_s, 0.0) * 1e6) * 1000, 10**9)


def framed(kind: Any, frame: str) -> Any:
    message = kind()
    message.header.frame_id = frame
    return message


def json_message(message: Message) -> Any:
    return String(data=encode(message))


def fill_pose(message: Any, value: Pose) -> None:
    position, orientation = message.position, message.orientation
    position.x, position.y = value.x_m, value.y_m
    orientation.z, orientation.w = math.sin(value.yaw_rad / 2), math.cos(value.yaw_rad / 2)


def fill_twist(message: Any, value: Twist) -> None:
    message.linear.x, message.angular.z = value


def fill_imu(message: Any, value: Imu) -> None:
    q, turn = message.orientation, message.angular_velocity
    (q.w, q.x, q.y, q.z), (turn.x, turn.y, turn.z) = value
    message.linear_acceleration_covariance[0] = -1.0  # Not measured.


def fill_battery(message: Any, value: Battery) -> None:
    message.percentage, message.present = value.charge, True
    message.power_supply_status = (
        message.POWER_SUPPLY_STATUS_CHARGING
        if value.charging
        else message.POWER_SUPPLY_STATUS_DISCHARGING
    )


def fill_scan(message: Any, value: Scan) -> None:
    message.ranges = array.array("f", value.ranges_m.tobytes())
    message.angle_min, message.angle_increment = value.first_rad, value.step_rad
    message.angle_max = value.first_rad + (len(value.ranges_m) - 1) * value.step_rad
    message.time_increment = value.step_s
    message.range_min, message.range_max = value.min_m, value.max_m
