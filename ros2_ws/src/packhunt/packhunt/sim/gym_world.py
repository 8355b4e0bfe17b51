"""A stock Gymnasium task as a robot: sensor readings out, joint efforts in, and its own reward."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

import gymnasium
import mujoco
import numpy as np

from bsac_pkg import Interface
from packhunt.core.errors import InputError
from packhunt.legs.body import Trunk, by_name
from packhunt.legs.results import EpisodeResult
from packhunt.readings import Floats, Imu

TRUNK_BODY = 1


class JointedWorld(ABC):
    """One robot. Like a real effort controller, it keeps its last command until it gets another."""

    def __init__(self, model: Any, data: Any, period_s: float, names: list[str]) -> None:
        self.model, self.data, self.period_s, self.names = model, data, period_s, names
        self.result = EpisodeResult(0)
        self._qpos = [model.joint(name).qposadr[0] for name in names]
        self._qvel = [model.joint(name).dofadr[0] for name in names]
        # Brought up to date for the sensors; doing that to the task's own data alters its reward.
        self._sensed = copy.copy(data)

    @abstractmethod
    def reset(self, episode: int) -> None: ...

    @abstractmethod
    def command(
        self, names: Sequence[str], efforts_nm: Sequence[float], targets_rad: Sequence[float] = ()
    ) -> None: ...

    @abstractmethod
    def step(self) -> bool:
        """Whether the episode has ended."""

    def read(self) -> tuple[Floats, Floats, Imu, Trunk, Floats]:
        """Joint positions and speeds, the IMU, the trunk, and the trunk's place."""
        model, sensed, motion = self.model, self._sensed, np.empty(6)
        sensed.qpos[:], sensed.qvel[:] = self.data.qpos, self.data.qvel
        mujoco.mj_kinematics(model, sensed)
        mujoco.mj_comPos(model, sensed)
        mujoco.mj_comVel(model, sensed)
        mujoco.mj_objectVelocity(model, sensed, mujoco.mjtObj.mjOBJ_XBODY, TRUNK_BODY, motion, 1)
        wx, wy, wz, vx, vy, vz = motion.tolist()
        place_m = sensed.xpos[TRUNK_BODY]
        return (
            sensed.qpos[self._qpos],
            sensed.qvel[self._qvel],
            Imu(tuple(sensed.xquat[TRUNK_BODY].tolist()), (wx, wy, wz)),
            Trunk(float(place_m[2]), (vx, vy, vz)),
            place_m,
        )


class GymWorld(JointedWorld):
    def __init__(self, interface: Interface, seed: int) -> None:
        if interface.task not in gymnasium.registry:  # Any other id would import a module.
            raise InputError(f"policy: there is no simulator for {interface.task}")
        self._env = gymnasium.make(interface.task, disable_env_checker=True)
        task: Any = self._env.unwrapped
        super().__init__(task.model, task.data, task.dt, interface.joint_names)
        self._seed, self._gears_nm = seed, self.model.actuator_gear[:, 0]
        self.reset(0)

    def reset(self, episode: int) -> None:
        """Episode n starts as the task does from seed + n."""
        self._env.reset(seed=self._seed + episode)
        self._action = np.zeros(len(self.names))
        self.result = EpisodeResult(episode)

    def command(
        self, names: Sequence[str], efforts_nm: Sequence[float], targets_rad: Sequence[float] = ()
    ) -> None:
        action = by_name(self.names, names, efforts_nm) / self._gears_nm
        if np.isfinite(action).all():
            self._action = action

    def step(self) -> bool:
        _, reward, self.result.fell, timed_out, _ = self._env.step(self._action)
        self.result.total_reward += float(reward)
        self.result.steps += 1
        return self.result.fell or timed_out
