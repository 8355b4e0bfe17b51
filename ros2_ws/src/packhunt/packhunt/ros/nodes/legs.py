"""A legged hunter's joint controller on the graph. To its supervisor it is a base."""

from typing import Any

from packhunt.core import from_ros
from packhunt.legs.walker import Walker
from packhunt.messages import Goal
from packhunt.ros.graph.loading import load_pursuit
from packhunt.ros.graph.motors import Motors
from packhunt.ros.graph.run import Run
from packhunt.ros.nodes import topics
from packhunt.ros.nodes.base import BaseNode
from packhunt.ros.nodes.publishers import EffortPublisher
from packhunt.ros.nodes.sensors import SensorTopics
from packhunt.ros.nodes.topics import Topic


class LegsNode(BaseNode):
    """In simulation it runs between two /clock ticks as well, so its readings give it the time."""

    def __init__(self, run: Run, name: str) -> None:
        super().__init__("legs", name, run.real)
        robot = load_pursuit(run).robot(name)
        assert robot.body.legs is not None
        self._walker = walker = Walker(robot.body.legs)
        motors = Motors(
            topic=topics.EFFORT.name, type="JointState", joints=tuple(walker.body.names)
        )
        self._publisher = EffortPublisher(self, motors, walker.body.names, frame="")
        self._sensors, self._send_fallen = SensorTopics(self, robot), self.sender(topics.FALLEN)
        commands = Topic(robot.topic("cmd_vel"), topics.COMMAND.type)
        self.listen(commands, lambda m: walker.command(from_ros.twist(m.twist), self.now_s))
        self.listen_json(
            topics.GOAL, Goal, lambda goal: walker.on_leave(goal.armed, goal.being_placed)
        )
        self.listen(Topic(robot.topic("imu"), topics.IMU.type), self._on_imu)
        self.listen(topics.JOINTS, self._on_joints)

    def close(self) -> None:
        self.say_farewell(self._publisher.stop)

    def _on_imu(self, message: Any) -> None:
        self._walker.body.on_imu(from_ros.imu(message), self.now_s)

    def _on_joints(self, message: Any) -> None:
        self.now_s = from_ros.seconds(message.header.stamp)
        walker, now_s = self._walker, self.now_s
        walker.body.on_joints(message.name, message.position, message.velocity, now_s)
        self._sensors.on_joints(message.name, message.position)
        if (efforts_nm := walker.efforts_nm(now_s)) is not None:
            if walker.is_feeling(now_s):
                self._sensors.send_odometry(walker.odometry)
                self._send_fallen(topics.FALLEN.type(data=walker.fallen))
            self._publisher.send(efforts_nm.tolist(), walker.targets_rad)
