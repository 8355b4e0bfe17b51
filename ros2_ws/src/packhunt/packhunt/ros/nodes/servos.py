"""Dynamixel servos on the graph: `effort` in, `joint_states` out."""

import array
from typing import Any

from packhunt.ros.graph.devices import open_servos
from packhunt.ros.graph.loading import load_run
from packhunt.ros.graph.run import Run
from packhunt.ros.nodes import convert, topics
from packhunt.ros.nodes.base import BaseNode
from packhunt.ros.nodes.driver import FaultPublisher
from packhunt.scenario.joints import JointsScenario
from packhunt_hardware import ServoReading


class ServosNode(BaseNode):
    def __init__(self, run: Run, name: str) -> None:
        super().__init__("driver", name, wall_clock=True)
        scenario, faults = load_run(run), FaultPublisher(self)
        self._joints = topics.JOINTS.type()
        robot = scenario if isinstance(scenario, JointsScenario) else scenario.robot(name)
        topic = getattr(robot.hardware.topics, "joint_states", topics.JOINTS.name)
        self._send = self.sender(topics.Topic(topic, topics.JOINTS.type))
        self._servos = servos = open_servos(robot, self._on_reading)
        self.listen(topics.EFFORT, self._on_effort)
        self.follow_clock(lambda: faults.update(servos.fault, servos.identity))

    def close(self) -> None:
        self._servos.close()

    def _on_effort(self, message: Any) -> None:
        self._servos.command(dict(zip(message.name, message.effort, strict=False)))

    def _on_reading(self, reading: ServoReading) -> None:
        """On the driver's thread, so that the bus sets the controller's pace."""
        joints = self._joints
        convert.fill_time(joints.header.stamp, self.stamp_s)
        joints.name = reading.names
        joints.position = array.array("d", reading.positions_rad)
        joints.velocity = array.array("d", reading.speeds_radps)
        joints.effort = array.array("d", reading.efforts_nm)
        self._send(joints)
