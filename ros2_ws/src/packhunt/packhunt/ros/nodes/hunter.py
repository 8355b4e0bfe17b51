"""The supervisor of a robot in a hunt: it hears the team, and sets a pilot's goal."""

from collections import deque
from typing import Any

from packhunt.core import from_ros
from packhunt.core.files import WriteError
from packhunt.core.messages import Report
from packhunt.hunt.learning import save_all
from packhunt.hunt.mission import Hunt, negotiation_for
from packhunt.messages import HuntState
from packhunt.ros.graph.loading import load_pursuit
from packhunt.ros.graph.motors import Motors
from packhunt.ros.graph.run import Run
from packhunt.ros.graph.runner import report_loss
from packhunt.ros.nodes import convert, topics
from packhunt.ros.nodes.sabotage import is_down
from packhunt.ros.nodes.supervisor import SupervisorNode
from packhunt.sim.faults import Faults, Radio


class HunterNode(SupervisorNode):
    def __init__(self, run: Run, name: str) -> None:
        scenario = load_pursuit(run)
        negotiation = negotiation_for(scenario, scenario.fleet(run.timing), name)
        self._hunt = Hunt(scenario, name, negotiation, run.seed)
        self._faults, self._awake = Faults(scenario, name), True
        self._radio = Radio(self._faults, f"{run.seed} {name}")
        supervisor, wiring = self._hunt.supervisor, scenario.robot(name).hardware
        names = dict(wiring.topics) | {"joy": scenario.gamepad.full_topic}
        inputs = self._radio.before(supervisor.inputs)
        super().__init__(
            supervisor,
            inputs,
            name,
            names,
            Motors.of_wheels(wiring),
            [topics.WANTED.name],
            wiring.pose_frame,
        )
        hides = supervisor.member.hidden
        self._send_report = self.sender(topics.PREY_TEAM if hides else topics.TEAM)
        self._send_goal = self.sender(topics.GOAL)
        self.listen_json(topics.PREY_HUNT if hides else topics.HUNT, HuntState, self._on_hunt)
        depth = 2 * len(scenario.robots)
        self._reports = deque[Report](maxlen=depth)
        self.listen_json(topics.TEAM, Report, self._on_report, depth=depth)
        self.listen(topics.WANTED, self._on_wanted)

    def tick(self) -> None:
        for _ in range(len(self._reports)):
            # A teammate may get /clock first, and report on this tick before it has begun here.
            if (report := self._reports.popleft()).time_s == self.now_s:
                self._reports.append(report)
            else:
                self.receive("/team", report, report.name)
        self._awake = not is_down(self._faults, "supervisor", self.now_s)
        if self._awake:
            self._radio.deliver(self.now_s)
            super().tick()

    def close(self) -> None:
        super().close()
        try:
            save_all([self._hunt.learner])
        except WriteError as error:
            report_loss(str(error))

    def tell(self, report: Report) -> None:
        self._send_goal(convert.json_message(self._hunt.goal))  # First: the motors wait on it.
        self._send_report(convert.json_message(report))

    def _on_hunt(self, state: HuntState) -> None:
        self._faults.on_hunt(state)
        self.receive("/hunt", state)

    def _on_report(self, report: Report) -> None:
        if report.name not in self.supervisor.fleet.index:
            return
        if self.wall_clock:
            self.receive("/team", report)
        else:
            self._reports.append(report)

    def _on_wanted(self, message: Any) -> None:
        if self._awake:
            self.answer(from_ros.twist(message))
