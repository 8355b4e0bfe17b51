"""Where a robot drives when it is not hunting: to a dock, to its start, or out of the way."""

import math
from typing import Literal, NamedTuple

from packhunt.floor.floor import DOCK_RADIUS_M
from packhunt.messages import Goal
from packhunt.needs.right_of_way import AT_LAY_BY_M
from packhunt.needs.supervisor import Supervisor
from packhunt.readings import Point, Pose
from packhunt.team.neighbours import Team

UNCHARGED_S = 3.0


class Errand(NamedTuple):
    stage: Literal["at", "going to", "finding no clear way to", "making way for"]
    name: str

    @property
    def words(self) -> str:
        return f"{self.stage} {self.name}"


class Errands:
    """Each fills in the pilot's goal."""

    def __init__(self, supervisor: Supervisor) -> None:
        self._supervisor, self._uncharged_s = supervisor, 0.0

    def dock(self, goal: Goal, dock: int, pose: Pose, team: Team) -> Errand:
        supervisor, senses = self._supervisor, self._supervisor.senses
        dock_m = supervisor.fleet.floor.docks_m[dock]
        errand = self.go(goal, dock_m, DOCK_RADIUS_M / 2, f"dock {dock + 1}", pose, team)
        if errand.stage == "finding no clear way to":
            supervisor.navigator.bar(dock, goal.time_s)
        if errand.stage != "at" or senses.battery.value.charging or not senses.localiser.other:
            self._uncharged_s = goal.time_s
        elif goal.time_s - self._uncharged_s > UNCHARGED_S:  # So it is not where it thinks.
            senses.localiser.prefer_other()
            self._uncharged_s = goal.time_s
        return errand

    def go(
        self, goal: Goal, to_m: Point, within_m: float, name: str, pose: Pose, team: Team
    ) -> Errand:
        supervisor, there = self._supervisor, math.dist(pose[:2], to_m) < within_m
        docked = there and (
            supervisor.mission.claim.dock is not None or supervisor.senses.battery.value.charging
        )
        if not docked and (yielding := self.make_way(goal, there, pose, team)):
            return yielding
        if there:
            return Errand("at", name)
        goal.target_m, found = supervisor.navigator.waypoint_m(pose, to_m, team, goal.time_s)
        goal.task = "go"
        return Errand("going to" if found else "finding no clear way to", name)

    def make_way(self, goal: Goal, idle: bool, pose: Pose, team: Team) -> Errand | None:
        """None if nobody needs it to."""
        supervisor = self._supervisor
        way, me = supervisor.right_of_way, team.by_name.get(supervisor.name)
        if not (me and (team.asking or way.whom)):
            return None
        if not (to_m := way.lay_by_m(me, idle or supervisor.member.hidden, team, goal.time_s)):
            return None
        goal.task, goal.target_mps = "wait", (0.0, 0.0)
        if math.dist(pose[:2], to_m) > AT_LAY_BY_M:
            goal.target_m = supervisor.navigator.waypoint_m(pose, to_m, team, goal.time_s)[0]
            goal.task = "go"
        return Errand("making way for", way.whom)
