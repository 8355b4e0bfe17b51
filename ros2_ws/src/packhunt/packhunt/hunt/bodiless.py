"""Prey that are not robots of ours: a virtual one, and anything that the tracker follows."""

import math
from collections import deque

from packhunt.core.messages import Report
from packhunt.description import RobotType
from packhunt.readings import STOP, Odometry, Pose, Twist, all_finite, wrap

COMMAND_TIMEOUT_S = 0.25
VELOCITY_WINDOW_S = 0.3
STILL_MPS = 0.02


class VirtualBase:
    """A base that exists only as a pose. It has its type's limits and lag."""

    def __init__(self, body: RobotType, start: Pose) -> None:
        self.odometry = Odometry(start, STOP)
        self._body, self._wanted_radps, self._commanded_s = body, (0.0, 0.0), -math.inf
        self._stepped_s: float | None = None

    def command(self, twist: Twist, now_s: float) -> None:
        top = self._body.wheel_limit_radps
        left, right = self._body.wheel_speeds_radps(twist if all_finite(*twist) else STOP)
        self._wanted_radps = max(-top, min(left, top)), max(-top, min(right, top))
        self._commanded_s = now_s

    def step(self, now_s: float) -> Odometry:
        step_s = min(now_s - (self._stepped_s or now_s), COMMAND_TIMEOUT_S)
        self._stepped_s = now_s
        fresh = now_s - self._commanded_s <= COMMAND_TIMEOUT_S
        wanted = self._body.twist(*self._wanted_radps) if fresh else STOP
        follow = 1 - math.exp(-step_s / self._body.response_s)
        pose, was, _ = self.odometry
        twist = Twist(*(a + follow * (b - a) for a, b in zip(was, wanted, strict=True)))
        forward_m, turn_rad = twist.speed_mps * step_s, twist.turn_radps * step_s
        x_m, y_m = pose.to_world(forward_m, forward_m * turn_rad / 2)
        self.odometry = Odometry(Pose(x_m, y_m, wrap(pose.yaw_rad + turn_rad)), twist)
        return self.odometry


class TrackedPrey:
    """Reports for something that has no supervisor. It faces whichever way it moves."""

    def __init__(self, name: str, timeout_s: float) -> None:
        self._name, self._timeout_s = name, timeout_s
        self._trail: deque[tuple[float, float, float]] = deque()

    def on_pose(self, pose: Pose, now_s: float) -> None:
        if all_finite(pose.x_m, pose.y_m):
            self._trail.append((now_s, pose.x_m, pose.y_m))
            while now_s - self._trail[0][0] > VELOCITY_WINDOW_S:
                self._trail.popleft()

    def report(self, now_s: float) -> Report:
        if not self._trail or now_s - self._trail[-1][0] > self._timeout_s:
            return Report(self._name, now_s, "stopped", reason="the tracker does not see it")
        (then_s, x0_m, y0_m), (seen_s, x_m, y_m) = self._trail[0], self._trail[-1]
        speed_mps = math.hypot(x_m - x0_m, y_m - y0_m) / max(seen_s - then_s, VELOCITY_WINDOW_S / 2)
        pose = Pose(x_m, y_m, math.atan2(y_m - y0_m, x_m - x0_m))
        twist = Twist(speed_mps, 0.0) if speed_mps > STILL_MPS else STOP
        return Report(self._name, seen_s, "ready", pose, twist=twist, reason="tracked")
