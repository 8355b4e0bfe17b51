"""What a robot has heard on the team topic, and so where each teammate may be.

Robots are indexed in the fleet's order. Each has two discs, for the two places where it may be.
They grow from its last word until it must have stopped, since one that nobody hears holds still.
"""

import math
from collections.abc import Sequence
from itertools import compress
from typing import Any

import numpy as np

from packhunt.core.messages import Report, Shades, Sighting
from packhunt.core.shapes import RADIUS, X, Y
from packhunt.readings import Point, Pose
from packhunt.scenario.fleet import Fleet
from packhunt.senses.clock import SenderClock

NOWHERE_M = 1e9
SURE_M = 0.06
"""The doubt that a disc holds. Any more is left to those whose lidar cannot see that robot."""
# For word that nobody hears a robot to get back to it.
ROUND_TRIP_S = 0.25
MOST_RELAYED, STRANGERS = 16, 16


class Team:
    """The team at one moment, sorted out once for all who ask."""

    def __init__(self, live: list[Report | None], unsure: dict[int, float]) -> None:
        self.live = live
        """Each robot's report, or None where it has fallen silent or lost its pose."""
        self.unsure = unsure
        """For each robot that is silent or vague, how far beyond its discs it may be."""
        self.by_name = {report.name: report for report in live if report}
        self.working_on: dict[str, list[Report]] = {}
        """For each target, those with a role there. One that only covers is not among them."""
        self.missed: dict[str, int] = {}
        """By how many teammates each robot is."""
        self.asking: list[Report] = []
        """Those who ask for their way to be cleared."""
        self.let_through: set[str] = set()
        """Those for whom another is clearing it."""
        for report in self.by_name.values():
            if report.way_m:
                self.asking.append(report)
            if report.yields_to:
                self.let_through.add(report.yields_to)
            if report.claim.target and not report.claim.covering:
                self.working_on.setdefault(report.claim.target, []).append(report)
            for name in report.missing:
                self.missed[name] = self.missed.get(name, 0) + 1
        self._places_m: dict[frozenset[str], tuple[Point, ...]] = {}

    def places_m(self, names: frozenset[str]) -> tuple[Point, ...]:
        """Of those that are heard."""
        if names not in self._places_m:
            heard = (report for name, report in self.by_name.items() if name in names)
            self._places_m[names] = tuple([report.position_m for report in heard])
        return self._places_m[names]

    def is_isolated(self, name: str) -> bool:
        """Whether it hears no teammate, or none hears it."""
        return len(self.by_name) - (name in self.by_name) <= self.missed.get(name, 0)


