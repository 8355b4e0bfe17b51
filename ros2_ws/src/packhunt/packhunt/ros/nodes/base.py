"""What all our nodes share: the time, QoS, and JSON messages."""

import time
from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any

from rclpy.clock import Clock, ClockType
from rclpy.node import Node
from rclpy.parameter import Parameter
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy

from packhunt.core import from_ros
from packhunt.core.messages import M, Report, decode
from packhunt.readings import CONTROL_PERIOD_S
from packhunt.ros.nodes import topics
from packhunt.ros.nodes.topics import Topic

LOOK_PERIOD_S = 0.25
LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
_ONLOOKERS = (
    "_",
    "recorder",
    "rosbag2",
    "doctor",
    "watchdog",
    "supervisor",
    "rqt",
    "plotjuggler",
    "foxglove",
)


def is_onlooker(end: Any) -> bool:
    """Whether a subscriber is a tool, whose type says nothing of what the robot takes."""
    return end.node_name.startswith(_ONLOOKERS) and "UNKNOWN" not in end.node_name


_BROADCASTS = (topics.CLOCK, topics.TEAM, topics.HUNT)
_decoded: Callable[[Any, str], Any] = lru_cache(maxsize=1)(decode)


def _fan_out(callbacks: list[Callable[[Any], None]], message: Any) -> None:
    for callback in callbacks:
        callback(message)


class BaseNode(Node):
    _fanned: dict[tuple[Any, Topic], list[Callable[[Any], None]]] = {}
    _shared: dict[tuple[Any, str], Any] = {}
    pack = ""
    """The namespace of all of a process's nodes."""
    linger_s = 0.0
    """How long it keeps listening once told to stop."""

    def __init__(
        self, name: str, robot: str = "", wall_clock: bool = False, has_parameters: bool = False
    ) -> None:
        # Each service slows discovery.
        super().__init__(
            name,
            namespace=f"/{self.pack}/{robot}".replace("//", "/").rstrip("/"),
            start_parameter_services=has_parameters,
            parameter_overrides=[Parameter("start_type_description_service", value=False)],
        )
        self.wall_clock, self._simulated_s = wall_clock, 0.0
        self.robot, self.robots = robot, {robot}
        """Its own, if it has one; and all whose topics it names."""
        self.done = False
        """Set to end the process."""

    @property
    def now_s(self) -> float:
        """Simulated time, or on a real robot the steady clock, which nobody can set."""
        return time.monotonic() if self.wall_clock else self._simulated_s

    @now_s.setter
    def now_s(self, simulated_s: float) -> None:
        self._simulated_s = simulated_s

    @property
    def stamp_s(self) -> float:
        """For headers, which other ROS software compares with the wall clock."""
        return time.time() if self.wall_clock else self._simulated_s

    def every(self, period_s: float, callback: Callable[[], None]) -> Any:
        return self.create_timer(period_s, callback, clock=Clock(clock_type=ClockType.STEADY_TIME))

    def follow_clock(
        self, on_tick: Callable[[], None] = lambda: None, period_s: float = CONTROL_PERIOD_S
    ) -> None:
        """Tick with /clock, or on a real robot by a timer."""

        def on_clock(message: Any) -> None:
            self.now_s = from_ros.seconds(message.clock)
            on_tick()

        if self.wall_clock:
            self.every(period_s, on_tick)
        else:
            self.listen(topics.CLOCK, on_clock)

    def named(self, topic: str) -> str:
        """In full. The pack's own and its robots' lie in its namespace; anyone else's do not."""
        ours = topic in topics.OF_A_PACK or (topic[0] == "/" and topic.split("/")[1] in self.robots)
        return self.resolve_topic_name(f"/{self.pack}{topic}" if ours and self.pack else topic)

    def frame(self, robot: str, link: str) -> str:
        return "/".join([*filter(None, (self.pack, robot)), link])

    def publisher(self, topic: Topic, qos: QoSProfile | int = 100) -> Any:
        return self.create_publisher(topic.type, self.named(topic.name), qos)

    def shared_publisher(self, topic: Topic) -> Any:
        """One serves all of a process's nodes."""
        if (key := (self.context, self.named(topic.name))) not in self._shared:
            self._shared[key] = self.publisher(topic)
        return self._shared[key]

    def sender(self, topic: Topic) -> Callable[[Any], None]:
        return self.publisher(topic).publish

    def listen(
        self, topic: Topic, callback: Callable[[Any], None], depth: int = 1, lossless: bool = False
    ) -> None:
        """Best effort by default, which hears any publisher and never replays a backlog."""
        if topic in _BROADCASTS:  # One subscription serves all of a process's nodes.
            callbacks = self._fanned.setdefault((self.context, topic), [])
            callbacks.append(callback)
            if len(callbacks) > 1:
                return
            callback = partial(_fan_out, callbacks)
        reliability = ReliabilityPolicy.RELIABLE if lossless else ReliabilityPolicy.BEST_EFFORT
        qos = QoSProfile(depth=depth, reliability=reliability)
        self.create_subscription(topic.type, self.named(topic.name), callback, qos)

    def listen_json(
        self, topic: Topic, kind: type[M], callback: Callable[[M], None], **qos: Any
    ) -> None:
        def on_text(message: Any) -> None:
            try:
                decoded = _decoded(kind, message.data)
            except ValueError:
                self.get_logger().warning(
                    f"ignored a message on {topic.name} that is not a version 1 {kind.__name__}",
                    throttle_duration_sec=5.0,
                )
            else:
                callback(decoded)

        self.listen(topic, on_text, **qos)

    def listen_to_all(self, callback: Callable[[Report], None], robots: int) -> None:
        """A hidden prey too, so it is for no predator."""
        self.listen_json(topics.TEAM, Report, callback, depth=2 * robots)
        self.listen_json(topics.PREY_TEAM, Report, callback, depth=2)

    def say_farewell(self, send_zero: Callable[[], None]) -> None:
        for _ in range(3):  # Best-effort readers may miss one.
            send_zero()
            time.sleep(0.02)

    def close(self) -> None:
        """Called on every way out, while the node can still publish."""
