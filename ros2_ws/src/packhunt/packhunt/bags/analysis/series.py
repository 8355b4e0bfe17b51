"""Values over time, and stretches of it. Times are seconds from the bag's first message."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from packhunt.bags.storage.base import Ints
from packhunt.readings import Floats

# A reading or a command says nothing of a time that is this much later.
FRESH_S = 1.0
# Stamps that went through decimal text or nanoseconds still count as the same instant.
INSTANT_S = 1e-6
SAMPLE = 100_000


class Series(NamedTuple):
    time_s: Floats
    values: NDArray[Any]

    def at(self, time_s: Any, fresh_s: float = FRESH_S) -> NDArray[Any]:
        """The latest value at each of the times; NaN where none is fresh."""
        index = self.time_s.searchsorted(time_s + INSTANT_S) - 1
        fresh = (index >= 0) & (time_s - self.time_s[index] <= fresh_s)
        return np.where(fresh, self.values[index], np.nan)

    def between(self, start_s: float, end_s: float) -> "Series":
        """Both ends count."""
        rows = slice(*self.time_s.searchsorted([start_s - INSTANT_S, end_s + INSTANT_S]))
        return Series(self.time_s[rows], self.values[rows])

    def finite(self) -> "Series | None":
        known = np.isfinite(self.values)
        if not known.any():
            return None
        return self if known.all() else Series(self.time_s[known], self.values[known])


class Track(NamedTuple):
    frame: str
    """Two tracks may be compared only if this is the same."""
    time_s: Floats
    x_m: Floats
    y_m: Floats
    yaw_rad: Floats


def runs(*columns: NDArray[Any]) -> tuple[Ints, Ints]:
    """The first row of each stretch in which no column changes, and the row after its last."""
    changed = np.zeros(len(columns[0]), bool)
    changed[:1] = True
    for column in columns:
        changed[1:] |= column[1:] != column[:-1]
    firsts = np.flatnonzero(changed)
    return firsts, np.append(firsts[1:], len(changed))[: len(firsts)]


def stretches(time_s: Floats, holds: NDArray[np.bool_]) -> list[tuple[float, float]]:
    """The start and end of each stretch of samples in which something holds."""
    firsts, afters = runs(holds)
    firsts, afters = firsts[holds[firsts]], afters[holds[firsts]]
    return list(zip(time_s[firsts].tolist(), time_s[afters - 1].tolist(), strict=True))


def mean(values: NDArray[Any]) -> float | None:
    known = values[np.isfinite(values)]
    return float(known.mean(dtype=float)) if len(known) else None


def rms(values: NDArray[Any]) -> float | None:
    square = mean(np.square(values))
    return None if square is None else square**0.5


def sample(count: int) -> Ints:
    """Indices below `count`, evenly spread, for statistics that need no more."""
    return np.arange(0, count, count // SAMPLE + 1)


def thinned(values: NDArray[Any], most: int = SAMPLE) -> NDArray[Any]:
    return values[:: len(values) // most + 1]
