"""A Gymnasium task: follow a forward, sideways and turning velocity, and stand still on zero."""

from collections.abc import Iterator
from typing import Any

import gymnasium
import mujoco
import numpy as np
from gymnasium.spaces import Box
from pydantic import ValidationError

from bsac_pkg import Joint
from bsac_pkg.errors import first_problem
from bsac_pkg.interface import PD
from packhunt.description.trained import SKELETON
from packhunt.legs.gait import PERIOD_S, Observer, Pace
from packhunt.readings import Floats, Imu
from packhunt.sim.anatomy import Anatomy
from packhunt.sim.legged import legged_model, on_floor, put_down, stand
from packhunt.sim.motors import Motors
from packhunt.sim.physics import PHYSICS_STEP_S
from packhunt.sim.skeleton import skeleton_of
from packhunt.sim.walking_reward import BY_POSITION, BY_TORQUE, Reward, foot_terms
from packhunt.sim.walking_variety import Variety, random_commands

TASK_ID = "packhunt.sim.walking:Walk-v0"
EPISODE_S = 6.0
PHYSICS_STEPS = round(PERIOD_S / PHYSICS_STEP_S)
# The cosine of the tilt at which the robot has fallen: 45 degrees.
UPRIGHT = 0.707
# An episode also ends when a foot strays this share of a leg's length from its place. Without
# that, a learner fills its memory with lying down, and learns to lie well. A robot that starts
# astray has some time to rise.
ASTRAY_SHARE, RISE_S = 0.35, 0.6
# This share of episodes starts wherever the robot has sunk to with its motors off.
LIMP_SHARE, LIMP_S = 0.1, 1.0


