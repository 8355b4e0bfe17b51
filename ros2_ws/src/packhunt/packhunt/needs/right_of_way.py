"""Who gives way in a doorway or a corridor.

A robot that is held up tells the team its way. Any on that way that comes later in the negotiation
order, or has nothing to do, waits in the nearest lay-by until it has passed. One that has no
lay-by on its own side is cornered, and is let out first.
"""

import math

import numpy as np

from packhunt.core.messages import Report
from packhunt.floor.roadmap import BERTH_M
from packhunt.needs.navigator import Navigator
from packhunt.needs.progress import Progress
from packhunt.readings import Floats, Point
from packhunt.scenario.fleet import Fleet, Member
from packhunt.team.neighbours import Team
from packhunt.team.ranking import negotiation_order

# Beyond the gap that lets the other pass, it still waits this near to the way.
WAITS_WITHIN_M = 0.4
AT_LAY_BY_M = 0.08
# Whoever is given way to and gets nowhere for this long is ignored for as long.
PATIENCE_S, PROGRESS_M = 12.0, 0.3
# With this many times its room all round, a robot can be passed on any side.
ROOMY = 2.5
CORNERED_S = 90.0


class RightOfWay:
    def __init__(self, fleet: Fleet, member: Member, navigator: Navigator) -> None:
        self.whom, self.cornered = "", False
        self._fleet, self._member, self._navigator = fleet, member, navigator
        self._lay_by_m: Point | None = None
        self._progress, self._ignored_s = Progress(PROGRESS_M), dict[str, float]()
        self._cornered_s = self._asked_s = -math.inf

    def lay_by_m(self, me: Report, idle: bool, team: Team, now_s: float) -> Point | None:
        """Where to wait instead of going about its business, if anywhere."""
        here_m, was = me.position_m, self.whom
        self._asked_s = now_s
        leaving = self.cornered and 0 <= now_s - self._cornered_s < CORNERED_S
        if leaving and self._lay_by_m and math.dist(here_m, self._lay_by_m) > 2 * AT_LAY_BY_M:
            return self._lay_by_m
        self.whom, self.cornered = "", False
        asking = [r for r in team.asking if self._must_yield(me, r, idle or r.name == was, now_s)]
        if not asking:
            self._lay_by_m = None
            return None
        other = min(asking, key=lambda r: (not r.cornered, negotiation_order(r)))
        pace = max(self._navigator.pace, 0.05)
        if self._progress.waited_s(other.position_m, now_s, other.name != was) * pace > PATIENCE_S:
            self._ignored_s[other.name] = now_s + PATIENCE_S
            return None
        way_m, pass_m = np.vstack([r.way_m for r in asking]), self._pass_m(other)
        if not (self._lay_by_m and _off(way_m, np.array([self._lay_by_m]))[0] >= pass_m):
            self._choose(me, other, way_m, team, now_s)
        self.whom = other.name if self._lay_by_m else ""
        return self._lay_by_m

    def forget_unless_asked(self, now_s: float) -> None:
        if now_s != self._asked_s:
            self.whom, self.cornered, self._lay_by_m = "", False, None

    def _pass_m(self, other: Report) -> float:
        fleet = self._fleet
        return fleet.room_m(self._member) + fleet.room_m(fleet.member(other.name)) + BERTH_M / 2

    def _must_yield(self, me: Report, other: Report, idle: bool, now_s: float) -> bool:
        if other.name == me.name or now_s < self._ignored_s.get(other.name, -math.inf):
            return False
        if other.yields_to == me.name and not other.cornered:
            return False
        if not (idle or other.cornered or negotiation_order(other) < negotiation_order(me)):
            return False
        apart_m = [math.dist(me.position_m, at_m) for at_m in (other.position_m, *other.way_m)]
        near_m = self._pass_m(other) + WAITS_WITHIN_M * (other.name == me.yields_to)
        return min(apart_m[1:]) < min(near_m, apart_m[0])

    def _choose(self, me: Report, other: Report, way_m: Floats, team: Team, now_s: float) -> None:
        routes, here_m, pass_m = self._navigator.routes, me.position_m, self._pass_m(other)
        self._lay_by_m = None
        if _off(way_m, np.array([here_m]))[0] >= pass_m:
            self._lay_by_m = here_m
        if self._lay_by_m or not len(routes.places_m):
            return
        taken_m = [r.position_m for r in team.live if r and r.name != me.name]
        shunned_m = np.vstack([way_m, *taken_m, *self._fleet.floor.docks_m])
        mine_m, theirs_m = (routes.lengths_m(routes.node(r.position_m)) for r in (me, other))
        free = (_off(shunned_m, routes.places_m) >= pass_m + AT_LAY_BY_M) & (mine_m < math.inf)
        choices = free & (mine_m < theirs_m)
        if not choices.any() and not other.cornered:
            choices = free & (routes.rooms_m >= ROOMY * routes.room_m)
            self.cornered, self._cornered_s = bool(choices.any()), now_s
        if choices.any():
            self._lay_by_m = tuple(
                routes.places_m[np.where(choices, mine_m, np.inf).argmin()].tolist()
            )


def _off(way_m: Floats, places_m: Floats) -> Floats:
    """From each place to the nearest point of the way."""
    return np.linalg.norm(places_m[:, None] - way_m, axis=-1).min(axis=1)
