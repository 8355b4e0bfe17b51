"""The walking task's reward, as named terms. All are scaled by the robot's size and pace.

Unlike the observation, it may use what only a simulator knows.
"""

import math
from collections.abc import Iterable
from typing import NamedTuple, TypeVar

import mujoco
import numpy as np

from packhunt.legs.gait import PERIOD_S, Observer, Pace
from packhunt.readings import Floats
from packhunt.sim.anatomy import Anatomy

# How high a foot should rise, as a share of the leg's length.
LIFT_SHARE = 0.12
# For all feet together: the weight, and the tolerance as a share of the leg's length.
FOOT_TERMS = {
    "fore_aft": (1.5, 0.14),
    "sideways": (1.0, 0.12),
    "leg_length": (1.5, 0.11),
    "clearance": (2.4, 0.09),
}

Error = TypeVar("Error", float, Floats)


class Style(NamedTuple):
    """What suits one kind of action."""

    overstep: float
    """Steps are asked too long, since a policy falls short of them."""
    trail_share: float
    """Feet trail their homes by this much of a stride's length, or the trunk would tip back."""
    ahead_s: float
    """Feet are judged by where they will be this much later: a torque first changes a speed."""
    velocity_weight: float
    velocity_tolerance: float
    """As a share of the top speed."""
    stepping: float
    """No action changes this. It evens out standing and walking, so that a new command, which no
    critic can foresee, adds little noise to the return."""


BY_TORQUE = Style(1.2, 0.1, 0.06, 1.6, 0.4, 3.0)
BY_POSITION = Style(1.0, 0.03, 0.03, 1.6, 0.25, 4.5)


def foot_terms(feet: Iterable[int]) -> list[str]:
    return [f"foot_{foot}.{term}" for foot in feet for term in FOOT_TERMS]


class Reward:
    def __init__(
        self, data: mujoco.MjData, anatomy: Anatomy, pace: Pace, limits_nm: Floats, style: Style
    ) -> None:
        self._style, self._has_shins = style, anatomy.soles_m.any()
        self._data, self._anatomy, self._pace, self._top = data, anatomy, pace, pace.top
        self._per_nm = 1 / limits_nm / math.sqrt(len(limits_nm))
        self._homes_m = anatomy.feet_m - (0, 0, anatomy.height_m)
        feet = len(anatomy.feet_m)
        self.foot_terms = foot_terms(range(feet))
        weights, self._tolerances = np.array(list(FOOT_TERMS.values())).T
        self._foot_weights = weights / feet
        self.astray = 0.0
        """How far the worst foot is from its place, as a share of the leg's length."""
        self.reset()

    def reset(self) -> None:
        self._errors: Floats | None = None

    def terms(self, observer: Observer, torques_nm: Floats, change_nm: Floats) -> dict[str, float]:
        """Call once after each step."""
        data, pace, style = self._data, self._pace, self._style
        forward_mps, sideways_mps, turn_radps = command = (observer.shares * self._top).tolist()
        xx, _, _, yx, _, _, up_x, up_y, _ = data.xmat[1].tolist()
        vx, vy, _, _, _, yaw_radps = data.qvel[:6].tolist()
        level_mps = complex(vx, vy) * complex(xx, -yx) / math.hypot(xx, yx)
        error_mps = abs(level_mps - complex(forward_mps, sideways_mps))
        error = error_mps / (style.velocity_tolerance * pace.forward_mps)
        effort, change = torques_nm * self._per_nm, change_nm * self._per_nm
        speeds_radps = data.qvel[6:]
        fidget = 0.0 if observer.stepping else math.sqrt(speeds_radps @ speeds_radps / len(effort))
        return {
            "velocity": style.velocity_weight * _near(error),
            "turn": 1.0 * _near((yaw_radps - turn_radps) / (0.4 * pace.turn_radps)),
            "level": 0.4 * _near(math.hypot(up_x, up_y) / 0.1),
            "still": 0.3 * _near(fidget * pace.stride_s / 0.4),
            "effort": -0.7 * float(effort @ effort),
            "smoothness": -0.7 * float(change @ change),
            "stepping": style.stepping * observer.stepping,
            **dict(zip(self.foot_terms, self._foot_rewards(command, observer.clock), strict=True)),
        }

    def _foot_rewards(self, command: list[float], clock: tuple[float, float]) -> list[float]:
        """A foot should swing in its half of the stride, from behind its home to as far ahead."""
        data, anatomy, homes_m = self._data, self._anatomy, self._homes_m
        (forward_mps, sideways_mps, turn_radps), (sin, cos) = command, clock
        swings = np.maximum(anatomy.beats * sin, 0)
        # On the floor it moves at a steady speed, or else the trunk would surge.
        behind = anatomy.beats * np.where(swings > 0, cos, math.asin(cos) * 2 / math.pi)
        behind_s = behind * (self._style.overstep * self._pace.stride_s / 4)
        trail_s = self._style.trail_share * self._pace.stride_s
        lifts_m = LIFT_SHARE * anatomy.leg_m * swings
        feet_m = data.geom_xpos[anatomy.foot_geoms]
        if self._has_shins:
            axes = data.geom_xmat[anatomy.foot_geoms].reshape(-1, 3, 3)
            feet_m += np.einsum("fij,fj->fi", axes, anatomy.soles_m)
        x_m, y_m, z_m = ((feet_m - data.xpos[1]) @ data.xmat[1].reshape(3, 3) - homes_m).T
        errors_m = [
            x_m + (forward_mps - turn_radps * homes_m[:, 1]) * behind_s + forward_mps * trail_s,
            y_m + (sideways_mps + turn_radps * homes_m[:, 0]) * behind_s + sideways_mps * trail_s,
            z_m - lifts_m,
            feet_m[:, 2] - anatomy.feet_m[:, 2] - lifts_m,
        ]
        errors = np.array(errors_m).T / anatomy.leg_m
        self.astray = math.sqrt(np.square(errors[:, :3]).sum(axis=1).max())
        earlier, self._errors = errors if self._errors is None else self._errors, errors
        ahead = errors + (errors - earlier) * (self._style.ahead_s / PERIOD_S)
        return (self._foot_weights * _near(ahead / self._tolerances)).ravel().tolist()


def _near(error: Error) -> Error:
    """1 - error^2 close by, and a steady slope far away, so that giving up on a foot never pays."""
    return 1.5 - (0.25 + error * error) ** 0.5
