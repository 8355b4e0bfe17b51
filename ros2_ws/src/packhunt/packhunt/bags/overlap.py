"""Tells apart the two passes through seconds that a clock gave twice, by where the robot was.

The later pass starts where the earlier one ends, as no second publisher's positions would.
"""

from typing import NamedTuple

import numpy as np

from packhunt.bags.kinds.base import Columns
from packhunt.bags.storage.base import Ints

MIN_LEAP_M, LEAP_RATIO = 0.01, 2.5
BEFORE = 6
"""The calm steps that come before an overlap."""
# A pass is over when the other has had this many readings in a row.
ALONE = 8
MAX_TRIES = 5
CROWDED, RATE_READINGS = 1.6, 200


class Passes(NamedTuple):
    earlier: Ints
    later: Ints


def second_pass(table: Columns, from_ns: int) -> Passes | None:
    """The rows of the first overlap from that time on."""
    if "x_m" not in table or len(table["x_m"]) < 2 * BEFORE:
        return None
    order = table["logged_ns"].argsort(kind="stable")
    at_m = (table["x_m"] + 1j * table["y_m"])[order]
    steps_m = abs(np.diff(at_m))
    leaps = np.flatnonzero(steps_m[BEFORE:-3] > MIN_LEAP_M) + BEFORE
    for back in range(1, BEFORE + 1):
        leaps = leaps[steps_m[leaps] > LEAP_RATIO * steps_m[leaps - back]]
    returns_m = np.minimum(*(abs(at_m[leaps + ahead] - at_m[leaps]) for ahead in (2, 3)))
    leaps = leaps[
        (returns_m < 0.6 * steps_m[leaps]) & (table["logged_ns"][order[leaps]] >= from_ns)
    ]
    after = 0
    for row in leaps[:MAX_TRIES].tolist():
        if row >= after:
            earlier, later = _follow(at_m, row)
            after = max(earlier[-1], later[-1])
            if min(len(earlier), len(later)) > 3:
                step_m = abs(np.diff(at_m[[*earlier[-3:], *later[:3]]]))
                goes_on = step_m[2] <= LEAP_RATIO * np.delete(step_m, 2).max()
                moved_m = abs(at_m[earlier[-1]] - at_m[row])
                crowded = _is_crowded(table["logged_ns"][order], row, earlier[-1])
                if goes_on and crowded and moved_m > steps_m[row] / 2:
                    return Passes(order[earlier], order[later])
    return None


def _is_crowded(times_ns: Ints, first: int, last: int) -> bool:
    """Seconds that came twice hold twice the messages. Noise can look like all the rest."""
    since = max(first - RATE_READINGS, 0)
    usual_ns = (times_ns[first] - times_ns[since]) / (first - since)
    return bool(CROWDED * (times_ns[last] - times_ns[first]) < usual_ns * (last - first))


def _follow(at_m: np.ndarray, row: int) -> tuple[list[int], list[int]]:
    """Each reading goes to the pass that was heading there."""
    passes = [row], [row + 1]
    last_m = [complex(at_m[row]), complex(at_m[row + 1])]
    step_m = [complex(at_m[row] - at_m[row - 1]), 0j]
    for index in range(row + 2, len(at_m)):
        here_m = complex(at_m[index])
        misses_m = [abs(here_m - last - step) for last, step in zip(last_m, step_m, strict=True)]
        n = int(misses_m[1] < misses_m[0])
        step_m[n], last_m[n] = here_m - last_m[n], here_m
        passes[n].append(index)
        if index - passes[1 - n][-1] > ALONE:
            break
    return passes
