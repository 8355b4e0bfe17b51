"""One jointed robot on the graph. It is its own referee: it ends with the last episode."""

import array
import random
from typing import Any

import numpy as np

from packhunt.core import from_ros
from packhunt.core.inputs import Input
from packhunt.core.messages import Report
from packhunt.legs.controller import COMMAND_TIMEOUT_S, STAND
from packhunt.legs.results import EpisodeSummary
from packhunt.messages import HuntState
from packhunt.readings import all_finite
from packhunt.ros.graph.loading import load_joints
from packhunt.ros.graph.run import Run
from packhunt.ros.nodes import convert, topics
from packhunt.ros.nodes.announcer import Announcer
from packhunt.ros.nodes.clock import ClockNode
from packhunt.ros.nodes.joints import listen_to_cmd_vel
from packhunt.sim.gym_world import TRUNK_BODY
from packhunt.sim.walk_world import WalkWorld, world_for

# The robot is held at its start until it has been ready for this long.
SETTLE_S = 0.2
HEARTBEAT_TICKS = 10
# It need not answer every tick, but the guard lets go if its heartbeat grows much older.
WATCHDOG, WATCHDOG_LAG_S = "/watchdog", 0.1


class GymSimulatorNode(ClockNode):
    def __init__(self, run: Run, robot: str) -> None:
        scenario = load_joints(run)
        self._world = world = world_for(scenario, run.seed)
        self._robot = robot = scenario.name
        super().__init__(run, world.model, world.data, world.period_s, [robot, WATCHDOG])
        self._announcer = Announcer(
            self, run, EpisodeSummary.of, self._status, lambda: self._reports
        )
        self.follow_in_view(TRUNK_BODY)
        self._shuffler = random.Random(run.seed) if scenario.shuffle_joints else None
        self._state = HuntState(0.0, 0, "placing")
        self._ticks = self._late_before = 0
        self._reports: list[Report] = []
        self._unready_s = 0.0
        self._joints = topics.JOINTS.type()
        self._imu = convert.framed(topics.IMU.type, f"{robot}/base_link")
        self._odom = convert.framed(topics.ODOM.type, f"{robot}/odom")
        self._odom.child_frame_id = f"{robot}/base_link"
        self._send_joints, self._send_imu, self._send_odom = (
            self.sender(topic.of(robot)) for topic in (topics.JOINTS, topics.IMU, topics.ODOM)
        )
        self._send_state = self.sender(topics.HUNT)
        self.listen(topics.EFFORT.of(robot), self._on_effort)
        self.listen(topics.HEARTBEAT.of(robot), self._on_beat)
        self.listen_json(topics.TEAM, Report, self._on_report)
        self._wanted = Input("command", COMMAND_TIMEOUT_S, STAND)
        if scenario.type:
            listen_to_cmd_vel(
                self, robot, lambda v: self._wanted.update(v, self.now_s, all_finite(*v))
            )

    def step(self) -> float:
        state, world = self._state, self._world
        self._ticks += 1
        phase, state.time_s = state.phase, self._ticks * world.period_s
        if steered := isinstance(world, WalkWorld):
            wanted = STAND if self._wanted.fault(self.now_s) else self._wanted.value
            world.wanted = np.clip(wanted, -world.pace.top, world.pace.top)
        if phase == "placing":
            ready = any(report.state == "ready" for report in self._reports)
            if not (ready and self._announcer.may_start):
                self._unready_s = state.time_s
            elif state.time_s - self._unready_s >= SETTLE_S:
                state.phase, self._late_before = "running", self.pacer.late_ticks
                self.hurry = not steered  # Whoever sends `cmd_vel` lives in real time.
                self._announcer.started()
        elif world.step():
            world.result.late_ticks = self.pacer.late_ticks - self._late_before
            self._announcer.finished(world.result)
            state.number, state.phase, self._unready_s = state.number + 1, "placing", state.time_s
            world.reset(state.number)
        if state.phase != phase or self._ticks % HEARTBEAT_TICKS == 0:
            self._send_state(convert.json_message(state))
        return state.time_s

    def publish_tick(self) -> None:
        self.publish_clock()
        positions_rad, speeds_radps, imu, trunk, place_m = self._world.read()
        for message in (self._imu, self._odom, self._joints):
            convert.fill_time(message.header.stamp, self.now_s)
        pose, twist = self._odom.pose.pose, self._odom.twist.twist
        convert.fill_imu(self._imu, imu)
        pose.orientation, twist.angular = self._imu.orientation, self._imu.angular_velocity
        pose.position.x, pose.position.y, pose.position.z = place_m.tolist()
        twist.linear.x, twist.linear.y, twist.linear.z = trunk.velocity_mps
        order = list(range(len(positions_rad)))
        if self._shuffler:
            self._shuffler.shuffle(order)
        self._joints.name = [self._world.names[index] for index in order]
        self._joints.position = array.array("d", positions_rad[order].tolist())
        self._joints.velocity = array.array("d", speeds_radps[order].tolist())
        self._send_imu(self._imu)
        self._send_odom(self._odom)
        self._send_joints(self._joints)  # Last, since it sets off the controller.

    def close(self) -> None:
        self._announcer.close()
        super().close()

    def _status(self) -> tuple[str, bool]:
        if self._state.phase == "placing":
            return f"waiting for {self._robot}", True
        return f"episode {self._state.number + 1}: step {self._world.result.steps}", False

    def _on_beat(self, message: Any) -> None:
        self.answer(WATCHDOG, from_ros.seconds(message.stamp) + WATCHDOG_LAG_S)

    def _on_effort(self, message: Any) -> None:
        self._world.command(message.name, message.effort, message.position)
        self.answer(self._robot, from_ros.seconds(message.header.stamp))

    def _on_report(self, report: Report) -> None:
        self._reports = [report]
