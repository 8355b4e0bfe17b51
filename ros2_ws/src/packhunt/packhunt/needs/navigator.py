"""One robot's way to a point: round the map, robots that cannot move, and what its lidar finds.

The roadmap alone leads it while nothing else is known to be in the way. Otherwise it searches.
"""

import math
from collections import deque
from functools import cached_property

import numpy as np

from packhunt.core.shapes import RADIUS, X, Y, distance
from packhunt.floor.clearance import Clearance, is_clear
from packhunt.floor.routes import NO_SHAPES, Routes, route_length_m
from packhunt.needs.progress import Progress
from packhunt.needs.unmapped import DOT_M, Unmapped
from packhunt.readings import Floats, Point, Pose
from packhunt.scenario.fleet import Fleet, Member
from packhunt.senses.senses import Senses
from packhunt.team.neighbours import NOWHERE_M, Neighbours, Team

LOOK_PERIOD_S, RETRY_S, BARRED_S, MISLED_S = 0.5, 3.0, 15.0, 10.0
# A route serves until its goal has moved this far.
SAME_GOAL_M = 0.3
DETOUR_M = 0.75
# It is held up if it has not moved so far in the time that twice that takes, and this much more.
PROGRESS_M, STALLED_S = 0.2, 1.0
STALL_AHEAD_M, STALL_KEPT_S, MOST_STALLS, CROWD_M = 0.45, 20.0, 8, 1.2
# Held up, it takes a way round that is this much longer, and twice that each further time.
FIRST_DETOUR_M = 1.0
ASKS_S, WAY_M, WAY_STEP_M = 6.0, 4.0, 0.2


