"""What a robot has heard on the team topic."""

import math

import numpy as np

from packhunt.messages import Report
from packhunt.readings import Floats, age_s
from packhunt.scenario.pursuit import PursuitScenario
from packhunt.shapes import RADIUS, X, Y

NOWHERE_M = 1e9


class Roster:
    """Robots are indexed in the scenario's order. Reports from any other name are ignored."""

    def __init__(self, scenario: PursuitScenario) -> None:
        robots, safety = scenario.robots, scenario.safety
        self.names = [robot.name for robot in robots]
        self._index = {name: index for index, name in enumerate(self.names)}
        self._timeout_s = safety.peer_timeout_s
        # A robot that has lost its link or its supervisor is at rest after this long.
        self._coast_s = safety.peer_timeout_s + safety.reaction_s
        self._radii_m = np.array([r.body.radius_m + 3 * scenario.pose.noise_m for r in robots])
        self._speeds_mps = np.array([scenario.speed_limit_mps(robot) for robot in robots])
        self._reports: list[Report | None] = [None] * len(robots)
        self._heard_s = [-math.inf] * len(robots)
        self._measured_s = np.zeros(len(robots))
        self._discs = np.zeros((len(robots), 5))
        self._discs[:, [X, Y]] = NOWHERE_M
        self._live: list[Report | None] = []
        self._unsure = 0
        self._settled_s = math.nan

    def hear(self, report: Report, now_s: float) -> None:
        if (index := self._index.get(report.name)) is None:
            return
        self._reports[index], self._heard_s[index] = report, now_s
        if report.pose is not None:
            self._discs[index, X], self._discs[index, Y], _ = report.pose
            self._measured_s[index] = now_s - age_s(report.time_s, now_s, 0.0)
        self._settled_s = math.nan

    def live(self, now_s: float) -> list[Report | None]:
        """Each robot's report, or None where it has fallen silent or lost its pose."""
        self._settle(now_s)
        return self._live

    def latest(self, robot: int, now_s: float) -> Report | None:
        """Its report, with a pose or without, unless it has fallen silent."""
        return self._reports[robot] if now_s - self._heard_s[robot] <= self._timeout_s else None

    def discs(self, now_s: float) -> Floats:
        """For each robot, a shape that holds it wherever it can have got to since it was seen."""
        self._settle(now_s)
        return self._discs

    def unsure(self, now_s: float) -> int:
        """How many robots may not be where they were last heard to be."""
        self._settle(now_s)
        return self._unsure

    def doubted(self, now_s: float) -> str | None:
        """A robot that may be far from where it says."""
        return next((r.name for r in self.live(now_s) if r and r.pose_doubted), None)

    def _settle(self, now_s: float) -> None:
        if now_s == self._settled_s:
            return
        self._settled_s = now_s
        ages_s = np.minimum(np.abs(now_s - self._measured_s), self._coast_s)
        self._discs[:, RADIUS] = self._radii_m + self._speeds_mps * ages_s
        self._live = [
            report
            if report is not None
            and report.pose is not None
            and 0 <= now_s - heard_s <= self._timeout_s
            else None
            for report, heard_s in zip(self._reports, self._heard_s, strict=True)
        ]
        self._unsure = sum(report is None or report.pose_doubted for report in self._live)
