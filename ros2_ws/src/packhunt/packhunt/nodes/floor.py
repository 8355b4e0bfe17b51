"""An emulated lab: MuJoCo behind the robots' serial ports, and as their lidars and tracker."""

from functools import partial
from pathlib import Path
from typing import Any

from packhunt import from_ros
from packhunt.graph.loading import load_pursuit
from packhunt.graph.run import Run
from packhunt.messages import HuntState
from packhunt.needs.intake import Gauge, SharedFrame
from packhunt.nodes import convert, topics
from packhunt.nodes.base import BaseNode
from packhunt.nodes.outlets import VELOCITY_TYPES
from packhunt.nodes.sensors import SensorTopics
from packhunt.nodes.topics import Topic
from packhunt.readings import Battery
from packhunt.scenario.pursuit import Robot
from packhunt.sim.floor import Floor
from packhunt.sim.sensors import Readings

IMU_PERIOD_S = 0.01


class FloorNode(BaseNode):
    linger_s = 0.5  # The drivers are told to stop at the same moment, and must find their ports.

    def __init__(self, run: Run, robot: str) -> None:
        super().__init__("floor", real=True)
        self._scenario = scenario = load_pursuit(run)
        self._ports = run.emulated_ports and Path(run.emulated_ports)
        if self._ports:
            self._ports.mkdir(mode=0o700)
        self._floor = floor = Floor(scenario, run.seed)
        self._topics = [SensorTopics(self, robot) for robot in scenario.robots]
        self._frames = [SharedFrame(scenario.pose, robot) for robot in scenario.robots]
        self._send_truth = self.sender(topics.TRUTH)
        for index, each in enumerate(scenario.robots):
            if each.presence == "virtual":
                self.listen(Topic(each.topic("pose"), topics.POSE.type), partial(self._put, index))
            elif each.body.legs:
                self.every(IMU_PERIOD_S, partial(self._send_imu, index))
            elif not each.hardware.driver:
                kind = VELOCITY_TYPES.get(each.hardware.command_type, topics.COMMAND.type)
                self.listen(Topic(each.topic("cmd_vel"), kind), partial(self._command, index))
        self.listen_json(topics.HUNT, HuntState, floor.on_hunt)
        self.follow_clock(self._tick)

    def close(self) -> None:
        self._floor.close()
        if self._ports:
            self._ports.rmdir()

    def _put(self, index: int, message: Any) -> None:
        self._floor.put(index, from_ros.pose(message))

    def _send_imu(self, index: int) -> None:
        self._topics[index].send_imu(self._floor.read_limbs(index).imu)

    def _command(self, index: int, message: Any) -> None:
        self._floor.command(index, from_ros.twist(getattr(message, "twist", message)))

    def _tick(self) -> None:
        readings, truth = self._floor.read()
        for index, robot in enumerate(self._scenario.robots):
            if robot.presence != "virtual":
                self._publish(index, robot, readings[index])
        self._send_truth(convert.json_message(truth))

    def _publish(self, index: int, robot: Robot, readings: Readings) -> None:
        sensors = self._topics[index]
        if readings.pose is not None:
            pose = self._frames[index].as_tracked(readings.pose)
            sensors.send_pose(pose, self._scenario.pose.delay_s)
        if readings.scan is not None:
            sensors.send_scan(readings.scan)
        # Without a driver it has a ROS stack of its own, with its maker's scale.
        if readings.odometry is not None and not robot.hardware.driver:
            sensors.send_odometry(readings.odometry)
            if readings.battery is not None:
                (empty, full), (charge, charging) = Gauge(robot).scale, readings.battery
                sensors.send_battery(Battery(empty + charge * (full - empty), charging))
