"""One robot's way to a point: round the map, robots that cannot move, and what its lidar finds."""

import math
from collections import deque
from collections.abc import Collection
from itertools import islice

import numpy as np

from packhunt.core.shapes import RADIUS, X, Y, distance
from packhunt.floor.routes import BERTH_M, NO_SHAPES, is_clear, route_length_m
from packhunt.readings import Floats, Point, Pose
from packhunt.scenario.fleet import Fleet, Member
from packhunt.senses.senses import Senses
from packhunt.team.neighbours import NOWHERE_M, Neighbours, Team

LOOK_PERIOD_S = 0.5
AHEAD_POINTS = 30
# Returns further than this from the map and from every robot are of something new.
EXPLAINED_M = 0.12
FOUND_CELL_M, FOUND_S, MOST_FOUND = 0.1, 120.0, 2000
BARRED_S = 15.0
DETOUR_M = 0.75
IDLE_MPS = 0.02
# Whatever holds a robot up for this long, it looks for a way that avoids the spot.
STALLED_S, PROGRESS_M, STALL_AHEAD_M, MOST_STALLS = 3.0, 0.15, 0.45, 8


def _furthest_in_sight(
    here_m: Point, route: list[Point], shapes: Floats, room_m: float
) -> Point | None:
    ahead = reversed(route[:AHEAD_POINTS])
    return next((m for m in ahead if is_clear(shapes, here_m, m, room_m + BERTH_M / 2)), None)


def _dots(points_m: Collection[Point]) -> Floats:
    dots = np.zeros((len(points_m), 5))
    dots[:, [X, Y]], dots[:, RADIUS] = np.reshape(list(points_m), (-1, 2)), 0.02
    return dots


