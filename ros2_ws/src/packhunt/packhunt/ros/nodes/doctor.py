"""Behind `packhunt doctor`: finds the scenario's topics, listens to them, and prints a checkup."""

from collections.abc import Callable
from functools import partial
from typing import Any

from rcl_interfaces.srv import GetParameters
from rclpy.qos import DurabilityPolicy, ReliabilityPolicy

from packhunt.core import from_ros
from packhunt.core.messages import encode
from packhunt.doctor.findings import Checkup, End, Seen, Sight
from packhunt.doctor.jointed import check_jointed
from packhunt.doctor.topics import check_input
from packhunt.doctor.wheeled import check_wheeled
from packhunt.ros.graph.loading import load_run
from packhunt.ros.graph.run import Run
from packhunt.ros.nodes import topics
from packhunt.ros.nodes.base import BaseNode, is_onlooker
from packhunt.ros.nodes.subscriptions import POSE_TYPES, qos_to_hear
from packhunt.safety.arming import GAMEPAD_TIMEOUT_S
from packhunt.scenario.hardware import resolved
from packhunt.scenario.joints import JointsScenario

# Discovery, then the same again for our own subscriptions, then the measurement.
FIND_S, MATCH_S, LISTEN_S = 3.0, 1.0, 3.0
_READERS: dict[Any, Callable[[Any], Any]] = {
    **dict.fromkeys(POSE_TYPES.values(), from_ros.fix),
    topics.SCAN.type: from_ros.scan,
    topics.BATTERY.type: from_ros.battery,
    topics.FAULT.type: lambda message: message.data,
    topics.JOINTS.type: lambda m: m.name if len(m.position) == len(m.velocity) > 0 else [],
    topics.IMU.type: bool,
    topics.JOY.type: bool,
}
_TYPES = {kind.__name__: kind for kind in _READERS}


class DoctorNode(BaseNode):
    def __init__(self, run: Run, robot: str) -> None:
        super().__init__("doctor", wall_clock=True)
        self._scenario = scenario = load_run(run)
        self._only, self._began_s = run.robot, self.now_s
        jointed = isinstance(scenario, JointsScenario)
        robots = [scenario] if isinstance(scenario, JointsScenario) else scenario.robots
        own = [resolved(t, r.name) for r in robots for t in ("fault", *["effort"] * jointed)]
        self._sight = Sight({name: Seen() for name in (*scenario.outside_topics, *own)}, {}, 0.0)
        self._client: Any = None
        self._after(FIND_S, self._find)

    def _after(self, seconds: float, step: Callable[[], None]) -> None:
        def once() -> None:
            timer.cancel()
            step()

        timer = self.every(seconds, once)

    def _find(self) -> None:
        offered = self.get_topic_names_and_types()
        self._sight.offered = {name: list(map(_short, kinds)) for name, kinds in offered}
        for name, seen in self._sight.topics.items():
            publishers = self.get_publishers_info_by_topic(name)
            subscribers = self.get_subscriptions_info_by_topic(name)
            seen.publishers = list(map(_end, publishers))
            seen.subscribers = [_end(end) for end in subscribers if not is_onlooker(end)]
            if publishers and (kind := _TYPES.get(seen.publishers[0].type)):
                qos = qos_to_hear(publishers[0], latched=True)
                self.create_subscription(kind, name, partial(self._on_message, seen), qos)
        scenario = self._scenario
        if isinstance(scenario, JointsScenario) and scenario.hardware.controller:
            service = resolved(f"{scenario.hardware.controller}/get_parameters", scenario.name)
            self._client = self.create_client(GetParameters, service)
        self._after(MATCH_S, self._begin)

    def _begin(self) -> None:
        self._began_s = self.now_s
        for seen in self._sight.topics.values():
            seen.arrivals_s = [0.0] * bool(seen.arrivals_s)
        self._after(LISTEN_S, self._report)
        if self._client:
            asked = self._client.call_async(GetParameters.Request(names=["joints"]))
            asked.add_done_callback(self._on_joints)

    def _on_joints(self, asked: Any) -> None:
        for value in asked.result().values:
            self._sight.controller_joints = list(value.string_array_value)

    def _on_message(self, seen: Seen, message: Any) -> None:
        seen.arrivals_s.append(self.now_s - self._began_s)
        seen.value = _READERS[type(message)](message)
        if header := getattr(message, "header", None):
            seen.frame = header.frame_id[:100]
            seen.behind_s = self.stamp_s - from_ros.seconds(header.stamp)

    def _report(self) -> None:
        scenario, sight, gamepad = self._scenario, self._sight, self._scenario.gamepad
        sight.listened_s = self.now_s - self._began_s
        if isinstance(scenario, JointsScenario):
            findings = list(check_jointed(scenario, sight, self._only))
        else:
            findings = list(check_wheeled(scenario, sight, self._only))
        if gamepad.deadman_button is not None or gamepad.drives:
            topic = gamepad.full_topic
            findings.append(check_input(sight, "all", "gamepad", topic, ["Joy"], GAMEPAD_TIMEOUT_S))
        print(encode(Checkup(findings)), flush=True)
        self.done = True


def _short(kind: str) -> str:
    return kind.rpartition("/")[2]


def _end(info: Any) -> End:
    qos = info.qos_profile
    return End(
        info.node_name,
        _short(info.topic_type),
        qos.reliability == ReliabilityPolicy.RELIABLE,
        qos.durability == DurabilityPolicy.TRANSIENT_LOCAL,
    )
