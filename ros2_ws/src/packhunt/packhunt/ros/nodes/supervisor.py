"""A wheeled robot's supervisor on the graph: besides the watchdog, all that sends `cmd_vel`."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

from packhunt.core import from_ros
from packhunt.core.inputs import Inputs
from packhunt.core.messages import Report
from packhunt.needs.supervisor import Supervisor
from packhunt.readings import Twist
from packhunt.ros.graph.motors import Motors
from packhunt.ros.nodes import topics
from packhunt.ros.nodes.base import BaseNode
from packhunt.ros.nodes.estop import EmergencyStop
from packhunt.ros.nodes.needs import NeedsPublisher
from packhunt.ros.nodes.publishers import VelocityPublisher
from packhunt.ros.nodes.rivals import Rivals
from packhunt.ros.nodes.subscriptions import POSE_TYPES, AnyType


class SupervisorNode(BaseNode):
    """`names` has the topics that go by another name than their usual one."""

    def __init__(
        self,
        supervisor: Supervisor,
        inputs: Inputs,
        namespace: str,
        names: Mapping[str, str],
        motors: Motors,
        wanted: Sequence[str],
    ) -> None:
        timing, source = supervisor.fleet.timing, supervisor.member.pose
        super().__init__("supervisor", namespace, wall_clock=not timing.clocks_agree)
        self.supervisor, self._inputs = supervisor, inputs
        self._due: dict[str, tuple[str, Any]] = {}
        self._publisher = VelocityPublisher(self, motors, f"{namespace}/base_link".lstrip("/"))
        self._rivals = Rivals(
            self, wanted, self._publisher, lambda: not supervisor.wanted.fault(self.now_s)
        )
        self._needs = NeedsPublisher(self, supervisor.name)
        for usual in (name for name in from_ros.READERS if name in inputs):
            name, take = (
                names.get(usual, usual),
                partial(self._read, usual, from_ros.READERS[usual]),
            )
            if usual == "pose" and timing.as_wired:
                AnyType(self, name, POSE_TYPES, take, bool(source and source.source == "amcl"))
            else:  # A person sends an initial pose just once.
                topic = topics.Topic(name, topics.TYPES[usual])
                self.listen(topic, take, lossless=usual == "initialpose")
        EmergencyStop(self, namespace, self._on_emergency_stop)
        self.follow_clock(self.tick)

    def close(self) -> None:
        self.say_farewell(self._publisher.stop)

    def receive(self, usual: str, reading: Any, sender: str = "") -> None:
        if self.wall_clock:
            self._inputs[usual](reading, self.now_s)
        else:  # The simulator sends a tick's readings and then its time, so they wait for that.
            self._due[usual + sender] = usual, reading

    def answer(self, wanted: Twist) -> None:
        self._send(self.supervisor.on_wanted(wanted, self.now_s))

    def tick(self) -> None:
        now_s, supervisor, due, self._due = self.now_s, self.supervisor, self._due, {}
        for key in sorted(due):  # Odometry before the pose and the scan, which are placed by it.
            self._inputs[due[key][0]](due[key][1], now_s)
        supervisor.wiring_fault = self._publisher.fault
        report, command = supervisor.tick(now_s)
        if command is not None:
            self._send(command)
        if self._rivals.warning:
            report.reason += f"; {self._rivals.warning}"
        self.tell(report)
        supervisor.neighbours.hear(report, now_s)
        self._needs.update(
            report.needs,
            report.ruling,
            report.reason,
            supervisor.senses,
            bool(self._rivals.warning),
        )

    def tell(self, report: Report) -> None:
        """Whoever else must hear of a tick, the watchdog among them."""
        raise NotImplementedError

    def _send(self, command: Twist) -> None:
        self._publisher.send(command)
        self._rivals.sent.append(command)

    def _read(self, usual: str, read: Callable[[Any], Any], message: Any) -> None:
        self.receive(usual, read(message))

    def _on_emergency_stop(self, stopped: bool) -> None:
        self.supervisor.emergency_stop = stopped
        if stopped:
            self._publisher.stop()
