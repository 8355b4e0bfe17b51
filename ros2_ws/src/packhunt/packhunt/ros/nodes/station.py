"""The station's side of arming, and the node that does no more than that for a jointed robot."""

from packhunt.core.messages import Report
from packhunt.hunt.station import Operator
from packhunt.legs.results import EpisodeSummary
from packhunt.messages import HuntState
from packhunt.ros.graph.loading import load_joints
from packhunt.ros.graph.run import Run
from packhunt.ros.nodes import convert, topics
from packhunt.ros.nodes.announcer import Announcer
from packhunt.ros.nodes.base import BaseNode

HEARTBEAT_S = 0.1
SILENT_S = 1.0


def listening_operator(node: BaseNode, fingerprint: str) -> Operator:
    operator = Operator(fingerprint)
    node.listen(topics.ARM, lambda message: operator.arm(message.data), 10, lossless=True)
    node.listen(topics.ARM_ON_MARKS, lambda m: operator.arm(m.data, True), 10, lossless=True)
    node.listen(topics.PAUSE, lambda message: operator.pause(message.data), 10, lossless=True)
    return operator


class StationNode(BaseNode):
    """A real jointed robot has no episodes: it runs while it is armed, until Ctrl-C."""

    def __init__(self, run: Run, robot: str) -> None:
        super().__init__("referee", wall_clock=True)
        scenario = load_joints(run)
        self._name, self._operator = scenario.name, listening_operator(self, scenario.fingerprint)
        self._last: tuple[Report, float] | None = None
        self._announcer = Announcer(self, run, EpisodeSummary.of, self._status, self._reports)
        self._send = self.sender(topics.HUNT)
        self.listen_json(topics.TEAM, Report, self._on_report)
        self.every(HEARTBEAT_S, self._tell)

    def close(self) -> None:
        self._operator.arm(0.0)
        self.say_farewell(self._tell)

    def _on_report(self, report: Report) -> None:
        if report.name == self._name:
            self._last = report, self.now_s

    def _tell(self) -> None:
        arming = self._operator.arming
        state = HuntState(self.now_s, 0, "running" if arming.share else "placing", arming=arming)
        if self._announcer.may_start:
            self._send(convert.json_message(state))

    def _status(self) -> tuple[str, bool]:
        if reports := self._reports():
            return f"{self._name}: {reports[0].reason}", False
        return f"waiting for {self._name}: not heard from", self._last is None

    def _reports(self) -> list[Report]:
        return [self._last[0]] if self._last and self.now_s - self._last[1] < SILENT_S else []
