"""Notices a robot that is getting nowhere, and has it or another back off."""

import math
from collections.abc import Sequence

from packhunt.core.messages import Report
from packhunt.readings import Floats, Point, Pose
from packhunt.team.neighbours import Team
from packhunt.team.ranking import negotiation_order

STUCK_S = 5.0
# More than a robot covers by dithering from side to side.
PROGRESS_M = 0.3
CROWDED_M = 0.45
NEIGHBOUR_M = 1.0
BACK_OFF_M = 0.7
BACK_OFF_S = 6.0
# Each try leaves at another angle, so that the same standoff is not walked into again.
TRY_ANGLES_RAD = (-0.8, 0.8, 0.0)
IN_THE_WAY_M, GIVE_WAY_S = 1.4, 15.0


class Deadlock:
    def __init__(self) -> None:
        self.stuck = False
        self._mark_m, self._mark_s = (math.inf, math.inf), 0.0
        self._refuge_m, self._until_s = (0.0, 0.0), -math.inf
        self._tries = 0

    def refuge_m(
        self, pose: Pose, arrived: bool, nearby: Floats, me: Report | None, team: Team, now_s: float
    ) -> Point | None:
        """Where to go instead of to its goal, if anywhere.

        `now_s` runs only as fast as the robot is allowed to drive.
        """
        here_m = pose[:2]
        if self._until_s - BACK_OFF_S <= now_s < self._until_s and not arrived:
            return self._refuge_m
        if arrived or math.dist(here_m, self._mark_m) > PROGRESS_M or now_s < self._mark_s:
            self._mark_m, self._mark_s = here_m, now_s
        waited_s = now_s - self._mark_s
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
        self._until_s = self._mark_s = now_s + BACK_OFF_S
        self._tries += 1
        return self._refuge_m


class RightOfWay:
    """A robot with nothing to do clears off for one that is held up on its way to a dock."""

    def __init__(self, docks_m: Sequence[Point]) -> None:
        self._docks_m, self._whom, self._asked_s = docks_m, "", -math.inf
        self._cornered_s = -math.inf

    def given(self, pose: Pose, team: Team, now_s: float) -> tuple[str, Point] | None:
        """To whom, and where to go."""
        here_m = pose[:2]
        if 0 <= now_s - self._cornered_s < GIVE_WAY_S:
            return None
        for report in team.live:
            held_up = report and report.stuck and report.claim.dock is not None
            if report and held_up and math.dist(report.position_m, here_m) < IN_THE_WAY_M:
                self._whom, self._asked_s = report.name, now_s
        if not 0 <= now_s - self._asked_s < GIVE_WAY_S:
            return None
        other = team.by_name.get(self._whom)
        if not other or other.claim.dock is None or not 0 <= other.claim.dock < len(self._docks_m):
            return None
        (x_m, y_m), (from_x_m, from_y_m) = here_m, other.position_m
        way_rad = math.atan2(y_m - from_y_m, x_m - from_x_m)
        out_m = max(0.0, IN_THE_WAY_M - math.dist(here_m, other.position_m))
        to_m = x_m + out_m * math.cos(way_rad), y_m + out_m * math.sin(way_rad)
        dock_m = self._docks_m[other.claim.dock]
        if math.dist(to_m, dock_m) < min(NEIGHBOUR_M, math.dist(here_m, dock_m)):
            self._cornered_s = now_s  # It would be herded onto the very dock.
            return None
        return self._whom, to_m
