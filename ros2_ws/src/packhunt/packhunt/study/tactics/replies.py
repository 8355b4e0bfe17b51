"""The member of the prey's family that is worst for a team, by a cross-entropy search."""

from collections.abc import Sequence

import numpy as np

from packhunt.hunt.evasion import Style
from packhunt.readings import Floats
from packhunt.scenario.pursuit import PursuitScenario
from packhunt.sim.batch.hunts import Match, Plan, Played, play

# The family's bounds, in the order of a Style.
LOW = np.array([0.0, 0.0, 1.0, -0.5, 0.0, 0.0, 0.6])
HIGH = np.array([12.0, 24.0, 10.0, 2.5, 6.0, 4.0, 3.0])
SPREAD = (HIGH - LOW) / 10
GENERATIONS, POPULATION, ELITE = 4, 16, 4


def cost(matches: Sequence[Match], played: Sequence[Played]) -> float:
    """To the team: its share of misses, and half of its share of the time allowed."""
    shares = np.hstack(
        [p.capture_s / m.scenario.limit_s for m, p in zip(matches, played, strict=True)]
    )
    return float(np.mean(np.isinf(shares) + shares.clip(0, 1) / 2))


def worst_style(
    scenarios: Sequence[PursuitScenario],
    plan: Plan,
    hunts: int,
    rng: np.random.Generator,
    known: Sequence[Style] = (),
) -> Style:
    """In about so many hunts. The last fifth of them picks among the best and the `known`."""

    def ranked(styles: Sequence[Style], each: float) -> list[Style]:
        """All meet the same starts, so that luck ranks none above another."""
        order, seed = (
            rng.permutation(len(scenarios))[: max(1, round(each))],
            int(rng.integers(2**31)),
        )
        count = max(1, round(each / len(order)))
        matches = [
            [Match(scenarios[n], style, plan, seed, count) for n in order] for style in styles
        ]
        played = iter(play(match for row in matches for match in row))
        costs = [cost(row, [next(played) for _ in row]) for row in matches]
        return [styles[n] for n in np.argsort(costs)[::-1]]

    styles, best = [_style(row) for row in rng.uniform(LOW, HIGH, (POPULATION, len(LOW)))], []
    for _ in range(GENERATIONS):
        best = ranked(styles, 0.8 * hunts / GENERATIONS / POPULATION)[:ELITE]
        rows = np.array(best)[:, : len(LOW)]
        spread = np.maximum(rows.std(axis=0), SPREAD)
        drawn = rng.normal(rows.mean(axis=0), spread, (POPULATION - ELITE, len(LOW)))
        styles = best + [_style(row) for row in drawn]
    finalists = [*best, *known]
    return ranked(finalists, 0.2 * hunts / len(finalists))[0]


def near(style: Style, rng: np.random.Generator) -> Style:
    """Or a team would learn the very quirks of a few."""
    return _style(rng.normal(style[: len(LOW)], SPREAD))._replace(horizon_m=style.horizon_m)


def any_style(rng: np.random.Generator) -> Style:
    return _style(rng.uniform(LOW, HIGH))


def _style(row: Floats) -> Style:
    return Style(*row.clip(LOW, HIGH).round(2).tolist())
