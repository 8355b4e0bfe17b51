"""Discs round what the lidar shows that may be a robot whose place it has not been told."""

import math

from packhunt.core.shapes import RADIUS, X, Y
from packhunt.description.sight import overhang_m, section_of
from packhunt.readings import CONTROL_PERIOD_S, Pose, carried
from packhunt.scenario.fleet import Fleet, Member
from packhunt.senses.blips import RANGE_M, TRAIL_X, TRAIL_Y, WIDTH_M, Blips
from packhunt.team.neighbours import NOWHERE_M, Neighbours, Team

# A blip this much further from a teammate than its own parts are is not surely of it.
MATE_M = 0.04


class Strangers:
    """It keeps the last rows of the neighbours' discs. `reach_m` is what the robot could hit."""

    def __init__(
        self, fleet: Fleet, member: Member, neighbours: Neighbours, reach_m: float
    ) -> None:
        self._rows, self._count = neighbours.discs[2 * len(fleet.members) :], 0
        self._parts_m, self._radius_m, self._speed_mps = {}, 0.0, 0.0
        for other in fleet.others(member):
            if section := section_of(member.body, other.body):
                self._parts_m[other.name] = section.offset_m + section.width_m / 2 + MATE_M
                self._radius_m = max(self._radius_m, overhang_m(member.body, other.body) or 0.0)
                speed_mps = other.speed_limit_mps if other.supervised else other.body.top_speed_mps
                self._speed_mps = max(self._speed_mps, speed_mps)
        self._reach_m = reach_m + self._radius_m + self._speed_mps * fleet.safety.scan_timeout_s
        self._oldest_s = 2 * fleet.safety.scan_timeout_s
        # The filter allows for the pose's noise, which a return owes nothing to.
        self._radius_m -= min(3 * member.pose.noise_m if member.pose else 0.0, self._radius_m)

    def place(self, blips: Blips, pose: Pose, at: Pose, team: Team, now_s: float) -> None:
        """`at` is the pose on the trail."""
        age_s, count = min(now_s - blips.taken_s + CONTROL_PERIOD_S / 2, self._oldest_s), 0
        for blip in blips.rows.tolist():
            if blip[RANGE_M] > self._reach_m or count == len(self._rows):
                break
            at_m = carried(pose, at, (blip[TRAIL_X], blip[TRAIL_Y], 0.0))[:2]
            if not any(
                math.dist(at_m, report.position_m) < self._parts_m.get(name, 0.0)
                for name, report in team.by_name.items()
            ):
                row, count = self._rows[count], count + 1
                row[X], row[Y] = at_m
                row[RADIUS] = max(self._radius_m, blip[WIDTH_M]) + self._speed_mps * age_s
        if count < self._count:
            self._rows[count:, [X, Y]] = NOWHERE_M
        self._count = count
