"""Behind `packhunt arm` and `disarm`: asks the station once, and prints what the robots say."""

from packhunt.core.errors import RunError
from packhunt.core.messages import Report, encode
from packhunt.messages import HuntState
from packhunt.ros.graph.events import Event
from packhunt.ros.graph.run import Run
from packhunt.ros.nodes import topics
from packhunt.ros.nodes.base import BaseNode

FIND_S = 15.0
# Time for every robot to be found, hear of it and answer.
ANSWER_S = 2.0


class ArmNode(BaseNode):
    def __init__(self, run: Run, robot: str) -> None:
        super().__init__("arm", wall_clock=True)
        self._topic = topics.ARM_ON_MARKS if run.on_marks else topics.ARM
        self._request = self._topic.type(data=run.arm_share)
        self._send = self.sender(self._topic)
        self._give_up_s = self.now_s + FIND_S
        self._count: int | None = None
        self._taken_s: float | None = None
        self._reports: dict[str, Report] = {}
        self.listen_json(topics.HUNT, HuntState, self._on_hunt)
        self.listen_to_all(lambda report: self._reports.update({report.name: report}), robots=25)
        self.every(0.3, self._press)

    def _on_hunt(self, state: HuntState) -> None:
        if state.arming and self._count is None:
            self._count = state.arming.count
        elif state.arming and state.arming.count != self._count and self._taken_s is None:
            self._taken_s = self.now_s

    def _press(self) -> None:
        if self._taken_s is None:
            if self.now_s > self._give_up_s:
                raise RunError(
                    "no station answered; start `packhunt run SCENARIO --backend hardware` first, "
                    "with the same ROS_DOMAIN_ID"
                )
            if self._count is not None:  # One sent before the station has found us is lost.
                self._send(self._request)
        elif self.now_s - self._taken_s > ANSWER_S and not self.done:
            reports = sorted(self._reports.values(), key=lambda report: report.name)
            print(encode(Event("", 0.0, 0.0, reports=reports)), flush=True)
            self.done = True
