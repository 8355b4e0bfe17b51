"""A standing pose for a quadruped whose description gives none: knees bent, feet below the hips."""

import cmath
import math
from typing import NamedTuple

import mujoco
import numpy as np

from packhunt.readings import Floats

# A foot stands this share of the thigh and the shin below its hip, as makers' own poses have it.
EXTENSION = 0.73
# A joint pitches if this much of its axis lies across the robot.
ACROSS = 0.95


class _Leg(NamedTuple):
    """Seen from the side, with x real and z imaginary."""

    hip: int
    knee: int
    hip_m: complex
    thigh_m: complex
    shin_m: complex


def parent_joint(model: mujoco.MjModel, joint: int) -> int:
    """The free joint is 0."""
    return int(model.dof_jntid[model.dof_parentid[model.jnt_dofadr[joint]]])


def joint_above(model: mujoco.MjModel, body: int) -> int:
    """The last joint that moves this body."""
    welded = model.body(model.body_weldid[body])
    return int(welded.jntadr[0] + welded.jntnum[0] - 1)


def stance_rad(model: mujoco.MjModel, rest_rad: Floats) -> Floats:
    """`rest_rad`, unless four limbs or more end in a hip and a knee that both pitch."""
    data, pose_rad = mujoco.MjData(model), rest_rad.copy()
    data.qpos[:] = 0, 0, 0, 1, 0, 0, 0, *rest_rad
    mujoco.mj_kinematics(model, data)
    legs, ways = _legs(model, data), -np.sign(data.xaxis[:, 1])
    if len(legs) < 4:
        return rest_rad
    middle_m = sum(leg.hip_m for leg in legs) / len(legs)
    depth_m = EXTENSION * min(abs(leg.thigh_m) + abs(leg.shin_m) for leg in legs)
    ahead_m = 0.0
    for _ in range(3):  # Bending the legs moves the weight, under which the feet must stay.
        for leg in legs:
            joints = np.array([leg.hip, leg.knee])
            low_rad, high_rad = model.jnt_range[joints].T
            foot_m = complex(ahead_m, middle_m.imag - leg.hip_m.imag - depth_m)
            # Knees point inwards, as ANYmal's and Solo's do, where their stops allow it.
            inwards = -1 if leg.hip_m.real > middle_m.real else 1
            for side in (inwards, -inwards):
                angles_rad = rest_rad[joints - 1] + ways[joints] * _turns_rad(leg, foot_m, side)
                free = model.jnt_limited[joints] == 0
                if (free | ((low_rad <= angles_rad) & (angles_rad <= high_rad))).all():
                    pose_rad[joints - 1] = angles_rad
                    break
            else:
                return rest_rad
        data.qpos[7:] = pose_rad
        mujoco.mj_kinematics(model, data)
        mujoco.mj_comPos(model, data)
        ahead_m = data.subtree_com[0, 0] - middle_m.real
    return pose_rad.round(3)


def _legs(model: mujoco.MjModel, data: mujoco.MjData) -> list[_Leg]:
    hips = {knee: parent_joint(model, knee) for knee in range(1, model.njnt)}
    legs = []
    for knee, hip in hips.items():
        ends_m = [
            end_m
            for geom in np.flatnonzero(model.geom_contype).tolist()
            if joint_above(model, model.geom_bodyid[geom]) == knee
            for end_m in _ends_m(model, data, geom)
        ]
        pitching = hip and np.abs(data.xaxis[[hip, knee], 1]).min() > ACROSS
        if pitching and ends_m and knee not in hips.values():
            hip_m, knee_m = (complex(*data.xanchor[joint, ::2]) for joint in (hip, knee))
            shin_m = max((complex(*end_m[::2]) - knee_m for end_m in ends_m), key=abs)
            if shin_m and knee_m != hip_m:
                legs.append(_Leg(hip, knee, hip_m, knee_m - hip_m, shin_m))
    return legs


def _ends_m(model: mujoco.MjModel, data: mujoco.MjData, geom: int) -> Floats:
    """The centres of the balls that would round off its two ends. A sphere's are its own."""
    centre_m, half_m = model.geom_aabb[geom].reshape(2, 3)
    along_m = np.eye(3)[half_m.argmax()] * (half_m.max() - half_m.min())
    ends_m = np.array([centre_m + along_m, centre_m - along_m])
    return data.geom_xpos[geom] + ends_m @ data.geom_xmat[geom].reshape(3, 3).T


def _turns_rad(leg: _Leg, foot_m: complex, side: int) -> Floats:
    """Anticlockwise, at the hip and the knee, which is then ahead if `side` is 1."""
    thigh_m, shin_m, reach_m = abs(leg.thigh_m), abs(leg.shin_m), abs(foot_m)
    cosine = (thigh_m**2 + reach_m**2 - shin_m**2) / (2 * thigh_m * reach_m)
    knee_m = cmath.rect(thigh_m, cmath.phase(foot_m) + side * math.acos(np.clip(cosine, -1, 1)))
    hip_rad = cmath.phase(knee_m / leg.thigh_m)
    shin_rad = cmath.phase((foot_m - knee_m) / leg.shin_m)
    return np.array([hip_rad, math.remainder(shin_rad - hip_rad, math.tau)])
