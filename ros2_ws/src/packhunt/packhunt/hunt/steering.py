"""From a velocity over the floor to a command for two wheels, round whatever is in the way."""

import math
from typing import Any

import numpy as np

from packhunt.core.compiled import Record, Table, bound, compiled, inlined
from packhunt.core.shapes import gather, nearest
from packhunt.messages import Goal
from packhunt.readings import Point, Twist, Vector, twist_of, wrap
from packhunt.scenario.pursuit import PursuitScenario, Robot

TURN_GAIN_PER_S = 4.0
# Below this speed the direction is mostly noise, so turning fades out.
CREEP_MPS = 0.04
# Kept beyond the filter's clearance, so that the filter seldom has to brake.
BERTH_M = 0.05
LOOK_AHEAD_M = 0.6
_PROBE_M = 0.05
_FAN = 48
# On a route it gives up its berth where keeping it takes a detour of more steps than this.
_SQUEEZE_STEPS = 3
APPROACH_GAIN_PER_S = 1.5
Course = tuple[Point, float]
"""A velocity over the floor in m/s, and how many metres it is meant to hold for."""


class Helm(Record):
    speed_mps: float
    top_mps: float
    turn_radps: float
    half_track_m: float
    margin_m: float
    least_m: float
    detour_rad: float
    """The last one, whose side is preferred."""


@inlined
def approach(pose: Vector, to_m: Point, to_mps: Point, speed_mps: float) -> Course:
    dx_m, dy_m = to_m[0] - pose[0], to_m[1] - pose[1]
    distance_m, gain_per_s = math.hypot(dx_m, dy_m), APPROACH_GAIN_PER_S
    if gain_per_s * distance_m > 2 * speed_mps:
        gain_per_s = 2 * speed_mps / distance_m
    return (to_mps[0] + gain_per_s * dx_m, to_mps[1] + gain_per_s * dy_m), distance_m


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
        here_m = there_m = _distance_m(fixed, nearby, index, at_m[0], at_m[1])
        step = 0
        while here_m < reach_m + margin_m:
            step += max(1, int((there_m - margin_m) / _PROBE_M))
            if step > int(reach_m / _PROBE_M) + 1:
                break
            x_m, y_m = at_m[0] + step * step_x, at_m[1] + step * step_y
            there_m = _distance_m(fixed, nearby, index, x_m, y_m)
            if there_m < min(margin_m, here_m + 0.25 * step * _PROBE_M):
                return False
    return True


@compiled
def steer(
    helm: Helm,
    floor: Table,
    scratch: Table,
    nearby: Table,
    x_m: float,
    y_m: float,
    yaw_rad: float,
    x_mps: float,
    y_mps: float,
    distance_m: float,
    on_route: bool,
) -> tuple[float, float]:
    h, way_rad, reach_m = helm[0], math.atan2(y_mps, x_mps), min(distance_m, LOOK_AHEAD_M)
    fixed = scratch[: gather(floor, x_m, y_m, reach_m + h.margin_m, scratch)]
    sign = 1.0 if h.detour_rad > 0 else -1.0  # Two robots that meet head-on both keep right.
    least, detour_rad = math.inf, 0.0
    for fan in range(4 if on_route else 2):
        weight = 1.6 if fan % 2 and h.detour_rad else 1.0
        margin_m, penalty = (h.margin_m, 0) if fan < 2 else (h.least_m, _SQUEEZE_STEPS)
        for step in range(_FAN // 2 + 1):
            if weight * step + penalty >= least:
                break
            turn_rad = sign * step * 2 * math.pi / _FAN
            if _is_clear(fixed, nearby, (x_m, y_m), way_rad + turn_rad, reach_m, margin_m):
                least, detour_rad = weight * step + penalty, turn_rad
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


def helm_for(scenario: PursuitScenario, robot: Robot) -> Any:
    body, safety = robot.body, scenario.safety
    margin_m = body.radius_m + safety.clearance_m + BERTH_M + safety.stray_m(body)
    return Helm.array(
        speed_mps=scenario.speed_limit_mps(robot),
        top_mps=body.top_speed_mps,
        turn_radps=body.turn_limit_radps,
        half_track_m=body.track_m / 2,
        margin_m=margin_m
        if scenario.is_paper_game
        else max(margin_m, scenario.room_m(robot) + 0.03),
        least_m=scenario.room_m(robot),
    )


class Steering:
    def __init__(self, scenario: PursuitScenario, robot: Robot) -> None:
        shapes = scenario.arena.floor.shapes
        self._steer = bound(steer, helm_for(scenario, robot), shapes, np.empty_like(shapes))

    def twist(self, velocity_mps: Point, distance_m: float, goal: Goal) -> Twist:
        """Follow a velocity for a distance, forwards or backwards, whichever is the lesser turn."""
        on_route = goal.task == "go" or goal.via_m is not None
        return twist_of(self._steer(goal.nearby, *goal.pose, *velocity_mps, distance_m, on_route))
