"""A predator's mind under the rule of reach: it picks a tactic, and finds where that leads."""

import math

from packhunt.core.messages import Report
from packhunt.hunt.race import PREY, TOP_MPS, X_MPS, Y_MPS, rank_of
from packhunt.hunt.races import Races
from packhunt.hunt.tacticians import Choice, make_tactician
from packhunt.hunt.tactics import AIM_PERIOD_S, CHASE, CHOICE_PERIOD_S, aim
from packhunt.hunt.users import PredatorView, users_point
from packhunt.readings import Point
from packhunt.scenario.pursuit import PursuitScenario, Robot


class Stalker:
    def __init__(self, scenario: PursuitScenario, robot: Robot) -> None:
        self.choice = Choice(CHASE)
        self._races, self._tactician = Races(scenario), make_tactician(scenario)
        self._floor = scenario.arena.floor.routes(scenario.room_m(robot))
        self._aimed_s = self._chosen_s = -math.inf
        self._target_m = self.prey_m = (0.0, 0.0)
        """Where the prey was when it last aimed."""

    def target_m(self, me: Report, prey: Report, mates: list[Report], hunt_s: float) -> Point:
        """Raises UsersError."""
        if 0 <= hunt_s - self._aimed_s < AIM_PERIOD_S - 1e-6:
            return self._target_m
        pack = sorted([me, *mates], key=lambda report: report.name)  # As each of them has it.
        self._races.enter(prey, pack)
        row = 1 + pack.index(me)
        if not 0 <= hunt_s - self._chosen_s < CHOICE_PERIOD_S - 1e-6:
            self.choice = self._tactician(self._races, row, self._view(row, pack, hunt_s))
            self._chosen_s = hunt_s
        if callable(tactic := self.choice.tactic):
            self._target_m = users_point(tactic, self._view(row, pack, hunt_s))
        else:
            self._target_m = self._races.call(aim, row, tactic)
        self._aimed_s, self.prey_m = hunt_s, prey.position_m
        return self._target_m

    def _view(self, row: int, pack: list[Report], hunt_s: float) -> PredatorView:
        race, places_m = self._races.race, [report.position_m for report in pack]
        prey = race.robots[PREY].tolist()
        return PredatorView(
            hunt_s,
            places_m.pop(row - 1),
            places_m,
            int(rank_of(race, row)),
            (prey[0], prey[1]),
            (prey[X_MPS], prey[Y_MPS]),
            float(race.robots[row, TOP_MPS]),
            prey[TOP_MPS],
            self._floor,
        )