class Neighbours:
    """Reports from any name that is not in the fleet are ignored.

    So are a hidden robot's, if it is for one of those who work.
    """

    def __init__(self, fleet: Fleet, works: bool = False) -> None:
        members, safety, count = fleet.members, fleet.safety, len(fleet.members)
        self.names, self._index, self._members = list(fleet.index), dict(fleet.index), members
        self._unheard = [works and member.hidden for member in members]
        for member in compress(members, self._unheard):
            del self._index[member.name]
        self.discs = np.zeros((2 * count + STRANGERS * fleet.goes_by_lidar, 5))
        """As of the last call to `team`. A robot's are at twice its index, and the next.
        Any beyond those are for what its own lidar shows."""
        self.discs[:, [X, Y]] = NOWHERE_M
        self.belief: Shades | None = None
        """The last that anyone sent."""
        self._cells: Any = self.discs.data  # Python writes single numbers sooner by this.
        self._timeout_s, self._unknown_delay_s = safety.peer_timeout_s, fleet.timing.tracker_skew_s
        lag_s = max(safety.lag_s(member.body) for member in members)
        self._coast_s = safety.peer_timeout_s + ROUND_TRIP_S + lag_s
        self._radii_m = [m.body.radius_m + (3 * m.pose.noise_m if m.pose else 0) for m in members]
        self._clocks = [SenderClock(fleet.timing.clocks_agree) for _ in members]
        self._reports: list[Report | None] = [None] * count
        self._heard_s, self._measured_s = [-math.inf] * count, [-math.inf] * count
        self._doubts_m = [math.inf if m.solid and count > 1 else 0.0 for m in members]
        self._twofold = [False] * count
        self._team, self._settled_s = Team([], {}), math.nan

    def hear(self, report: Report, now_s: float) -> None:
        if (index := self._index.get(report.name)) is None:
            return
        self._reports[index], self._heard_s[index], self._settled_s = report, now_s, math.nan
        sent_s = now_s - self._clocks[index].age_s(report.time_s, now_s)
        if report.search and report.search.belief:
            self.belief = report.search.belief
        if report.pose is not None:
            doubt_m = report.doubt_m
            if report.pose_doubted and not (doubt_m or report.other_m):  # As version 1 put it.
                doubt_m = math.inf
            self._put(index, report.pose, report.other_m, doubt_m, sent_s)
        for name, at_m, other_m, doubt_m, age_s in report.relayed:
            robot, seen_s = self._index.get(name), sent_s - abs(age_s) - self._unknown_delay_s
            if robot is not None and seen_s > self._measured_s[robot] + 1e-3:
                self._put(robot, at_m, other_m, doubt_m, seen_s)

    def place(self, poses: Sequence[Pose | None], now_s: float) -> None:
        """Someone has stood them all there, the silent ones too."""
        for index, pose in enumerate(poses[: len(self.names)]):
            if pose and not (self.latest(index, now_s) or self._unheard[index]):
                self._put(index, pose, None, 0.0, now_s - self._coast_s)
        self._settled_s = math.nan

    def latest(self, robot: int, now_s: float = -math.inf) -> Report | None:
        """Its report, with a pose or without, unless it had fallen silent by then."""
        return None if now_s - self._heard_s[robot] > self._timeout_s else self._reports[robot]

    def sent_s(self, robot: int) -> float:
        """When its last pose was true, by our clock."""
        return self._measured_s[robot]

    def missing(self, team: Team, me: str) -> tuple[str, ...]:
        silent = (self.names[robot] for robot in team.unsure if not team.live[robot])
        return tuple([name for name in silent if name != me][:MOST_RELAYED])

    def sightings(self, team: Team, now_s: float) -> tuple[Sighting, ...]:
        """Of those that some teammate misses."""
        found, cells = [], self._cells
        for name in list(team.missed)[:MOST_RELAYED]:
            if (j := self._index.get(name)) is not None and self._measured_s[j] > -math.inf:
                at_m, other_m = ((cells[row, X], cells[row, Y]) for row in (2 * j, 2 * j + 1))
                doubt_m, age_s = min(self._doubts_m[j], NOWHERE_M), now_s - self._measured_s[j]
                found.append(
                    Sighting(name, at_m, other_m if self._twofold[j] else None, doubt_m, age_s)
                )
        return tuple(found)

    def team(self, now_s: float) -> Team:
        if now_s == self._settled_s:
            return self._team
        live, unsure, cells = [], {}, self._cells
        for index, report in enumerate(self._reports):
            member, doubt_m = self._members[index], self._doubts_m[index]
            age_s, speed_mps = abs(now_s - self._measured_s[index]), member.speed_limit_mps
            if report and report.pose and 0 <= now_s - self._heard_s[index] <= self._timeout_s:
                grown_m = speed_mps * age_s + abs(report.twist.speed_mps) * self._unknown_delay_s
                if doubt_m > SURE_M:
                    unsure[index] = doubt_m - SURE_M
            else:
                report, grown_m = None, speed_mps * min(age_s, self._coast_s)
                if member.solid and len(self._members) > 1 and not self._unheard[index]:
                    # What is only tracked need never stop.
                    roamed_m = 0.0 if member.supervised else speed_mps * age_s
                    unsure[index] = max(doubt_m - SURE_M, 0.0) + roamed_m
            live.append(report)
            radius_m = self._radii_m[index] + grown_m + (doubt_m if doubt_m < SURE_M else SURE_M)
            cells[2 * index, RADIUS] = cells[2 * index + 1, RADIUS] = radius_m
        self._team, self._settled_s = Team(live, unsure), now_s
        return self._team

    def _put(
        self, robot: int, at_m: Any, other_m: Point | None, doubt_m: float, seen_s: float
    ) -> None:
        cells, row = self._cells, 2 * robot
        cells[row, X], cells[row, Y] = at_m[0], at_m[1]
        if other_m or self._twofold[robot]:
            cells[row + 1, X], cells[row + 1, Y] = other_m or (NOWHERE_M, NOWHERE_M)
            self._twofold[robot] = other_m is not None
        self._doubts_m[robot], self._measured_s[robot] = doubt_m if doubt_m > 0 else 0.0, seen_s
