"""A predator's mind under the rule of reach: it picks a tactic, and finds where that leads."""

import math
from random import Random

from packhunt.core.messages import Report
from packhunt.hunt.features import AIM_PERIOD_S, CHASE, CHOICE_PERIOD_S, TACTICS, is_due, one_hot
from packhunt.hunt.outlook import outlook
from packhunt.hunt.policies import picks_by_memory
from packhunt.hunt.race import PREY, TOP_MPS, X_MPS, Y_MPS, rank_of
from packhunt.hunt.races import Races
from packhunt.hunt.tacticians import Choice, learned, unlearned
from packhunt.hunt.tactics import aim
from packhunt.hunt.tactics_learning import TacticsLearner
from packhunt.hunt.tactics_team import team_named
from packhunt.hunt.users import PredatorView, users_point
from packhunt.readings import Point
from packhunt.scenario.pursuit import PursuitScenario, Robot


class Stalker:
    def __init__(self, scenario: PursuitScenario, robot: Robot, seed: int) -> None:
        self.choice, self.exploration = Choice(CHASE), 0.0
        self.told: tuple[int, int, int] | None = None
        """The choice as its reports give it."""
        self.learner: TacticsLearner | None = None
        self._races, self._rng, self._turn = Races(scenario), Random(f"{seed} {robot.name}"), 0
        self.tactician = unlearned(scenario.policy, self._rng, scenario.limit_s)
        if picks_by_memory(scenario.policy):
            team = team_named(scenario.policy, own=scenario.learning.enabled)
            self.tactician = learned(team)
            team.values(0)  # So that no control tick waits for the compiler.
            if scenario.learning.enabled:
                self.learner = TacticsLearner(robot.name, team, scenario.learning)
        self._floor = scenario.arena.floor.routes(scenario.room_m(robot))
        self._seen = 0
        self._aimed_s = self._chosen_s = -math.inf
        self._target_m = self.prey_m = (0.0, 0.0)
        """Where the prey was when it last aimed."""

    def target_m(self, me: Report, prey: Report, mates: list[Report], hunt_s: float) -> Point:
        """Raises UsersError."""
        if me.claim.target != prey.name:  # Claims are a tick old, so each would seem alone.
            self.choice, self.told, self._chosen_s = Choice(CHASE), None, -math.inf
            self._aimed_s, self.prey_m = -math.inf, prey.position_m
            return self.prey_m
        if not is_due(self._aimed_s, hunt_s, AIM_PERIOD_S):
            return self._target_m
        pack = sorted([me, *mates], key=lambda report: report.name)  # As each of them has it.
        self._races.enter(prey, pack)
        row = 1 + pack.index(me)
        if is_due(self._chosen_s, hunt_s, CHOICE_PERIOD_S):
            self._seen = self._races.call(outlook, row)
            self._choose(self._seen, self._view(row, pack, hunt_s))
            self._chosen_s = hunt_s
        if callable(tactic := self.choice.tactic):
            self._target_m = users_point(tactic, self._view(row, pack, hunt_s))
        else:
            self._target_m = self._races.call(aim, row, tactic)
        self._aimed_s, self.prey_m = hunt_s, prey.position_m
        return self._target_m

    def _choose(self, seen: int, view: PredatorView) -> None:
        self._turn += 1
        if self.tactician:
            self.choice = self.tactician(seen, view)
        if self.learner and self._rng.random() < self.exploration:
            self.choice = Choice(self._rng.randrange(len(TACTICS)), "to see what comes of it")
        tactic = self.choice.tactic
        self.told = None if callable(tactic) else (self._turn, seen, tactic)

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
            one_hot(self._seen),
        )
