"""The `needs` topic: for people and their tools. No node reads it."""

import math
from collections.abc import Mapping

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue

from packhunt.nodes import convert, topics
from packhunt.nodes.base import BaseNode

PERIOD_S = 0.5


class NeedsPublisher:
    """Publishes whenever the reason changes, and every half second besides."""

    def __init__(self, node: BaseNode, robot: str) -> None:
        self._node, self._robot, self._send = node, robot, node.sender(topics.NEEDS)
        self._reason, self._sent_s = "", -math.inf

    def update(self, needs: Mapping[str, float], ruling: str, reason: str) -> None:
        now_s = self._node.now_s
        if reason == self._reason and 0 <= now_s - self._sent_s < PERIOD_S:
            return
        self._reason, self._sent_s = reason, now_s
        values = [KeyValue(key=level, value=f"{need:.3f}") for level, need in needs.items()]
        status = DiagnosticStatus(
            level=DiagnosticStatus.OK if ruling in ("none", "learning") else DiagnosticStatus.WARN,
            name=f"{self._robot}: needs",
            hardware_id=self._robot,
            message=reason,
            values=[KeyValue(key="ruling", value=ruling), *values],
        )
        message = DiagnosticArray(status=[status])
        convert.fill_time(message.header.stamp, self._node.stamp_s)
        self._send(message)
