"""From a velocity over the floor to a command for two wheels, round whatever is in the way."""

import math

from packhunt.core.compiled import Record, Table, bound, compiled, inlined
from packhunt.core.shapes import nearest
from packhunt.messages import Goal
from packhunt.readings import Point, Twist, twist_of, wrap
from packhunt.scenario.pursuit import PursuitScenario, Robot

TURN_GAIN_PER_S = 4.0
# Below this speed the direction is mostly noise, so turning fades out.
CREEP_MPS = 0.04
# Kept beyond the filter's clearance, so that the filter seldom has to brake.
BERTH_M = 0.05
LOOK_AHEAD_M = 0.6
_PROBE_M = 0.05
_FAN = 48


class Helm(Record):
    speed_mps: float
    top_mps: float
    turn_radps: float
    half_track_m: float
    margin_m: float
    detour_rad: float
    """The last one, whose side is preferred."""


@inlined
def _distance_m(fixed: Table, nearby: Table, index: int, x_m: float, y_m: float) -> float:
    if index >= len(nearby):
        return nearest(fixed, index - len(nearby), x_m, y_m)[0]
    dx_m, dy_m = nearby[index, 0] - x_m, nearby[index, 1] - y_m
    return math.sqrt(dx_m * dx_m + dy_m * dy_m) - nearby[index, 2]


@inlined
def _is_clear(
    fixed: Table, nearby: Table, at_m: Point, way_rad: float, reach_m: float, margin_m: float
) -> bool:
    """Whether the way keeps the margin, or at least gets no closer where it is already lost."""
    step_x, step_y = _PROBE_M * math.cos(way_rad), _PROBE_M * math.sin(way_rad)
    for index in range(len(nearby) + len(fixed)):
        here_m = _distance_m(fixed, nearby, index, at_m[0], at_m[1])
        if here_m < reach_m + margin_m:
            for step in range(1, int(reach_m / _PROBE_M) + 2):
                x_m, y_m = at_m[0] + step * step_x, at_m[1] + step * step_y
                there_m = _distance_m(fixed, nearby, index, x_m, y_m)
                if there_m < min(margin_m, here_m + 0.25 * step * _PROBE_M):
                    return False
    return True


@compiled
def _steer(
    helm: Helm,
    fixed: Table,
    nearby: Table,
    x_m: float,
    y_m: float,
    yaw_rad: float,
    x_mps: float,
    y_mps: float,
    distance_m: float,
) -> tuple[float, float]:
    h, way_rad, reach_m = helm[0], math.atan2(y_mps, x_mps), min(distance_m, LOOK_AHEAD_M)
    sign = 1.0 if h.detour_rad > 0 else -1.0  # Two robots that meet head-on both keep right.
    least, detour_rad = math.inf, 0.0
    for weight in (1.0, 1.0 if h.detour_rad == 0 else 1.6):
        for step in range(_FAN // 2 + 1):
            if weight * step >= least:
                break
            turn_rad = sign * step * 2 * math.pi / _FAN
            if _is_clear(fixed, nearby, (x_m, y_m), way_rad + turn_rad, reach_m, h.margin_m):
                least, detour_rad = weight * step, turn_rad
        sign = -sign
    if least == math.inf:
        return 0.0, 0.0
    h.detour_rad, error_rad = detour_rad, wrap(way_rad + detour_rad - yaw_rad)
    speed_mps = min(math.hypot(x_mps, y_mps), h.speed_mps)
    turn_radps = TURN_GAIN_PER_S * wrap(2 * error_rad) / 2 * min(1.0, speed_mps / CREEP_MPS)
    turn_radps = max(-h.turn_radps, min(turn_radps, h.turn_radps))
    speed_mps *= math.cos(error_rad)
    load = (abs(speed_mps) + abs(turn_radps) * h.half_track_m) / h.top_mps
    scale = 1.0 if load < 1 else (1 - 1e-9) / load
    return speed_mps * scale, turn_radps * scale


class Steering:
    def __init__(self, scenario: PursuitScenario, robot: Robot) -> None:
        body, safety = robot.body, scenario.safety
        helm = Helm.array(
            speed_mps=scenario.speed_limit_mps(robot),
            top_mps=body.top_speed_mps,
            turn_radps=body.turn_limit_radps,
            half_track_m=body.track_m / 2,
            margin_m=body.radius_m + safety.clearance_m + BERTH_M + safety.stray_m(body),
        )
        self._steer = bound(_steer, helm, scenario.arena.floor.shapes)

    def twist(self, velocity_mps: Point, distance_m: float, goal: Goal) -> Twist:
        """Follow a velocity for a distance, forwards or backwards, whichever is the lesser turn."""
        return twist_of(self._steer(goal.nearby, *goal.pose, *velocity_mps, distance_m))
