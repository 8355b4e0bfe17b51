"""Gymnasium tasks: making them, naming their inputs and outputs, and scoring a policy."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import gymnasium
import mujoco
import numpy as np
from gymnasium.spaces import Box
from gymnasium.vector import VectorEnv

from bsac_pkg.body import network_of
from bsac_pkg.errors import InputError, NonFiniteError
from bsac_pkg.interface import Interface, Joint, Signal
from bsac_pkg.network import StrategyNetwork
from bsac_pkg.policy import Policy

Env = gymnasium.Env[Any, Any]
Vector = VectorEnv[Any, Any, Any]

# For a task with no time limit of its own, whose evaluation might otherwise never end.
DEFAULT_EPISODE_STEPS = 1000
# A vector environment keeps its own time limits, which cannot be read. Evaluation waits so long.
LONGEST_EPISODE_STEPS = 20_000
# Joints within this share of the body's size of each other are one hip, or one ankle.
NODE_SHARE = 0.1


@dataclass(frozen=True)
class KnownTask:
    """A stock task whose observation is MuJoCo's qpos, less the place on the floor, then qvel."""

    network: str | None
    """The paper's."""
    root_positions: tuple[str, ...]
    root_velocities: tuple[str, ...]
    velocity_clip: float | None = None
    unmeasurable: Mapping[str, bool] = field(default_factory=dict)
    """Switches that drop what no robot's sensors give. Those terms end the stock observation."""


_PLANAR = ("height", "pitch"), ("linear_velocity.x", "linear_velocity.z", "angular_velocity.y")
_FREE = (
    ("height", *(f"orientation.{axis}" for axis in "wxyz")),
    tuple(f"{kind}_velocity.{axis}" for kind in ("linear", "angular") for axis in "xyz"),
)
KNOWN_TASKS = {
    "Hopper-v5": KnownTask("hopper-3p", *_PLANAR, velocity_clip=10.0),
    "Walker2d-v5": KnownTask("walker-5p", *_PLANAR, velocity_clip=10.0),
    "Ant-v5": KnownTask(None, *_FREE, unmeasurable={"include_cfrc_ext_in_observation": False}),
    "Humanoid-v5": KnownTask(
        "humanoid-5p",
        *_FREE,
        unmeasurable={
            f"include_{term}_in_observation": False
            for term in ("cinert", "cvel", "qfrc_actuator", "cfrc_ext")
        },
    ),
}
SHORT_NAMES = {"hopper": "Hopper-v5", "walker": "Walker2d-v5", "humanoid": "Humanoid-v5"}


def open_task(
    task: str | Env | Vector, task_kwargs: Mapping[str, Any], measurable: bool = True
) -> tuple[Env, Interface]:
    """One copy of the task, and its description. `measurable` drops what no robot could sense."""
    if isinstance(task, VectorEnv):
        task = task.env_fns[0]() if hasattr(task, "env_fns") else _Spaces(task)
    if isinstance(task, str):
        name = SHORT_NAMES.get(task, task)
        known = KNOWN_TASKS.get(name)
        task_kwargs = {**(known.unmeasurable if known and measurable else {}), **task_kwargs}
        env = make_env(name, task_kwargs)
    else:
        # Its wrappers may change what the observation means, so no names are assumed.
        name, known, env = task.spec.id if task.spec else type(task).__name__, None, _limited(task)
    _check_spaces(name, env)
    try:
        stored_kwargs = json.loads(json.dumps(dict(task_kwargs)))
    except TypeError as error:
        raise InputError(f"task {name}: its arguments are saved as JSON, but: {error}") from None

    size = stock_size = gymnasium.spaces.flatdim(env.observation_space)
    signals = _named_signals(env, known) if known else []
    if len(signals) != size:
        names = getattr(env.unwrapped, "observation_names", ())
        if len(names) != size:
            names = [f"observation_{i}" for i in range(size)]
        signals = [Signal(name=name) for name in names]
    elif known and known.unmeasurable:
        stock_kwargs = {k: v for k, v in task_kwargs.items() if k not in known.unmeasurable}
        with make_env(name, stock_kwargs) as stock:
            stock_size = gymnasium.spaces.flatdim(stock.observation_space)
    period_s = getattr(env.unwrapped, "dt", None)
    return env, Interface(
        task=name,
        task_kwargs=stored_kwargs,
        task_facts=getattr(env.unwrapped, "task_facts", {}),
        observations=tuple(signals),
        stock_observation_size=stock_size,
        joints=_joints(env),
        control_rate_hz=1 / period_s if period_s else None,
    )


def default_network(env: Any, interface: Interface) -> StrategyNetwork:
    """The task's own, the paper's, one that follows its body, or else plain SAC."""
    if own := getattr(env.unwrapped, "strategy_network", None):
        return own
    known, names = KNOWN_TASKS.get(interface.task), interface.joint_names
    model = getattr(env.unwrapped, "model", None)
    if not (known and known.network) and isinstance(model, mujoco.MjModel):
        joints = {mujoco.mj_name2id(model, mujoco.mjtObj.mjOBJ_JOINT, n): n for n in names}
        if -1 not in joints:
            mujoco.mj_kinematics(model, data := mujoco.MjData(model))
            size_m = np.ptp(data.xanchor[list(joints)], axis=0).max()
            return network_of(model, data.xanchor, joints, NODE_SHARE * size_m)
    return StrategyNetwork.load((known and known.network) or "sac", names)


