"""From a velocity over the floor to a command for two wheels, round whatever is in the way."""

import math

import numpy as np
from numba import njit

from packhunt.messages import Orders, Point
from packhunt.readings import STOP, Floats, Twist, wrap
from packhunt.scenario.pursuit import PursuitScenario, Robot
from packhunt.shapes import RADIUS, X, Y, nearest

TURN_GAIN_PER_S = 4.0
# Below this speed the direction is mostly noise, so turning fades out.
CREEP_MPS = 0.04
# Kept beyond the filter's clearance, so that the filter seldom has to brake.
BERTH_M = 0.05
LOOK_AHEAD_M = 0.6
_PROBE_M = 0.05
_FAN = 48


@njit("b1(f8[:, ::1], f8, f8, f8, f8, f8)", cache=True)
def _is_clear(
    hazards: Floats, x_m: float, y_m: float, way_rad: float, reach_m: float, margin_m: float
) -> bool:
    """Whether the way keeps the margin, or at least gets no closer where it is already lost."""
    step_x, step_y = _PROBE_M * math.cos(way_rad), _PROBE_M * math.sin(way_rad)
    for index in range(len(hazards)):
        here_m = nearest(hazards, index, x_m, y_m)[0]
        if here_m < reach_m + margin_m:
            for step in range(1, int(reach_m / _PROBE_M) + 2):
                there_m = nearest(hazards, index, x_m + step * step_x, y_m + step * step_y)[0]
                if there_m < min(margin_m, here_m + 0.25 * step * _PROBE_M):
                    return False
    return True


@njit("f8(f8[:, ::1], f8[:, ::1], f8, f8, f8, f8, f8, f8)", cache=True)
def _detour_rad(
    fixed: Floats,
    nearby: Floats,
    x_m: float,
    y_m: float,
    way_rad: float,
    reach_m: float,
    margin_m: float,
    last_rad: float,
) -> float:
    """The least turn from the way that is clear, or NaN. The side last taken is preferred."""
    discs = np.zeros((len(nearby), 5))
    discs[:, X], discs[:, Y], discs[:, RADIUS] = nearby[:, 0], nearby[:, 1], nearby[:, 2]
    hand = 1.0 if last_rad > 0 else -1.0  # Two robots that meet head-on both keep right.
    best_rad, best_cost = math.nan, math.inf
    for sign, weight in ((hand, 1.0), (-hand, 1.0 if last_rad == 0 else 1.6)):
        for step in range(_FAN // 2 + 1):
            turn_rad = sign * step * math.tau / _FAN
            if weight * step >= best_cost:
                break
            way = way_rad + turn_rad
            if _is_clear(discs, x_m, y_m, way, reach_m, margin_m) and _is_clear(
                fixed, x_m, y_m, way, reach_m, margin_m
            ):
                best_rad, best_cost = turn_rad, weight * step
    return best_rad


class Steering:
    def __init__(self, scenario: PursuitScenario, robot: Robot) -> None:
        self._body, self._map = robot.body, scenario.arena.map
        self._speed_limit_mps = scenario.speed_limit_mps(robot)
        self._margin_m = robot.body.radius_m + scenario.safety.clearance_m + BERTH_M
        self._margin_m += scenario.stray_m(robot)
        self._last_detour_rad = 0.0

    def twist(self, velocity_mps: Point, distance_m: float, orders: Orders) -> Twist:
        """Follow a velocity for a distance, forwards or backwards, whichever is the lesser turn."""
        pose = orders.pose
        speed_mps = min(math.hypot(*velocity_mps), self._speed_limit_mps)
        way_rad = math.atan2(velocity_mps[1], velocity_mps[0])
        detour_rad = _detour_rad(
            self._map,
            np.array(orders.nearby, dtype=np.float64).reshape(-1, 3),
            pose.x_m,
            pose.y_m,
            way_rad,
            min(distance_m, LOOK_AHEAD_M),
            self._margin_m,
            self._last_detour_rad,
        )
        if math.isnan(detour_rad):
            return STOP
        self._last_detour_rad = detour_rad
        error_rad = wrap(way_rad + detour_rad - pose.yaw_rad)
        turn_radps = TURN_GAIN_PER_S * math.remainder(error_rad, math.pi)
        turn_radps *= min(1.0, speed_mps / CREEP_MPS)
        speed_mps *= math.cos(error_rad)
        body = self._body
        turn_radps = body.within_turn_limit(turn_radps)
        load = (abs(speed_mps) + abs(turn_radps) * body.track_m / 2) / body.top_speed_mps
        scale = 1.0 if load < 1 else (1 - 1e-9) / load
        return Twist(speed_mps * scale, turn_radps * scale)
