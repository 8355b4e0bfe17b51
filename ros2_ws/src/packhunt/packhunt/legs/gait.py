"""From joints, IMU and a velocity command to torques or position targets, with numpy alone.

Training builds its observations with the same `Observer`, so the two cannot drift apart.
"""

import math
from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import ArrayLike
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from bsac_pkg import Interface, Joint, Policy
from packhunt.legs.pd import Gains
from packhunt.readings import Floats, Imu

PERIOD_S = 0.025
# A smaller share of the top speed means "stand".
DEAD_BAND = 0.01
# The ramp takes this share of a stride to go from rest to top speed.
RAMP_STRIDES = 0.4
_COMMANDS = ("forward", "sideways", "turn")


class Pace(BaseModel):
    """The commands and the rhythm that a policy is trained for. Its file holds them."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    forward_mps: float = Field(gt=0)
    sideways_mps: float = Field(gt=0)
    turn_radps: float = Field(gt=0)
    stride_s: float = Field(ge=4 * PERIOD_S)
    """Each foot steps once in this time."""

    @classmethod
    def of(cls, interface: Interface) -> "Pace | None":
        """None for a policy that follows no velocity command."""
        try:
            return cls(**{key: interface.task_facts[key] for key in cls.model_fields})
        except (KeyError, ValidationError):
            return None

    @property
    def top(self) -> Floats:
        return np.array([self.forward_mps, self.sideways_mps, self.turn_radps])


class Observer:
    """The policy's memory: the ramped command, a stride clock, and the last action."""

    def __init__(self, pace: Pace, joints: Sequence[Joint]) -> None:
        self._top = pace.top
        self._step_ticks = round(pace.stride_s / 2 / PERIOD_S)
        self._ramp = PERIOD_S / (RAMP_STRIDES * pace.stride_s)
        self.last_action = np.array([sum(joint.action_limits) / 2 for joint in joints])
        self.shares = np.zeros(3)
        """The ramped command, as shares of the top speeds."""
        self.clock = (0.0, 0.0)
        """The sine and cosine of the stride's phase. Both are zero while the robot stands."""
        self._tick, self._idle_ticks = 0, self._step_ticks

    @staticmethod
    def names(joints: Sequence[Joint]) -> list[str]:
        return [
            *(f"{j.name}.{kind}" for kind in _signals(joints) for j in joints),
            *(f"root.{kind}.{axis}" for kind in ("up", "angular_velocity") for axis in "xyz"),
            *("clock.running", "clock.sin", "clock.cos", "clock.sin2", "clock.cos2"),
            *(f"command.{axis}{by}" for by in ("", "*sin", "*cos") for axis in _COMMANDS),
        ]

    @staticmethod
    def twins(
        joints: Sequence[Joint], twins: Mapping[str, tuple[str, float]]
    ) -> dict[str, tuple[str, float]]:
        """Where each entry comes from, and its sign, when left and right change places.

        The other feet are then in the air, so the clock is half a stride on.
        """
        negated = [
            *("root.up.y", "root.angular_velocity.x", "root.angular_velocity.z"),
            *("clock.sin", "clock.cos", "command.sideways", "command.turn"),
            *("command.forward*sin", "command.forward*cos"),
        ]
        return {name: (name, -1.0) for name in negated} | {
            f"{joint}.{kind}": (f"{twin}.{kind}", sign)
            for joint, (twin, sign) in twins.items()
            for kind in _signals(joints)
        }

    @property
    def stepping(self) -> bool:
        return any(self.clock)

    def observe(
        self, positions_rad: Floats, speeds_radps: Floats, imu: Imu, command: ArrayLike
    ) -> Floats:
        """Advance by one period, and give the observation."""
        self._advance(np.asarray(command) / self._top)
        sin, cos = self.clock
        clock = (self.stepping, sin, cos, 2 * sin * cos, cos * cos - sin * sin)
        return np.concatenate(
            [
                positions_rad,
                speeds_radps,
                self.last_action,
                (*up(imu), *imu.turn_radps, *clock),
                # A foot's place is close to linear in these products, which a net learns slowly.
                *(self.shares, self.shares * sin, self.shares * cos),
            ]
        )

    def _advance(self, wanted: Floats) -> None:
        moving = DEAD_BAND < np.abs(wanted).max() < math.inf  # False for a NaN too.
        wanted = wanted.clip(-1, 1) if moving else np.zeros(3)
        self.shares = wanted.clip(self.shares - self._ramp, self.shares + self._ramp)
        self._idle_ticks = 0 if self.shares.any() else self._idle_ticks + 1
        # The clock stops with all feet down, after a last step that brings them under the hips.
        if self._idle_ticks >= self._step_ticks and self._tick % self._step_ticks == 0:
            self.clock = (0.0, 0.0)
        else:
            self._tick += 1
            phase_rad = math.pi * self._tick / self._step_ticks
            self.clock = (math.sin(phase_rad), math.cos(phase_rad))


class Gait:
    """A walking policy with its memory. Call `torques_nm` every `PERIOD_S`."""

    def __init__(self, policy: Policy) -> None:
        interface = policy.interface
        self.joint_names = interface.joint_names
        pace = Pace.of(interface)
        if pace is None or interface.observation_names != Observer.names(interface.joints):
            raise ValueError(
                f"it was made for {interface.task}, and follows no velocity command; "
                "train one with `packhunt train joints quad`, or on your robot's URDF"
            )
        self.pace, self._policy, self._gains = pace, policy, Gains.of(interface.joints)
        self.reset()

    def reset(self) -> None:
        """Start afresh, as after being put down or after the torque was cut."""
        self.observer = Observer(self.pace, self._policy.interface.joints)

    @property
    def targets_rad(self) -> Floats | None:
        """For the motors' PD loops. None if the policy's actions are torques."""
        return self.observer.last_action if self._gains else None

    def torques_nm(
        self, positions_rad: Floats, speeds_radps: Floats, imu: Imu, command: ArrayLike
    ) -> Floats:
        """Joints are in the order of `joint_names`. A reading that is not finite raises.

        `command` is forward and leftward in m/s, then anticlockwise in rad/s. Each is clipped to
        `pace`, and one that is not finite means "stand".
        """
        observation = self.observer.observe(positions_rad, speeds_radps, imu, command)
        self.observer.last_action = self._policy.act(observation).astype(float)
        return self.holding_nm(positions_rad, speeds_radps)

    def holding_nm(self, positions_rad: Floats, speeds_radps: Floats) -> Floats:
        """The torques for a reading between two periods: the PD loop's, or else the last."""
        action = self.observer.last_action
        if self._gains is None:
            return action.copy()
        return self._gains.torques_nm(action, np.asarray(positions_rad), np.asarray(speeds_radps))


def _signals(joints: Sequence[Joint]) -> tuple[str, ...]:
    return "position", "velocity", "last_target" if joints[0].pd else "last_torque"


def up(imu: Imu) -> tuple[float, float, float]:
    """The world's z axis in the body's frame, which does not depend on the IMU's heading."""
    w, x, y, z = imu.orientation
    scale = 2 / (w * w + x * x + y * y + z * z)
    return scale * (x * z - w * y), scale * (y * z + w * x), 1 - scale * (x * x + y * y)
