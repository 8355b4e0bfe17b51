"""A prey's mind where it goes by routes: twice a second, the place that it makes for."""

import math

import numpy as np
from numpy.typing import NDArray

from packhunt.core.messages import Report
from packhunt.hunt.evasion import STYLES, flee
from packhunt.hunt.features import AIM_PERIOD_S, is_due
from packhunt.hunt.race import find_danger, prey_room
from packhunt.hunt.races import Races
from packhunt.hunt.users import PreyView, users_names, users_point
from packhunt.readings import Point
from packhunt.scenario.pursuit import PursuitScenario, Robot

# A random prey's next place is at most this far, and it gives one up after twice the drive.
WANDER_M, ARRIVED_M = 3.0, 0.2


class Evader:
    def __init__(self, scenario: PursuitScenario, robot: Robot, seed: int) -> None:
        self._races, self._ground, self._behaviour = (
            Races(scenario),
            scenario.ground,
            scenario.behaviour,
        )
        self._floor = scenario.arena.floor.routes(scenario.room_m(robot))
        self._speeds_mps = scenario.speed_limit_mps(robot), scenario.predator_speed_mps
        self._rng = np.random.default_rng([seed, scenario.prey.index(robot)])
        self._aimed_s = self._drawn_s = -math.inf
        self._target_m, self._refuge, self._goal = (0.0, 0.0), -1, None
        if self._behaviour.endswith(".py"):
            # With `act` in its place, its pilot drives the wheels and needs no route.
            goal = users_names(self._behaviour).get("goal")
            self._goal = goal if callable(goal) else lambda view: view.position_m

    def target_m(self, me: Report, predators: list[Report], hunt_s: float) -> Point:
        """Raises UsersError."""
        if is_due(self._aimed_s, hunt_s, AIM_PERIOD_S):
            self._target_m, self._aimed_s = self._aim_m(me, predators, hunt_s), hunt_s
        return self._target_m

    def _aim_m(self, me: Report, predators: list[Report], hunt_s: float) -> Point:
        if self._goal:
            places_m = [report.position_m for report in predators]
            view = PreyView(hunt_s, me.position_m, places_m, *self._speeds_mps, self._floor)
            return users_point(self._goal, view)
        race, routes = self._races.enter(me, predators), self._ground.routes
        if self._behaviour in STYLES:
            at_m, self._refuge = self._races.call(flee, STYLES[self._behaviour], self._refuge)
            return at_m
        ways_m = routes.table_m[race.nodes[0]]
        if self._behaviour == "paper":
            node = self._nearest_edge(ways_m)
        else:
            due_s = 2 * WANDER_M / self._speeds_mps[0]
            if (
                0 <= hunt_s - self._drawn_s < due_s
                and math.dist(me.position_m, self._target_m) > ARRIVED_M
            ):
                return self._target_m
            node = int(self._rng.choice(np.flatnonzero(ways_m <= WANDER_M)))
            self._drawn_s = hunt_s
        return tuple(routes.places_m[node].tolist())

    def _nearest_edge(self, ways_m: NDArray[np.float32]) -> int:
        """Of the floor's four, where it can be first; or else any place where it can."""
        self._races.call(find_danger)
        room, nodes = (
            self._races.race.room[: self._races.call(prey_room, 0.0)],
            self._ground.nodes,
        )
        places_m = self._ground.routes.places_m
        low_m, high_m = places_m[nodes].min(axis=0), places_m[nodes].max(axis=0)
        inside_m = np.minimum(places_m[room] - low_m, high_m - places_m[room]).min(axis=1)
        return int(room[(2 * inside_m + ways_m[room]).argmin()])
