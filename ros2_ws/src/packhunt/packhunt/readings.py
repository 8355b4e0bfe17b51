"""What a body reports and is told, free of ROS. SI units, x forward, yaw counter-clockwise."""

import math
from collections.abc import Callable, Iterable
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Point = tuple[float, float]
Vector = tuple[float, float, float]

SANE = 1e9
"""A reading is below this: finite, and so small that no sum of them overflows."""
CONTROL_PERIOD_S = 0.05
MAX_STAMP_AGE_S = 1.0


class Pose(NamedTuple):
    x_m: float
    y_m: float
    yaw_rad: float

    def to_world(self, forward_m: float, left_m: float) -> tuple[float, float]:
        cos, sin = math.cos(self.yaw_rad), math.sin(self.yaw_rad)
        return self.x_m + cos * forward_m - sin * left_m, self.y_m + sin * forward_m + cos * left_m

    def carried(self, start: "Pose", end: "Pose") -> "Pose":
        return Pose(*carried(self, start, end))


pose_of: Callable[[Iterable[float]], Pose] = partial(tuple.__new__, Pose)
"""In half the time of a call to `Pose`."""
ORIGIN = Pose(0.0, 0.0, 0.0)


class Twist(NamedTuple):
    speed_mps: float
    turn_radps: float


twist_of: Callable[[Iterable[float]], Twist] = partial(tuple.__new__, Twist)
STOP = Twist(0.0, 0.0)


class Fix(NamedTuple):
    """A pose as a tracker or AMCL gave it."""

    pose: Pose
    stamp_s: float
    frame: str = "map"
    height_m: float = 0.0
    tilt_rad: float = 0.0


class Odometry(NamedTuple):
    """In the robot's own frame, which drifts: never compare two robots' odometry."""

    pose: Pose
    twist: Twist
    stamp_s: float = math.nan


class Scan(NamedTuple):
    """As sensor_msgs/LaserScan: +inf is nothing in range, -inf too close, NaN a bad beam."""

    ranges_m: NDArray[np.float32]
    first_rad: float
    step_rad: float
    min_m: float
    max_m: float
    stamp_s: float = math.nan
    """Of its first beam."""
    step_s: float = 0.0


class Imu(NamedTuple):
    orientation: tuple[float, float, float, float]
    """w, x, y, z."""
    turn_radps: Vector
    """In the body's frame."""


class Battery(NamedTuple):
    charge: float
    """From 0 to 1."""
    charging: bool


def carried(pose: Vector, start: Vector, end: Vector) -> Vector:
    """A pose after the motion from `start` to `end`, which may be in another frame."""
    turn_rad, dx_m, dy_m = pose[2] - start[2], end[0] - start[0], end[1] - start[1]
    cos, sin = math.cos(turn_rad), math.sin(turn_rad)
    x_m, y_m = pose[0] + cos * dx_m - sin * dy_m, pose[1] + sin * dx_m + cos * dy_m
    return x_m, y_m, wrap(turn_rad + end[2])


def wrap(angle_rad: float) -> float:
    return (angle_rad + math.pi) % (2 * math.pi) - math.pi


def all_finite(*values: float) -> bool:
    return all(map(math.isfinite, values))
