"""Readings that stand for no position: what a tracker sends for a body that it cannot see."""

import numpy as np
from numpy.typing import NDArray

from packhunt.bags.analysis.series import runs
from packhunt.bags.recording import Topic

Mask = NDArray[np.bool_]

MAX_PLACE_M = 1e8
"""Beyond any UTM or earth-centred coordinate."""
SENTINEL_M = 99
LEAP_M, LEAP_RATIO = 0.05, 3


def lost(topic: Topic) -> Mask:
    """NaN, a quaternion of zeros, a leap to the origin or to 9999, or a pose that froze."""
    x_m, y_m, quaternion = topic["x_m"], topic["y_m"], topic["quaternion"]
    found = ~((abs(x_m) < MAX_PLACE_M) & (abs(y_m) < MAX_PLACE_M))
    unturned = ~(np.einsum("ij,ij->i", quaternion, quaternion) > 0.25)
    sentinel = (x_m == y_m) & ((x_m == 0) | (abs(x_m) >= SENTINEL_M))
    # A source of positions alone never has a quaternion.
    if not unturned.all() or (sentinel.all() and topic.kind != "odometry"):
        found |= unturned
    if len(rows := np.flatnonzero(~found)) > 2:
        at_m = x_m[rows] + 1j * y_m[rows]
        found[rows] = _held(at_m, sentinel[rows], topic.kind == "odometry")
    return found


def _held(at_m: NDArray[np.complex128], sentinel: Mask, is_odometry: bool) -> Mask:
    """Among stretches of one position. Odometry starts at the origin, and is reset to it."""
    firsts, afters = runs(at_m)
    counts, sentinel = afters - firsts, sentinel[firsts]
    if len(firsts) < 2 or not (sentinel.any() or counts.max() > 2):
        return np.zeros(len(at_m), bool)
    steps_m = np.pad(abs(np.diff(at_m[firsts])), 2, constant_values=np.nan)
    before_m, in_m, out_m, after_m = (steps_m[n : n + len(firsts)] for n in range(4))
    across_m = np.pad(abs(at_m[firsts[2:]] - at_m[firsts[:-2]]), 1, constant_values=np.nan)
    leap_m, usual_m = np.fmin(in_m, out_m), np.fmin(np.fmin(before_m, after_m), across_m)
    leapt = sentinel & (leap_m > LEAP_M) & ~(leap_m < LEAP_RATIO * usual_m)
    if is_odometry:
        return (leapt & (across_m < leap_m / 2)).repeat(counts)
    # It was moving, stood to the last digit, and caught up in one step.
    pace_m, single = np.maximum(in_m, after_m), np.pad(counts == 1, 1)
    frozen = (counts > 2) & single[:-2] & single[2:] & (out_m < 2 * pace_m * counts)
    frozen &= out_m > np.maximum(LEAP_M, LEAP_RATIO * pace_m)
    held = (leapt | frozen).repeat(counts)
    held[firsts[frozen]] = False
    return held
