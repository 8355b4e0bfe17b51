"""Where the things that a robot could hit may be, when it is not sure of them or of itself.

A lidar stands in for what is not known, but only of things that reach its plane.
"""

from typing import NamedTuple

from packhunt.core.shapes import RADIUS, distance
from packhunt.description.sight import overhang_m
from packhunt.readings import Floats
from packhunt.safety.strangers import Strangers
from packhunt.scenario.fleet import Fleet, Member
from packhunt.senses.matcher import ANYWHERE_M
from packhunt.senses.senses import Senses
from packhunt.senses.surroundings import NEARBY_M
from packhunt.team.neighbours import SURE_M, Neighbours, Team

UNPLACED_M = ANYWHERE_M / 10
SPARE_M = 0.4


class Regions(NamedTuple):
    floor: Floats
    robots: Floats
    berth_m: float = 0.0
    """Round each lidar return, which may be a robot."""
    waiting_for: str = ""
    """A robot that may be anywhere."""


class Lookout:
    def __init__(
        self, fleet: Fleet, member: Member, senses: Senses, neighbours: Neighbours
    ) -> None:
        self._fleet, self._member, self._senses = fleet, member, senses
        self._me, self._known = (
            fleet.index[member.name],
            Regions(fleet.floor.shapes, neighbours.discs),
        )
        stopping_m = fleet.safety.stopping_m(member.body, member.speed_limit_mps)
        self._reach_m = fleet.room_m(member) + 2 * stopping_m + SPARE_M
        self._strangers = None
        if senses.blips:
            reach_m = max(self._reach_m, NEARBY_M)
            self._strangers = Strangers(fleet, member, neighbours, reach_m)

    def watch(self, team: Team, now_s: float) -> None:
        """Once a tick, before the regions are asked for."""
        senses = self._senses
        if self._strangers and senses.blips and (pose := senses.localiser.pose):
            self._strangers.place(senses.blips, pose, senses.on_trail, team, now_s)

    def regions(self, team: Team, now_s: float) -> Regions:
        senses, fleet = self._senses, self._fleet
        own_m = senses.localiser.doubt_m - SURE_M
        if not (team.unsure or own_m > 0) or not self._member.solid:
            return self._known
        floor, robots, berth_m, waiting_for = *self._known[:2], 0.0, ""
        unsure = team.unsure
        if own_m > 0:
            floor = floor.copy()
            floor[~senses.sees_floor, RADIUS] += own_m
            unsure = {j: own_m + unsure.get(j, 0.0) for j, m in enumerate(fleet.members) if m.solid}
        for j, beyond_m in unsure.items():
            other = fleet.members[j]
            if j == self._me:
                continue
            if (seen_m := overhang_m(self._member.body, other.body)) is not None:
                if self._strangers:  # Only the returns that could be of it get a berth.
                    continue
                age_s = min(now_s - senses.returns.taken_s, 2 * fleet.safety.scan_timeout_s)
                if own_m > 0 or self._is_within(j, beyond_m + seen_m + self._reach_m):
                    berth_m = max(berth_m, seen_m + other.speed_limit_mps * age_s)
            elif beyond_m > UNPLACED_M:
                waiting_for = waiting_for or other.name
            elif beyond_m:
                robots = robots.copy() if robots is self._known.robots else robots
                robots[2 * j : 2 * j + 2, RADIUS] += beyond_m
        return Regions(floor, robots, berth_m, waiting_for)

    def _is_within(self, robot: int, range_m: float) -> bool:
        """Or one dead robot would narrow every gap on the floor, and shut the way to a dock."""
        localiser, discs = self._senses.localiser, self._known.robots[2 * robot : 2 * robot + 2]
        if range_m > UNPLACED_M or localiser.pose is None or localiser.other:
            return True
        return distance(discs, *localiser.pose[:2]) < range_m
