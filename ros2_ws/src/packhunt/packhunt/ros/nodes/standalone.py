"""Behind `packhunt supervise`: a supervisor between whatever commands a robot and its base."""

from functools import partial
from typing import Any

from packhunt.core import from_ros
from packhunt.core.messages import Report
from packhunt.needs.supervisor import Supervisor
from packhunt.ros.graph.run import Run
from packhunt.ros.nodes import convert, topics
from packhunt.ros.nodes.publishers import COMMAND_TYPES
from packhunt.ros.nodes.subscriptions import AnyType
from packhunt.ros.nodes.supervisor import SupervisorNode
from packhunt.safety.mux import Mux
from packhunt.scenario.supervision import Source


class StandaloneNode(SupervisorNode):
    def __init__(self, run: Run, namespace: str) -> None:
        config, name = run.supervision, namespace or "robot"
        assert config is not None
        supervisor = Supervisor(config.fleet(name), name)
        super().__init__(
            supervisor,
            supervisor.inputs,
            namespace,
            dict(config.topics),
            run.motors,
            [source.topic for source in config.sources],
        )
        self._mux, self._said = Mux(config.sources), ""
        self._beat, self._send_beat = topics.ALIVE.type(), self.sender(topics.ALIVE)
        for source in config.sources:
            AnyType(self, source.topic, COMMAND_TYPES, partial(self._on_command, source))

    def tell(self, report: Report) -> None:
        convert.fill_time(self._beat.stamp, self.stamp_s)
        self._send_beat(self._beat)
        report.reason = report.reason.replace("driving", f"following {self._mux.chosen.topic}", 1)
        if report.state == "stopped" and report.reason != self._said:
            self.get_logger().warning(report.reason)
        elif report.state != "stopped" and self._said.startswith("stopped"):
            self.get_logger().info("ready")
        self._said = report.reason

    def _on_command(self, source: Source, message: Any) -> None:
        if self._mux.offer(source, self.now_s):
            self.answer(from_ros.twist(message), from_ros.leftward_mps(message))
