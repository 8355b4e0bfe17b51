"""The walking task's reward, as named terms. All are scaled by the robot's size and pace.

Unlike the observation, it may use what only a simulator knows.
"""

import math

import mujoco
import numpy as np

from packhunt.legs.gait import PERIOD_S, Observer, Pace
from packhunt.readings import Floats
from packhunt.sim.anatomy import Anatomy

# How high a foot should rise, as a share of the leg's length.
LIFT_SHARE = 0.13


class Reward:
    def __init__(
        self, data: mujoco.MjData, anatomy: Anatomy, pace: Pace, limits_nm: Floats
    ) -> None:
        self._data, self._anatomy, self._pace, self._top = data, anatomy, pace, pace.top
        self._per_nm = 1 / limits_nm / math.sqrt(len(limits_nm))
        # Places on the floor are complex numbers, so that a turn is a product.
        self._homes_m = anatomy.feet_m[:, 0] + 1j * anatomy.feet_m[:, 1]
        self.reset()

    def reset(self) -> None:
        feet_m = self._data.geom_xpos[self._anatomy.foot_geoms]
        self._places_m = feet_m[:, 0] + 1j * feet_m[:, 1]

    def terms(self, observer: Observer, earlier_nm: Floats) -> dict[str, float]:
        """Call once after each step."""
        data, anatomy, pace, leg_m = self._data, self._anatomy, self._pace, self._anatomy.leg_m
        forward_mps, sideways_mps, turn_radps = (observer.shares * self._top).tolist()
        wanted_mps = complex(forward_mps, sideways_mps)
        x_m, y_m, z_m = data.xpos[1].tolist()
        xx, _, _, yx, _, _, up_x, up_y, _ = data.xmat[1].tolist()
        vx, vy, vz, roll_radps, pitch_radps, yaw_radps = data.qvel[:6].tolist()
        to_body = complex(xx, -yx) / math.hypot(xx, yx)

        # A foot should swing in its half of the stride, from behind its home to as far ahead.
        sin, cos = observer.clock
        feet_m = data.geom_xpos[anatomy.foot_geoms]
        places_m = feet_m[:, 0] + 1j * feet_m[:, 1]
        swings = np.maximum(anatomy.beats * sin, 0)
        reach_m = (wanted_mps + 1j * turn_radps * self._homes_m) * (pace.stride_s / 4)
        targets_m = self._homes_m - reach_m * anatomy.beats * cos
        astray_m = np.abs((places_m - complex(x_m, y_m)) * to_body - targets_m)
        rises_m = feet_m[:, 2] - anatomy.feet_m[:, 2]
        lift_m = LIFT_SHARE * leg_m
        slips_mps = np.abs(places_m - self._places_m) * (swings < 0.1) / PERIOD_S
        self._places_m = places_m

        effort = observer.last_torques_nm * self._per_nm
        change = effort - earlier_nm * self._per_nm
        bends_rad, speeds_radps = data.qpos[7:] - anatomy.stand_rad, data.qvel[6:]
        fidget = 0.0 if observer.stepping else math.sqrt(speeds_radps @ speeds_radps / len(effort))
        error_mps = abs(complex(vx, vy) * to_body - wanted_mps)
        wobble_radps = math.hypot(roll_radps, pitch_radps, 2 * vz / leg_m)
        return {
            "velocity": 1.2 * _near(error_mps / (0.3 * pace.forward_mps)),
            "turn": 0.7 * _near((yaw_radps - turn_radps) / (0.3 * pace.turn_radps)),
            "foot_height": 1.0 * _all_near((rises_m / lift_m - swings**2) / 0.4),
            "foot_place": 0.7 * _all_near(astray_m / (0.18 * leg_m)),
            "level": 0.4 * _near(math.hypot(up_x, up_y) / 0.08),
            "height": 0.5 * _near((z_m - anatomy.height_m) / (0.12 * leg_m)),
            "steady": 0.2 * _near(wobble_radps * pace.stride_s / 0.5),
            "grip": 0.3 * _all_near(slips_mps / (0.3 * pace.forward_mps)),
            "still": 0.3 * _near(fidget * pace.stride_s / 0.25),
            "posture": -4.0 * float(bends_rad @ bends_rad) / len(effort),
            "effort": -0.5 * float(effort @ effort),
            "smoothness": -1.5 * float(change @ change),
        }


def _near(error: float) -> float:
    """1 at no error and 1/2 at an error of 1. Unlike a Gaussian, it still slopes far away."""
    return 1 / (1 + error * error)


def _all_near(errors: Floats) -> float:
    return sum(map(_near, errors.tolist())) / len(errors)
