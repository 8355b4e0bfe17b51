"""The hunt as a supervisor's mission: from a robot's claim to its pilot's goal."""

import math

from packhunt.core.inputs import Input
from packhunt.core.messages import NO_CLAIM, Intent, Report
from packhunt.floor.floor import DOCK_RADIUS_M
from packhunt.hunt.capture import SIDES
from packhunt.hunt.sides import Sides
from packhunt.messages import Goal, HuntState
from packhunt.needs.deadlock import Deadlock, RightOfWay
from packhunt.needs.hierarchy import Feature, Ruling
from packhunt.needs.mission import Mission
from packhunt.needs.supervisor import Supervisor
from packhunt.readings import CONTROL_PERIOD_S, Point, Pose
from packhunt.scenario.fleet import Fleet
from packhunt.scenario.pursuit import PursuitScenario
from packhunt.senses.surroundings import Surroundings
from packhunt.team.negotiation import Negotiation
from packhunt.team.neighbours import Team

REFEREE_TIMEOUT_S = 1.0
NO_WAY = "finding no clear way to"
UNCHARGED_S = 3.0
ROUTE_PERIOD_S = 0.5
AT_POST_M = 0.15
AT_START_M = 0.04
# A pack that has ringed a prey which is pinned against an obstacle stands off, to let it out.
RING_CELLS, PINNED_M, STALEMATE_S, STAND_OFF_M, STAND_OFF_S = 2.5, 0.25, 7.0, 0.5, 6.0
_NO_HUNT = HuntState(0.0, 0, "over")
_SIDES = list(SIDES.items())


def negotiation_for(scenario: PursuitScenario, fleet: Fleet) -> Negotiation:
    return Negotiation(fleet, Sides(scenario))


