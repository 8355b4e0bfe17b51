"""/tf and /tf_static, in and out. A ROS from PyPI lacks their type, and then none are published."""

import math
from collections.abc import Callable, Sequence
from importlib.util import find_spec
from typing import Any

from geometry_msgs.msg import TransformStamped
from rclpy.qos import QoSProfile
from scipy.spatial.transform import Rotation

from packhunt.core.transforms import Transforms
from packhunt.description.links import Link
from packhunt.readings import Floats, Pose
from packhunt.ros.nodes import convert, topics
from packhunt.ros.nodes.base import LATCHED, BaseNode
from packhunt.ros.nodes.topics import Topic

TF: Topic | None = None
if find_spec("tf2_msgs"):
    from tf2_msgs.msg import TFMessage

    TF = Topic(topics.TF_NAME, TFMessage)


def planar(parent: str, child: str, pose: Pose, height_m: float = 0.0) -> Any:
    turn = 0.0, 0.0, math.sin(pose.yaw_rad / 2), math.cos(pose.yaw_rad / 2)
    return _stamped(parent, child, (pose.x_m, pose.y_m, height_m), turn)


def linked(prefix: str, link: Link, angle_rad: float = 0.0) -> Any:
    turn = Rotation.from_matrix(link.frame[:3, :3]) * Rotation.from_rotvec(angle_rad * link.axis)
    return _stamped(prefix + link.parent, prefix + link.child, link.frame[:3, 3], turn.as_quat())


def _stamped(parent: str, child: str, at_m: Sequence[float] | Floats, turn: Any) -> Any:
    message = convert.framed(TransformStamped, parent)
    message.child_frame_id, at, q = child, message.transform.translation, message.transform.rotation
    at.x, at.y, at.z = map(float, at_m)
    q.x, q.y, q.z, q.w = map(float, turn)
    return message


class TfOut:
    """A real robot's node publishes in its namespace as well, where Nav2 looks."""

    def __init__(self, node: BaseNode) -> None:
        self._node, self._statics = node, list[Any]()
        names = [topics.TF_NAME, *["tf"] * bool(node.wall_clock and node.robot)] if TF else []
        self._topics = [Topic(name, TF and TF.type) for name in names]
        self._publishers = [node.shared_publisher(topic) for topic in self._topics]
        self._latched: list[Any] = []

    @property
    def is_heard(self) -> bool:
        """The messages are slow to make."""
        return any(publisher.get_subscription_count() for publisher in self._publishers)

    def send(self, links: list[Any], stamp_s: float, own_only: bool = False) -> None:
        """`own_only` is for frames that another robot may have too."""
        for link in links:
            convert.fill_time(link.header.stamp, stamp_s)
        for publisher in self._publishers[own_only:]:
            publisher.publish(publisher.msg_type(transforms=links))

    def fix(self, links: list[Any]) -> None:
        """A late subscriber gets only a publisher's last message, so that holds them all."""
        self._statics += links
        self._latched = self._latched or [
            self._node.publisher(topic._replace(name=f"{topic.name}_static"), LATCHED)
            for topic in self._topics
        ]
        for publisher in self._latched:
            publisher.publish(publisher.msg_type(transforms=self._statics))


def listen_to_statics(node: BaseNode, tf_name: str, tree: Transforms) -> None:
    if TF:
        name = node.named(f"{tf_name}_static")
        qos = QoSProfile(depth=100, durability=LATCHED.durability)
        node.create_subscription(TF.type, name, lambda m: tree.take(m.transforms, static=True), qos)


def listen_to_tf(node: BaseNode, name: str, take: Callable[[Any], None]) -> None:
    assert TF  # Or the run was refused.
    node.listen(TF._replace(name=name), lambda message: take(message.transforms), depth=100)
