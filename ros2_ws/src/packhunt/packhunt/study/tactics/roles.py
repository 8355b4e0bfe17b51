"""The best script that a search can find: a fixed tactic for each rank."""

from collections.abc import Sequence

import numpy as np

from packhunt.hunt.features import TACTICS
from packhunt.scenario.pursuit import PursuitScenario
from packhunt.sim.batch.hunts import Match, play
from packhunt.study.tactics.cases import FIRST_PREY, roles_plan
from packhunt.study.tactics.replies import cost

RANKS, POPULATION, STAGES = 4, 96, 5
Roles = tuple[int, ...]


def best_roles(scenarios: Sequence[PursuitScenario], hunts: int, rng: np.random.Generator) -> Roles:
    """In about so many hunts, by successive halving, and by varying the leader."""
    alike = [(tactic,) * RANKS for tactic in range(len(TACTICS))]
    drawn = rng.choice(len(TACTICS), (POPULATION, RANKS), p=(0.3, 0.3, 0.2, 0.15, 0.05))
    entrants: list[Roles] = [*alike, *map(tuple, drawn.tolist())]
    for stage in range(STAGES):
        entrants, seed = list(dict.fromkeys(entrants)), int(rng.integers(2**31, 2**32))
        trials = rng.permutation(max(len(scenarios), hunts // STAGES // len(entrants)))
        costs = {}
        for roles in entrants:
            matches = [
                Match(
                    scenarios[n % len(scenarios)],
                    FIRST_PREY[n % len(FIRST_PREY)],
                    roles_plan(roles),
                    seed + n,
                    1,
                )
                for n in trials[: max(1, hunts // STAGES // len(entrants))].tolist()
            ]
            costs[roles] = cost(matches, play(matches))
        entrants = sorted(entrants, key=costs.__getitem__)[: max(3, len(entrants) // 3)]
        if stage in (1, 2):
            best = entrants[0]
            entrants += [(*best[:n], t, *best[n + 1 :]) for n in range(RANKS) for t in range(4)]
    return entrants[0]
