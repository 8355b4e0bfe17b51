"""Hears a topic in whichever of several types its publisher turns out to use."""

from collections.abc import Callable, Mapping
from pkgutil import resolve_name
from typing import Any

from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy

from packhunt.core import from_ros
from packhunt.readings import Fix
from packhunt.ros.nodes import topics
from packhunt.ros.nodes.base import LOOK_PERIOD_S, BaseNode
from packhunt.ros.nodes.tf import listen_to_statics, listen_to_tf
from packhunt.scenario.hardware import is_tf
from packhunt.senses.tf_pose import TfPose, frames_for

POSE_TYPES = {name: resolve_name(name.replace("/", ".")) for name in from_ros.POSE_TYPES}


def qos_to_hear(publisher: Any, latched: bool) -> QoSProfile:
    """AMCL says nothing new of a robot at rest, so its last word has to be asked for."""
    offered = publisher.qos_profile
    if latched and offered.durability == DurabilityPolicy.TRANSIENT_LOCAL:
        return QoSProfile(depth=1, durability=offered.durability, reliability=offered.reliability)
    return QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)


def listen_to_pose(
    node: BaseNode, name: str, frame: str | None, by_amcl: bool, take: Callable[[Fix], None]
) -> None:
    """Of the node's robot."""
    if is_tf(name):
        robot = node.frame(node.robot, "").rstrip("/")
        poses = TfPose(frames_for(robot, frame, own_tree=node.named(name) != topics.TF_NAME))
        listen_to_statics(node, name, poses.transforms)
        listen_to_tf(node, name, lambda links: take(fix) if (fix := poses.take(links)) else None)
        return
    for topic in (name, *[topics.AMCL_POSE_NAME] * (by_amcl and name == topics.POSE.name)):
        AnyType(node, topic, POSE_TYPES, lambda message: take(from_ros.fix(message)), by_amcl)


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
        self.topic, self.publishers = node.named(topic), list[Any]()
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
