"""The joint controller: readings in, a BSAC policy's efforts out, at the policy's rate."""

import math

import numpy as np

from bsac_pkg import Policy
from packhunt.core.inputs import Input
from packhunt.core.sections import KeyProblem
from packhunt.legs.body import Body, Trunk
from packhunt.legs.gait import Gait, Observer, Pace
from packhunt.readings import Floats, Imu, Vector, all_finite
from packhunt.scenario.joints import JointsScenario

COMMAND_TIMEOUT_S = 0.25
STAND = (0.0, 0.0, 0.0)
_ROOT_SIGNALS = (
    "root.height",
    "root.pitch",
    *(f"root.orientation.{axis}" for axis in "wxyz"),
    *(f"root.{kind}_velocity.{axis}" for kind in ("linear", "angular") for axis in "xyz"),
)


def load_policy(scenario: JointsScenario) -> Policy:
    """The scenario's policy, if a robot's sensors and motors can serve it."""
    try:
        policy = Policy.load(scenario.policy)
    except (OSError, ValueError) as error:
        raise KeyProblem("policy", str(error)) from None
    interface = policy.interface
    if Pace.of(interface) and interface.observation_names == Observer.names(interface.joints):
        if scenario.type is None:
            raise KeyProblem("type", "the policy walks; name its robot: quad, or a type file")
        return policy
    for key in ("type", "time_limit_s"):
        if getattr(scenario, key):
            raise KeyProblem(key, f"the policy is for {interface.task}, not for walking; remove it")
    unknown = set(interface.observation_names) - set(_signals(interface.joint_names))
    if unknown or not interface.control_rate_hz or not all(j.gear_nm for j in interface.joints):
        raise KeyProblem(
            "policy",
            f"it was made for {interface.task}, whose observation is not what joint_states, imu "
            "and odom carry, or whose actions are not torques; train hopper, walker, humanoid or "
            "a legged robot",
        )
    return policy


class Metronome:
    """Picks from a stream of readings those that keep a policy's rate."""

    def __init__(self, period_s: float) -> None:
        self._period_s, self._due_s = period_s, -math.inf

    def beats(self, now_s: float) -> bool:
        early_s, period_s = self._due_s - now_s, self._period_s
        if 0.1 * period_s < early_s <= 1.1 * period_s:
            return False
        # Keep to the schedule while readings come about on time.
        self._due_s = period_s + (self._due_s if abs(early_s) < period_s / 2 else now_s)
        return True


class Controller:
    """For a stock task's policy."""

    targets_rad: list[float] = []

    def __init__(self, scenario: JointsScenario) -> None:
        self._policy = load_policy(scenario)
        interface = self._policy.interface
        self.body = Body(interface, scenario.guard.timeout_periods)
        signals = _signals(interface.joint_names)
        self._observed = np.array([signals.index(name) for name in interface.observation_names])
        self._gears_nm = np.array([joint.gear_nm for joint in interface.joints])
        self._metronome = Metronome(self.body.period_s)

    def efforts_nm(self, now_s: float) -> Floats | None:
        """Call after each joint_states. None if it is not yet time, or an input has a fault."""
        if self.body.fault(now_s) or not self._metronome.beats(now_s):
            return None
        return self._gears_nm * self._policy.act(self.observation())

    def observation(self) -> Floats:
        body = self.body
        root = _root_values(body.imu.value, body.trunk.value)
        return np.concatenate([root, body.joints.value.ravel()])[self._observed]


class GaitController:
    """For a walking policy. It stands unless it has a fresh command."""

    def __init__(self, scenario: JointsScenario) -> None:
        policy = load_policy(scenario)
        self.gait, self.body = Gait(policy), Body(policy.interface, scenario.guard.timeout_periods)
        self._metronome = Metronome(self.body.period_s)
        self._wanted = Input("command", COMMAND_TIMEOUT_S, STAND)

    @property
    def targets_rad(self) -> list[float]:
        """That go with the latest efforts. Empty if the policy's actions are torques."""
        return [] if self.gait.targets_rad is None else self.gait.targets_rad.tolist()

    def command(self, velocity: Vector, now_s: float) -> None:
        """Forward and leftward in m/s, then anticlockwise in rad/s."""
        self._wanted.update(velocity, now_s, all_finite(*velocity))

    def efforts_nm(self, now_s: float) -> Floats | None:
        """As `Controller`'s, but a PD loop answers every reading."""
        body, gait = self.body, self.gait
        if body.fault(now_s):
            gait.reset()
            return None
        positions_rad, speeds_radps = body.joints.value
        if self._metronome.beats(now_s):
            command = STAND if self._wanted.fault(now_s) else self._wanted.value
            return gait.torques_nm(positions_rad, speeds_radps, body.imu.value, command)
        return None if gait.targets_rad is None else gait.holding_nm(positions_rad, speeds_radps)


def controller_for(scenario: JointsScenario) -> Controller | GaitController:
    return GaitController(scenario) if scenario.type else Controller(scenario)


def _signals(joints: list[str]) -> list[str]:
    return [*_ROOT_SIGNALS, *(f"{j}.{kind}" for kind in ("position", "velocity") for j in joints)]


def _root_values(imu: Imu, trunk: Trunk) -> list[float]:
    """As MuJoCo has them: linear velocity in the world's frame, angular in the body's."""
    scale = math.copysign(1 / math.hypot(*imu.orientation), imu.orientation[0])  # q is also -q.
    w, x, y, z = (part * scale for part in imu.orientation)
    a, b, c = trunk.velocity_mps
    tx, ty, tz = 2 * (y * c - z * b), 2 * (z * a - x * c), 2 * (x * b - y * a)
    world_mps = (
        a + w * tx + y * tz - z * ty,
        b + w * ty + z * tx - x * tz,
        c + w * tz + x * ty - y * tx,
    )
    pitch_rad = math.atan2(2 * (w * y - x * z), 1 - 2 * (x * x + y * y))
    return [trunk.height_m, pitch_rad, w, x, y, z, *world_mps, *imu.turn_radps]