class Walk(gymnasium.Env[Floats, Floats]):
    """Actions are torques in N m, or position targets in rad. The observation is `Observer`'s.

    `robot` is "quad", a URDF, xacro or MJCF file, or a type file. `torque_nm` bounds actions that
    are torques, and the other keywords are `Pace`'s; all default to what suits the robot's size.
    With `varied` off, the robot is exactly as described, with no noise, delay or push. `reset`
    takes the option `commands`, an iterator that gives one command for each step, and `limp_s`, a
    time with the motors off.
    """

    dt = PERIOD_S

    def __init__(
        self,
        robot: str = "quad",
        varied: bool = True,
        torque_nm: float | None = None,
        actions: str = "torque",
        **pace: float,
    ) -> None:
        if actions not in ("position", "torque"):
            raise ValueError(f"actions: use position or torque (found {actions!r})")
        if torque_nm is not None and not (isinstance(torque_nm, int | float) and torque_nm > 0):
            raise ValueError(f"torque_nm: give a number above 0 (found {torque_nm!r})")
        self.robot, self._by_position = legged_model(robot), actions == "position"
        try:
            self.anatomy = Anatomy(self.robot)
            self.pace = Pace(**self.anatomy.pace(self._by_position).model_dump() | pace)
        except ValidationError as error:
            raise ValueError(first_problem(error)) from None
        except ValueError as error:
            raise ValueError(f"{robot}: {error}") from None
        self.model = on_floor(self.robot)
        self.data = mujoco.MjData(self.model)
        limits_nm = np.minimum(self.robot.stall_nm, torque_nm or self.anatomy.torque_nm())
        self.action_joints = self._joints(limits_nm)
        self.motors = Motors(self.model, self.data, self.action_joints)
        self._variety = Variety(self.model, self.data, self.anatomy, self.pace, varied)
        style = BY_POSITION if self._by_position else BY_TORQUE
        self._reward = Reward(self.data, self.anatomy, self.pace, limits_nm, style)

        # What bsac_pkg reads from a task that describes itself.
        self.observation_names = Observer.names(self.action_joints)
        self.reward_terms = self._reward.foot_terms
        self.mirror_twins = self._mirror_twins()
        self.strategy_network = self.anatomy.network()
        self.task_facts = self.pace.model_dump() | {SKELETON: skeleton_of(self.robot, self.anatomy)}
        low, high = np.array([joint.action_limits for joint in self.action_joints]).T
        self.action_space = Box(low, high, dtype=np.float64)
        self.observation_space = Box(-np.inf, np.inf, (len(self.observation_names),), np.float64)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Floats, dict[str, Any]]:
        super().reset(seed=seed)
        model, data, rng, options = self.model, self.data, self.np_random, options or {}
        self._variety.draw(rng)
        stand(self.robot, model, data)
        self._variety.disturb_pose()
        put_down(model, data)
        self.motors.push(np.zeros(model.nu))
        limp = self._variety.varied and rng.random() < LIMP_SHARE
        limp_s = options.get("limp_s", limp * rng.uniform(0, LIMP_S))
        mujoco.mj_step(model, data, round(limp_s / PHYSICS_STEP_S))
        self._commands: Iterator[Floats] = options.get("commands") or random_commands(
            self.pace, rng
        )
        self.observer = Observer(self.pace, self.action_joints)
        self._reward.reset()
        self._astray_s = PERIOD_S
        return self._observe(), {}

    def step(self, action: Floats) -> tuple[Floats, float, bool, bool, dict[str, Any]]:
        self.apply(action)
        change, self.observer.last_action = action - self.observer.last_action, np.array(action)
        observation = self._observe()
        if self._by_position:
            change_nm = change * self._stiffness
            terms = self._reward.terms(self.observer, self.motors.torques_nm, change_nm)
        else:
            terms = self._reward.terms(self.observer, action, change)
        astray = self._reward.astray > ASTRAY_SHARE
        stumbled = astray and not self._astray_s
        self._astray_s = self._astray_s + PERIOD_S if astray else 0.0
        ended = stumbled or self.fallen
        return observation, sum(terms.values()), ended, self._astray_s > RISE_S, terms

    def apply(self, action: Floats) -> None:
        """Only the physics of a step. With `readings`, it lets a `Gait` drive the robot."""
        model, data, variety = self.model, self.data, self._variety
        variety.push()
        mujoco.mj_step(model, data, variety.delay_steps)
        if self._by_position:
            self.motors.hold(action, variety.strengths)
        else:
            self.motors.push(action * variety.strengths)
        mujoco.mj_step(model, data, PHYSICS_STEPS - variety.delay_steps)

    def readings(self) -> tuple[Floats, Floats, Imu]:
        return self._variety.readings()

    @property
    def fallen(self) -> bool:
        return bool(self.data.xmat[1, 8] < UPRIGHT)

    def _joints(self, limits_nm: Floats) -> list[Joint]:
        robot, joints = self.robot, []
        self._stiffness, damping, ranges_rad = self.anatomy.pd()
        for index, hinge in enumerate(map(self.model.joint, robot.joint_names)):
            stops_rad = tuple(hinge.range) if hinge.limited[0] else None
            drive: dict[str, Any]
            if self._by_position:
                ends_rad = ranges_rad[index].round(3).clip(*stops_rad or (None, None))
                pd = PD(
                    stiffness_nm_per_rad=self._stiffness,
                    damping_nms_per_rad=damping,
                    limit_nm=robot.stall_nm[index],
                )
                drive = {"action_limits": ends_rad, "pd": pd}
            else:
                drive = {"action_limits": (-limits_nm[index], limits_nm[index]), "gear_nm": 1.0}
            joints.append(Joint(name=hinge.name, position_limits_rad=stops_rad, **drive))
        return joints

    def _mirror_twins(self) -> dict[str, tuple[str, float]] | None:
        if not (twins := self.anatomy.twins()):
            return None
        joints, feet = twins
        observed = Observer.twins(self.action_joints, joints)
        terms = zip(self.reward_terms, foot_terms(feet), strict=True)
        return joints | observed | {term: (twin, 1.0) for term, twin in terms}

    def _observe(self) -> Floats:
        self.command = next(self._commands)
        return self.observer.observe(*self.readings(), self.command)


gymnasium.register("Walk-v0", Walk, max_episode_steps=round(EPISODE_S / PERIOD_S))
