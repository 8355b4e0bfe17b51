"""What differs between episodes of the walking task: the body, the sensors, pushes and commands."""

from collections.abc import Iterator

import mujoco
import numpy as np

from packhunt.legs.gait import PERIOD_S, Pace
from packhunt.readings import CONTROL_PERIOD_S, Floats, Imu
from packhunt.sim.anatomy import Anatomy

# Ranges of factors on the description's values. Each is drawn once an episode.
LINK_MASS = (0.85, 1.2)
ARMATURE = (0.7, 1.4)
GEAR_FRICTION = (0.5, 1.5)
TORQUE_PER_AMPERE = (0.9, 1.1)
VOLTAGE = (0.9, 1.0)
FLOOR_FRICTION = (0.5, 1.2)
# How far the trunk's centre of mass may lie from its place, as a share of the leg's length.
BALANCE_SHARE = 0.06
MAX_DELAY_STEPS = 3
POSE_RAD = 0.2
# Standard deviations for a joint's angle and speed, a quaternion's parts, and a turn rate.
NOISE = (0.002, 0.05, 0.003, 0.03)
BIAS = (0.008, 0.0, 0.005, 0.01)
# A push changes the trunk's speed by up to this share of the top speeds.
PUSH_SHARE, PUSH_EVERY_S = 0.7, 4.0


class Variety:
    """Changes `model` and `data` in place. Unless `varied`, it changes nothing."""

    def __init__(
        self, model: mujoco.MjModel, data: mujoco.MjData, anatomy: Anatomy, pace: Pace, varied: bool
    ) -> None:
        self.varied = varied
        self.delay_steps, self.strengths = 0, np.ones(model.nu)
        self._model, self._data, self._described = model, data, model.__copy__()
        self._shift_m = BALANCE_SHARE * anatomy.leg_m
        self._push = PUSH_SHARE * np.array([pace.forward_mps, pace.forward_mps, pace.turn_radps])
        self._sizes = (model.nu, model.nu, 4, 3)
        self._noise = np.repeat(NOISE, self._sizes)

    def draw(self, rng: np.random.Generator) -> None:
        self._rng = rng
        if not self.varied:
            return
        model, described = self._model, self._described
        masses = rng.uniform(*LINK_MASS, model.nbody)
        model.body_mass[:] = described.body_mass * masses
        model.body_inertia[:] = described.body_inertia * masses[:, None]
        model.body_ipos[1] = described.body_ipos[1] + self._shift_m * rng.uniform(-1, 1, 3)
        model.dof_armature[:] = described.dof_armature * rng.uniform(*ARMATURE)
        frictions = rng.uniform(*GEAR_FRICTION, model.nv)
        model.dof_frictionloss[:] = described.dof_frictionloss * frictions
        model.actuator_forcerange[:] = described.actuator_forcerange * rng.uniform(*VOLTAGE)
        model.geom_friction[:, 0] = rng.uniform(*FLOOR_FRICTION)
        mujoco.mj_setConst(model, self._data)
        self.strengths = rng.uniform(*TORQUE_PER_AMPERE, model.nu)
        self.delay_steps = int(rng.integers(MAX_DELAY_STEPS + 1))
        self._bias = rng.normal(0, np.repeat(BIAS, self._sizes))

    def disturb_pose(self) -> None:
        if self.varied:
            spread_rad = POSE_RAD * self._rng.random()
            self._data.qpos[7:] += self._rng.uniform(-spread_rad, spread_rad, self._model.nu)

    def push(self) -> None:
        if self.varied and self._rng.random() < PERIOD_S / PUSH_EVERY_S:
            self._data.qvel[[0, 1, 5]] += self._push * self._rng.uniform(-1, 1, 3)

    def readings(self) -> tuple[Floats, Floats, Imu]:
        """The joints' angles and speeds and the IMU, as the sensors give them."""
        qpos, qvel, joints = self._data.qpos, self._data.qvel, len(self.strengths)
        values = np.concatenate([qpos[7:], qvel[6:], qpos[3:7], qvel[3:6]])
        if self.varied:
            values += self._bias + self._noise * self._rng.standard_normal(len(values))
        w, x, y, z, *turn_radps = values[-7:].tolist()
        return values[:joints], values[joints:-7], Imu((w, x, y, z), tuple(turn_radps))


def random_commands(pace: Pace, rng: np.random.Generator) -> Iterator[Floats]:
    """One for each period: stops, steady commands, and spells that change at every tick of a hunt.

    Most have no sideways part, and many are at a limit, as when it is steered like a wheeled robot.
    """
    periods_a_tick = round(CONTROL_PERIOD_S / PERIOD_S)
    while True:
        kind = rng.choice(["stop", "steady", "restless"], p=[0.2, 0.55, 0.25])
        used = (rng.random(3) < (0.85, 0.35, 0.7)) & (kind != "stop")
        shares = rng.uniform(-1.3, 1.3, 3)
        for _ in range(round(rng.uniform(0.3, 3.0) / CONTROL_PERIOD_S)):
            if kind == "restless":
                shares = (shares + rng.normal(0, 0.35, 3)).clip(-1.3, 1.3)
            yield from [shares.clip(-1, 1) * used * pace.top] * periods_a_tick
