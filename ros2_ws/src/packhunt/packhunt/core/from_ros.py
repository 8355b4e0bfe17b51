"""From ROS messages to the plain types. It imports no ROS: any object with ROS's fields will do."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from packhunt.readings import Battery, Fix, Imu, Odometry, Pose, Scan, Twist

POSE_TYPES = (
    "geometry_msgs/msg/PoseStamped",
    "geometry_msgs/msg/PoseWithCovarianceStamped",
    "geometry_msgs/msg/TransformStamped",
    "nav_msgs/msg/Odometry",
)
"""What a robot's shared pose may come as."""
CHARGING_A = 0.02


def seconds(stamp: Any) -> float:
    return stamp.sec + stamp.nanosec * 1e-9


def planar(place: Any, q: Any) -> Pose:
    sin, cos = 2 * (q.w * q.z + q.x * q.y), q.w * q.w + q.x * q.x - q.y * q.y - q.z * q.z
    # Trackers that lose a body send an all-zero quaternion, which is no heading at all.
    known = math.isfinite(sin + cos) and (sin or cos)
    return Pose(place.x, place.y, math.atan2(sin, cos) if known else math.nan)


def _placed(message: Any) -> tuple[Any, Any]:
    if hasattr(message, "transform"):
        return message.transform.translation, message.transform.rotation
    pose = getattr(message.pose, "pose", message.pose)
    return pose.position, pose.orientation


def pose(message: Any) -> Pose:
    """Of a PoseStamped, a PoseWithCovarianceStamped, an Odometry or a TransformStamped."""
    return planar(*_placed(message))


def fix(message: Any) -> Fix:
    (place, q), header = _placed(message), message.header
    tilt_rad = 2 * math.atan2(math.hypot(q.x, q.y), math.hypot(q.w, q.z))
    return Fix(planar(place, q), seconds(header.stamp), header.frame_id, place.z, tilt_rad)


def twist(message: Any) -> Twist:
    """Of a Twist or a TwistStamped."""
    message = getattr(message, "twist", message)
    return Twist(message.linear.x, message.angular.z)


def leftward_mps(message: Any) -> float:
    return getattr(message, "twist", message).linear.y


def odometry(message: Any) -> Odometry:
    return Odometry(pose(message), twist(message.twist.twist), seconds(message.header.stamp))


def imu(message: Any) -> Imu:
    q, turn = message.orientation, message.angular_velocity
    return Imu((q.w, q.x, q.y, q.z), (turn.x, turn.y, turn.z))


def battery(message: Any) -> Battery:
    status = message.power_supply_status
    # A Create 3 never says, but its current is positive while it charges.
    unsaid = status == message.POWER_SUPPLY_STATUS_UNKNOWN and message.current > CHARGING_A
    charging = unsaid or status == message.POWER_SUPPLY_STATUS_CHARGING
    return Battery(message.percentage, charging)


def scan(message: Any) -> Scan:
    return Scan(
        np.array(message.ranges, dtype=np.float32),
        message.angle_min,
        message.angle_increment,
        message.range_min,
        message.range_max,
        seconds(message.header.stamp),
        message.time_increment,
    )


READERS: dict[str, Callable[[Any], Any]] = {
    "odom": odometry,
    "initialpose": fix,
    "scan": scan,
    "battery_state": battery,
    "bumper": lambda message: message.data,
    "fallen": lambda message: message.data,
    "fault": lambda message: message.data[:200],
    "watchdog": lambda _: True,
    "pose": fix,
    "joy": lambda message: list(message.buttons),
}
"""By a topic's usual name, in the order in which one tick's readings are taken in."""
