"""One legged robot's joints and IMU in the hunts' world. Its motors behave as Dynamixels do."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import mujoco
import numpy as np

from packhunt.legs.walker import load_gait
from packhunt.readings import Floats, Imu
from packhunt.scenario.pursuit import Robot
from packhunt.sim.motors import Motors, usable

# A servo's bus watchdog, as our driver sets it, and the steps in which a servo reports.
SERVO_TIMEOUT_S = 0.2
STEPS = np.array([[math.tau / 4096], [0.229 * math.tau / 60]])
# Guesses at a cheap IMU.
TURN_NOISE_RADPS, TILT_NOISE_RAD = 0.02, 0.005
# In the robot's weight times its reach, and only until it is past saving.
TOPPLE_TORQUE, TOPPLED = 1.0, math.cos(math.radians(70))


class Felt(NamedTuple):
    positions_rad: list[float]
    speeds_radps: list[float]
    imu: Imu


class Limbs:
    """Joints are in the order of `names`."""

    def __init__(self, model: mujoco.MjModel, data: mujoco.MjData, robot: Robot) -> None:
        assert robot.body.legs is not None
        joints = robot.body.legs.joints
        self.names = [joint.name for joint in joints]
        self.work_j = 0.0
        """What its motors have given since someone last zeroed this."""
        self.torques_nm = np.zeros(len(joints))
        self._data, self._stand_rad = data, [joint.stand_rad for joint in joints]
        self._targets_rad: Floats | None = None
        trained = {joint.name: joint for joint in load_gait(robot.body.legs).interface.joints}
        self._motors = Motors(model, data, [trained[name] for name in self.names], f"{robot.name}/")
        self._angles, self._speeds = self._motors.angles_at, self._motors.speeds_at
        self._trunk = model.body(f"{robot.name}/base_link").id
        free = model.body_jntadr[self._trunk]
        self._qpos_at, self._qvel_at = model.jnt_qposadr[free], model.jnt_dofadr[free]
        self._topple_nm = TOPPLE_TORQUE * 9.81 * robot.body.mass.kg * robot.body.radius_m
        self._unfed_s = 0.0

    def command(
        self, names: Sequence[str], efforts_nm: Sequence[float], targets_rad: Sequence[float] = ()
    ) -> None:
        self.torques_nm, self._targets_rad = usable(self.names, names, efforts_nm, targets_rad)
        self._unfed_s = 0.0

    def push(self, joint: int, torque_nm: float) -> None:
        """From an emulated servo, which has a watchdog of its own."""
        self.torques_nm[joint], self._unfed_s = torque_nm, -math.inf

    def state(self, joint: int) -> tuple[float, float]:
        return self._data.qpos[self._angles[joint]], self._data.qvel[self._speeds[joint]]

    def apply(self, seconds: float, powered: bool) -> None:
        """Before the physics moves on by this long."""
        live = powered and self._unfed_s < SERVO_TIMEOUT_S
        self._motors.command(self.torques_nm * live, self._targets_rad if live else None)
        self._unfed_s += seconds
        powers_w = self._motors.torques_nm * self._data.qvel[self._speeds]
        self.work_j += seconds * np.maximum(powers_w, 0).sum()

    def stand(self) -> None:
        self._data.qpos[self._angles], self._data.qvel[self._speeds] = self._stand_rad, 0.0

    def topple(self, pushing: bool) -> None:
        axes = self._data.xmat[self._trunk].reshape(3, 3)
        torque_nm = self._topple_nm * (pushing and axes[2, 2] > TOPPLED)
        self._data.xfrc_applied[self._trunk, 3:] = torque_nm * axes[:, 0]

    def feel(self, rng: np.random.Generator) -> Felt:
        qpos, qvel, noise = self._data.qpos, self._data.qvel, rng.standard_normal(6)
        joints = np.round([qpos[self._angles], qvel[self._speeds]] / STEPS) * STEPS
        orientation = qpos[self._qpos_at + 3 : self._qpos_at + 7].copy()
        mujoco.mju_quatIntegrate(orientation, noise[:3], TILT_NOISE_RAD)
        turn_radps = qvel[self._qvel_at + 3 : self._qvel_at + 6] + TURN_NOISE_RADPS * noise[3:]
        positions_rad, speeds_radps = joints.tolist()
        imu = Imu(tuple(orientation.tolist()), tuple(turn_radps.tolist()))
        return Felt(positions_rad, speeds_radps, imu)