def make_env(task: str, task_kwargs: Mapping[str, Any]) -> Env:
    try:
        env = gymnasium.make(task, disable_env_checker=True, **task_kwargs)
    except (gymnasium.error.Error, ImportError, OSError, TypeError, ValueError) as error:
        raise InputError(
            f"task {task}: {error} (give a Gymnasium id or one of {', '.join(SHORT_NAMES)})"
        ) from None
    return _limited(env)


def rollout(policy: Policy, env: Env, seed: int) -> Iterator[float]:
    """Play one episode, yielding the reward after each step."""
    observation, _ = env.reset(seed=seed)
    done = False
    while not done:
        observation, reward, terminated, truncated, _ = env.step(policy.act(observation))
        done = terminated or truncated
        yield float(reward)


def evaluate(policy: Policy, env: Env | Vector, episodes: int, seed: int) -> list[float]:
    """The returns of episodes with seeds `seed`, `seed + 1` and so on."""
    if isinstance(env, VectorEnv):
        firsts = range(seed, seed + episodes, env.num_envs)
        returns = [one for first in firsts for one in _together(policy, env, first)][:episodes]
    else:
        returns = [sum(rollout(policy, env, seed + i)) for i in range(episodes)]
    if not np.isfinite(returns).all():
        raise NonFiniteError(f"{policy.interface.task} gave a reward that is not finite")
    return returns


def _together(policy: Policy, envs: Vector, seed: int) -> list[float]:
    """The return of each copy's first episode."""
    observations, _ = envs.reset(seed=seed)
    returns, going = np.zeros(envs.num_envs), np.ones(envs.num_envs, bool)
    for _ in range(LONGEST_EPISODE_STEPS):
        observations, rewards, terminated, truncated, _ = envs.step(policy.act(observations))
        returns[going] += rewards[going]
        going &= ~(terminated | truncated)
        if not going.any():
            break
    return returns.tolist()


class _Spaces(Env):
    """All that a wrapped or native vector environment tells of one copy."""

    def __init__(self, envs: Vector) -> None:
        self.observation_space = envs.single_observation_space
        self.action_space, self.spec = envs.single_action_space, envs.spec


def _limited(env: Env) -> Env:
    if env.spec and env.spec.max_episode_steps:
        return env
    return gymnasium.wrappers.TimeLimit(env, DEFAULT_EPISODE_STEPS)


def _check_spaces(name: str, env: Env) -> None:
    actions, observations = env.action_space, env.observation_space
    if not (isinstance(actions, Box) and len(actions.shape) == 1 and actions.is_bounded()):
        raise InputError(
            f"task {name}: its actions are {actions}; BSAC needs a bounded, one-dimensional Box"
        )
    if not (isinstance(observations, Box) and len(observations.shape) == 1):
        raise InputError(
            f"task {name}: its observations are not a one-dimensional Box; "
            "wrap it in gymnasium.wrappers.FlattenObservation"
        )


def _named_signals(env: Any, known: KnownTask) -> list[Signal]:
    model = env.unwrapped.model
    joints = [model.joint(i).name for i in sorted(model.actuator_trnid[:, 0])]
    positions = [f"root.{name}" for name in known.root_positions]
    positions += [f"{joint}.position" for joint in joints]
    velocities = [f"root.{name}" for name in known.root_velocities]
    velocities += [f"{joint}.velocity" for joint in joints]
    return [Signal(name=name) for name in positions] + [
        Signal(name=name, clip=known.velocity_clip) for name in velocities
    ]


def _joints(env: Any) -> tuple[Joint, ...]:
    limits = list(zip(env.action_space.low.tolist(), env.action_space.high.tolist(), strict=True))
    stated = tuple(getattr(env.unwrapped, "action_joints", ()))
    if [joint.action_limits for joint in stated] == limits:
        return stated
    model = getattr(env.unwrapped, "model", None)
    if isinstance(model, mujoco.MjModel) and model.nu == len(limits):
        # A wrapper or a task that rescales actions makes the model's gears meaningless.
        direct = np.allclose(limits, model.actuator_ctrlrange)
        joints = [_driven_joint(model, i, limits[i], direct) for i in range(model.nu)]
        if len({joint.name for joint in joints}) == len(joints):
            return tuple(joints)
    return tuple(Joint(name=f"action_{i}", action_limits=pair) for i, pair in enumerate(limits))


def _driven_joint(model: Any, index: int, limits: tuple[float, float], direct: bool) -> Joint:
    actuator = model.actuator(index)
    if actuator.trntype[0] != mujoco.mjtTrn.mjTRN_JOINT:
        return Joint(name=actuator.name or f"action_{index}", action_limits=limits)
    joint = model.joint(actuator.trnid[0])
    plain_motor = not (actuator.biastype[0] or actuator.gaintype[0] or actuator.dyntype[0])
    return Joint(
        name=joint.name or f"action_{index}",
        action_limits=limits,
        gear_nm=actuator.gear[0] * actuator.gainprm[0] if plain_motor and direct else None,
        position_limits_rad=tuple(joint.range) if joint.limited[0] else None,
    )
