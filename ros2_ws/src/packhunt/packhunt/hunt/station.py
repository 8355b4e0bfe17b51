"""What the station does for a real floor: it holds the arming, and stands in for the truth."""

import math
import secrets
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from packhunt.core import shapes
from packhunt.core.messages import Arming, Report
from packhunt.hunt.quarry import Quarry
from packhunt.messages import Incident, Truth
from packhunt.readings import Pose
from packhunt.scenario.pursuit import PursuitScenario
from packhunt.team.neighbours import Neighbours

APART_M = 0.03


class Operator:
    """The latest wishes of whoever runs the lab. Every word from the referee repeats them."""

    def __init__(self, fingerprint: str) -> None:
        self.arming = Arming(fingerprint=fingerprint, station=secrets.token_hex(4))
        self._placed = False

    def arm(self, share: float, on_marks: bool = False) -> None:
        """Anything but a share above 0 and up to 1 disarms."""
        share = round(share, 4) if 0 < share <= 1 else 0.0  # It came as a float32.
        self.arming = replace(
            self.arming, count=self.arming.count + 1, share=share, on_marks=on_marks
        )

    def pause(self, paused: bool) -> None:
        self.arming = replace(self.arming, paused=paused)

    def rehearse(self, reports: Sequence[Report], robots: int) -> None:
        """Arm simulated robots as a person would: to begin with, and after a battery swap."""
        ready = [report.armed and report.pose for report in reports]
        self._placed |= len(ready) == robots and all(ready)
        if len(ready) == robots and not self._placed:
            self.arm(1.0, on_marks=True)
        elif self._placed and any(
            not r.armed and not (r.parked or r.emergency_stop) for r in reports
        ):
            self.arm(1.0)


class Survey:
    """The truth as far as it is known: each robot is where it last said it was.

    While a hidden prey is hunted, it is where the predators' tracks have it, whatever it says.
    """

    def __init__(self, scenario: PursuitScenario, neighbours: Neighbours) -> None:
        prey, self._prey = scenario.prey[0], scenario.robots.index(scenario.prey[0])
        self._quarry = (
            Quarry(neighbours, prey.body.top_speed_mps) if scenario.prey_is_hidden else None
        )
        self._index = {robot.name: index for index, robot in enumerate(scenario.robots)}
        self._poses = scenario.starts(seed=0, hunt=0)
        self._radii_m = np.array([robot.body.radius_m for robot in scenario.robots])
        self._solids = scenario.arena.solids
        self._told = [n for n, robot in enumerate(scenario.robots) if scenario.has_node(robot)]
        self._placed: set[str] = set()
        self._flat: set[str] = set()
        self._contacts, self._overlapping, self._now_s = 0, False, 0.0
        self._incidents: list[Incident] = []

    def hear(self, report: Report) -> None:
        if report.name in self._index and report.pose is not None:
            self._poses[self._index[report.name]] = report.pose
            self._placed.add(report.name)
            if report.charge <= 0 and report.name not in self._flat:
                self._flat.add(report.name)
                self._incidents.append(Incident("stranded", self._now_s, report.name))

    def truth(self, now_s: float, counting: bool, hunting: bool = False) -> Truth:
        """Overlapping circles count as a contact, though not while robots are carried about."""
        self._now_s = now_s
        told = self._told
        gap_m = shapes.least_gap_m(np.array(self._poses)[told], self._radii_m[told], self._solids)
        overlapping = gap_m <= 0 and len(self._placed) == len(told)
        if counting and overlapping and not self._overlapping:
            self._contacts += 1
            self._incidents.append(Incident("contact", now_s, *self._nearest_pair()))
        # A lasting push is one contact, however the poses' noise flickers.
        self._overlapping = overlapping or (self._overlapping and gap_m < APART_M)
        incidents, self._incidents = tuple(self._incidents), []
        poses, flat = list(self._poses), len(self._flat)
        truth = Truth(now_s, 0, poses, self._contacts, gap_m, stranded=flat, incidents=incidents)
        if self._quarry and hunting:
            self._follow(truth, self._quarry)
        elif self._quarry:
            self._quarry.last = None
        return truth

    def _follow(self, truth: Truth, quarry: Quarry) -> None:
        quarry.update(truth.time_s)
        truth.hidden = quarry.seen_m(truth.time_s) is None
        if last := quarry.last:
            x_mps, y_mps = last.velocity_mps
            truth.poses[self._prey] = Pose(*last.at(truth.time_s), math.atan2(y_mps, x_mps))

    def _nearest_pair(self) -> tuple[str, str]:
        gaps_m, discs = {}, list(zip(self._index, self._poses, self._radii_m, strict=True))
        discs = [discs[index] for index in self._told]
        for index, (name, pose, radius_m) in enumerate(discs):
            gaps_m[name, "a wall or an obstacle"] = (
                shapes.distance(self._solids, *pose[:2]) - radius_m
            )
            for other, at, other_m in discs[:index]:
                gaps_m[name, other] = math.dist(pose[:2], at[:2]) - radius_m - other_m
        return min(gaps_m, key=gaps_m.__getitem__)
