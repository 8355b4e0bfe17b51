"""One legged robot alone on a floor, for a joints scenario whose policy follows `cmd_vel`."""

import math
from collections.abc import Sequence

import mujoco
import numpy as np

from bsac_pkg import Interface
from packhunt.core.errors import InputError
from packhunt.legs.controller import load_policy
from packhunt.legs.gait import PERIOD_S, Pace
from packhunt.legs.results import EpisodeResult
from packhunt.scenario.joints import JointsScenario
from packhunt.sim.gym_world import TRUNK_BODY, GymWorld, JointedWorld
from packhunt.sim.legged import legged_model, on_floor, stand
from packhunt.sim.motors import Motors, usable
from packhunt.sim.walking import PHYSICS_STEPS, UPRIGHT


def world_for(scenario: JointsScenario, seed: int) -> JointedWorld:
    interface = load_policy(scenario).interface
    pace = Pace.of(interface)
    return WalkWorld(scenario, interface, pace) if pace else GymWorld(interface, seed)


class WalkWorld(JointedWorld):
    """A step earns 1, less the error of its velocity as a share of the top speed."""

    def __init__(self, scenario: JointsScenario, interface: Interface, pace: Pace) -> None:
        if scenario.type is None:
            raise InputError("type: name the robot that the policy walks on, or its type file")
        try:
            self._robot = robot = legged_model(scenario.type)
        except ValueError as error:
            raise InputError(f"type: {error}") from None
        if set(robot.joint_names) != set(interface.joint_names):
            raise InputError(f"type: the policy was trained on other joints than {scenario.type}'s")
        model = on_floor(robot)
        super().__init__(model, mujoco.MjData(model), PERIOD_S, interface.joint_names)
        self.pace, self._limit_s = pace, scenario.time_limit_s or math.inf
        self.wanted = np.zeros(3)
        """The command by which its steps are judged."""
        self._motors = Motors(model, self.data, interface.joints)
        self.reset(0)

    def reset(self, episode: int) -> None:
        stand(self._robot, self.model, self.data)
        self.command((), ())
        self.result = EpisodeResult(episode)

    def command(
        self, names: Sequence[str], efforts_nm: Sequence[float], targets_rad: Sequence[float] = ()
    ) -> None:
        self._motors.command(*usable(self.names, names, efforts_nm, targets_rad))

    def step(self) -> bool:
        data, result = self.data, self.result
        mujoco.mj_step(self.model, data, PHYSICS_STEPS)
        axes = data.xmat[TRUNK_BODY].reshape(3, 3)
        error_mps = math.dist((data.qvel[:3] @ axes)[:2], self.wanted[:2])
        result.total_reward += max(0.0, 1 - error_mps / self.pace.forward_mps)
        result.steps += 1
        result.fell = bool(axes[2, 2] < UPRIGHT)
        return result.fell or result.steps * PERIOD_S >= self._limit_s
