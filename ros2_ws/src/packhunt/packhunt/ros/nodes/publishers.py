"""Publishes commands in whatever form a robot's motors take them."""

import array
from collections.abc import Callable, Sequence
from typing import Any

from geometry_msgs.msg import Twist as PlainTwist
from geometry_msgs.msg import TwistStamped
from sensor_msgs.msg import JointState
from std_msgs.msg import Float64MultiArray

from packhunt.readings import STOP, Twist
from packhunt.ros.graph.motors import Motors
from packhunt.ros.nodes import convert
from packhunt.ros.nodes.base import LOOK_PERIOD_S, BaseNode, is_onlooker
from packhunt.ros.nodes.topics import Topic

VELOCITY_TYPES = {"Twist": PlainTwist, "TwistStamped": TwistStamped}
COMMAND_TYPES = {f"geometry_msgs/msg/{name}": kind for name, kind in VELOCITY_TYPES.items()}


class VelocityPublisher:
    """A base ignores the wrong type in silence, so the right one is read from the graph."""

    def __init__(self, node: BaseNode, motors: Motors, frame: str) -> None:
        self._node, self._frame = node, frame
        self.topic = node.named(motors.topic)
        self.type: Any = None
        self._publish: Callable[[Any], None] | None = None
        self.fault = f"nothing listens on {self.topic}; start the robot's own driver"
        if motors.type == "auto":
            self._looking = node.every(LOOK_PERIOD_S, self._look)
        else:
            self._open(motors.type)

    def send(self, command: Twist, left_mps: float = 0.0) -> None:
        if self._publish is not None:
            message = self._message
            if stamped := isinstance(message, TwistStamped):
                convert.fill_time(message.header.stamp, self._node.stamp_s)
            convert.fill_twist(twist := message.twist if stamped else message, command)
            twist.linear.y = left_mps
            self._publish(message)

    def stop(self) -> None:
        self.send(STOP)

    def _look(self) -> None:
        ends = self._node.get_subscriptions_info_by_topic(self.topic)
        kinds = {end.topic_type.rpartition("/")[2] for end in ends if not is_onlooker(end)}
        if len(kinds := kinds & VELOCITY_TYPES.keys()) == 1:
            self._looking.cancel()
            self._open(kinds.pop())
        elif kinds:
            self.fault = f"both types are wanted on {self.topic}; set command_type"

    def _open(self, kind: str) -> None:
        self.type = VELOCITY_TYPES[kind]
        self._message = self.type()
        if kind == "TwistStamped":
            self._message.header.frame_id = self._frame
        self._publish, self.fault = self._node.sender(Topic(self.topic, self.type)), ""


class EffortPublisher:
    """`names` is the order in which efforts are given. A controller's own order may differ."""

    fault = ""

    def __init__(self, node: BaseNode, motors: Motors, names: Sequence[str], frame: str) -> None:
        self._node, self._order = node, [names.index(joint) for joint in motors.joints]
        if motors.type == "JointState":
            self._message = convert.framed(JointState, frame)
            self._message.name = motors.joints
        else:
            self._message = Float64MultiArray()
        self._publish = node.sender(Topic(motors.topic, type(self._message)))

    def send(self, efforts_nm: Sequence[float], targets_rad: Sequence[float] = ()) -> None:
        """Targets are for motors with a PD loop of their own, and go only with names."""
        message, values = self._message, array.array("d", (efforts_nm[i] for i in self._order))
        if isinstance(message, JointState):
            convert.fill_time(message.header.stamp, self._node.stamp_s)
            message.effort = values
            message.position = array.array(
                "d", (targets_rad[i] for i in self._order if targets_rad)
            )
        else:
            message.data = values
        self._publish(message)

    def stop(self) -> None:
        self.send([0.0] * len(self._order))
