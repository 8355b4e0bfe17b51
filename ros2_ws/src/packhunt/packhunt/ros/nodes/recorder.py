"""Records what the graph offers of a run, with each topic's own type and QoS."""

import pkgutil
import re
import sys
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rclpy.serialization import deserialize_message
from rosbags import interfaces
from rosbags.typesys import TypesysError, get_types_from_msg
from rosbags.typesys.store import Typestore

from packhunt.bags.writer import BagWriter, describe
from packhunt.core.errors import RunError
from packhunt.core.files import WriteError
from packhunt.ros.graph.loading import load_run
from packhunt.ros.graph.run import Run
from packhunt.ros.graph.runner import report_loss
from packhunt.ros.nodes import topics
from packhunt.ros.nodes.base import BaseNode
from packhunt.scenario.pursuit import PursuitScenario

LOOK_PERIOD_S = 0.1
FLUSH_PERIOD_S = 0.5
BACKLOG = 5000
BULKY_TYPES = {
    f"sensor_msgs/msg/{name}" for name in ("Image", "CompressedImage", "PointCloud", "PointCloud2")
}
# What a person sends once, and so must not be lost.
EVENTS = (topics.ESTOP_ALL, topics.RESET_ALL, topics.PAUSE, topics.ARM, topics.ARM_ON_MARKS)
# Where IDL's name for a type is not that of a .msg file.
MSG_NAMES = {"boolean": "bool", "octet": "byte", "float": "float32", "double": "float64"}


class Request(NamedTuple):
    type_name: str
    reliable: bool
    latched: bool


class Source(NamedTuple):
    topic: str
    type_name: str


Batch = list[tuple[Source, int, bytes]]


class RecorderNode(BaseNode):
    """A thread does the writing, so that a slow disk does not make messages seem late."""

    # The others are told to stop at the same moment, and their last words belong in the bag.
    linger_s = 0.5

    def __init__(self, run: Run, robot: str) -> None:
        manifest = describe(run)
        self._folder = Path(run.record or "")
        try:
            self._writer = BagWriter(self._folder, manifest)
        except OSError as error:
            raise RunError(f"cannot record in {self._folder}: {error.strerror}") from None
        super().__init__("recorder", wall_clock=run.real)
        robots = [robot.name for robot in manifest.setting.robots]
        self.robots = set(robots)
        self._namespaces = tuple(self.named(f"/{name}") + "/" for name in robots)
        names = [topic.name for topic in (*topics.SHARED, topics.DIAGNOSTICS)]
        names += [topics.TF_NAME, f"{topics.TF_NAME}_static", *load_run(run).outside_topics]
        self._named = set(map(self.named, names))
        awaited = () if run.real else _awaited(load_run(run), robots)
        self._unheard = {self.named(topic.name) for topic in awaited}
        self._seen: dict[str, tuple[int, list[str]]] = {}
        self._taps: dict[str, tuple[Request, Any]] = {}
        self._offered: dict[Source, list[interfaces.Qos]] = {}
        self._channels: dict[Source, int] = {}
        self._batch: Batch = []
        self._recording, self._thread = True, ThreadPoolExecutor(max_workers=1)
        self._storing = self._thread.submit(self._store, [])
        self._clock_ns: int | None = None
        # Wall time as it was at the start: a clock that is set during a run must not fold the bag.
        self._epoch_ns = time.time_ns() - time.monotonic_ns()
        self._send_state = self.sender(topics.RECORDING)
        self.every(LOOK_PERIOD_S, self._look)
        self.every(FLUSH_PERIOD_S, self._hand_over)

    def close(self) -> None:
        self._storing.result()
        self._store(self._batch, last=True)

    def _look(self) -> None:
        for name, type_names in self.get_topic_names_and_types():
            if not self._wants(name):
                continue
            # Asking for the publishers' QoS is slow, so it is done only when they have changed.
            sign = self.count_publishers(name), type_names
            if sign != self._seen.get(name):
                self._seen[name] = sign
                if request := self._request(name, type_names):
                    self._tap(name, request)
        if not self._unheard or not self._recording:  # Its first word lets the run begin.
            self._send_state(topics.RECORDING.type(data=self._recording))

    def _wants(self, name: str) -> bool:
        if not self.wall_clock and self._clock_ns is None:  # Nothing else could be given a time.
            return name == topics.CLOCK.name
        return name in self._named or (name.startswith(self._namespaces) and "/_" not in name)

    def _request(self, name: str, type_names: Sequence[str]) -> Request | None:
        """What hears every publisher. A topic that only has listeners so far is tapped too."""
        offers = self.get_publishers_info_by_topic(name)
        if not offers and name in self._taps:
            return None
        type_name = min([offer.topic_type for offer in offers] or type_names)
        if type_name in BULKY_TYPES and name not in self._named:
            return None
        profiles = [offer.qos_profile for offer in offers]
        latched = {p.durability for p in profiles} == {DurabilityPolicy.TRANSIENT_LOCAL}
        # A reliable reader that stalls can hold up a writer that keeps all its history. Ours keep
        # only the latest, but a real robot's stream may be anybody's, and is never put at risk.
        is_event = name.endswith(tuple(topic.name for topic in EVENTS))
        reliable = all(p.reliability == ReliabilityPolicy.RELIABLE for p in profiles)
        return Request(
            type_name, reliable and (latched or is_event or not self.wall_clock), latched
        )

    def _tap(self, name: str, request: Request) -> None:
        before, subscription = self._taps.get(name, (None, None))
        if request == before:
            return
        if subscription is not None:
            # The executor lets go of it only after this callback, so the next look taps anew.
            self.destroy_subscription(subscription)
            del self._taps[name], self._seen[name]
            return
        self._taps[name] = request, None
        try:
            kind = _message_class(request.type_name)
            teach(self._writer.types, request.type_name)
        except (ImportError, AttributeError, TypesysError) as error:
            _warn(f"{name} is not recorded, for want of its type {request.type_name}: {error}")
            return
        qos = QoSProfile(depth=BACKLOG)
        if not request.reliable:
            qos.reliability = ReliabilityPolicy.BEST_EFFORT
        if request.latched:
            qos.durability = DurabilityPolicy.TRANSIENT_LOCAL
        take = partial(self._take, Source(name, request.type_name))
        self._taps[name] = request, self.create_subscription(kind, name, take, qos, raw=True)

    def _take(self, source: Source, cdr: bytes) -> None:
        if not self.wall_clock and source.topic == topics.CLOCK.name:
            stamp = deserialize_message(cdr, topics.CLOCK.type).clock
            self._clock_ns = stamp.sec * 10**9 + stamp.nanosec
        time_ns = self._epoch_ns + time.monotonic_ns() if self._clock_ns is None else self._clock_ns
        self._batch.append((source, time_ns, cdr))
        if source not in self._offered:
            offers = self.get_publishers_info_by_topic(source.topic)
            self._offered[source] = [_qos(offer.qos_profile) for offer in offers]
            self._unheard.discard(source.topic)

    def _hand_over(self) -> None:
        self._storing.result()  # One batch at a time, so that memory has a bound.
        self._storing, self._batch = self._thread.submit(self._store, self._batch), []

    def _store(self, batch: Batch, last: bool = False) -> None:
        writer, channels = self._writer, self._channels
        if not self._recording:
            return
        try:
            for source, time_ns, cdr in batch:
                if source not in channels:
                    # A bag reads the same whatever namespace its pack had.
                    name = "/" + source.topic.removeprefix(f"/{self.pack}/").lstrip("/")
                    channels[source] = writer.add_topic(
                        name, source.type_name, self._offered[source]
                    )
                writer.write(channels[source], time_ns, cdr)
            writer.close() if last else writer.flush()
        except OSError as error:
            self._recording = False
            writer.abandon()
            _warn(f"recording has stopped: {error.strerror}. {self._folder} holds all until now")
            report_loss(str(WriteError(f"the rest of the bag {self._folder}", error)))


