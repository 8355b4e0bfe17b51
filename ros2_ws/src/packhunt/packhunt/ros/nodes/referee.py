"""The referee on the graph. Its process ends when the last hunt has."""

from dataclasses import replace

from packhunt.core.messages import Report
from packhunt.hunt.referee import UNHEARD, Referee
from packhunt.hunt.results import Summary
from packhunt.hunt.station import Survey
from packhunt.messages import HuntState, Truth
from packhunt.ros.graph.loading import load_pursuit
from packhunt.ros.graph.run import Run
from packhunt.ros.nodes import convert, topics
from packhunt.ros.nodes.announcer import Announcer
from packhunt.ros.nodes.base import BaseNode
from packhunt.ros.nodes.map import offer_map
from packhunt.ros.nodes.station import listening_operator
from packhunt.team.neighbours import Neighbours

HEARTBEAT_S = 0.2
# Robots stop after a second without a word, so over a radio they get ten chances.
REAL_HEARTBEAT_S = 0.09
REARM_S = 1.0


class RefereeNode(BaseNode):
    def __init__(self, run: Run, robot: str) -> None:
        super().__init__("referee", wall_clock=run.real)
        scenario = load_pursuit(run)
        self._neighbours = Neighbours(scenario.fleet(run.timing))
        self._referee = Referee(scenario, self._neighbours, run.tracks, run.seed)
        self._announcer = Announcer(self, run, Summary.of, self._status, self._reports)
        self._operator = (
            listening_operator(self, scenario.fingerprint) if run.timing.needs_arming else None
        )
        self._survey = None if run.simulated else Survey(scenario, self._neighbours)
        self._told, self._heartbeat_s = (
            (-1.0, -1, ""),
            REAL_HEARTBEAT_S if run.real else HEARTBEAT_S,
        )
        self._send, self._hidden = self.sender(topics.HUNT), None
        if scenario.prey_is_hidden:
            self._hidden = scenario.robots.index(scenario.prey[0]), self.sender(topics.PREY_HUNT)
        if grid := scenario.arena.grid:
            offer_map(self, grid)
        self.listen_to_all(self._on_report, len(scenario.robots))
        if run.simulated:
            self.listen_json(topics.TRUTH, Truth, self._on_truth, depth=100, lossless=True)
        else:
            self._send_truth = self.sender(topics.TRUTH)
            self.follow_clock(self._survey_floor)
        if (operator := self._operator) and run.simulated:  # Only a person arms real ones.
            self.every(REARM_S, lambda: operator.rehearse(self._reports(), len(scenario.robots)))

    def close(self) -> None:
        if self._operator:
            self._operator.arm(0.0)
            state = replace(self._referee.state, arming=self._operator.arming)
            self.say_farewell(lambda: self._tell(state))
        self._announcer.close()

    def _on_report(self, report: Report) -> None:
        self._neighbours.hear(report, self.now_s)
        if self._survey:
            self._survey.hear(report)

    def _survey_floor(self) -> None:
        assert self._survey and self._operator
        truth = self._survey.truth(
            self.now_s, self._operator.arming.share > 0, self._referee.state.phase == "running"
        )
        self._send_truth(convert.json_message(truth))
        self._on_truth(truth)

    def _on_truth(self, truth: Truth) -> None:
        self.now_s = truth.time_s = self.now_s if self.wall_clock else truth.time_s
        if self.done or not self._announcer.may_start:
            return
        arming = self._operator.arming if self._operator else None
        was, result = self._referee.state, self._referee.on_truth(truth, arming)
        state = self._referee.state
        if result:
            self._announcer.finished(result)
        if self.done and was.phase != "over":  # On a schedule, one can end and close in a tick.
            self._tell(replace(was, phase="over", loose=(), score=state.score))
        if state.phase == "running":
            self._announcer.started()
        changed = (state.number, state.phase) != self._told[1:]
        if not self.done and (changed or truth.time_s - self._told[0] >= self._heartbeat_s):
            self._told = truth.time_s, state.number, state.phase
            self._tell(state)

    def _tell(self, state: HuntState) -> None:
        if self._hidden:
            prey, send = self._hidden
            send(convert.json_message(state))
            state = state.without(prey)
        self._send(convert.json_message(state))

    def _status(self) -> tuple[str, bool]:
        """A lab may take its time to arm, or to swap a battery, once its robots have been heard."""
        state, waiting_for = self._referee.state, self._referee.waiting_for.values()
        lost = UNHEARD in waiting_for if self.wall_clock else bool(waiting_for)
        return self._referee.status, lost and state.epoch_s is None

    def _reports(self) -> list[Report]:
        now_s, robots = self.now_s, range(len(self._neighbours.names))
        return [report for robot in robots if (report := self._neighbours.latest(robot, now_s))]
