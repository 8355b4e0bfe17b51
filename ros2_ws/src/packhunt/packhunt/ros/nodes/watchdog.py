"""Sends zero when a robot's supervisor falls silent, and stops a serial base when its driver does.

It loads no scenario and shares no process with either, so that little can take it down with them.
"""

from typing import Any

from packhunt.core.messages import WATCHDOG_FRAME
from packhunt.ros.graph.run import Run
from packhunt.ros.nodes import convert, topics
from packhunt.ros.nodes.base import BaseNode
from packhunt.ros.nodes.publishers import EffortPublisher, VelocityPublisher
from packhunt.safety.watchdog import SILENT_TICKS, Watchdog
from packhunt_hardware import BASES

# Longer than for the supervisor: two programs on one port can garble each other's commands.
DRIVER_SILENT_TICKS = 5
DRIVER_GONE_TICKS = 20


class WatchdogNode(BaseNode):
    def __init__(self, run: Run, robot: str) -> None:
        super().__init__("watchdog", robot, run.real)
        self._motors = motors = run.motors
        self._supervisor, self._driver = Watchdog(), Watchdog(DRIVER_SILENT_TICKS)
        self._supervisor_heard = self._driver_at_large = self._halted = False
        self._beat, self._send_beat = topics.HEARTBEAT.type(), self.sender(topics.HEARTBEAT)
        self._publisher: VelocityPublisher | EffortPublisher
        if motors.joints:
            self._publisher = EffortPublisher(self, motors, motors.joints, WATCHDOG_FRAME)
            self.listen(topics.EFFORT, self._on_effort)
        else:
            self._publisher = VelocityPublisher(self, motors, WATCHDOG_FRAME)
            self.listen(topics.Topic(motors.alive, topics.TYPES[motors.alive]), self._on_supervisor)
        if motors.driver in BASES:  # Servos have a watchdog of their own, which is quicker.
            self.listen(topics.FAULT, self._on_driver)
        self.follow_clock(self._tick)

    def close(self) -> None:
        self.say_farewell(self._publisher.stop)  # The supervisor may be in no state to.

    def _on_effort(self, message: Any) -> None:
        if message.header.frame_id != WATCHDOG_FRAME:
            self._on_supervisor(message)

    def _on_supervisor(self, _: Any) -> None:
        self._supervisor.on_command()
        self._supervisor_heard = True

    def _on_driver(self, fault: Any) -> None:
        self._driver.on_command()
        self._driver_at_large |= not fault.data  # From now on it may have set the wheels going.

    def _tick(self) -> None:
        hears_driver = self._driver_at_large or self._motors.driver not in BASES
        if self._supervisor_heard and hears_driver and not self._publisher.fault:  # It could act.
            convert.fill_time(self._beat.stamp, self.stamp_s)
            self._send_beat(self._beat)
        if self._supervisor.tick():
            self._publisher.stop()
        if self._supervisor.silent_ticks == SILENT_TICKS and self._supervisor_heard:
            self.get_logger().warning("the supervisor has fallen silent; sending zero")
        if self._driver.tick() and self._driver_at_large:
            self._driver_at_large = not BASES[str(self._motors.driver)].halt(self._motors.port)
            self._halted = True
        if self._driver.silent_ticks == DRIVER_GONE_TICKS and self._halted:
            self.get_logger().warning("the driver has fallen silent; the base was told to stop")
