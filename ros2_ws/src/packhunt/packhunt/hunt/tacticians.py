"""Who picks a predator's tactic: a TD-FALCON team, a script, or a user's `choose(view)`."""

from collections import deque
from collections.abc import Callable
from numbers import Integral
from random import Random
from typing import Any, NamedTuple

import numpy as np

from packhunt.hunt.features import HOLD, SCRIPTS, TACTICS, in_words
from packhunt.hunt.patience import REMEMBERED, patient_choice
from packhunt.hunt.tactics_team import TacticsTeam
from packhunt.hunt.users import PredatorView, UsersError, name_of, users_answer, users_names

TOLD = ("rank", "distance", "course", "floor")


class Choice(NamedTuple):
    tactic: int | Callable[[PredatorView], Any]
    why: str = ""

    @property
    def closes_in(self) -> bool:
        """By the map's distances."""
        return not callable(self.tactic) and self.tactic != HOLD

    @property
    def words(self) -> str:
        name = name_of(self.tactic) if callable(self.tactic) else TACTICS[self.tactic]
        return f"{name} ({self.why})" if self.why else name


Tactician = Callable[[int, PredatorView], Choice]
"""It is given the outlook and the view."""


def learned(team: TacticsTeam) -> Tactician:
    earlier, last_s = deque[int](maxlen=REMEMBERED), 0.0

    def tactician(outlook: int, view: PredatorView) -> Choice:
        nonlocal last_s
        if view.time_s < last_s:  # A new hunt.
            earlier.clear()
        values, last_s = np.ascontiguousarray(team.values(outlook)), view.time_s
        best, second = (-values).argsort(kind="stable")[:2].tolist()
        chosen = patient_choice(values, outlook, np.array(earlier, np.int32))
        earlier.append(outlook * len(TACTICS) + chosen)
        worth = f"worth {values[best]:.4f}, and {TACTICS[second]} {values[second]:.4f}"
        if chosen != best:
            worth = f"{TACTICS[best]} has led nowhere"
        return Choice(chosen, f"{in_words(outlook, TOLD)}; {worth}")

    return tactician


def unlearned(policy: str, rng: Random, limit_s: float) -> Tactician | None:
    """None for a policy that drives the wheels."""
    if policy == "random-tactics":
        return lambda outlook, view: Choice(rng.randrange(len(TACTICS)))
    if policy.endswith(".py") and callable(choose := users_names(policy).get("choose")):
        return _users(choose)
    if (spells := SCRIPTS.get(policy)) is None:
        return None
    return lambda outlook, view: Choice(
        spells[int(view.time_s / limit_s * len(spells)) % len(spells)]
    )


def _users(choose: Callable[[PredatorView], Any]) -> Tactician:
    def tactician(outlook: int, view: PredatorView) -> Choice:
        if callable(answer := users_answer(choose, view)):
            return Choice(answer)
        if isinstance(answer, Integral) and 0 <= int(answer) < len(TACTICS):
            return Choice(int(answer))
        if isinstance(answer, str) and answer in TACTICS:
            return Choice(TACTICS.index(answer))
        advice = f"return a function, or one of {', '.join(TACTICS)}"
        raise UsersError(f"choose(view) gave {answer!r:.60}; {advice}")

    return tactician
