"""An emulated lab: MuJoCo behind the robots' serial ports, and as their lidars and tracker."""

from functools import partial
from pathlib import Path
from typing import Any

from packhunt.core import from_ros
from packhunt.messages import HuntState
from packhunt.ros.graph.loading import load_pursuit
from packhunt.ros.graph.run import Run
from packhunt.ros.nodes import convert, topics
from packhunt.ros.nodes.base import BaseNode
from packhunt.ros.nodes.publishers import VELOCITY_TYPES
from packhunt.ros.nodes.sensors import SensorTopics
from packhunt.ros.nodes.tf import TfOut
from packhunt.ros.nodes.topics import Topic
from packhunt.sim.emulated_lab import EmulatedLab

IMU_PERIOD_S = 0.01


class FloorNode(BaseNode):
    linger_s = 0.5  # The drivers are told to stop at the same moment, and must find their ports.

    def __init__(self, run: Run, robot: str) -> None:
        super().__init__("floor", wall_clock=True)
        self._scenario = scenario = load_pursuit(
            run.model_copy(update={"scenario": run.truth or run.scenario})
        )
        self.robots, out = {robot.name for robot in scenario.robots}, TfOut(self)
        self._ports = run.emulated_ports and Path(run.emulated_ports)
        if self._ports:
            self._ports.mkdir(mode=0o700)
        self._floor = floor = EmulatedLab(scenario, run.seed)
        self._topics = [
            SensorTopics(self, robot, scenario.pose.delay_s, out) for robot in scenario.robots
        ]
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
        self._floor.command(index, from_ros.twist(message))

    def _tick(self) -> None:
        readings, truth = self._floor.read()
        for index, robot in enumerate(self._scenario.robots):
            # Without a driver it has a ROS stack of its own, which gives the rest.
            ours = ["pose", "initialpose", "scan"]
            ours += ["odom", "battery_state"] * (not robot.hardware.driver)
            if robot.presence != "virtual":
                self._topics[index].send({k: v for k, v in readings[index].items() if k in ours})
        self._send_truth(convert.json_message(truth))
