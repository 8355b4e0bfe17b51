"""The views' time, which stands still while a simulation does."""

import time
from collections.abc import Callable


class Stopwatch:
    def __init__(self, steady_s: Callable[[], float] = time.monotonic) -> None:
        self.steady_s = steady_s
        """The clock beneath, which never stands still."""
        self._state: tuple[float, float | None] = 0.0, None
        """How far it is behind, and where it stands if it does. One value, for other threads."""

    @property
    def now_s(self) -> float:
        behind_s, held_s = self._state
        return self.steady_s() - behind_s if held_s is None else held_s

    def hold(self, held: bool) -> None:
        now_s = self.now_s
        self._state = self.steady_s() - now_s, now_s if held else None
