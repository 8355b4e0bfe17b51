"""How much better than expected each choice turned out.

One predator's tactic moves a hunt's value by about 0.5%, and the floor and the prey move it by 50%.
So in training, the lambda-returns lean on a critic that sees the whole hunt. No robot needs it.
"""

from collections.abc import Sequence

import numpy as np

from packhunt.core.compiled import Row, compiled
from packhunt.hunt.tactics_team import SETTINGS
from packhunt.readings import Floats
from packhunt.sim.batch.hunts import Match, Played
from packhunt.study.tactics.replies import HIGH

CRITIC_TRACE, KEPT = 0.9, 0.6


@compiled
def _fill(returns: Row, values: Row, end: float, discount: float, trace: float) -> None:
    for turn in range(len(values) - 1, -1, -1):
        returns[turn] = discount * end
        end = trace * returns[turn] + (1 - trace) * values[turn]


class Critic:
    """Quadratic in the hunt's standing and the prey's style; fitted to the last few rounds."""

    def __init__(self) -> None:
        self._gram: Floats | float = 0.0
        self._moments: Floats | float = 0.0

    def judge(self, matches: Sequence[Match], played: Sequence[Played]) -> tuple[Floats, Floats]:
        """For each turn, its value and its return, with a capture worth 1."""
        terms = np.vstack([_terms(*pair) for pair in zip(matches, played, strict=True)])
        captured = np.isfinite(np.hstack([one.capture_s for one in played]))
        ends = np.cumsum([len(choices) for one in played for choices in one.choices])[:-1]
        gram, moments = KEPT * self._gram + terms.T @ terms, KEPT * self._moments
        inverse, values = np.linalg.inv(gram + np.eye(len(gram))), np.zeros(len(terms))

        def returns(trace: float) -> Floats:
            found = np.empty_like(values)
            for own, part, won in zip(
                np.split(found, ends), np.split(values, ends), captured, strict=True
            ):
                _fill(own, part, 1.0 if won else part[-1], SETTINGS.discount, trace)
            return found

        for _ in range(6):  # Its targets lean on itself.
            self._moments = moments + terms.T @ returns(CRITIC_TRACE)
            values = (terms @ (inverse @ self._moments)).clip(0, 1)
        self._gram = gram
        return values, returns(SETTINGS.trace or 0.0)


def _terms(match: Match, played: Played) -> Floats:
    standing, scenario = np.vstack(played.standings), match.scenario
    area_m2 = scenario.ground.areas_m2[scenario.ground.region]
    case = [
        1.0,
        np.log(len(scenario.predators) / 3),
        3 * scenario.prey_speed_ratio - 4,
        np.log(area_m2 / 100),
    ]
    inputs = np.hstack([np.tile(case, (len(standing), 1)), np.log(standing + 0.4)])
    style = np.minimum(match.style[: len(HIGH)], HIGH) / HIGH
    inputs = np.hstack([inputs, np.tile(3 * style - 1.5, (len(inputs), 1))])
    first, second = np.triu_indices(inputs.shape[1])
    return inputs[:, first] * inputs[:, second]
