"""Trains a team in rounds: hunt, see how each choice turned out, and teach the memory."""

from collections.abc import Callable, Sequence
from functools import cache
from itertools import combinations

import numpy as np
from scipy.sparse import csr_matrix, diags

from packhunt.hunt.evasion import Style
from packhunt.hunt.features import ACTIONS, SIZES, STATES
from packhunt.hunt.tactics_team import CAPTURE_REWARD, TacticsTeam
from packhunt.readings import Floats
from packhunt.scenario.pursuit import PursuitScenario
from packhunt.sim.batch.hunts import Match, Plan, Played, play
from packhunt.study.tactics.cases import FIRST_PREY
from packhunt.study.tactics.replies import any_style, cost, near, worst_style
from packhunt.study.tactics.returns import Critic

HUNTS, ROUNDS, MATCHES = 24_000, 32, 48
REPLY_ROUNDS, REPLY_SHARE = (8, 14, 20, 26), 0.16
DRAWN_PREY, LEAST_COST = 12, 0.1
# Some tactics pay only when the whole pack keeps to them, which lone tries would never show.
EXPLORATION, SPELLS, SETTLED_ROUND, MOST_KEPT = 0.12, 0.04, 4, 0.96
# A gain counts by its share of what was expected plus this, or easy hunts would drown hard ones.
HOPE = 0.2
LEAST_VISITS = 40
# How many tries of its own an outlook needs to count as much as those that are like it do; and
# the same for what one feature, and a pair of them, adds.
OWN_TRIES, FEATURE_TRIES, PAIR_TRIES = 3000, 200, 5000


def train(
    team: TacticsTeam,
    scenarios: Sequence[PursuitScenario],
    hunts: int,
    rng: np.random.Generator,
    prey: Sequence[Style] = (),
    on_hunts: Callable[[int], None] = lambda _: None,
) -> list[Style]:
    """In about so many hunts. A team that knows something keeps it as far as they allow.

    `prey` join the pool, which it returns. Hard prey and hard floors are drawn more often.
    """
    pool = dict.fromkeys([*FIRST_PREY, *prey, *(any_style(rng) for _ in range(DRAWN_PREY))], 1.0)
    hardness, critic = np.full(len(scenarios), 0.3), Critic()
    evidence, settled = _Evidence(team), bool(team.visits)
    plan, each = Plan.greedy(team.table()), (1 - REPLY_SHARE) * hunts / ROUNDS
    count = max(1, min(MATCHES, round(each)))
    for number in range(ROUNDS):
        if number in REPLY_ROUNDS:
            budget = round(REPLY_SHARE * hunts / len(REPLY_ROUNDS))
            pool[worst_style(scenarios, plan, budget, rng)] = max(pool.values())
            on_hunts(budget)
        styles, weights = list(pool), np.array(list(pool.values())) ** 2
        floors = rng.choice(len(scenarios), count, p=hardness / hardness.sum()).tolist()
        drawn = [styles[n] for n in rng.choice(len(pool), count, p=weights / weights.sum())]
        exploration = max(EXPLORATION, (1 - number / SETTLED_ROUND) * (not settled))
        matches = [
            Match(
                scenarios[floors[n]],
                near(drawn[n], rng),
                plan._replace(exploration=exploration, spells=SPELLS),
                int(rng.integers(2**31, 2**32)),
                int(each * (n + 1) / count) - int(each * n / count) or 1,
            )
            for n in range(count)
        ]
        played = play(matches)
        for floor, style, match, one in zip(floors, drawn, matches, played, strict=True):
            found = cost([match], [one]) + LEAST_COST
            pool[style] += (found / hardness[floor] - pool[style]) / 20
            hardness[floor] += (found - hardness[floor]) / 4
        evidence.add(played, *critic.judge(matches, played), min(MOST_KEPT, number / (number + 3)))
        plan = evidence.teach(plan, everything=number == ROUNDS - 1)
        on_hunts(sum(match.hunts for match in matches))
    return list(pool)


class _Evidence:
    """For each outlook and tactic, how it has done against what the team first believed."""

    def __init__(self, team: TacticsTeam) -> None:
        self._team, first = team, team.table() / CAPTURE_REWARD
        self._first = first - first.max(axis=1, keepdims=True)
        self._tries, self._gains, self._values = np.zeros((3, STATES, ACTIONS))

    def add(self, played: Sequence[Played], values: Floats, returns: Floats, kept: float) -> None:
        choices = [turns for one in played for turns in one.choices]
        sizes = np.hstack([np.full(len(turns), turns.shape[1]) for turns in choices])
        cells = np.hstack([turns.ravel() for turns in choices])
        gains = (
            np.repeat((returns - values) / (2 * (values + HOPE)), sizes)
            - self._first.ravel()[cells]
        )
        for total, each in (
            (self._tries, None),
            (self._gains, gains),
            (self._values, np.repeat(values, sizes)),
        ):
            total *= kept
            total += np.bincount(cells, each, total.size).reshape(total.shape)

    def teach(self, plan: Plan, everything: bool) -> Plan:
        """Only outlooks whose best tactic has changed need it, until the end."""
        team, visits, advantages = self._team, self._tries.sum(axis=1), self._advantages()
        levels = self._values.sum(axis=1) / (visits + 1e-9)
        targets = CAPTURE_REWARD * (levels[:, None] + advantages - advantages.max(axis=1)[:, None])
        tactics = advantages.argmax(axis=1).astype(np.int32)
        for outlook in np.flatnonzero(visits >= LEAST_VISITS).tolist():
            if outlook not in team.visits:
                team.meet(outlook, targets[outlook])
            elif everything or tactics[outlook] != plan.tactics[outlook]:
                team.teach(outlook, targets[outlook])
                tactics[outlook] = team.values(outlook).argmax()
            team.visits[outlook] = np.maximum(team.visits[outlook], self._tries[outlook])
        return Plan(tactics)

    def _advantages(self) -> Floats:
        """Most outlooks are too rare to be judged alone, so each leans on what its features add."""
        tries, (terms, penalties) = self._tries, _terms()
        gains = (
            self._gains - tries * (self._gains.sum(axis=1) / (tries.sum(axis=1) + 1e-9))[:, None]
        )
        seen, alike = np.flatnonzero(tries.any(axis=1)), np.empty_like(gains)
        met = terms[seen]
        for tactic in range(ACTIONS):
            gram = (met.T @ diags(tries[seen, tactic]) @ met + diags(penalties)).toarray()
            alike[:, tactic] = terms @ np.linalg.solve(gram, met.T @ gains[seen, tactic])
        return self._first + (gains + OWN_TRIES * alike) / (tries + OWN_TRIES)


@cache
def _terms() -> tuple[csr_matrix, Floats]:
    """For each outlook, which values of each feature and of each pair it has."""
    values, columns, penalties = np.unravel_index(np.arange(STATES), SIZES), [], list[int]()
    features = range(len(SIZES))
    for group in (*combinations(features, 1), *combinations(features, 2)):
        sizes = [SIZES[feature] for feature in group]
        columns.append(len(penalties) + np.ravel_multi_index([values[f] for f in group], sizes))
        penalties += [FEATURE_TRIES if len(group) == 1 else PAIR_TRIES] * int(np.prod(sizes))
    rows = np.tile(np.arange(STATES), len(columns))
    return csr_matrix((np.ones(len(rows)), (rows, np.hstack(columns)))), np.array(penalties, float)
