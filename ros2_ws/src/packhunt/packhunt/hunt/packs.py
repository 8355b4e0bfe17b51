"""The roles of a hunt with the rule of reach: who hunts which prey."""

import numpy as np
from scipy.optimize import linear_sum_assignment

from packhunt.core.messages import WORK, Claim, Report
from packhunt.scenario.pursuit import PursuitScenario
from packhunt.team.neighbours import Team

# The fewest that can capture seldom do, so a pack splits only if each part has this many more.
SPARE_HUNTERS = 2
# A hunter's own prey counts as this much nearer, or noise would swap near-equal plans.
LOYALTY = 0.5


class Packs:
    def __init__(self, scenario: PursuitScenario) -> None:
        self._routes, self._least = scenario.ground.routes, scenario.rule.pack_size
        self._size, self._searches = self._least + SPARE_HUNTERS, scenario.prey_is_hidden
        self.count = min(self._size * len(scenario.prey), len(scenario.predators))

    def assign(self, able: list[Report], targets: tuple[str, ...], team: Team) -> dict[str, Claim]:
        prey = [team.by_name[name] for name in targets if name in team.by_name]
        fresh = [report for report in able if report.intent == WORK]
        hunters = fresh if len(fresh) >= self._size else able
        if self._searches:
            return {hunter.name: Claim(name, 0) for hunter in hunters for name in targets}
        if not (hunters and prey):
            return {}
        if len(prey) == 1:
            return {hunter.name: Claim(prey[0].name, 0) for hunter in hunters}
        ways_m = np.array([[self._way_m(hunter, one) for one in prey] for hunter in hunters])
        packs = min(len(hunters) // self._size or 1, len(prey))
        chosen = np.sort(ways_m, axis=0)[: self._size].sum(axis=0).argsort(kind="stable")[:packs]
        places = np.resize(chosen, len(hunters))
        return {
            hunters[row].name: Claim(prey[places[column]].name, 0)
            for row, column in zip(*linear_sum_assignment(ways_m[:, places]), strict=True)
        }

    def _way_m(self, hunter: Report, prey: Report) -> float:
        way_m = min(self._routes.distance_m(hunter.position_m, prey.position_m), 1e6)
        return way_m * (LOYALTY if hunter.claim.target == prey.name else 1.0)
