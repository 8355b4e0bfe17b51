"""The hunt as a supervisor's mission: from a robot's claim to its pilot's goal."""

import math
from typing import TYPE_CHECKING

from packhunt.core.inputs import Input
from packhunt.core.messages import NO_CLAIM, Intent, Report
from packhunt.hunt.capture import FourSides
from packhunt.hunt.closing import STALEMATE_S, Closing
from packhunt.hunt.errands import Errand, Errands
from packhunt.hunt.minds import evader_for, stalker_for
from packhunt.hunt.packs import Packs
from packhunt.hunt.sides import Sides
from packhunt.hunt.users import UsersError
from packhunt.messages import Goal, HuntState
from packhunt.needs.deadlock import Deadlock
from packhunt.needs.hierarchy import Feature, Ruling
from packhunt.needs.mission import Mission
from packhunt.needs.progress import Progress
from packhunt.needs.supervisor import Supervisor
from packhunt.readings import CONTROL_PERIOD_S, Pose
from packhunt.scenario.fleet import Fleet
from packhunt.scenario.pursuit import PursuitScenario
from packhunt.senses.surroundings import Surroundings
from packhunt.team.negotiation import Negotiation
from packhunt.team.neighbours import Team

if TYPE_CHECKING:
    from packhunt.hunt.search import Searcher

REFEREE_TIMEOUT_S = 1.0
AT_POST_M = 0.15
AT_START_M = 0.04
# A tactic's place may be this far from the nearest at which the robot fits.
SLACK_M = 0.8
# A predator this near its prey gives way to nobody, and is not stuck, unless that lasts.
AT_PREY_M = 0.2
_NO_HUNT = HuntState(0.0, 0, "over")


def negotiation_for(scenario: PursuitScenario, fleet: Fleet, name: str = "") -> Negotiation:
    """For that robot, or for all of them."""
    rule = scenario.rule
    roles = Sides(scenario, rule) if isinstance(rule, FourSides) else Packs(scenario)
    return Negotiation(fleet, roles, works=bool(name) and fleet.member(name).works)


