"""The `needs` topic: for people and their tools. No node reads it."""

import math
from collections.abc import Mapping

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue

from packhunt.ros.nodes import convert, topics
from packhunt.ros.nodes.base import BaseNode
from packhunt.ros.nodes.diagnostics import Diagnostics
from packhunt.senses.senses import Senses

PERIOD_S = 0.5


class NeedsPublisher:
    """Publishes whenever the reason changes, and every half second besides."""

    def __init__(self, node: BaseNode, robot: str) -> None:
        self._node, self._robot, self._send = node, robot, node.sender(topics.NEEDS)
        self._reason, self._sent_s, self._diagnostics = "", -math.inf, Diagnostics(node)

    def update(
        self,
        needs: Mapping[str, float],
        ruling: str,
        reason: str,
        senses: Senses | None = None,
        warned: bool = False,
    ) -> None:
        now_s = self._node.now_s
        if reason == self._reason and 0 <= now_s - self._sent_s < PERIOD_S:
            return
        self._reason, self._sent_s = reason, now_s
        values = [KeyValue(key=level, value=f"{need:.3f}") for level, need in needs.items()]
        if senses:  # These show even while a lower level rules.
            values.append(KeyValue(key="wheel_strength", value=f"{senses.wheels.strength:.2f}"))
        if senses and senses.battery.arrived_s > -math.inf:
            values.append(KeyValue(key="charge", value=f"{senses.battery.value.charge:.2f}"))
        status = DiagnosticStatus(
            level=DiagnosticStatus.OK
            if ruling in ("none", "learning") and not warned
            else DiagnosticStatus.WARN,
            name=f"{self._robot}: needs",
            hardware_id=self._robot,
            message=reason,
            values=[KeyValue(key="ruling", value=ruling), *values],
        )
        message = DiagnosticArray(status=[status])
        convert.fill_time(message.header.stamp, self._node.stamp_s)
        self._send(message)
        name = self._node.frame(self._robot, "").rstrip("/")
        status.name, status.hardware_id = f"{name}: needs", name
        self._diagnostics.send(status)
