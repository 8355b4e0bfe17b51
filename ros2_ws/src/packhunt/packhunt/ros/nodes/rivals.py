"""Notices others who command the robot: several at once before the supervisor, or any after it."""

import math
from collections import deque
from collections.abc import Callable, Sequence
from typing import Any

from packhunt.core import from_ros
from packhunt.readings import STOP, Twist
from packhunt.ros.nodes.base import BaseNode
from packhunt.ros.nodes.publishers import VelocityPublisher
from packhunt.ros.nodes.topics import Topic

LOOK_PERIOD_S = 1.0
LATELY_S = 2.0
OURS = ("supervisor", "watchdog")
PILOTS = ("predator", "prey")


class Rivals:
    def __init__(
        self,
        node: BaseNode,
        wanted: Sequence[str],
        out: VelocityPublisher,
        commanded: Callable[[], bool],
    ) -> None:
        self.warning = ""
        self.sent = deque[Twist](maxlen=50)
        """The supervisor's own last commands."""
        self._node, self._out, self._commanded = node, out, commanded
        self._wanted = [node.named(topic) for topic in wanted]
        self._listening, self._bypassed_s = False, -math.inf
        node.every(LOOK_PERIOD_S, self._look)

    def _look(self) -> None:
        node, out, warning = self._node, self._out, ""
        for topic in self._wanted:
            names = self._publishers(topic)
            # A pilot that was killed lingers on the graph for a while, beside its successor.
            names = [name for name in names if name not in PILOTS] + list(set(names) & set(PILOTS))
            if len(names) > 1 and self._commanded():
                warning = f"{' and '.join(names[:4])} both publish on {topic}, and may fight"
        strangers = [name for name in self._publishers(out.topic) if name not in OURS]
        if strangers and out.type and not self._listening:
            self._listening = True
            node.listen(Topic(out.topic, out.type), self._on_command, depth=10)
        if strangers and node.now_s - self._bypassed_s < LATELY_S:
            warning = f"{strangers[0]} publishes on {out.topic}, past the supervisor"
        if warning and warning != self.warning:
            node.get_logger().warning(warning)
        self.warning = warning

    def _publishers(self, topic: str) -> list[str]:
        return sorted(end.node_name for end in self._node.get_publishers_info_by_topic(topic))

    def _on_command(self, message: Any) -> None:
        if (command := from_ros.twist(message)) != STOP and command not in self.sent:
            self._bypassed_s = self._node.now_s
