"""Where the prey is, from all that the predators say they see. Any listener can work it out."""

import math
from typing import NamedTuple

from packhunt.core.messages import Seen
from packhunt.readings import Point
from packhunt.team.neighbours import Neighbours

# Tracks agree within this, beyond three times their doubt.
AGREE_M = 0.1
# Nothing fixed can stand where the prey has been, so what stands this near to there is the prey.
SAME_PLACE_M = 0.13
COAST_S, FRESH_S = 1.5, 0.6


class Sight(NamedTuple):
    at_m: Point
    velocity_mps: Point
    doubt_m: float
    seen_s: float

    def at(self, now_s: float) -> Point:
        (x_m, y_m), (x_mps, y_mps) = self.at_m, self.velocity_mps
        gone_s = min(now_s - self.seen_s, COAST_S)
        return x_m + x_mps * gone_s, y_m + y_mps * gone_s


class Quarry:
    def __init__(self, neighbours: Neighbours, speed_mps: float) -> None:
        self.last: Sight | None = None
        self.standing: list[Point] = []
        """Things of the prey's size that nobody has seen move."""
        self._neighbours, self._speed_mps = neighbours, speed_mps

    def seen_m(self, now_s: float, within_s: float = FRESH_S) -> Point | None:
        last = self.last
        return last.at(now_s) if last and 0 <= now_s - last.seen_s <= within_s else None

    def update(self, now_s: float) -> None:
        sights, self.standing = [], []
        for robot, report in enumerate(self._neighbours.team(now_s).live):
            for seen in report.search.seen if report and report.search else ():
                if seen.moved or self._is_where_it_was(seen):
                    seen_s = self._neighbours.sent_s(robot) - abs(seen.age_s)
                    sights.append(Sight(*seen[:3], min(seen_s, now_s)))
                else:
                    self.standing.append(seen.at_m)
        if sights and (fused := self._fused(sights, now_s)):
            self.last = fused

    def _is_where_it_was(self, seen: Seen) -> bool:
        return self.last is not None and math.dist(seen.at_m, self.last.at_m) < SAME_PLACE_M

    def _fused(self, sights: list[Sight], now_s: float) -> Sight | None:
        """Of those that agree with the one that follows on from the last. None if it is no news."""
        last = self.last

        def doubt_m(sight: Sight) -> float:
            return abs(sight.doubt_m) + 1e-3 + self._speed_mps * (now_s - sight.seen_s) / 3

        def oddness_m(sight: Sight) -> float:
            return doubt_m(sight) + (math.dist(sight.at(now_s), last.at(now_s)) if last else 0.0)

        lead = min(sights, key=oddness_m)
        agreed = [
            sight
            for sight in sights
            if math.dist(sight.at(now_s), lead.at(now_s)) < AGREE_M + 3 * doubt_m(sight)
        ]
        seen_s = max(sight.seen_s for sight in agreed)
        if last and seen_s < last.seen_s <= now_s:
            return None
        weights = [doubt_m(sight) ** -2 for sight in agreed]
        rows = [(*sight.at(seen_s), *sight.velocity_mps) for sight in agreed]
        x_m, y_m, x_mps, y_mps = (
            math.fsum(map(float.__mul__, weights, map(float, column))) / sum(weights)
            for column in zip(*rows, strict=True)
        )
        slowed = min(1.0, self._speed_mps / (math.hypot(x_mps, y_mps) + 1e-9))
        # Their errors are not independent, so together they are no surer than the best.
        return Sight(
            (x_m, y_m), (slowed * x_mps, slowed * y_mps), min(s[2] for s in agreed), seen_s
        )
