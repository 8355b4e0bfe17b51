"""Notices a robot that is getting nowhere, and has it or another back off."""

import math

from packhunt.core.messages import Report
from packhunt.needs.progress import Progress
from packhunt.readings import Floats, Point, Pose
from packhunt.team.neighbours import Team
from packhunt.team.ranking import negotiation_order

STUCK_S = 5.0
PROGRESS_M = 0.3
CROWDED_M = 0.45
NEIGHBOUR_M = 1.0
BACK_OFF_M = 0.7
BACK_OFF_S = 6.0
# Each try leaves at another angle, so that the same standoff is not walked into again.
TRY_ANGLES_RAD = (-0.8, 0.8, 0.0)


class Deadlock:
    def __init__(self) -> None:
        self.stuck = False
        self._progress = Progress(PROGRESS_M)
        self._refuge_m, self._until_s = (0.0, 0.0), -math.inf
        self._tries = 0

    def refuge_m(
        self, pose: Pose, arrived: bool, nearby: Floats, me: Report | None, team: Team, now_s: float
    ) -> Point | None:
        """Where to go instead of to its goal, if anywhere.

        `now_s` runs only as fast as the robot is allowed to drive.
        """
        here_m = pose[:2]
        backing_off = self._until_s - BACK_OFF_S <= now_s < self._until_s
        waited_s = self._progress.waited_s(here_m, now_s, arrived or backing_off)
        if backing_off and not arrived:
            return self._refuge_m
        self.stuck = waited_s > STUCK_S and bool(
            close := [t for t in nearby.tolist() if math.dist(t[:2], here_m) - t[2] < CROWDED_M]
        )
        if not self.stuck or me is None:
            return None
        # The last in the negotiation order yields; if that does not help, so does everyone.
        jam = [
            r for r in team.live if r and r.stuck and math.dist(r.position_m, here_m) < NEIGHBOUR_M
        ]
        last = max([me, *jam], key=negotiation_order)
        if waited_s < (STUCK_S + 0.5 if last.name == me.name else 2 * STUCK_S + BACK_OFF_S):
            return None
        away_x, away_y = (sum(here_m[axis] - thing[axis] for thing in close) for axis in (0, 1))
        way_rad = math.atan2(away_y, away_x) + TRY_ANGLES_RAD[self._tries % len(TRY_ANGLES_RAD)]
        self._refuge_m = (
            here_m[0] + BACK_OFF_M * math.cos(way_rad),
            here_m[1] + BACK_OFF_M * math.sin(way_rad),
        )
        self._until_s = now_s + BACK_OFF_S
        self._tries += 1
        return self._refuge_m
