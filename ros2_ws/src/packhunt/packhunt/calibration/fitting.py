"""From what a robot was sent, counted and was seen to do, to its figures: by least squares."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.optimize import least_squares
from scipy.signal import lfilter

from packhunt.calibration.routine import Log
from packhunt.core.errors import RunError
from packhunt.readings import Floats, Point, wrap

STEP_S, WINDOW = 0.002, 4
FULL_SHARE, FULL_S, LEAST_TURN_RAD = 0.95, 2.0, 4.0
# Of the top speed, and in metres: beyond these the model has not explained the drive.
WORST_SHARE, WORST_M = 0.15, 0.05
LEVER_M = 0.2


@dataclass(frozen=True)
class Response:
    """A command acts after a dead time, is ramped, and is followed with a lag. In the odometry's
    own metres."""

    gain: float
    top_mps: float
    dead_s: float
    response_s: float
    acceleration_mps2: float


@dataclass(frozen=True)
class Survey:
    """The odometry against the pose."""

    distance_share: float
    turn_share: float
    """The truth, for what was counted."""
    veer_rad_per_m: float
    marker_m: Point
    marker_rad: float
    delay_s: float


def _steps(log: Log) -> tuple[Floats, Floats, Floats]:
    """The odometry's times, and its distance and turn up to each."""
    times_s, x_m, y_m, yaw_rad = np.array(log.odometry).T
    turns_rad = np.unwrap(yaw_rad)
    middle_rad = (turns_rad[1:] + turns_rad[:-1]) / 2
    ahead_m = np.diff(x_m) * np.cos(middle_rad) + np.diff(y_m) * np.sin(middle_rad)
    return np.maximum.accumulate(times_s), np.cumsum([0, *ahead_m]), turns_rad - turns_rad[0]


def fit_response(log: Log, top_mps: float) -> Response:
    """Raises RunError."""
    (sent_s, sent_mps, _), (times_s, distances_m, _) = np.array(log.sent).T, _steps(log)
    if np.diff(sent_s) @ (abs(sent_mps[:-1]) > FULL_SHARE * top_mps) < FULL_S:
        raise RunError("its supervisor never let it reach top speed; give it more room")
    grid_s = np.arange(sent_s[0], max(times_s[-1], sent_s[-1]), STEP_S)
    changes = np.flatnonzero(np.diff(sent_mps, prepend=0.0))
    spans_s = np.maximum(times_s[WINDOW:] - times_s[:-WINDOW], 1e-3)

    def errors(guess: Floats) -> Floats:
        gain, cap_mps, dead_s, response_s, ramp_s = guess
        knots = [(grid_s[0], 0.0)]
        for at, until_s in zip(changes, [*sent_s[changes[1:]], math.inf], strict=True):
            from_mps, to_mps = knots[-1][1], sent_mps[at]
            needed_s = abs(to_mps - from_mps) / top_mps * ramp_s + 1e-9
            share = min(1.0, (until_s - sent_s[at]) / needed_s)
            reached = sent_s[at] + share * needed_s, from_mps + share * (to_mps - from_mps)
            knots += [(sent_s[at], from_mps), reached]
        asked_mps = (gain * np.interp(grid_s, *np.transpose(knots))).clip(-cap_mps, cap_mps)
        kept = math.exp(-STEP_S / response_s)
        way_m = STEP_S * np.cumsum(lfilter([1 - kept], [1, -kept], asked_mps))
        off_m = np.interp(times_s - dead_s, grid_s, way_m) - distances_m
        return np.asarray((off_m[WINDOW:] - off_m[:-WINDOW]) / spans_s / top_mps)

    bounds = (0.3, 0.1 * top_mps, 0.0, 0.005, STEP_S), (2.0, 2 * top_mps, 1.0, 2.0, 10.0)
    seen_mps = np.percentile(abs(distances_m[WINDOW:] - distances_m[:-WINDOW]) / spans_s, 95)
    starts = [np.clip((1, seen_mps, 0.05, 0.1, ramp_s), *bounds) for ramp_s in (0.05, 0.6)]
    fits = (least_squares(errors, s, bounds=bounds, loss="soft_l1", f_scale=0.03) for s in starts)
    best = min(fits, key=lambda fit: fit.cost)
    if np.percentile(abs(best.fun), 90) > WORST_SHARE:
        raise RunError("its odometry does not follow its commands; see `packhunt doctor`")
    gain, cap_mps, dead_s, response_s, ramp_s = best.x.tolist()
    return Response(gain, min(cap_mps, gain * top_mps), dead_s, response_s, top_mps / ramp_s)


def fit_survey(log: Log, by_tracker: bool) -> Survey | None:
    """None if it had no pose to go by. Raises RunError."""
    if not log.poses:
        return None
    (times_s, distances_m, turns_rad), (seen_s, *seen) = _steps(log), np.array(log.poses).T
    if np.abs(np.diff(turns_rad)).sum() < LEAST_TURN_RAD:
        raise RunError("its supervisor never let it turn freely; give it more room")

    def errors(guess: Floats) -> Floats:
        x_m, y_m, yaw_rad, distance, turn, veer = guess[:6]
        forward_m, left_m, marker_rad, delay_s = guess[6:] if by_tracker else np.zeros(4)
        yaws_rad = yaw_rad + turn * turns_rad + veer * distances_m
        steps_m = distance * np.diff(distances_m) * np.exp(0.5j * (yaws_rad[1:] + yaws_rad[:-1]))
        path_m = complex(x_m, y_m) + np.cumsum([0, *steps_m])
        path_m += complex(forward_m, left_m) * np.exp(1j * yaws_rad)
        off_m = np.interp(seen_s - delay_s, times_s, path_m) - seen[0] - 1j * seen[1]
        off_rad = np.interp(seen_s - delay_s, times_s, yaws_rad) + marker_rad - seen[2]
        return np.hstack([off_m.real, off_m.imag, LEVER_M * wrap(off_rad)])

    start = [*(part[0] for part in seen), 1, 1, 0, *[0, 0, 0, 0.05] * by_tracker]
    fit = least_squares(errors, start, loss="soft_l1", f_scale=0.02)
    if np.percentile(abs(fit.fun), 90) > WORST_M:
        raise RunError("its pose and its odometry tell of different drives; do its wheels slip?")
    distance, turn, veer, forward_m, left_m, marker_rad, delay_s = [*fit.x.tolist(), 0, 0, 0, 0][
        3:10
    ]
    return Survey(distance, turn, veer, (forward_m, left_m), wrap(marker_rad), max(delay_s, 0.0))
