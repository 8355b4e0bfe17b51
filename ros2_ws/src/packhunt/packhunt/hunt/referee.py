"""Starts and ends hunts, and keeps the safety tally, from ground truth alone."""

import math
from dataclasses import replace

from falcon_pkg.game import Outcome
from packhunt.core.messages import Arming, Search
from packhunt.hunt.capture import Disc
from packhunt.hunt.results import HuntResult
from packhunt.messages import HuntState, Incident, Score, Truth
from packhunt.readings import Point, Pose
from packhunt.scenario.pursuit import PursuitScenario
from packhunt.team.neighbours import Neighbours

# Long enough for robots to halt after a hunt, and for no reading to predate their placing.
HALT_S = 0.5
SETTLE_S = 0.5
TRACK_PERIOD_S = 0.25
# Robots that drive back are given time to come to rest on their starts, once they are near them.
NEAR_START_M = 0.15
ARRIVAL_S = 1.5
MOST_INCIDENTS = 20
UNHEARD = "not heard from"


class Referee:
    def __init__(
        self, scenario: PursuitScenario, neighbours: Neighbours, keep_tracks: bool, seed: int = 0
    ) -> None:
        self._scenario, self._seed = scenario, seed
        self.state = HuntState(0.0, 0, "placing", starts_m=self._starts_m(0))
        """A new object at every tick, so that one on its way to a robot does not change."""
        self._placed_at = self._placings(0)
        self.waiting_for: dict[str, str] = dict.fromkeys(neighbours.names, UNHEARD)
        """The robots that hold up the next hunt, and why."""
        self._arena, self._neighbours, self._keep_tracks = scenario.arena, neighbours, keep_tracks
        self._prey = {robot.name: scenario.robots.index(robot) for robot in scenario.prey}
        self._predators = [scenario.robots.index(robot) for robot in scenario.predators]
        self._schedule_s = scenario.schedule_s
        self._radii_m = [robot.body.radius_m for robot in scenario.robots]
        self._settle_s = SETTLE_S + scenario.pose.delay_s + scenario.drive_back * ARRIVAL_S
        self._began_s = self._ended_s = self._driven_s = 0.0
        self._contacts_before = self._late_before = 0
        self._outcomes: list[Outcome] = []
        self._result = HuntResult(number=0)
        self._held = False

    @property
    def status(self) -> str:
        state = self.state
        if state.phase == "placing" and self.waiting_for:
            why = next(iter(self.waiting_for.values()))
            names = [name for name, reason in self.waiting_for.items() if reason == why]
            return f"waiting for {', '.join(names[:5])}: {why}"
        return f"hunt {state.number + 1}: {state.phase}, {self._result.duration_s:.0f} s"

    @property
    def incidents(self) -> list[Incident]:
        """Of the hunt in hand."""
        return self._result.incidents

    @property
    def outcome(self) -> Outcome | None:
        """Of a hunt that is over, until the next is due."""
        return self._result.outcome if self.state.phase == "over" else None

    def on_truth(self, truth: Truth, arming: Arming | None = None) -> HuntResult | None:
        """Call with every tick's truth. Returns a hunt's result when the next is due."""
        now_s, pace = truth.time_s, 1.0 if arming is None else arming.share * (not arming.paused)
        was, self._held = self.state, self._is_held(now_s)
        if self._held:
            self._began_s += now_s - was.time_s
        else:
            self._driven_s += pace * (now_s - was.time_s)  # Slowed robots get more time.
        self.state = state = HuntState(
            now_s,
            was.number,
            was.phase,
            was.loose,
            was.captured,
            was.epoch_s,
            was.starts_m,
            arming=arming,
            clock_s=was.clock_s,
            score=was.score,
        )
        for incident in truth.incidents[: MOST_INCIDENTS - len(self._result.incidents)]:
            self._result.incidents.append(self._explained(incident))
        self._result.fence_breaches += sum([one.kind == "fence" for one in truth.incidents])
        if self._scenario.drive_back:
            state.parked = tuple(
                r.name for r in self._neighbours.team(now_s).live if r and r.parked
            )
        driving = self._scenario.drive_back and state.epoch_s is not None and pace > 0
        if state.phase != "placing" or driving:
            self._result.min_gap_m = min(self._result.min_gap_m, truth.gap_m)
        if state.phase == "placing":
            self.waiting_for, state.placed_at = (
                self._unready(truth),
                () if arming else self._placed_at,
            )
            placed = self._scenario.drive_back or truth.placed_for == state.number
            if self.waiting_for or not placed:
                self._ended_s = now_s
            elif now_s - self._ended_s >= self._settle_s:
                self._start(truth)
            return None
        if state.phase == "running":
            self._judge(truth)
        due_s = self._began_s + self._schedule_s if self._schedule_s else self._ended_s + HALT_S
        return self._close(truth) if state.phase == "over" and now_s > due_s - 1e-6 else None

    def _is_held(self, now_s: float) -> bool:
        """From an emergency stop of every predator that is heard, until one may drive again."""
        heard = False
        for index in self._predators:
            if report := self._neighbours.latest(index, now_s):
                if not report.emergency_stop and (report.armed or not self._held):
                    return False
                heard = True
        return heard

    def _starts_m(self, hunt: int) -> tuple[Point, ...]:
        if not self._scenario.drive_back:
            return ()
        return tuple(start[:2] for start in self._scenario.starts(self._seed, hunt))

    def _placings(self, hunt: int) -> tuple[Pose, ...]:
        return () if self._scenario.drive_back else tuple(self._scenario.starts(self._seed, hunt))

    def _explained(self, incident: Incident) -> Incident:
        said, names = [], self._neighbours.names
        for name in filter(names.__contains__, (incident.robot, incident.other)):
            report = self._neighbours.latest(names.index(name), incident.time_s)
            said.append(f"{name}: {report.reason if report else UNHEARD}")
        return replace(incident, time_s=round(incident.time_s, 2), why="; ".join(said))

    def _unready(self, truth: Truth) -> dict[str, str]:
        """Where robots are placed, only the first hunt waits for any."""
        starts_m, found, robots = self.state.starts_m, {}, self._scenario.robots
        if self.state.epoch_s is not None and not starts_m:
            return {}
        near_m = max(NEAR_START_M, self._arena.cell_m / 2)
        for index, name in enumerate(self._neighbours.names):
            if name in self._scenario.dead or not self._scenario.has_node(robots[index]):
                continue
            if (report := self._neighbours.latest(index, truth.time_s)) is None:
                found[name] = UNHEARD
            elif report.state != "ready" or (starts_m and report.intent == "charge"):
                found[name] = report.reason
            elif (to_m := starts_m and starts_m[index]) and (
                math.dist(truth.poses[index][:2], to_m) > near_m
            ):
                found[name] = "not at its start"
        return found

    def _start(self, truth: Truth) -> None:
        state, self._began_s, self._outcomes = self.state, truth.time_s, []
        self._driven_s, self._neighbours.belief = 0.0, None
        state.phase, state.loose, state.captured = "running", tuple(self._prey), ()
        state.placed_at = ()
        state.epoch_s = truth.time_s if state.epoch_s is None else state.epoch_s
        self._late_before = truth.late_ticks

    def _judge(self, truth: Truth) -> None:
        state, result = self.state, self._result
        result.duration_s = truth.time_s - self._began_s
        state.clock_s = round(result.duration_s, 2)
        predators = [(truth.poses[index][:2], self._radii_m[index]) for index in self._predators]
        for name in state.loose:
            if outcome := self._outcome(truth, self._prey[name], predators):
                self._outcomes.append(outcome)
                state.loose = tuple(other for other in state.loose if other != name)
                state.captured += (name,) if outcome == "captured" else ()
        due = result.duration_s >= len(result.track) * TRACK_PERIOD_S
        if self._keep_tracks and (due or not state.loose):
            result.track.append((result.duration_s, truth.poses))
            if self._scenario.prey_is_hidden:
                reports = self._neighbours.team(truth.time_s).by_name.values()
                seen = [one for report in reports if report.search for one in report.search.seen]
                result.searches.append(Search(tuple(seen), None, self._neighbours.belief))
        if not state.loose:
            state.phase, self._ended_s = "over", truth.time_s
            misses = [outcome for outcome in self._outcomes if outcome != "captured"]
            result.outcome = misses[0] if misses else "captured"
            result.prey, result.prey_captured = len(self._prey), len(state.captured)
            tally = dict(state.score.tally) if state.score else {}
            tally[result.outcome] = tally.get(result.outcome, 0) + 1
            state.score = Score(state.number, result.outcome, state.clock_s, tally)

    def _outcome(self, truth: Truth, prey: int, predators: list[Disc]) -> Outcome | None:
        rule, prey_m = self._scenario.rule, truth.poses[prey][:2]
        if rule.has_escaped(*prey_m):
            return "escaped"
        if not truth.hidden and rule.is_captured((prey_m, self._radii_m[prey]), predators):
            return "captured"
        timed_s = self._result.duration_s if self._schedule_s else self._driven_s
        return "timeout" if timed_s > self._scenario.limit_s - 1e-6 else None

    def _close(self, truth: Truth) -> HuntResult:
        state, result = self.state, self._result
        result.contacts = truth.contacts - self._contacts_before
        result.late_ticks = truth.late_ticks - self._late_before
        result.stranded, result.fewest_charges = truth.stranded, truth.fewest_charges
        self._contacts_before, self._ended_s = truth.contacts, truth.time_s
        state.number, state.phase, state.clock_s = state.number + 1, "placing", 0.0
        self._result, state.starts_m = HuntResult(state.number), self._starts_m(state.number)
        state.placed_at = self._placed_at = () if self._schedule_s else self._placings(state.number)
        if self._schedule_s:
            self._start(truth)
        return result
