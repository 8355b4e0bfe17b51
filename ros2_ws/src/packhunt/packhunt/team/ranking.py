"""How robots rank each other. Each sorts the same reports the same way, so none has to lead."""

import math
from collections.abc import Sequence

from packhunt.core.messages import Report

# Safety, basic and capability, as weighted in Yang's trust model.
RNE_WEIGHTS = (6.0, 4.0, 2.0)
FLOOR = 0.01


def negotiation_order(report: Report) -> tuple[int, float, str]:
    """Task priority, then lowest energy, then name. Getting to a dock is the first priority."""
    priority = 0 if report.intent == "charge" else 2 if report.claim.role is None else 1
    return priority, round(report.charge, 2), report.name


def relative_needs_entropy(
    a: Sequence[float], b: Sequence[float], weights: Sequence[float] = RNE_WEIGHTS
) -> float:
    """RNE(a || b), a KL divergence between two sets of needs: the lower, the more a trusts b.

    It is blind to scale, so it may rank teammates but is never a safety check.
    """
    p, q = ([max(n, FLOOR) * w for n, w in zip(v, weights, strict=True)] for v in (a, b))
    p_sum, q_sum = sum(p), sum(q)
    return sum(x / p_sum * math.log(x * q_sum / (y * p_sum)) for x, y in zip(p, q, strict=True))


def fitness(reports: Sequence[Report]) -> list[float]:
    """What each robot offers, times the team's trust in it, from 0 to 1."""
    met = [(1.0 - report.stuck / 2, report.charge, report.capability) for report in reports]
    team = [sum(column) / len(met) for column in zip(*met, strict=True)]
    return [
        max(FLOOR, report.charge * report.capability * math.exp(-relative_needs_entropy(team, own)))
        for report, own in zip(reports, met, strict=True)
    ]
