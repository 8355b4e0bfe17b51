"""Hears a topic in whichever of several types its publisher turns out to use."""

from collections.abc import Callable, Mapping
from pkgutil import resolve_name
from typing import Any

from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy

from packhunt.core import from_ros
from packhunt.ros.nodes.base import LOOK_PERIOD_S, BaseNode

POSE_TYPES = {name: resolve_name(name.replace("/", ".")) for name in from_ros.POSE_TYPES}


def qos_to_hear(publisher: Any, latched: bool) -> QoSProfile:
    """AMCL says nothing new of a robot at rest, so its last word has to be asked for."""
    offered = publisher.qos_profile
    if latched and offered.durability == DurabilityPolicy.TRANSIENT_LOCAL:
        return QoSProfile(depth=1, durability=offered.durability, reliability=offered.reliability)
    return QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)


class AnyType:
    """A process can hold only one type on a topic, so it changes when its publishers do."""

    def __init__(
        self,
        node: BaseNode,
        topic: str,
        types: Mapping[str, Any],
        callback: Callable[[Any], None],
        latched: bool = False,
    ) -> None:
        self.topic, self.publishers = node.resolve_topic_name(topic), list[Any]()
        self._node, self._types, self._callback, self._latched = node, types, callback, latched
        self._heard: tuple[str, Any] | None = None
        node.every(LOOK_PERIOD_S, self._look)

    def _look(self) -> None:
        node = self._node
        self.publishers = node.get_publishers_info_by_topic(self.topic)
        offers = {end.topic_type: end for end in self.publishers if end.topic_type in self._types}
        if offers and self._heard is None:
            kind, end = min(offers.items())
            qos = qos_to_hear(end, self._latched)
            made = node.create_subscription(self._types[kind], self.topic, self._callback, qos)
            self._heard = kind, made
        elif offers and self._heard and self._heard[0] not in offers:
            # The executor lets go of it only after this callback, so the next look hears anew.
            node.destroy_subscription(self._heard[1])
            self._heard = None
