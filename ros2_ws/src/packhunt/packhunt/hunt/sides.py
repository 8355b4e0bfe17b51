"""The hunt's roles: who closes which side of which prey."""

import math

import numpy as np
from scipy.optimize import linear_sum_assignment

from falcon_pkg.assignment import side_cost
from packhunt.core.compiled import Table, compiled
from packhunt.core.messages import WORK, Claim, Report
from packhunt.hunt.capture import FourSides
from packhunt.scenario.pursuit import PursuitScenario
from packhunt.team.neighbours import Team
from packhunt.team.ranking import fitness

# What a robot holds counts as this much cheaper, or noise would swap near-equal plans.
SIDE_DISCOUNT = 0.8
PACK_DISCOUNT = 0.5
RELIEVED_CELLS = 1.5


@compiled
def _fill(costs: Table, robots: Table, width: int, height: int, cell_m: float) -> None:
    """A row for each hunter, and a column for each side of each prey.

    `robots` has the hunters and then the prey: x, y, fitness, and its prey and side or -1.
    """
    sides = costs.shape[1] // (len(robots) - len(costs))
    for row in range(len(costs)):
        hunter = robots[row]
        here = hunter[0] / cell_m - 0.5, hunter[1] / cell_m - 0.5
        for column in range(costs.shape[1]):
            target, side = column // sides, column % sides
            prey = robots[len(costs) + target]
            there = prey[0] / cell_m - 0.5, prey[1] / cell_m - 0.5
            cost = side_cost(here, there, side, (width, height)) / (hunter[2] * hunter[2])
            if target == hunter[3]:
                cost *= PACK_DISCOUNT * (SIDE_DISCOUNT if side == hunter[4] else 1.0)
            costs[row, column] = cost


class Sides:
    def __init__(self, scenario: PursuitScenario, rule: FourSides) -> None:
        self._corner_m = scenario.arena.corner_m
        self._rule, self._by_need = rule, scenario.energy.rule == "hierarchy"
        self.count = self._rule.pack_size * len(scenario.prey)

    def assign(self, able: list[Report], targets: tuple[str, ...], team: Team) -> dict[str, Claim]:
        prey, size = [team.by_name[n] for n in targets if n in team.by_name], self._rule.pack_size
        if not (able and prey):
            return {}
        # Whole packs only, and first for the prey that already have hunters.
        hunted = [report.claim.target for report in able]
        prey.sort(key=lambda p: -hunted.count(p.name))
        prey = prey[: len(able) // size or 1]
        fresh = [report for report in able if report.intent == WORK]
        owners = self._owners(fresh if len(fresh) >= size * len(prey) else able, prey)
        plan = {report.name: claim for claim, report in owners.items()}
        for tiring in able:
            # A hunter that is being relieved guards its side until the new owner is near.
            if tiring.intent == "stand_down" and tiring.name not in plan:
                target, side, *_ = held = tiring.claim._replace(covering=False)
                if target and side is not None and (owner := owners.get(held)):
                    side_m = self._rule.side_m(team.by_name[target].position_m, side)
                    if math.dist(owner.position_m, side_m) >= RELIEVED_CELLS * self._rule.cell_m:
                        plan[tiring.name] = held._replace(covering=True)
        return plan

    def _owners(self, hunters: list[Report], prey: list[Report]) -> dict[Claim, Report]:
        rule, numbers = self._rule, {p.name: number for number, p in enumerate(prey)}
        fits = (fitness(hunters) if self._by_need else [1.0] * len(hunters)) + [1.0] * len(prey)
        robots = [
            (*r.position_m, fit, numbers.get(r.claim.target or "", -1), r.claim.role or 0)
            for r, fit in zip(hunters + prey, fits, strict=True)
        ]
        costs = np.empty((len(hunters), rule.pack_size * len(prey)))
        table = np.array(robots)
        table[:, :2] -= self._corner_m
        _fill(costs, table, *rule.cells, rule.cell_m)
        rows, columns = linear_sum_assignment(costs)
        return {
            Claim(prey[column // rule.pack_size].name, column % rule.pack_size): hunters[row]
            for row, column in zip(rows.tolist(), columns.tolist(), strict=True)
        }
