"""The mind of a predator that is not told where the prey is: what to hunt, or where to look."""

import math
from random import Random

import numpy as np

from packhunt.core.messages import Report, Search
from packhunt.hunt.belief import Belief
from packhunt.hunt.quarry import COAST_S, Quarry
from packhunt.hunt.suspects import Suspects
from packhunt.hunt.tracks import Tracks
from packhunt.needs.progress import Progress
from packhunt.needs.supervisor import Supervisor
from packhunt.readings import Point, Pose, Twist
from packhunt.scenario.pursuit import PursuitScenario
from packhunt.team.neighbours import Team

FUSE_PERIOD_S, BELIEF_PERIOD_S, PLAN_PERIOD_S = 0.1, 0.5, 1.0
# A place is worth the belief in view from it, for its distance plus this. Its own counts for more.
NEARNESS_M, LOYALTY = 2.5, 1.3
TAKEN = 0.1
"""What is left of the belief that a teammate is on its way to see."""
# A prey that was lately seen is hunted where it probably is, if so much belief is that near it.
LIKELY, LIKELY_M, WARM_S = 0.5, 1.5, 20.0
ARRIVED_M, HELD_UP_S, SHUNNED_S = 0.3, 12.0, 60.0


class Searcher:
    def __init__(self, scenario: PursuitScenario, supervisor: Supervisor, seed: int) -> None:
        fleet, member, neighbours = supervisor.fleet, supervisor.member, supervisor.neighbours
        prey = fleet.member(scenario.prey[0].name)
        self.goal_m: Point | None = None
        """Where it is going to look."""
        self.prey: Report | None = None
        """As the prey would tell of itself, by the best guess."""
        self.is_seen = False
        self._supervisor, self._name, self._prey_name = supervisor, member.name, prey.name
        self._tracks = Tracks(fleet, member, prey, neighbours)
        self.quarry, self.belief = Quarry(neighbours, prey.body.top_speed_mps), Belief(scenario)
        self._ground, self._patrols = scenario.ground, scenario.search == "patrol"
        self._scenario, self._rng = scenario, Random(f"{seed} {member.name}")
        self._progress = Progress(ARRIVED_M)
        self.begin(-math.inf)

    def begin(self, now_s: float) -> None:
        """A new hunt."""
        self.belief.forget()
        self.goal_m = self.prey = self.quarry.last = None
        self._began_s = self._believed_s = now_s
        self._fused_s = self._planned_s = self._shown_s = -math.inf
        self._guess_m: Point | None = None
        self._suspects = Suspects(self._scenario)
        self._shunned_s = np.full(len(self.belief.chances), -math.inf)

    def look(self, team: Team, hunting: bool, now_s: float) -> Search:
        """Once a tick. Returns what to tell the team."""
        senses = self._supervisor.senses
        assert senses.blips
        # From a pose that is wrong, teammates would be taken for the prey.
        if (pose := senses.localiser.pose) and not senses.fault(now_s):
            self._tracks.update(senses.blips, pose[:2], team)
        if not hunting:
            return Search(self._tracks.told(now_s))
        if not 0 <= now_s - self._fused_s < FUSE_PERIOD_S - 1e-6:
            self._fused_s = now_s
            self.quarry.update(now_s)
            if not 0 <= now_s - self._believed_s < BELIEF_PERIOD_S - 1e-6:
                self._believe(team, now_s)
            self.prey = self._guess(team, now_s)
        shades = None
        if now_s - self._shown_s >= PLAN_PERIOD_S and self._name == min(team.by_name, default=""):
            self._shown_s, shades = now_s, self.belief.shades()
        return Search(
            self._tracks.told(now_s), self.prey.position_m if self.prey else self.goal_m, shades
        )

    def plan(self, here_m: Point, team: Team, now_s: float, paced_s: float) -> Point:
        """Where to look next."""
        belief, goal_m = self.belief, self.goal_m
        resumed = not 0 <= now_s - self._planned_s < 2 * PLAN_PERIOD_S
        if goal_m and not resumed and now_s - self._planned_s < PLAN_PERIOD_S:
            return goal_m
        self._planned_s, table_m = now_s, self._ground.routes.table_m
        there = goal_m is not None and math.dist(here_m, goal_m) < ARRIVED_M
        held_up = self._progress.waited_s(here_m, paced_s, resumed or there) > HELD_UP_S
        if goal_m and held_up:  # Perhaps by a door that is shut.
            self._progress.waited_s(here_m, paced_s, excused=True)
            self._shunned_s[belief.seen_from(belief.node(goal_m))] = now_s + SHUNNED_S
        if self._patrols:
            if goal_m and not (there or held_up or resumed):
                return goal_m
            node = self._rng.choice(self._ground.nodes)
        else:
            ways_m, left = table_m[belief.node(here_m)], belief.chances.astype(np.float32)
            for name, mate in team.by_name.items():
                if name != self._name and mate.search and mate.search.goal_m:
                    theirs = belief.node(mate.search.goal_m)
                    if (table_m[belief.node(mate.position_m), theirs], name) < (
                        ways_m[theirs],
                        self._name,
                    ):
                        left[belief.seen_from(theirs)] *= TAKEN
            worths = (belief.views @ left) / (ways_m + NEARNESS_M) * (self._shunned_s < now_s)
            if goal_m and not there:
                worths[belief.node(goal_m)] *= LOYALTY
            node = self._ground.nodes[worths[self._ground.nodes].argmax()]
        self.goal_m = x_m, y_m = tuple(self._ground.routes.places_m[node].tolist())
        return x_m, y_m

    def _believe(self, team: Team, now_s: float) -> None:
        belief, routes = self.belief, self._ground.routes
        seconds, self._believed_s = min(abs(now_s - self._believed_s), 4 * BELIEF_PERIOD_S), now_s
        if seen_m := self.quarry.seen_m(now_s, COAST_S):
            belief.find(seen_m)
            self._guess_m = seen_m
            return
        reports = list(team.by_name.values())
        belief.advance(
            seconds, [r.position_m for r in reports], [r.state != "ready" for r in reports]
        )
        near = routes.table_m[belief.chances.argmax()] < LIKELY_M
        self._guess_m, is_warm = None, not self._patrols and self.quarry.seen_m(now_s, WARM_S)
        if (share := belief.chances[near].sum()) > LIKELY and is_warm:
            middle_m = belief.chances[near] @ routes.places_m[near] / share
            places_m = routes.places_m[near]
            self._guess_m = tuple(places_m[np.hypot(*(places_m - middle_m).T).argmin()].tolist())

    def _guess(self, team: Team, now_s: float) -> Report | None:
        last, (x_mps, y_mps) = self.quarry.last, (0.0, 0.0)
        seen_m = self.quarry.seen_m(now_s, COAST_S)
        self.is_seen = seen_m is not None
        if seen_m and last:
            x_mps, y_mps = last.velocity_mps
        self._suspects.note(self.quarry.standing)
        unseen_s = now_s - (last.seen_s if last else self._began_s)
        if not (at_m := seen_m or self._guess_m or self._suspects.next_m(team, unseen_s, now_s)):
            return None
        pose, twist = Pose(*at_m, math.atan2(y_mps, x_mps)), Twist(math.hypot(x_mps, y_mps), 0.0)
        return Report(self._prey_name, now_s, "ready", pose, twist=twist)
