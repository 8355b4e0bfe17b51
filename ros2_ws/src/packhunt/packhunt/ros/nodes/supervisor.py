"""A wheeled robot's supervisor on the graph: besides the watchdog, all that sends `cmd_vel`."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

from packhunt.core import from_ros
from packhunt.core.inputs import Inputs
from packhunt.core.messages import Report
from packhunt.needs.supervisor import Supervisor
from packhunt.readings import ORIGIN, Pose, Twist
from packhunt.ros.graph.motors import Motors
from packhunt.ros.nodes import convert, tf, topics
from packhunt.ros.nodes.base import BaseNode
from packhunt.ros.nodes.estop import EmergencyStop
from packhunt.ros.nodes.needs import NeedsPublisher
from packhunt.ros.nodes.parameters import declare_limits
from packhunt.ros.nodes.publishers import VelocityPublisher
from packhunt.ros.nodes.rivals import Rivals
from packhunt.ros.nodes.subscriptions import listen_to_pose
from packhunt.ros.nodes.tf import TfOut
from packhunt.scenario.hardware import is_tf

AHEAD_S = 0.2
# In simulation; the services of a larger fleet would take too long to find each other.
MOST_WITH_SERVICES = 7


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
        pose_frame: str | None = None,
    ) -> None:
        timing, source = supervisor.fleet.timing, supervisor.member.pose
        real, is_few = not timing.clocks_agree, len(supervisor.fleet.members) <= MOST_WITH_SERVICES
        super().__init__("supervisor", namespace, real, has_parameters=real or is_few)
        declare_limits(self, supervisor)
        self.supervisor, self._inputs = supervisor, inputs
        self._due: dict[str, tuple[str, Any]] = {}
        self._publisher = VelocityPublisher(self, motors, self.frame(namespace, "base_link"))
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
                by_amcl = bool(source and source.source == "amcl")
                listen_to_pose(self, name, pose_frame, by_amcl, partial(self.receive, "pose"))
            else:  # A person sends an initial pose just once.
                topic = topics.Topic(name, topics.TYPES[usual])
                self.listen(topic, take, lossless=usual == "initialpose")
        # AMCL and SLAM give that link themselves, and a tracker on /tf a link in its place.
        gives_link = source and source.source != "amcl" and not is_tf(names.get("pose", ""))
        self._tf, self._odom_frame = TfOut(self) if gives_link else None, ""
        lasting = real and not timing.needs_arming
        EmergencyStop(self, self.frame(namespace, "").rstrip("/"), self._on_emergency_stop, lasting)
        self.follow_clock(self.tick)

    def close(self) -> None:
        self.say_farewell(self._publisher.stop)

    def receive(self, usual: str, reading: Any, sender: str = "") -> None:
        if self.wall_clock:
            self._inputs[usual](reading, self.now_s)
        else:  # The simulator sends a tick's readings and then its time, so they wait for that.
            self._due[usual + sender] = usual, reading

    def answer(self, wanted: Twist, left_mps: float = 0.0) -> None:
        self._send(self.supervisor.on_wanted(wanted, self.now_s, left_mps))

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
        if self._tf and report.pose and self._odom_frame and self._tf.is_heard:
            self._place_odometry(self._tf, report.pose)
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

    def _place_odometry(self, out: TfOut, pose: Pose) -> None:
        """Dated ahead, as AMCL's is, so that it covers the odometry that comes before the next."""
        odometry = self.supervisor.senses.odometry.value
        link = tf.planar(convert.MAP_FRAME, self._odom_frame, pose.carried(odometry.pose, ORIGIN))
        out.send([link], odometry.stamp_s + AHEAD_S * self.wall_clock, "/" not in self._odom_frame)

    def _send(self, command: Twist) -> None:
        self._publisher.send(command, self.supervisor.left_mps)
        self._rivals.sent.append(command)

    def _read(self, usual: str, read: Callable[[Any], Any], message: Any) -> None:
        if usual == "odom":
            self._odom_frame = message.header.frame_id.strip("/")
        self.receive(usual, read(message))

    def _on_emergency_stop(self, stopped: bool) -> None:
        self.supervisor.emergency_stop = stopped
        if stopped:
            self._publisher.stop()
