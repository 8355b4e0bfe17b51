"""What a robot has heard on the team topic. Robots are indexed in the fleet's order."""

import math
from typing import Any

import numpy as np

from packhunt.core.messages import Report
from packhunt.core.shapes import RADIUS, X, Y
from packhunt.readings import Point
from packhunt.scenario.fleet import Fleet
from packhunt.senses.clock import SenderClock

NOWHERE_M = 1e9


class Team:
    """The team at one moment, sorted out once for all who ask."""

    def __init__(self, live: list[Report | None]) -> None:
        self.live = live
        """Each robot's report, or None where it has fallen silent or lost its pose."""
        self.by_name = {report.name: report for report in live if report}
        self.working_on: dict[str, list[Report]] = {}
        """For each target, those with a role there. One that only covers is not among them."""
        self.doubted: str | None = None
        """A robot that may be far from where it says."""
        for report in self.by_name.values():
            if report.claim.target and not report.claim.covering:
                self.working_on.setdefault(report.claim.target, []).append(report)
            if report.pose_doubted:
                self.doubted = self.doubted or report.name
        self.unsure = self.doubted is not None or len(self.by_name) < len(live) > 1
        """Some robot may not be where it was last heard to be."""
        self._places_m: dict[frozenset[str], tuple[Point, ...]] = {}

    def places_m(self, names: frozenset[str]) -> tuple[Point, ...]:
        """Of those that are heard."""
        if names not in self._places_m:
            heard = (report for name, report in self.by_name.items() if name in names)
            self._places_m[names] = tuple([report.position_m for report in heard])
        return self._places_m[names]


class Neighbours:
    """Reports from any name that is not in the fleet are ignored."""

    def __init__(self, fleet: Fleet) -> None:
        members, safety = fleet.members, fleet.safety
        self.names, self._index = list(fleet.index), fleet.index
        self._timeout_s = safety.peer_timeout_s
        # A robot that has lost its link or its supervisor is at rest after this long.
        self._coast_s = safety.peer_timeout_s + safety.reaction_s
        self._radii_m = [m.body.radius_m + (3 * m.pose.noise_m if m.pose else 0) for m in members]
        self._speeds_mps = [member.speed_limit_mps for member in members]
        self._clocks = [SenderClock(fleet.timing.clocks_agree) for _ in members]
        self._reports: list[Report | None] = [None] * len(members)
        self._heard_s, self._measured_s = [-math.inf] * len(members), [0.0] * len(members)
        self.discs = np.zeros((len(members), 5))
        """For each robot, a shape that holds it wherever it can have got to by the last `team`."""
        self.discs[:, [X, Y]] = NOWHERE_M
        self._cells: Any = self.discs.data  # Python writes single numbers sooner by this.
        self._team, self._settled_s = Team([]), math.nan

    def hear(self, report: Report, now_s: float) -> None:
        if (index := self._index.get(report.name)) is None:
            return
        self._reports[index], self._heard_s[index], self._settled_s = report, now_s, math.nan
        if report.pose is not None:
            self._cells[index, X], self._cells[index, Y], _ = report.pose
            self._measured_s[index] = now_s - self._clocks[index].age_s(report.time_s, now_s)

    def latest(self, robot: int, now_s: float) -> Report | None:
        """Its report, with a pose or without, unless it has fallen silent."""
        return self._reports[robot] if now_s - self._heard_s[robot] <= self._timeout_s else None

    def team(self, now_s: float) -> Team:
        if now_s != self._settled_s:
            live = []
            for index, report in enumerate(self._reports):
                fresh = (
                    report and report.pose and 0 <= now_s - self._heard_s[index] <= self._timeout_s
                )
                live.append(report if fresh else None)
                age_s = abs(now_s - self._measured_s[index])
                grown_m = self._speeds_mps[index] * (
                    age_s if age_s < self._coast_s else self._coast_s
                )
                self._cells[index, RADIUS] = self._radii_m[index] + grown_m
            self._team, self._settled_s = Team(live), now_s
        return self._team
