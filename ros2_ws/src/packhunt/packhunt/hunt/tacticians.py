"""Who picks a predator's tactic: a script, or a user's `choose(view)`."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from packhunt.hunt.races import Races
from packhunt.hunt.tactics import CHASE, COVER, HOLD, TACTICS
from packhunt.hunt.users import PredatorView, UsersError, name_of, users_answer, users_names
from packhunt.scenario.pursuit import PursuitScenario

# A tactic for each rank, nearest to the prey first. Any further predators go round again.
SCRIPTS = {"chase": (CHASE,), "best-script": (COVER,)}


class Choice(NamedTuple):
    tactic: int | Callable[[PredatorView], Any]
    why: str = ""

    @property
    def closes_in(self) -> bool:
        """By the map's distances."""
        return not callable(self.tactic) and self.tactic != HOLD

    @property
    def name(self) -> str:
        return name_of(self.tactic) if callable(self.tactic) else TACTICS[self.tactic]


Tactician = Callable[[Races, int, PredatorView], Choice]
"""It is given the race, its own row of that, and the view."""


def make_tactician(scenario: PursuitScenario) -> Tactician:
    """Where a policy of another kind drives the wheels, the route that it is shown is `chase`'s."""
    policy = "best-script" if scenario.policy == "default" else scenario.policy
    if policy.endswith(".py") and callable(choose := users_names(policy).get("choose")):
        return _users(choose)
    return _scripted(SCRIPTS.get(policy, SCRIPTS["chase"]))


def _scripted(by_rank: Sequence[int]) -> Tactician:
    return lambda races, me, view: Choice(by_rank[view.rank % len(by_rank)])


def _users(choose: Callable[[PredatorView], Any]) -> Tactician:
    def tactician(races: Races, me: int, view: PredatorView) -> Choice:
        if callable(answer := users_answer(choose, view)):
            return Choice(answer)
        if isinstance(answer, str) and answer in TACTICS:
            return Choice(TACTICS.index(answer))
        advice = f"return a function, or one of {', '.join(TACTICS)}"
        raise UsersError(f"choose(view) gave {answer!r:.60}; {advice}")

    return tactician
