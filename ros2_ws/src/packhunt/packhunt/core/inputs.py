"""An input's last good value, and whether it is too old to use."""

import math
from collections.abc import Callable, Iterable
from typing import Any, Generic, TypeVar

T = TypeVar("T")

Inputs = dict[str, Callable[[Any, float], object]]
"""By a topic's usual name: what takes each reading from it, with the time of its arrival."""


class Input(Generic[T]):
    """Age goes by arrival: senders' clocks may be off. With no timeout, none need ever come."""

    def __init__(self, name: str, timeout_s: float | None, initial: T) -> None:
        self.value = initial
        self.arrived_s = -math.inf
        self.until_s = math.inf if timeout_s is None else -math.inf
        """It can be used from its arrival until then."""
        self._name, self._most_s = name, math.inf if timeout_s is None else timeout_s + 1e-6
        self._too_old = f"no {name} for over {timeout_s or 0:g} s"
        self.spoiled: str | None = None
        """Why the last one to arrive could not be used."""

    def update(self, value: T, now_s: float, good: bool = True) -> None:
        if good:
            self.value, self.arrived_s, self.spoiled = value, now_s, None
            self.until_s = now_s + self._most_s
        else:
            self.spoil(f"the last {self._name} held missing or non-finite values")

    def spoil(self, why: str) -> None:
        self.spoiled, self.until_s = why, -math.inf

    def fault(self, now_s: float) -> str | None:
        """Why this input cannot be used. A clock that went back makes it stale too."""
        if self.arrived_s <= now_s <= self.until_s or self.spoiled:
            return self.spoiled
        return f"no {self._name} has arrived" if self.arrived_s == -math.inf else self._too_old


def first_fault(inputs: Iterable[Input[Any]], now_s: float) -> str | None:
    for one in inputs:
        if not one.arrived_s <= now_s <= one.until_s:
            return one.fault(now_s)
    return None