class Navigator:
    def __init__(
        self, fleet: Fleet, member: Member, senses: Senses, neighbours: Neighbours
    ) -> None:
        self._docks_m, self._senses, self._discs = fleet.floor.docks_m, senses, neighbours.discs
        self._me = fleet.index[member.name]
        self._mapped = fleet.floor.routes(fleet.room_m(member))
        self._found_s: dict[tuple[int, int], float] = {}
        self._barred_s: dict[int, float] = {}
        self._to_m, self._looked_s = (math.inf, math.inf), -math.inf
        self._route: list[Point] | None = None
        self._waypoint_m, self._shuns = self._to_m, True
        self._stalls_m = deque[Point](maxlen=MOST_STALLS)
        self._least_left_m, self._gained_s = math.inf, 0.0
        self._stalled_s = -math.inf

    def waypoint_m(self, pose: Pose, to_m: Point, team: Team, now_s: float) -> Point | None:
        """What to head for next. None if there is no way."""
        if to_m != self._to_m or not 0 <= now_s - self._looked_s < LOOK_PERIOD_S:
            self._note_returns(pose, now_s)
            if to_m != self._to_m or now_s - self._looked_s > STALLED_S:
                self._route, self._least_left_m = None, math.inf
                self._stalls_m.clear()
            here_m, room_m = pose[:2], self._mapped.room_m
            self._watch_progress(here_m, now_s)
            solid, shunned = np.vstack([self._standing(team), self._found()]), self._shunned(team)
            known = self._mapped.shapes, solid
            if not self._follow(here_m, np.vstack([*known, *[shunned] * self._shuns]), room_m):
                for more in (shunned, NO_SHAPES) if len(shunned) else (shunned,):
                    self._route = self._mapped.among(np.vstack([solid, more])).route(here_m, to_m)
                    self._shuns = more is shunned
                    if self._route:
                        break
                self._follow(here_m, np.vstack([*known, more]), room_m)
            self._to_m, self._looked_s = to_m, now_s
        return self._waypoint_m if self._route else None

    def detour_m(self, here_m: Point, to_m: Point) -> Point | None:
        """What to head for, if the map's way to a moving point is far from straight."""
        routes = self._mapped
        if is_clear(routes.shapes, here_m, to_m, 0.01):
            return None
        to_m = round(to_m[0] * 2) / 2, round(to_m[1] * 2) / 2  # So that one plan serves a while.
        if not (route := routes.route(here_m, to_m)):
            return None
        if route_length_m(here_m, route) < 1.1 * math.dist(here_m, to_m) + DETOUR_M:
            return None
        return _furthest_in_sight(here_m, route, routes.shapes, routes.room_m) or route[:4][-1]

    def is_held_up(self, now_s: float) -> bool:
        return 0 <= now_s - self._stalled_s < STALLED_S

    def bar(self, dock: int, now_s: float) -> None:
        """It has found no way to that dock."""
        self._barred_s[dock] = now_s

    def barred_docks(self, team: Team, now_s: float) -> tuple[int, ...]:
        standing, room_m = self._standing(team), self._mapped.room_m
        return tuple(
            dock
            for dock, dock_m in enumerate(self._docks_m)
            if now_s - self._barred_s.get(dock, -math.inf) < BARRED_S
            or distance(standing, *dock_m) < room_m
        )

    def furthest_dock_m(self, pose: Pose, barred: tuple[int, ...]) -> float:
        """By the map's routes."""
        docks_m = [dock_m for dock, dock_m in enumerate(self._docks_m) if dock not in barred]
        lengths_m = [self._mapped.length_m(pose[:2], dock_m) for dock_m in docks_m]
        straight_m = [math.dist(pose[:2], dock_m) for dock_m in self._docks_m]
        return max(filter(math.isfinite, lengths_m + straight_m))

    def _follow(self, here_m: Point, shapes: Floats, room_m: float) -> bool:
        """Moves the waypoint on along the route. False if the route is blocked, or left."""
        if not (route := self._route):
            return False
        if is_clear(shapes, here_m, route[-1], room_m + BERTH_M / 2):
            del route[:-1]
        nearest = min(range(len(route)), key=lambda point: math.dist(route[point], here_m))
        del route[:nearest]
        in_sight_m = _furthest_in_sight(here_m, route, shapes, room_m)
        self._waypoint_m = in_sight_m or route[:4][-1]
        ahead = route[3:AHEAD_POINTS]
        return bool(in_sight_m) and all(distance(shapes, *at_m) > room_m - 0.05 for at_m in ahead)

    def _watch_progress(self, here_m: Point, now_s: float) -> None:
        if not (route := self._route):
            return
        left_m = route_length_m(here_m, route)
        if left_m < self._least_left_m - PROGRESS_M:
            self._least_left_m, self._gained_s = left_m, now_s
        elif now_s - self._gained_s > STALLED_S:
            ahead = (m for m in route[:-1] if math.dist(m, here_m) > STALL_AHEAD_M)
            self._stalls_m.extend(islice(ahead, 1))
            self._route, self._least_left_m, self._stalled_s = None, math.inf, now_s

    def _shunned(self, team: Team) -> Floats:
        """What may yet give way, and is gone round if there is another route."""
        idle = (j for j, r in enumerate(team.live) if r and abs(r.twist.speed_mps) < IDLE_MPS)
        discs = self._discs[[2 * j for j in idle if j != self._me]]
        return np.vstack([discs[discs[:, X] < NOWHERE_M], _dots(self._stalls_m)])

    def _standing(self, team: Team) -> Floats:
        robots = (j for j, r in enumerate(team.live) if r is None or r.state == "stopped")
        discs = self._discs[[2 * j + k for j in robots if j != self._me for k in (0, 1)]]
        return discs[discs[:, X] < NOWHERE_M]

    def _note_returns(self, pose: Pose, now_s: float) -> None:
        found_s, senses = self._found_s, self._senses
        at = (senses.returns.shapes[:, :2] - senses.on_trail[:2]) @ (1, 1j)
        at = at * np.exp(1j * (pose.yaw_rad - senses.on_trail.yaw_rad)) + complex(*pose[:2])
        cells = {(round(p.real / FOUND_CELL_M), round(p.imag / FOUND_CELL_M)) for p in at.tolist()}
        others = np.delete(self._discs, [2 * self._me, 2 * self._me + 1], axis=0)
        for cell in cells if senses.localiser.other is None else ():
            x_m, y_m = cell[0] * FOUND_CELL_M, cell[1] * FOUND_CELL_M
            if (
                min(distance(self._mapped.shapes, x_m, y_m), distance(others, x_m, y_m))
                > EXPLAINED_M
            ):
                found_s.pop(cell, None)
                found_s[cell] = now_s
        while found_s and (
            len(found_s) > MOST_FOUND or now_s - next(iter(found_s.values())) > FOUND_S
        ):
            del found_s[next(iter(found_s))]

    def _found(self) -> Floats:
        return _dots([(i * FOUND_CELL_M, j * FOUND_CELL_M) for i, j in self._found_s])