def _awaited(scenario: object, robots: Sequence[str]) -> Iterator[topics.Topic]:
    """A simulation waits until these are heard, so that its bag has all that it began with."""
    if not isinstance(scenario, PursuitScenario):
        own = topics.ODOM, topics.EFFORT, topics.EFFORT_WANTED, topics.HEARTBEAT
        yield from (topic.of(name) for name in robots for topic in own)
        return
    for member in scenario.fleet().members:
        if member.name not in scenario.dead:
            always = topics.ODOM, topics.GOAL, topics.WANTED, topics.COMMAND, topics.HEARTBEAT
            sensed = [topics.BATTERY] * bool(member.gauge) + [topics.SCAN] * bool(member.lidar)
            yield from (topic.of(member.name) for topic in (*always, *sensed))


def _warn(text: str) -> None:
    print(f"warning: {text}", file=sys.stderr, flush=True)  # ROS's logger needs the disk too.


def _message_class(type_name: str) -> Any:
    module, _, name = type_name.replace("/", ".").rpartition(".")
    return pkgutil.resolve_name(f"{module}:{name}")


def teach(types: Typestore, type_name: str) -> None:
    """Give the store a vendor's type, from its Python class, so that the bag can define it."""
    if type_name in types.fielddefs:
        return
    lines = []
    for field, idl in _message_class(type_name).get_fields_and_field_types().items():
        kind = re.sub(r"^sequence<(.*), (\d+)>$", r"\1[<=\2]", idl)
        kind = re.sub(r"^sequence<(.*)>$", r"\1[]", kind)
        kind = re.sub(r"string<(\d+)>", r"string<=\1", kind)
        base, bracket, size = kind.partition("[")
        if "/" in base:
            teach(types, base.replace("/", "/msg/"))
        lines.append(f"{MSG_NAMES.get(base, base)}{bracket}{size} {field}")
    types.register(get_types_from_msg("\n".join(lines), type_name))
    types.generate_msgdef(type_name)  # Raises now if a field is beyond `rosbags`, as wstring is.


def _qos(profile: Any) -> interfaces.Qos:
    def time_of(duration: Any) -> interfaces.QosTime:
        return interfaces.QosTime(*divmod(duration.nanoseconds, 10**9))

    return interfaces.Qos(
        interfaces.QosHistory(profile.history),
        profile.depth,
        interfaces.QosReliability(profile.reliability),
        interfaces.QosDurability(profile.durability),
        time_of(profile.deadline),
        time_of(profile.lifespan),
        interfaces.QosLiveliness(profile.liveliness),
        time_of(profile.liveliness_lease_duration),
        profile.avoid_ros_namespace_conventions,
    )
