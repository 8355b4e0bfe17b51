"""From a velocity over the floor to a command for two wheels, round whatever is in the way."""

import math
from typing import Any

import numpy as np

from packhunt.core.compiled import Record, Table, bound, compiled, inlined
from packhunt.core.shapes import gather, nearest, to_disc_m, to_shape_m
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
_FAN_COS, _FAN_SIN = (f(np.arange(_FAN) * math.tau / _FAN) for f in (np.cos, np.sin))
_LEAVING = 0.12
# On a route it keeps only this much more than the filter does, or it would not pass a door.
ROUTE_BERTH_M = 0.005
APPROACH_GAIN_PER_S = 1.5
Course = tuple[Point, float]
"""A velocity over the floor in m/s, and how many metres it is meant to hold for."""


class Helm(Record):
    speed_mps: float
    top_mps: float
    turn_radps: float
    turn_radps2: float
    half_track_m: float
    margin_m: float
    least_m: float
    returns_m: float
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


@inlined
def _widely_round(
    h: Helm, fixed: Table, nearby: Table, at_m: Point, way_rad: float, reach_m: float
) -> float:
    """The least detour that keeps the whole margin all the way. NaN if there is none."""
    sign = 1.0 if h.detour_rad > 0 else -1.0  # Two robots that meet head-on both keep right.
    least, detour_rad = math.inf, math.nan
    for weight in (1.0, 1.0 if h.detour_rad == 0 else 1.6):
        for step in range(_FAN // 2 + 1):
            if weight * step >= least:
                break
            turn_rad = sign * step * 2 * math.pi / _FAN
            if _is_clear(fixed, nearby, at_m, way_rad + turn_rad, reach_m, h.margin_m):
                least, detour_rad = weight * step, turn_rad
        sign = -sign
    return detour_rad


@inlined
def _free_m(
    h: Helm, fixed: Table, nearby: Table, at_m: Point, cos: float, sin: float, most_m: float
) -> float:
    """How far it could drive that way. From within a margin, it may only leave."""
    for index in range(len(nearby)):
        x_m, y_m = nearby[index, 0] - at_m[0], nearby[index, 1] - at_m[1]
        # A lidar's return, which has no radius, owes nothing to the noise of a pose.
        radius_m = nearby[index, 2] + (h.least_m if nearby[index, 2] else h.returns_m)
        if x_m * x_m + y_m * y_m > radius_m * radius_m:
            most_m = min(most_m, to_disc_m(x_m, y_m, radius_m, cos, sin))
        elif x_m * cos + y_m * sin > -_LEAVING * radius_m:
            return 0.0
    for index in range(len(fixed)):
        away_m, toward_x, toward_y = nearest(fixed, index, at_m[0], at_m[1])
        if away_m <= h.least_m:
            if toward_x * cos + toward_y * sin > -_LEAVING:
                return 0.0
        elif away_m < h.least_m + most_m:
            most_m = min(most_m, to_shape_m(fixed, index, at_m, cos, sin, h.least_m))
    return most_m


@inlined
def _nearest_round(
    h: Helm, fixed: Table, nearby: Table, at_m: Point, way_rad: float, reach_m: float
) -> tuple[float, float]:
    """The detour that gets it nearest to its aim (Moussaid et al. 2011), and how far that is free.

    So it queues behind what it cannot pass, and threads a gap with no room to spare.
    """
    sign, ahead_x, ahead_y = 1.0 if h.detour_rad > 0 else -1.0, math.cos(way_rad), math.sin(way_rad)
    least_m2, detour_rad, way_m = math.inf, 0.0, 0.0
    for step in range(_FAN // 4 + 2):
        cos, sin = _FAN_COS[step], _FAN_SIN[step]
        if reach_m * reach_m * (1 - cos * cos) >= least_m2:
            break
        for side in range(2 if step else 1):
            turn = -sign if side else sign
            way_x, way_y = (
                ahead_x * cos - ahead_y * sin * turn,
                ahead_y * cos + ahead_x * sin * turn,
            )
            free_m = _free_m(h, fixed, nearby, at_m, way_x, way_y, reach_m * max(cos, 0.3))
            left_m2 = reach_m * reach_m + free_m * (free_m - 2 * reach_m * max(cos, 0.3))
            left_m2 *= 1.3 if side and h.detour_rad else 1.0
            if left_m2 < least_m2:
                least_m2, detour_rad, way_m = left_m2, turn * step * 2 * math.pi / _FAN, free_m
    return detour_rad, way_m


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
    fixed, at_m = (
        scratch[: gather(floor, x_m, y_m, reach_m + max(h.margin_m, h.least_m), scratch)],
        (x_m, y_m),
    )
    speed_mps = min(math.sqrt(x_mps * x_mps + y_mps * y_mps), h.speed_mps)
    if on_route:
        detour_rad, free_m = _nearest_round(h, fixed, nearby, at_m, way_rad, reach_m)
        speed_mps = min(speed_mps, 2 * APPROACH_GAIN_PER_S * free_m)
    else:
        detour_rad = _widely_round(h, fixed, nearby, at_m, way_rad, reach_m)
    if math.isnan(detour_rad):
        return 0.0, 0.0
    h.detour_rad, error_rad = detour_rad, wrap(way_rad + detour_rad - yaw_rad)
    turn_radps = TURN_GAIN_PER_S * wrap(2 * error_rad) / 2 * min(1.0, speed_mps / CREEP_MPS)
    # No faster than it could stop turning from in time.
    most_radps = min(h.turn_radps, math.sqrt(h.turn_radps2 * (abs(wrap(2 * error_rad)) / 2 + 1e-9)))
    turn_radps = max(-most_radps, min(turn_radps, most_radps))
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
        turn_radps2=body.ramps[1],
        half_track_m=body.track_m / 2,
        margin_m=margin_m,
        least_m=scenario.room_m(robot) + ROUTE_BERTH_M,
        returns_m=safety.room_m(body, 0.0) + ROUTE_BERTH_M,
    )


class Steering:
    def __init__(self, scenario: PursuitScenario, robot: Robot) -> None:
        shapes = scenario.arena.floor.shapes
        self._steer = bound(steer, helm_for(scenario, robot), shapes, np.empty_like(shapes))

    def twist(self, velocity_mps: Point, distance_m: float, goal: Goal) -> Twist:
        """Follow a velocity for a distance, forwards or backwards, whichever is the lesser turn."""
        on_route = goal.task == "go" or goal.via_m is not None
        return twist_of(self._steer(goal.nearby, *goal.pose, *velocity_mps, distance_m, on_route))
