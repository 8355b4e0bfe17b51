"""/diagnostics, at the once a second that its aggregator and rqt's monitor expect."""

import math
from typing import Any

from packhunt.ros.nodes import convert, topics
from packhunt.ros.nodes.base import BaseNode

PERIOD_S = 1.0


class Diagnostics:
    def __init__(self, node: BaseNode) -> None:
        self._node, self._publisher = node, node.shared_publisher(topics.DIAGNOSTICS)
        self._sent_s, self._level = -math.inf, None

    def send(self, status: Any) -> None:
        """At once if its level has changed."""
        if (
            status.level != self._level
            or not 0 <= self._node.now_s - self._sent_s < PERIOD_S - 0.05
        ):
            self._sent_s, self._level = self._node.now_s, status.level
            message = topics.DIAGNOSTICS.type(status=[status])
            convert.fill_time(message.header.stamp, self._node.stamp_s)
            self._publisher.publish(message)
