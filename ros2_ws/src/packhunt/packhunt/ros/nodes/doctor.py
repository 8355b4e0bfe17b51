"""Behind `packhunt doctor`: finds the scenario's topics, listens to them, and prints a checkup."""

from collections.abc import Callable
from functools import partial
from typing import Any

from rcl_interfaces.srv import GetParameters
from rclpy.parameter import parameter_value_to_python
from rclpy.qos import DurabilityPolicy, ReliabilityPolicy

from packhunt.core import from_ros
from packhunt.core.messages import encode
from packhunt.doctor import create3
from packhunt.doctor.findings import Checkup, End, Seen, Sight
from packhunt.doctor.jointed import check_jointed
from packhunt.doctor.topics import check_input
from packhunt.doctor.wheeled import check_wheeled
from packhunt.readings import Fix
from packhunt.ros.graph.loading import load_run, robots_of
from packhunt.ros.graph.run import Run
from packhunt.ros.nodes import topics
from packhunt.ros.nodes.base import BaseNode, is_onlooker
from packhunt.ros.nodes.subscriptions import POSE_TYPES, qos_to_hear
from packhunt.ros.nodes.tf import listen_to_statics, listen_to_tf
from packhunt.safety.arming import GAMEPAD_TIMEOUT_S
from packhunt.scenario.hardware import is_tf, resolved
from packhunt.scenario.joints import JointsScenario
from packhunt.scenario.pursuit import PursuitScenario, Robot
from packhunt.senses.tf_pose import TfPose, frames_for

# Discovery, then the same again for our own subscriptions, then the measurement.
FIND_S, MATCH_S, LISTEN_S = 3.0, 1.0, 3.0
SLOW_BATTERY_S = 21.0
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
        robots = robots_of(scenario)
        self.robots = {robot.name for robot in robots}
        own = [resolved(t, r.name) for r in robots for t in ("fault", *["effort"] * jointed)]
        self._sight = Sight({name: Seen() for name in (*scenario.outside_topics, *own)}, {}, 0.0)
        self._asks: list[tuple[Any, list[str], Callable[[dict[str, Any]], None]]] = []
        if isinstance(scenario, PursuitScenario):
            for each in scenario.robots:
                self._watch_frames(each, scenario.pose.source == "amcl")
        self._after(FIND_S, self._find)

    def _after(self, seconds: float, step: Callable[[], None]) -> None:
        def once() -> None:
            timer.cancel()
            step()

        timer = self.every(seconds, once)

    def _watch_frames(self, robot: Robot, by_amcl: bool) -> None:
        name, wiring, sight = robot.name, robot.hardware, self._sight
        for topic in (topics.TF_NAME, resolved("tf", name)):
            listen_to_statics(self, topic, sight.statics[name])
        if is_tf(topic := robot.topic("pose")):
            frames = frames_for(
                self.frame(name, "")[:-1], wiring.pose_frame, topic != topics.TF_NAME
            )
            sight.poses[name], poses = f"a transform to {frames[0]} on {topic}", TfPose(frames)
            seen = sight.topics[sight.poses[name]] = Seen()
            listen_to_statics(self, topic, poses.transforms)
            listen_to_tf(self, topic, lambda links: self._on_fix(seen, poses.take(links)))
        elif by_amcl and wiring.topics.pose == topics.POSE.name:
            sight.topics[resolved(topics.AMCL_POSE_NAME, name)] = Seen()

    def _find(self) -> None:
        sight, scenario, inside = self._sight, self._scenario, f"/{self.pack}/"
        for name, kinds in self.get_topic_names_and_types():
            sight.offered["/" + name.removeprefix(inside).lstrip("/")] = list(map(_short, kinds))
        for name, seen in sight.topics.items():
            if name in sight.poses.values():
                continue
            publishers = self.get_publishers_info_by_topic(self.named(name))
            subscribers = self.get_subscriptions_info_by_topic(self.named(name))
            seen.publishers = list(map(_end, publishers))
            seen.subscribers = [_end(end) for end in subscribers if not is_onlooker(end)]
            if publishers and (kind := _TYPES.get(seen.publishers[0].type)):
                qos = qos_to_hear(publishers[0], latched=True)
                self.create_subscription(
                    kind, self.named(name), partial(self._on_message, seen), qos
                )
        for robot in self.robots:
            if sight.topics.get(amcl := resolved(topics.AMCL_POSE_NAME, robot), Seen()).publishers:
                sight.poses.setdefault(robot, amcl)
            for node, namespace in self.get_node_names_and_namespaces():
                if node == create3.NODE and f"{namespace}/".startswith(
                    self.named(f"/{robot}") + "/"
                ):
                    sight.create3s[robot] = f"{namespace}/{node}", (values := dict[str, Any]())
                    self._ask(f"{namespace}/{node}", create3.PARAMETERS, values.update)
        if isinstance(scenario, JointsScenario) and scenario.hardware.controller:
            controller = self.named(resolved(scenario.hardware.controller, scenario.name))
            self._ask(controller, ["joints"], self._on_joints)
        self._after(MATCH_S, self._begin)

    def _begin(self) -> None:
        self._began_s = self.now_s
        for seen in self._sight.topics.values():
            seen.arrivals_s = [0.0] * bool(seen.arrivals_s)
        self._after(LISTEN_S, self._report)
        for client, names, take in self._asks:
            for name in names:  # A node that lacks one of those asked for answers none.
                asked = client.call_async(GetParameters.Request(names=[name]))
                asked.add_done_callback(partial(_on_answer, name, take))

    def _ask(self, node: str, names: list[str], take: Callable[[dict[str, Any]], None]) -> None:
        self._asks.append(
            (self.create_client(GetParameters, f"{node}/get_parameters"), names, take)
        )

    def _on_joints(self, values: dict[str, Any]) -> None:
        self._sight.controller_joints = list(values["joints"] or ())

    def _on_fix(self, seen: Seen, fix: Fix | None) -> None:
        if fix:
            seen.publishers = [End("its publisher", "TransformStamped", True, False)]
            seen.value, seen.frame = fix, fix.frame[:100]
            seen.arrivals_s.append(self.now_s - self._began_s)

    def _on_message(self, seen: Seen, message: Any) -> None:
        seen.arrivals_s.append(self.now_s - self._began_s)
        seen.value = _READERS[type(message)](message)
        if header := getattr(message, "header", None):
            seen.frame, seen.child = header.frame_id[:100], getattr(message, "child_frame_id", "")
            seen.behind_s = self.stamp_s - from_ros.seconds(header.stamp)

    def _report(self) -> None:
        scenario, sight, gamepad = self._scenario, self._sight, self._scenario.gamepad
        sight.listened_s = self.now_s - self._began_s
        batteries = [
            s for s in sight.topics.values() if any(e.type == "BatteryState" for e in s.publishers)
        ]
        if sight.listened_s < SLOW_BATTERY_S and not all(seen.arrivals_s for seen in batteries):
            return self._after(1.0, self._report)
        if isinstance(scenario, JointsScenario):
            findings = list(check_jointed(scenario, sight, self._only))
        else:
            findings = list(check_wheeled(scenario, sight, self._only))
        if gamepad.deadman_button is not None or gamepad.drives:
            topic = gamepad.full_topic
            findings.append(check_input(sight, "all", "gamepad", topic, ["Joy"], GAMEPAD_TIMEOUT_S))
        print(encode(Checkup(findings)), flush=True)
        self.done = True


def _on_answer(name: str, take: Callable[[dict[str, Any]], None], asked: Any) -> None:
    for value in asked.result().values:
        take({name: parameter_value_to_python(value)})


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
