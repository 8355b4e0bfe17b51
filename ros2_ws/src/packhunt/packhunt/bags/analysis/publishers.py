"""Positions that go to and fro between two courses, as when two nodes publish on one topic.

A bag does not say which node sent a message, so such a topic gives no path.
"""

import numpy as np
from numpy.typing import NDArray

from packhunt.bags.analysis.series import Track
from packhunt.bags.quantiles import median
from packhunt.bags.storage.base import Ints

WINDOW, MIN_WINDOW, MAX_WINDOWS = 32, 8, 200
# Closer than this, two courses are one with jitter.
MIN_APART_M = 0.012
MIN_CROSSINGS = 6
# Of the variance, by two groups. For normal noise it is 0.64, and for uniform noise 0.75.
EXPLAINED = 0.9
# By three groups those are 0.81 and 0.89.
EXPLAINED_BY_THREE = 0.97
STRAY_M, STRAY_RATIO, LONGEST_STRAY = 0.02, 6, 3
MIN_REGULAR = 5


def rivalry(track: Track) -> tuple[float, float] | None:
    """When it first shows and how far apart the courses are, in seconds and metres."""
    size = min(WINDOW, len(track.time_s))
    if size < MIN_WINDOW:
        return None
    whole = len(track.time_s) // size * size
    at_m = (track.x_m[:whole] + 1j * track.y_m[:whole]).reshape(-1, size)
    length_m = abs(np.diff(at_m)).sum(axis=1)
    excess_m = length_m - 1.1 * abs(at_m[:, -1] - at_m[:, 0])
    windows = excess_m.argsort()[-MAX_WINDOWS:]
    if not len(windows := np.sort(windows[excess_m[windows] > MIN_APART_M])):
        return None
    time_s = track.time_s[:whole].reshape(-1, size)[windows]
    off_m = _off_course_m(time_s, at_m[windows])
    ranked_m, below = np.sort(off_m), np.arange(1, size)
    explained = ranked_m.cumsum(axis=1)[:, :-1] ** 2 * size / (below * (size - below))
    rows, cuts = np.arange(len(windows)), explained.argmax(axis=1)
    crossings = np.diff(off_m > ranked_m[rows, cuts, None]).sum(axis=1)
    apart_m = ranked_m[:, -1] - ranked_m[:, 0]
    grouped = explained[rows, cuts] > EXPLAINED * np.square(off_m).sum(axis=1)
    grouped |= _explained_by_three(ranked_m) > EXPLAINED_BY_THREE
    restless = (crossings >= MIN_CROSSINGS) & (apart_m > MIN_APART_M)
    found = restless & grouped
    if 4 * found.sum() <= restless.sum():
        return None
    return float(time_s[found][0, 0]), median(apart_m[found])


def strays(track: Track) -> Ints:
    """The rows of a few readings together that leap off the course and straight back."""
    at_m = track.x_m + 1j * track.y_m
    steps_m, found = abs(np.diff(at_m)), np.zeros(len(at_m), bool)
    leaps = np.flatnonzero(steps_m > STRAY_M)
    for count in range(1, LONGEST_STRAY + 1):
        outs = leaps[(leaps > 0) & (leaps + count + 1 < len(steps_m))]
        backs = outs + count
        usual_m = np.maximum(steps_m[outs - 1], steps_m[backs + 1])
        across_m = abs(at_m[backs + 1] - at_m[outs])
        leap_m = np.minimum(steps_m[outs], steps_m[backs])
        outs = outs[(leap_m > STRAY_RATIO * usual_m) & (leap_m > 2 * across_m)]
        found[outs[:, None] + np.arange(1, count + 1)] = True
    # Noise alone does that now and then, but by no more than it does everywhere.
    if found.any():
        found[1:] &= np.maximum(steps_m, np.roll(steps_m, -1)) > STRAY_RATIO * median(steps_m)
    return np.flatnonzero(found)


def slow_rivalry(track: Track, rows: Ints) -> tuple[float, float] | None:
    """As `rivalry`, if those strays come at a steady rate, as a tracker's glitches do not."""
    if len(rows) < MIN_REGULAR:
        return None
    gaps_s = np.diff(track.time_s[rows])
    if median(abs(gaps_s - median(gaps_s))) > 0.1 * median(gaps_s) or np.diff(rows).min() == 1:
        return None
    at_m = track.x_m + 1j * track.y_m
    return float(track.time_s[rows[0]]), median(abs(at_m[rows] - at_m[rows - 1]))


def _explained_by_three(ranked_m: np.ndarray) -> np.ndarray:
    """The share of each row's variance that lies between its parts, cut at its two widest gaps."""
    gaps_m = np.diff(ranked_m, prepend=ranked_m[:, :1])
    parts = (gaps_m >= np.sort(gaps_m)[:, -2:-1]).cumsum(axis=1)
    between = sum(
        (ranked_m * (parts == n)).sum(axis=1) ** 2 / (parts == n).sum(axis=1).clip(1)
        for n in range(3)
    )
    return between / (np.square(ranked_m).sum(axis=1) + 1e-18)


def _off_course_m(time_s: np.ndarray, at_m: NDArray[np.complex128]) -> np.ndarray:
    """From each window's best parabola, in the direction in which that varies most."""
    along = time_s - time_s.mean(axis=1, keepdims=True)
    along /= abs(along).max(axis=1, keepdims=True) + 1e-12
    off_m, fitted = at_m - at_m.mean(axis=1, keepdims=True), [np.ones_like(along)]
    for term in (along, along**2):
        for other in fitted:
            term = term - _projected(term, other)
        off_m = off_m - _projected(off_m, term)
        fitted.append(term)
    return (off_m * np.exp(-0.5j * np.angle(np.square(off_m).sum(axis=1, keepdims=True)))).real


def _projected(rows: np.ndarray, onto: np.ndarray) -> np.ndarray:
    return onto * ((rows * onto).sum(axis=1) / (np.square(onto).sum(axis=1) + 1e-12))[:, None]
