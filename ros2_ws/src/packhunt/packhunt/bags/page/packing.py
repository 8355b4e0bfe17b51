"""Series as a page holds them: thinned if they are long, but with all that a person looks for."""

import base64
from typing import Any

import numpy as np
from numpy.typing import NDArray

from packhunt.bags.analysis.series import FRESH_S, Series, Track, runs
from packhunt.bags.analysis.stops import is_still
from packhunt.bags.quantiles import median
from packhunt.bags.storage.base import Ints
from packhunt.readings import Floats

MIN_STILL_S = 0.15


def packed(values: Any, dtype: str = "<f4") -> str:
    """A browser reads this many times as fast as it does numbers in JSON."""
    return base64.b64encode(np.ascontiguousarray(values, dtype).tobytes()).decode()


def series(one: Series, most: int, marks_s: Floats) -> dict[str, Any]:
    """Each interval keeps its least and its greatest, and each mark the samples round it."""
    rows: Any = slice(None)
    if (size := -(-2 * len(one.values) // most)) > 2:
        padded = np.pad(one.values, (0, -len(one.values) % size), "edge").reshape(-1, size)
        firsts = np.arange(len(padded)) * size
        ends = [
            firsts + np.nan_to_num(padded * side, nan=np.inf).argmin(axis=1) for side in (1, -1)
        ]
        rows = _rows(one.time_s, marks_s, most, *ends)
    return _timed(one.time_s, rows) | {"values": packed(one.values[rows])}


def track(one: Track, most: int, marks_s: Floats, origin_m: complex) -> dict[str, Any]:
    """From an origin near by, as 32 bits would round a UTM position to half a metre."""
    count = len(one.time_s)
    rows = _rows(one.time_s, marks_s, most, np.arange(0, count, count // most + 1))
    columns = {
        "x_m": one.x_m - origin_m.real,
        "y_m": one.y_m - origin_m.imag,
        "yaw_rad": one.yaw_rad,
    }
    return _timed(one.time_s, rows) | {name: packed(c[rows]) for name, c in columns.items()}


def standstills_s(speed_mps: Series, turn_radps: Series, most: int) -> Floats:
    """The first and last samples of the longest, however short those are."""
    still, time_s = is_still(speed_mps.values, np.nan_to_num(turn_radps.values)), speed_mps.time_s
    firsts, afters = runs(still)
    spans_s = np.column_stack([time_s[firsts], time_s[afters - 1]])[still[firsts]]
    lengths_s = spans_s[:, 1] - spans_s[:, 0]
    return spans_s[
        lengths_s >= max(MIN_STILL_S, np.sort(np.append(0, lengths_s))[-most:][0])
    ].ravel()


def _fresh_s(time_s: Floats) -> float:
    """A slow topic is drawn as a line too, and only a real dropout as a break."""
    return max(FRESH_S, 2 * median(np.diff(time_s[:1000]))) if len(time_s) > 1 else FRESH_S


def _rows(time_s: Floats, marks_s: Floats, most: int, *others: Ints) -> Ints:
    marked, silences = time_s.searchsorted(marks_s), _silences(time_s)[:most]
    ends = np.array([0, len(time_s) - 1])
    kept = [ends, marked - 1, marked, marked + 1, silences, silences + 1, *others]
    return np.unique(np.concatenate(kept).clip(0, len(time_s) - 1))


def _silences(time_s: Floats) -> Ints:
    return np.flatnonzero(np.diff(time_s) > _fresh_s(time_s))


def _timed(time_s: Floats, rows: Ints | slice) -> dict[str, Any]:
    """`last` marks each sample that a silence follows."""
    last: NDArray[np.uint8] = np.zeros(len(time_s), np.uint8)
    last[_silences(time_s)] = last[-1] = 1
    times = {"time_s": packed(time_s[rows]), "last": packed(last[rows], "u1")}
    return times | {"fresh_s": _fresh_s(time_s)}
