"""A predator's goal under the paper's rule: the side that it has claimed."""

import math

from packhunt.core.messages import Claim, Report
from packhunt.hunt.capture import SIDES, FourSides
from packhunt.messages import Goal
from packhunt.needs.navigator import LOOK_PERIOD_S, Navigator
from packhunt.readings import Point

# A pack that has ringed a prey which is pinned against an obstacle stands off, to let it out.
RING_CELLS, PINNED_M, STALEMATE_S, STAND_OFF_M, STAND_OFF_S = 2.5, 0.25, 7.0, 0.5, 6.0
# On a map, what is narrower than this is left to the routes.
DOOR_M = 0.6
_SIDES = list(SIDES.items())


class Closing:
    """`navigator` is None on a floor with nothing to go round."""

    def __init__(self, rule: FourSides, navigator: Navigator | None) -> None:
        self.arrived = self.shortfall = False
        self._rule, self._navigator, self._routed_s = rule, navigator, -math.inf
        self._via_m: Point | None = None
        self._pinned_m, self._pinned_s, self._stand_off_s = (math.inf, math.inf), 0.0, -math.inf

    def close(
        self,
        goal: Goal,
        claim: Claim,
        name: str,
        mates: list[Report],
        here_m: Point,
        paced_s: float,
    ) -> str:
        """`goal` has the prey and the mates. Returns its task in words."""
        rule, (_, side, _, covering), prey_m = self._rule, claim, goal.target_m
        assert side is not None
        goal.side, ring_m, sides = side, RING_CELLS * rule.cell_m, {side}
        ringing = math.dist(here_m, prey_m) < ring_m and 1
        for mate, mate_m in zip(mates, goal.predators_m, strict=True):
            sides.add(mate.claim.role or 0)
            ringing += ringing and math.dist(mate_m, prey_m) < ring_m
        self.arrived = math.dist(here_m, rule.side_m(prey_m, side)) < rule.cell_m / 2
        self.shortfall = len(sides) < rule.pack_size or len(mates) >= rule.pack_size + covering
        verb, (compass, (dx, dy)) = "covering" if covering else "hunting", _SIDES[side]
        if self._stands_off(prey_m, ringing >= rule.pack_size, paced_s):
            verb = "flushing"
            goal.target_m = prey_m[0] + STAND_OFF_M * dx, prey_m[1] + STAND_OFF_M * dy
        elif via_m := self._way_round_m(here_m, prey_m, goal.time_s):
            goal.task, goal.target_m, goal.target_mps = "go", via_m, (0.0, 0.0)
        return f"{verb} {name} from the {compass}"

    def _way_round_m(self, here_m: Point, prey_m: Point, now_s: float) -> Point | None:
        """Where the prey is behind more than a pilot's own steering gets round."""
        if self._navigator and not 0 <= now_s - self._routed_s < LOOK_PERIOD_S:
            # Once on a route it keeps to it, or it would dither at the end of a wall.
            door_m = DOOR_M if self._via_m or not self._rule.has_edge else 0.0
            self._routed_s, self._via_m = now_s, self._navigator.detour_m(here_m, prey_m, door_m)
        return self._via_m

    def _stands_off(self, prey_m: Point, ringed: bool, now_s: float) -> bool:
        if not ringed or math.dist(prey_m, self._pinned_m) > PINNED_M or now_s < self._pinned_s:
            self._pinned_m, self._pinned_s = prey_m, now_s
        elif now_s - self._pinned_s > STALEMATE_S:
            self._stand_off_s = self._pinned_s = now_s
        return 0 <= now_s - self._stand_off_s < STAND_OFF_S