class Navigator:
    def __init__(
        self, fleet: Fleet, member: Member, senses: Senses, neighbours: Neighbours
    ) -> None:
        self.pace = 1.0
        """The share of its speed that it is allowed."""
        self.way_m: tuple[Point, ...] = ()
        """The start of its route, while it asks others to clear that."""
        self._fleet, self._member, self._senses = fleet, member, senses
        self._me, self._discs = fleet.index[member.name], neighbours.discs
        self._barred_s: dict[int, float] = {}
        self._to_m, self._looked_s, self._failed_s = (math.inf, math.inf), -math.inf, -math.inf
        self._answer, self._progress = (self._to_m, False), Progress(PROGRESS_M)
        self._route: Floats | None = None
        self._planned_m = self._to_m
        """Where the route first led. Its end follows the goal."""
        self._stalls = deque[tuple[float, Floats]](maxlen=MOST_STALLS)
        self._shunned = self._solid = NO_SHAPES
        self._checked_s = self._misled_s = -math.inf

    @cached_property
    def routes(self) -> Routes:
        return self._fleet.floor.routes(self._fleet.room_m(self._member))

    def waypoint_m(
        self, pose: Pose, to_m: Point, team: Team, now_s: float, slack_m: float = 0.0
    ) -> tuple[Point, bool]:
        """What to head for next, and whether that is a way to within `slack_m` of the point.

        With no way it still tries: what bars it may be only a guess at where a robot is.
        """
        if to_m != self._to_m or not 0 <= now_s - self._looked_s < LOOK_PERIOD_S - 1e-6:
            self._answer = self._look(pose, to_m, team, now_s, slack_m)
            self._to_m, self._looked_s = to_m, now_s
        return self._answer

    def detour_m(self, here_m: Point, to_m: Point, door_m: float) -> Point | None:
        """What to head for, if the map's way is far from straight, or has a gap under `door_m`."""
        routes, straight_m = self.routes, math.dist(here_m, to_m)
        far_round = 1.1 * straight_m + DETOUR_M < routes.distance_m(here_m, to_m) < math.inf
        if far_round or (
            door_m and not is_clear(routes.roadmap.clearance, here_m, to_m, door_m / 2, 0)
        ):
            return routes.ahead_m(here_m, to_m)[0]
        return None

    def is_misled(self, here_m: Point, to_m: Point, now_s: float) -> bool:
        """Whether the map's way there is shut, or lately was, so that its distances mislead."""
        if len(self._solid) and not 0 <= now_s - self._checked_s < RETRY_S:
            routes, self._checked_s = self.routes, now_s
            mapped, floor = routes.route(here_m, to_m), routes.among(self._solid)
            if mapped is not None and (floor.at(mapped) < routes.room_m).any():
                real = routes.route(here_m, routes.nearest_free_m(to_m, floor, CROWD_M), floor)
                most_m = route_length_m(here_m, mapped) + DETOUR_M
                if now_s < self._misled_s or (
                    real is not None and route_length_m(here_m, real) > most_m
                ):
                    self._misled_s = now_s + MISLED_S
        return now_s < self._misled_s

    def is_held_up(self, now_s: float) -> bool:
        return bool(self._stalls) and 0 <= now_s - self._stalls[-1][0] < ASKS_S

    def is_under_way(self, now_s: float) -> bool:
        return 0 <= now_s - self._looked_s < 2 * LOOK_PERIOD_S

    def bar(self, dock: int, now_s: float) -> None:
        """It has found no way to that dock."""
        self._barred_s[dock] = now_s

    def barred_docks(self, team: Team, now_s: float) -> tuple[int, ...]:
        standing, room_m = self._standing(team), self.routes.room_m
        return tuple(
            dock
            for dock, dock_m in enumerate(self._fleet.floor.docks_m)
            if now_s - self._barred_s.get(dock, -math.inf) < BARRED_S
            or distance(standing, *dock_m) < room_m
        )

    def furthest_dock_m(self, pose: Pose, barred: tuple[int, ...]) -> float:
        """By the map's routes."""
        docks_m, here_m = self._fleet.floor.docks_m, pose[:2]
        ways_m = [
            self.routes.distance_m(here_m, m) for n, m in enumerate(docks_m) if n not in barred
        ]
        return max(filter(math.isfinite, ways_m + [math.dist(here_m, m) for m in docks_m]))

    @cached_property
    def _unmapped(self) -> Unmapped:
        noise_m = self._member.pose.noise_m if self._member.pose else 0.0
        return Unmapped(self.routes.roadmap.clearance, self._discs, self._me, noise_m)

    def _look(
        self, pose: Pose, to_m: Point, team: Team, now_s: float, slack_m: float
    ) -> tuple[Point, bool]:
        here_m, routes, self.way_m = pose[:2], self.routes, ()
        solid = self._unmapped.shapes(self._senses, pose, now_s)
        if len(standing := self._standing(team)):
            solid = np.vstack([solid, standing])
        self._solid = solid
        stalled, by_map = self._has_stalled(here_m, to_m, now_s), routes.ahead_m(here_m, to_m)
        asks = self.is_held_up(now_s) or self._member.name in team.let_through
        if by_map[1] and not (len(solid) or asks or len(self._shunned)):
            self._route = None
            return by_map
        floor = routes.among(np.vstack([solid, self._shunned]))
        if slack_m:
            to_m = routes.nearest_free_m(to_m, floor, slack_m)
        if not self._still_leads(here_m, to_m, floor):
            floor, self._shunned = routes.among(solid) if len(self._shunned) else floor, NO_SHAPES
            self._plan(here_m, to_m, floor, now_s)
        if stalled:
            floor = self._try_detour(here_m, to_m, solid, team, now_s) or floor
        if (route := self._route) is None:
            return by_map[0], False
        if asks:
            step = round(WAY_STEP_M / floor.cell_m) or 1
            way_m = route[(len(route) - 1) % step :: step][: round(WAY_M / WAY_STEP_M)]
            self.way_m = tuple(map(tuple, way_m.round(2).tolist()))
        row = routes.in_sight(here_m, route, floor)
        return tuple(route[row if row >= 0 else min(3, len(route) - 1)].tolist()), True

    def _has_stalled(self, here_m: Point, to_m: Point, now_s: float) -> bool:
        resumed, stalls = not self.is_under_way(now_s), self._stalls
        while stalls and (resumed or now_s - stalls[0][0] > STALL_KEPT_S):
            stalls.popleft()
        waited_s = self._progress.waited_s(
            here_m, now_s, resumed or math.dist(here_m, to_m) < PROGRESS_M
        )
        if waited_s < STALLED_S + 2 * PROGRESS_M / (
            self._member.speed_limit_mps * max(self.pace, 0.05)
        ):
            return False
        self._progress.waited_s(here_m, now_s, excused=True)
        stalls.append((now_s, NO_SHAPES))
        return True

    def _still_leads(self, here_m: Point, to_m: Point, floor: Clearance) -> bool:
        """Whether the route does. It drops the part that is behind."""
        if (route := self._route) is None or math.dist(self._planned_m, to_m) > SAME_GOAL_M:
            return False
        aside_m = np.hypot(*(route - here_m).T)
        self._route = route = route[aside_m.argmin() :]
        route[-1] = to_m
        blocked = (floor.at(route[4:-2]) < self.routes.room_m - floor.cell_m / 2).any()
        return (
            not blocked
            and aside_m.min() < SAME_GOAL_M
            and self.routes.in_sight(here_m, route, floor) >= 0
        )

    def _plan(self, here_m: Point, to_m: Point, floor: Clearance, now_s: float) -> None:
        """A search that fails has looked at much of the floor, so it is not repeated at once."""
        same_goal = math.dist(to_m, self._to_m) < CROWD_M
        if self._route is not None or not (same_goal and 0 <= now_s - self._failed_s < RETRY_S):
            self._route, self._planned_m = self.routes.route(here_m, to_m, floor), to_m
            self._failed_s = now_s if self._route is None else -math.inf

    def _try_detour(
        self, here_m: Point, to_m: Point, solid: Floats, team: Team, now_s: float
    ) -> Clearance | None:
        """Round the robots that are near, or with none, round the spot where it is held up."""
        if (route := self._route) is None:
            return None
        crowd = self._discs_of([j for j, report in enumerate(team.live) if report])
        crowd = np.vstack([crowd, self._discs[2 * len(team.live) :]])
        crowd = crowd[np.hypot(*(crowd[:, [X, Y]] - here_m).T) < CROWD_M]
        beyond_m = route[:-1][np.hypot(*(route[:-1] - here_m).T) > STALL_AHEAD_M][:1]
        if len(beyond_m) and (not len(crowd) or len(self._stalls) > 2):
            mark = np.zeros((1, 5))
            mark[0, [X, Y]], mark[0, RADIUS] = beyond_m[0], DOT_M
            self._stalls[-1] = now_s, mark
        shunned = np.vstack([crowd, *(mark for _, mark in self._stalls)])
        detour = self.routes.route(
            here_m, to_m, floor := self.routes.among(np.vstack([solid, shunned]))
        )
        most_m = route_length_m(here_m, route) + FIRST_DETOUR_M * 2 ** (len(self._stalls) - 1)
        if detour is None or route_length_m(here_m, detour) > most_m:
            return None
        self._route, self._shunned, self._planned_m = detour, shunned, to_m
        return floor

    def _standing(self, team: Team) -> Floats:
        return self._discs_of(
            [j for j, r in enumerate(team.live) if r is None or r.state == "stopped"]
        )

    def _discs_of(self, robots: list[int]) -> Floats:
        if not (rows := [2 * j + k for j in robots if j != self._me for k in (0, 1)]):
            return NO_SHAPES
        discs = self._discs[rows]
        return discs[discs[:, X] < NOWHERE_M]
