"""A visitor at a prey's stick. It stands whenever no fresh word comes, until it is handed back."""

import math
import threading
from collections.abc import Callable, Sequence
from typing import Annotated

from pydantic import BaseModel, Field

from packhunt.safety.arming import GAMEPAD_TIMEOUT_S

# A push that was held up on its way, or made at a picture older than this, is not obeyed.
STALE_S = 1.0

Share = Annotated[float, Field(ge=-1, le=1)]


class Take(BaseModel):
    prey: str | None
    """None hands it back to its own pilot."""


class Push(BaseModel):
    speed: Share
    turn: Share
    """Ahead and left are +1."""
    seen_s: float
    """The time of the last frame that the page had."""


class Driving:
    """`send` takes a prey's name, whether a visitor has it, and the stick's speed and turn."""

    def __init__(
        self, prey: Sequence[str], send: Callable[[str, bool, float, float], None]
    ) -> None:
        self.prey, self._send = prey, send
        self.driven: str | None = None
        self._ever_taken: set[str] = set()
        self._pushed_s = -math.inf
        self._lock = threading.Lock()

    def take(self, wish: Take) -> None:
        if wish.prey not in (None, *self.prey):
            raise ValueError(f"{wish.prey} cannot be driven")
        with self._lock:
            self.driven, self._pushed_s = wish.prey, -math.inf
            self._ever_taken.update(filter(None, [wish.prey]))

    def push(self, push: Push, now_s: float) -> None:
        with self._lock:
            if self.driven:
                fresh = 0 <= now_s - push.seen_s < STALE_S
                self._send(self.driven, True, push.speed * fresh, push.turn * fresh)
                self._pushed_s = now_s

    def repeat(self, now_s: float) -> None:
        """Who has each prey is said again and again, since a pilot may have missed it."""
        with self._lock:
            for name in self._ever_taken:
                if name != self.driven or now_s - self._pushed_s > GAMEPAD_TIMEOUT_S:
                    self._send(name, name == self.driven, 0.0, 0.0)