class Hunt(Mission):
    """One robot's part. Robots that cannot miss a message may share a negotiation."""

    features = (
        Feature("whole_pack", "teaming", lambda s: s.mission.shortfall, "the pack is not whole"),
        Feature("inexperience", "learning", lambda s: s.mission.exploration > 0, "exploring"),
    )
    always_commands = True

    def __init__(self, scenario: PursuitScenario, name: str, negotiation: Negotiation) -> None:
        super().__init__()
        self.goal = Goal(0.0)
        self.shortfall = False
        """Its pack lacks a hunter, or another robot claims its side."""
        self.exploration = scenario.learning.exploration_in(0)
        self.inputs["/hunt"] = self._on_referee
        self._scenario, self._rule, self._negotiation = scenario, scenario.capture, negotiation
        self._name, self._me = name, negotiation.fleet.index[name]
        self._post_m = scenario.fixed_starts_m[name] if scenario.schedule_s else None
        self._state = Input("word from the referee", REFEREE_TIMEOUT_S, HuntState(0, 0, "placing"))
        self._deadlock, self._arrived, self._heard = Deadlock(), True, False
        self._way = RightOfWay(negotiation.fleet.floor.docks_m)
        self._cut_off, self._placed_for, self._paced_s, self._uncharged_s = True, -1, 0.0, 0.0
        self._walled, self._routed_s = bool(scenario.arena.obstacles), -math.inf
        self._via_m: Point | None = None
        self._around = Surroundings(negotiation.neighbours.discs, self._me)
        self._pinned_m, self._pinned_s, self._stand_off_s = (math.inf, math.inf), 0.0, -math.inf
        self.supervisor = Supervisor(negotiation.fleet, name, self, negotiation.neighbours)

    def is_cut_off(self, team: Team, now_s: float) -> bool:
        self._heard = not self._state.fault(now_s)
        self._cut_off = not self._heard or team.is_isolated(self._name)
        return self._cut_off

    def work(self, ruling: Ruling, intent: Intent, team: Team, now_s: float) -> str:
        supervisor, senses = self.supervisor, self.supervisor.senses
        pose = senses.localiser.pose
        state = self._state.value if self._heard else _NO_HUNT
        self.goal = goal = Goal(now_s)
        self.claim, self.shortfall, self.parked, self._arrived = NO_CLAIM, False, False, True
        # Others count on a robot that they cannot hear to stay put, and people carry the rest.
        self.held_by = (
            "its lost link" if self._cut_off else "being placed" if self._is_carried(state) else ""
        )
        words = "stopped" if ruling.action == "stop" else "waiting"
        if pose:  # Even when halted, so that a robot on a dock keeps its claim to it.
            self.claim = self._negotiation.plan(now_s, state.loose).get(self._name, NO_CLAIM)
        if pose and intent != "hold":
            self._paced_s += CONTROL_PERIOD_S * (
                supervisor.arming.share if supervisor.arming else 1
            )
            words = self._choose(goal, intent, state, pose, team)
            if goal.task != "wait":
                berth_m = supervisor.filter.lookout.regions(team, now_s).berth_m
                goal.nearby = self._around.nearby(
                    senses.returns.shapes, berth_m, pose, senses.on_trail
                )
                goal.pose = pose
            me = team.live[self._me]
            if refuge_m := self._deadlock.refuge_m(
                pose, self._arrived, goal.nearby, me, team, self._paced_s
            ):
                self.goal = goal = Goal(now_s, "go", pose, refuge_m, nearby=goal.nearby)
                words = "backing off"
            held_up = self.claim.dock is not None and supervisor.navigator.is_held_up(now_s)
            self.stuck = self._deadlock.stuck or held_up
        if ruling.level in ("learning", "none"):
            goal.exploration = self.exploration
        goal.armed = supervisor.arming is None or supervisor.arming.armed
        goal.being_placed = state.phase == "placing" and not self._scenario.drive_back
        return words

    def _on_referee(self, state: HuntState, now_s: float) -> None:
        if state.number != self._state.value.number:
            self.exploration = self._scenario.learning.exploration_in(state.number)
        self._state.update(state, now_s)
        if self._me < len(state.placed_at) and state.number != self._placed_for:
            self._placed_for = state.number
            self.supervisor.senses.place(state.placed_at[self._me])
            self.supervisor.neighbours.place(state.placed_at, now_s)
        elif self._is_carried(state) and state.phase == "placing" and not state.placed_at:
            self.supervisor.senses.localiser.trust()  # Version 1 did not say where.
        if state.arming:
            self.supervisor.on_arming(state.arming, now_s)

    def _is_carried(self, state: HuntState) -> bool:
        by_hand = not (state.arming or self._scenario.drive_back or self._scenario.schedule_s)
        return by_hand and state.phase != "running"

    def _choose(self, goal: Goal, intent: Intent, state: HuntState, pose: Pose, team: Team) -> str:
        claim, docks_m = self.claim, self.supervisor.fleet.floor.docks_m
        if claim.target and (prey := team.by_name.get(claim.target)):
            return self._hunt(goal, prey, team.working_on.get(prey.name, []), pose)
        if self._name in state.loose:
            goal.task, goal.predators_m = "flee", team.places_m(self._negotiation.workers)
            return "fleeing"
        if claim.dock is not None:
            return self._dock(goal, claim.dock, pose, team)
        start_m = state.starts_m[self._me] if self._me < len(state.starts_m) else self._post_m
        if start_m is not None and intent == "charge" and not docks_m:
            words = self._errand(
                goal, start_m, AT_POST_M, "its start for a battery swap", pose, team
            )
            self.parked = self._arrived
            return words
        if state.starts_m and start_m is not None and state.phase == "placing":
            return self._errand(goal, start_m, AT_START_M, "its start", pose, team)
        if way := self._way.given(pose, team, goal.time_s):
            goal.task, (whom, goal.target_m) = "go", way
            return f"making way for {whom}"
        if self._post_m is not None:
            return self._errand(goal, self._post_m, AT_POST_M, "its post", pose, team)
        return "waiting"

    def _dock(self, goal: Goal, dock: int, pose: Pose, team: Team) -> str:
        supervisor, senses = self.supervisor, self.supervisor.senses
        dock_m = supervisor.fleet.floor.docks_m[dock]
        words = self._errand(goal, dock_m, DOCK_RADIUS_M / 2, f"dock {dock + 1}", pose, team)
        if words.startswith(NO_WAY):
            supervisor.navigator.bar(dock, goal.time_s)
        if not self._arrived or senses.battery.value.charging or not senses.localiser.other:
            self._uncharged_s = goal.time_s
        elif goal.time_s - self._uncharged_s > UNCHARGED_S:  # So it is not where it thinks.
            senses.localiser.prefer_other()
            self._uncharged_s = goal.time_s
        return words

    def _errand(
        self, goal: Goal, to_m: Point, within_m: float, name: str, pose: Pose, team: Team
    ) -> str:
        if math.dist(pose[:2], to_m) < within_m:
            return f"at {name}"
        waypoint_m = self.supervisor.navigator.waypoint_m(pose, to_m, team, goal.time_s)
        # With no way it still tries: what bars it may be only a guess at where a robot is.
        goal.task, goal.target_m, self._arrived = "go", waypoint_m or to_m, False
        return f"going to {name}" if waypoint_m else f"{NO_WAY} {name}"

    def _hunt(self, goal: Goal, prey: Report, pack: list[Report], pose: Pose) -> str:
        rule, (_, side, _, covering), here_m = self._rule, self.claim, pose[:2]
        assert prey.pose is not None and side is not None
        (x_m, y_m, yaw_rad), speed_mps = prey.pose, prey.twist.speed_mps
        prey_m, ring_m = (x_m, y_m), RING_CELLS * rule.cell_m
        mates_m, sides, ringing = [], {side}, math.dist(here_m, prey_m) < ring_m and 1
        for mate in pack:
            if mate.name != self._name and mate.pose:
                mates_m.append(mate.pose[:2])
                sides.add(mate.claim.role or 0)
                ringing += ringing and math.dist(mates_m[-1], prey_m) < ring_m
        goal.task, goal.target_m, goal.side, goal.predators_m = "hunt", prey_m, side, tuple(mates_m)
        goal.target_mps = speed_mps * math.cos(yaw_rad), speed_mps * math.sin(yaw_rad)
        self._arrived = math.dist(here_m, rule.side_m(prey_m, side)) < rule.cell_m / 2
        self.shortfall = len(sides) < rule.pack_size or len(mates_m) >= rule.pack_size + covering
        verb, (name, (dx, dy)) = "covering" if covering else "hunting", _SIDES[side]
        if self._stands_off(prey_m, ringing >= rule.pack_size, self._paced_s):
            verb, goal.target_m = "flushing", (x_m + STAND_OFF_M * dx, y_m + STAND_OFF_M * dy)
        elif self._walled and (via_m := self._way_round_m(here_m, prey_m, goal.time_s)):
            goal.task, goal.target_m, goal.target_mps = "go", via_m, (0.0, 0.0)
        return f"{verb} {prey.name} from the {name}"

    def _way_round_m(self, here_m: Point, prey_m: Point, now_s: float) -> Point | None:
        """Where the prey is behind more than a pilot's own steering gets round."""
        if not 0 <= now_s - self._routed_s < ROUTE_PERIOD_S:
            self._routed_s = now_s
            self._via_m = self.supervisor.navigator.detour_m(here_m, prey_m)
        return self._via_m

    def _stands_off(self, prey_m: Point, ringed: bool, now_s: float) -> bool:
        if not ringed or math.dist(prey_m, self._pinned_m) > PINNED_M or now_s < self._pinned_s:
            self._pinned_m, self._pinned_s = prey_m, now_s
        elif now_s - self._pinned_s > STALEMATE_S:
            self._stand_off_s = self._pinned_s = now_s
        return 0 <= now_s - self._stand_off_s < STAND_OFF_S
