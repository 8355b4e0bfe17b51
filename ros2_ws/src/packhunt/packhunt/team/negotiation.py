"""The teaming level's plan: who takes which of the mission's roles, who charges, and who waits.

There is no leader. Every supervisor works out the whole plan from the same reports, its own
published one included, so they agree whenever they have heard the same. Two claims on one role
are both in those reports, and the next plan settles them.
"""

from typing import Protocol

from packhunt.core.messages import WORK, Claim, Report
from packhunt.scenario.fleet import Fleet
from packhunt.team.docks import share_docks
from packhunt.team.neighbours import Neighbours, Team
from packhunt.team.ranking import negotiation_order

PERIOD_S = 0.2


class Roles(Protocol):
    """A mission's."""

    count: int

    def assign(self, able: list[Report], targets: tuple[str, ...], team: Team) -> dict[str, Claim]:
        """By robot's name. `able` is in the negotiation order."""


class Negotiation:
    def __init__(self, fleet: Fleet, roles: Roles, works: bool = False) -> None:
        self.fleet, self.neighbours, self._roles = fleet, Neighbours(fleet, works), roles
        self.workers = frozenset(member.name for member in fleet.members if member.works)
        self._made_for: tuple[int, tuple[str, ...]] | None = None
        self._plan: dict[str, Claim] = {}

    def plan(self, now_s: float, targets: tuple[str, ...]) -> dict[str, Claim]:
        """Each robot's claim, by name; one with nothing to do has none."""
        if (key := (int(now_s / PERIOD_S + 1e-3), targets)) != self._made_for:
            self._made_for, self._plan = key, self._negotiate(self.neighbours.team(now_s), targets)
        return self._plan

    def _negotiate(self, team: Team, targets: tuple[str, ...]) -> dict[str, Claim]:
        workers = [report for name, report in team.by_name.items() if name in self.workers]
        workers.sort(key=negotiation_order)
        docks_m, energy = self.fleet.floor.docks_m, self.fleet.energy
        docks = share_docks(workers, docks_m, energy, self._roles.count) if docks_m else {}
        able = [
            report
            for report in workers
            if report.name not in docks
            and report.state == "ready"
            and report.intent in (WORK, "stand_down")
        ]
        plan = {name: Claim(dock=dock) for name, dock in docks.items()}
        return plan | self._roles.assign(able, targets, team)
