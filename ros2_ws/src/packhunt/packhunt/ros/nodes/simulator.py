"""The MuJoCo hunt on the graph: each robot's sensors out, and its `cmd_vel` in."""

from functools import partial
from typing import Any

from packhunt.core import from_ros
from packhunt.messages import HuntState
from packhunt.readings import CONTROL_PERIOD_S
from packhunt.ros.graph.loading import load_pursuit
from packhunt.ros.graph.run import Run
from packhunt.ros.nodes import convert, topics
from packhunt.ros.nodes.clock import ClockNode
from packhunt.ros.nodes.sensors import SensorTopics
from packhunt.ros.nodes.tf import TfOut
from packhunt.sim.physics import PHYSICS_STEP_S
from packhunt.sim.sensors import Sensors
from packhunt.sim.world import STEPS_PER_TICK, World

REFEREE = "/referee"
# The referee need not answer every tick, but the robots stop if its word grows much older.
REFEREE_LAG_S = 0.5


class SimulatorNode(ClockNode):
    def __init__(self, run: Run, robot: str) -> None:
        scenario = load_pursuit(run)
        self._world = world = World(scenario, run.seed)
        names = [robot.name for robot in scenario.robots]
        alive = [name for name in names if name not in scenario.dead]
        answering = [REFEREE, *alive, *(f"{name}/watchdog" for name in alive)]
        answering += [f"{names[index]}/legs" for index in world.limbs]
        self._steps = STEPS_PER_TICK // 2 if world.limbs else STEPS_PER_TICK
        """Legs are controlled twice a tick. The other nodes see nothing of the step between."""
        period_s = self._steps * PHYSICS_STEP_S
        self._lead_s = CONTROL_PERIOD_S - period_s
        super().__init__(run, world.model, world.data, period_s, answering)
        self._sensors = Sensors(scenario, scenario.fleet(), world, run.seed)
        delay_s, out = self._sensors.pose_delay_s, TfOut(self)
        self._topics = [SensorTopics(self, robot, delay_s, out) for robot in scenario.robots]
        self._send_truth = self.sender(topics.TRUTH)
        self.listen_json(topics.HUNT, HuntState, self._on_hunt)
        for index, name in enumerate(names):
            self.listen(topics.COMMAND.of(name), partial(self._on_command, index, name))
            self.listen(topics.HEARTBEAT.of(name), partial(self._on_beat, f"{name}/watchdog"))
            if index in world.limbs:
                self.listen(topics.EFFORT.of(name), partial(self._on_effort, index, f"{name}/legs"))

    def step(self) -> float:
        self._world.step(self._steps)
        return self._world.time_s

    def publish_tick(self) -> None:
        for index, limbs in self._world.limbs.items():
            felt = self._sensors.read_limbs(index)
            self._topics[index].send_imu(felt.imu)
            self._topics[index].send_joints(limbs.names, felt.positions_rad, felt.speeds_radps)
        if self._world.steps % STEPS_PER_TICK:
            return
        for index, readings in enumerate(self._sensors.read()):
            if index not in self._world.limbs:
                self._topics[index].send_wheels(self._world.wheels[index, :2].tolist())
            self._topics[index].send(readings)
        self.publish_clock()  # Last, since it sets off the supervisors.
        truth = self._world.truth()
        truth.late_ticks = self.pacer.late_ticks
        self._send_truth(convert.json_message(truth))

    def _on_command(self, index: int, name: str, message: Any) -> None:
        self._world.command(index, from_ros.twist(message.twist))
        self.answer(name, from_ros.seconds(message.header.stamp) + self._lead_s)

    def _on_effort(self, index: int, name: str, message: Any) -> None:
        self._world.limbs[index].command(message.name, message.effort, message.position)
        self.answer(name, from_ros.seconds(message.header.stamp))

    def _on_beat(self, name: str, message: Any) -> None:
        self.answer(name, from_ros.seconds(message.stamp) + self._lead_s)

    def _on_hunt(self, state: HuntState) -> None:
        self._world.on_hunt(state)
        self.hurry = self.hurry or state.phase == "running"
        self.answer(REFEREE, state.time_s + REFEREE_LAG_S)