class Hunt(Mission):
    """One robot's part. Robots that cannot miss a message may share a negotiation."""

    features = (
        Feature("whole_pack", "teaming", lambda s: s.mission.shortfall, "the pack is not whole"),
        Feature("inexperience", "learning", lambda s: s.mission.exploration > 0, "exploring"),
    )
    always_commands = True

    def __init__(
        self, scenario: PursuitScenario, name: str, negotiation: Negotiation, seed: int = 0
    ) -> None:
        super().__init__()
        self.goal, self.told_s = Goal(0.0), -1.0
        self.shortfall = False
        """Its pack lacks a hunter, or another robot claims its side."""
        self.exploration = scenario.learning.exploration_in(0)
        self.inputs["/hunt"] = self._on_referee
        self._scenario, self._negotiation = scenario, negotiation
        self._name, self._me = name, negotiation.fleet.index[name]
        self._post_m = scenario.fixed_starts_m[name] if scenario.schedule_s else None
        self._state = Input("word from the referee", REFEREE_TIMEOUT_S, HuntState(0, 0, "placing"))
        self._deadlock, self._arrived, self._heard = Deadlock(), True, False
        self._cut_off, self._placed_for, self._paced_s = True, -1, 0.0
        self._around = Surroundings(negotiation.neighbours.discs, self._me)
        self.supervisor = Supervisor(negotiation.fleet, name, self, negotiation.neighbours)
        self._errands, robot = Errands(self.supervisor), scenario.robot(name)
        is_prey = robot.role == "prey"
        self.stalker = stalker_for(scenario, robot, seed)
        self.evader = evader_for(scenario, robot, seed)
        self.searcher: Searcher | None = None
        self.learner = self.stalker.learner if self.stalker else None
        if scenario.prey_is_hidden and not is_prey:
            from packhunt.hunt import search

            self.searcher = search.Searcher(scenario, self.supervisor, seed)
        if (scenario.behaviour if is_prey else scenario.policy).endswith(".py"):
            self.supervisor.senses.rays = ()
        self._began_s, self._closing, rule = 0.0, None, scenario.rule
        if isinstance(rule, FourSides):
            walled = scenario.arena.obstacles or scenario.arena.map or scenario.arena.keepout
            self._closing = Closing(rule, self.supervisor.navigator if walled else None)
        else:
            self._at_prey = Progress(2 * AT_PREY_M)
            self._near_m = rule.within_m + 2 * scenario.widest_m + AT_PREY_M
        if not scenario.is_paper_game or scenario.drive_back or scenario.arena.docks_m:
            _ = self.supervisor.navigator.routes  # So that no control tick waits for them.

    def is_cut_off(self, team: Team, now_s: float) -> bool:
        self._heard = not self._state.fault(now_s)
        self._cut_off = not self._heard or team.is_isolated(self._name)
        return self._cut_off

    def work(self, ruling: Ruling, intent: Intent, team: Team, now_s: float) -> str:
        supervisor, senses = self.supervisor, self.supervisor.senses
        pose = senses.localiser.pose
        state = self._state.value if self._heard else _NO_HUNT
        self.goal = goal = Goal(now_s)
        self.choice = None
        if self.searcher:
            self.search = self.searcher.look(team, bool(self._state.value.loose), now_s)
        if self.learner:
            self._learn(ruling, team, now_s)
        self.claim, self.shortfall, self.parked, self._arrived = NO_CLAIM, False, False, True
        # Others count on a robot that they cannot hear to stay put, and people carry the rest.
        self.held_by = (
            "its lost link" if self._cut_off else "being placed" if self._is_carried(state) else ""
        )
        words = "stopped" if ruling.action == "stop" else "waiting"
        if pose:  # Even when halted, so that a robot on a dock keeps its claim to it.
            self.claim = self._negotiation.plan(now_s, state.loose).get(self._name, NO_CLAIM)
        if pose and intent != "hold":
            self._paced_s += CONTROL_PERIOD_S * supervisor.navigator.pace
            words = self._choose(goal, intent, state, pose, team)
            if goal.task != "wait":
                berth_m = supervisor.filter.lookout.regions(team, now_s).berth_m
                goal.nearby = self._around.nearby(
                    senses.returns.shapes, berth_m, pose, senses.on_trail
                )
                goal.pose, goal.rays = pose, senses.rays or ()
            me = team.live[self._me]
            content = self._arrived or self._name in team.let_through
            if refuge_m := self._deadlock.refuge_m(
                pose, content, goal.nearby, me, team, self._paced_s
            ):
                self.goal = goal = Goal(now_s, "go", pose, refuge_m, nearby=goal.nearby)
                words = "backing off"
            self.stuck = self._deadlock.stuck
        if ruling.level in ("learning", "none"):
            goal.exploration = self.exploration
        goal.armed = supervisor.arming is None or supervisor.arming.armed
        goal.being_placed = state.phase == "placing" and not self._scenario.drive_back
        return words

    def _learn(self, ruling: Ruling, team: Team, now_s: float) -> None:
        assert self.learner and self.stalker
        self.stalker.exploration = self.exploration * (ruling.level in ("learning", "none"))
        self.learner.on_hunt(self._state.value, now_s)
        for report in team.by_name.values():
            self.learner.hear(report, now_s)
        self.learner.study()

    def _on_referee(self, state: HuntState, now_s: float) -> None:
        if state.number != self._state.value.number:
            self.exploration = self._scenario.learning.exploration_in(state.number)
        if (state.number, state.phase) != (self._state.value.number, self._state.value.phase):
            self._began_s = now_s
            if self.searcher:
                self.searcher.begin(now_s)
        self._state.update(state, now_s)
        self.told_s = state.time_s
        placed_at = state.placed_at[self._me] if self._me < len(state.placed_at) else None
        if placed_at and state.number != self._placed_for:
            self._placed_for = state.number
            self.supervisor.senses.place(placed_at)
            self.supervisor.neighbours.place(state.placed_at, now_s)
        elif self._is_carried(state) and state.phase == "placing" and not state.placed_at:
            self.supervisor.senses.localiser.trust()  # Version 1 did not say where.
        if state.arming:
            self.supervisor.on_arming(state.arming, now_s)

    def _is_carried(self, state: HuntState) -> bool:
        by_hand = not (state.arming or self._scenario.drive_back or self._scenario.schedule_s)
        return by_hand and state.phase != "running"

    def _choose(self, goal: Goal, intent: Intent, state: HuntState, pose: Pose, team: Team) -> str:
        claim = self.claim
        try:
            if claim.target and self.searcher:
                return self._search(goal, self.searcher, pose, team)
            if claim.target and (prey := team.by_name.get(claim.target)):
                return self._hunt(goal, prey, pose, team)
            if self._name in state.loose:
                return self._flee(goal, pose, team)
        except UsersError as error:
            goal.task = "wait"
            return f"standing, since {error}"
        errand = self._errand(goal, intent, state, pose, team)
        self._arrived = goal.task != "go"
        return errand.words if errand else "waiting"

    def _errand(
        self, goal: Goal, intent: Intent, state: HuntState, pose: Pose, team: Team
    ) -> Errand | None:
        errands = self._errands
        if self.claim.dock is not None:
            return errands.dock(goal, self.claim.dock, pose, team)
        start_m = state.starts_m[self._me] if self._me < len(state.starts_m) else self._post_m
        if start_m is not None and intent == "charge" and not self.supervisor.fleet.floor.docks_m:
            swap = errands.go(goal, start_m, AT_POST_M, "its start for a battery swap", pose, team)
            self.parked = swap.stage == "at"
            return swap
        if state.starts_m and start_m is not None and state.phase == "placing":
            return errands.go(goal, start_m, AT_START_M, "its start", pose, team)
        if self._post_m is not None:
            return errands.go(goal, self._post_m, AT_POST_M, "its post", pose, team)
        return errands.make_way(goal, True, pose, team)

    def _make_way(self, goal: Goal, idle: bool, pose: Pose, team: Team) -> str | None:
        if errand := self._errands.make_way(goal, idle, pose, team):
            self._arrived = goal.task != "go"
        return errand.words if errand else None

    def _search(self, goal: Goal, searcher: "Searcher", pose: Pose, team: Team) -> str:
        if searcher.prey:
            words = self._hunt(goal, searcher.prey, pose, team)
            unseen = goal.via_m is not None and not searcher.is_seen
            return f"{words}, out of sight" if unseen else words
        if yielding := self._make_way(goal, False, pose, team):
            return yielding
        to_m = searcher.plan(pose[:2], team, goal.time_s, self._paced_s)
        navigator = self.supervisor.navigator
        goal.target_m = navigator.waypoint_m(pose, to_m, team, goal.time_s, SLACK_M)[0]
        goal.task, self._arrived = "go", math.dist(pose[:2], to_m) < AT_POST_M
        return f"searching for {self.claim.target}"

    def _hunt(self, goal: Goal, prey: Report, pose: Pose, team: Team) -> str:
        assert prey.pose is not None
        (x_m, y_m, yaw_rad), speed_mps, here_m = prey.pose, prey.twist.speed_mps, pose[:2]
        mates = [mate for mate in team.working_on.get(prey.name, ()) if mate.name != self._name]
        goal.task, goal.target_m = "hunt", (x_m, y_m)
        goal.target_mps = speed_mps * math.cos(yaw_rad), speed_mps * math.sin(yaw_rad)
        goal.predators_m = tuple([mate.position_m for mate in mates])
        if closing := self._closing:
            words = closing.close(goal, self.claim, prey.name, mates, here_m, self._paced_s)
            self._arrived, self.shortfall = closing.arrived, closing.shortfall
            return words
        self.shortfall = len(mates) + 1 < self._scenario.rule.pack_size
        me = team.live[self._me] or Report(self._name, goal.time_s, "ready", pose)
        stalker = self.stalker
        assert stalker
        to_m = stalker.target_m(me, prey, mates, goal.time_s - self._began_s)
        navigator, choice = self.supervisor.navigator, stalker.choice
        doing, self.choice = choice.words, stalker.told
        if choice.closes_in and navigator.is_misled(here_m, (x_m, y_m), goal.time_s):
            to_m, doing = stalker.prey_m, "going round what the map lacks"
        there = math.dist(here_m, to_m) < AT_POST_M
        near = math.dist(here_m, (x_m, y_m)) < self._near_m
        near &= self._at_prey.waited_s(here_m, self._paced_s, not near) < STALEMATE_S
        if stalker.tactician is None:  # What drives the wheels is only shown the route.
            near, doing, self.choice = True, "its own policy", None
        if not near and (yielding := self._make_way(goal, there, pose, team)):
            return yielding
        goal.via_m = navigator.waypoint_m(pose, to_m, team, goal.time_s, SLACK_M)[0]
        self._arrived = there or near
        return f"hunting {prey.name} by {doing}"

    def _flee(self, goal: Goal, pose: Pose, team: Team) -> str:
        workers, now_s = self._negotiation.workers, goal.time_s
        goal.task, goal.predators_m = "flee", team.places_m(workers)
        if self.evader:
            me = team.live[self._me] or Report(self._name, now_s, "ready", pose)
            predators = [report for report in team.live if report and report.name in workers]
            to_m = self.evader.target_m(me, predators, now_s - self._began_s)
            navigator = self.supervisor.navigator
            goal.via_m = navigator.waypoint_m(pose, to_m, team, now_s, SLACK_M)[0]
            navigator.way_m = ()  # A prey does not ask its hunters to clear its way.
        return "fleeing"
