"""What a standing robot's shape says about how to train it: its feet, pace and strategy network."""

import math
from collections import Counter

import mujoco
import numpy as np
from scipy.spatial.distance import cdist

from bsac_pkg import StrategyNetwork
from bsac_pkg.body import network_of
from packhunt.legs.gait import PERIOD_S, Pace
from packhunt.readings import Floats
from packhunt.sim.legged import LeggedModel, lowest_point_m, on_floor, solid_geoms, stand
from packhunt.sim.stance import joint_above, parent_joint

GRAVITY_MPS2 = 9.81
# A limb that ends within this share of the centre of mass's height from the floor is a leg.
FOOT_SHARE = 0.2
# Joints within this share of a leg's length of each other are one hip, or one ankle.
NODE_SHARE = 0.3
# In radians, or as a share of a length or a torque.
MIRROR_TOLERANCE = 0.02
# Of the PD loop: against the torque that carries the robot, and against its leg's time scale.
STIFFNESS_PER_RAD, DAMPING_SHARE = 1.7, 0.13
# How far a joint swings from its standing angle in a stride.
SWING_RAD = 0.35


class Anatomy:
    """Raises ValueError if the robot does not stand on two legs or more."""

    def __init__(self, robot: LeggedModel) -> None:
        self._robot = robot
        model = self._model = on_floor(robot)
        data = self._data = mujoco.MjData(model)
        stand(robot, model, data)
        self.height_m = float(data.qpos[2])
        """Of the trunk's origin."""
        self.mass_kg = float(model.body_mass.sum())

        lowest_m = {geom: lowest_point_m(model, data, geom) for geom in solid_geoms(model)}
        tips: dict[int, int] = {}
        inner = {parent_joint(model, joint) for joint in range(1, model.njnt)}
        for geom in sorted(lowest_m, key=lambda geom: lowest_m[geom][2]):
            joint = joint_above(model, model.geom_bodyid[geom])
            if joint not in inner and lowest_m[geom][2] < FOOT_SHARE * data.subtree_com[0, 2]:
                tips.setdefault(joint, geom)
        if len(tips) < 2:
            raise ValueError(
                f"in its standing pose {len(tips)} of its limbs end on the floor, and it needs "
                "two; write `legs: {stand_rad: {JOINT: ...}}` in a type file"
            )
        carried = Counter(joint for tip in tips for joint in self._joints_up_from(tip))
        self.leg_m = float(max(data.xanchor[j, 2] for j, feet in carried.items() if feet == 1))
        """The height of the highest joint that moves one foot alone."""
        self._pendulum_s = math.sqrt(self.leg_m / GRAVITY_MPS2)
        self.foot_geoms = np.array(sorted(tips.values()))
        centres_m = data.geom_xpos[self.foot_geoms]
        low = centres_m[:, 2:] < FOOT_SHARE * self.leg_m
        self.feet_m = np.where(low, centres_m, [lowest_m[geom] for geom in self.foot_geoms])
        """When it stands at the origin: their centres, or the tips of shins that have no foot."""
        axes = data.geom_xmat[self.foot_geoms].reshape(-1, 3, 3)
        self.soles_m = np.einsum("fji,fj->fi", axes, self.feet_m - centres_m)
        """The same points, each in its solid's frame."""
        left = self.feet_m[:, 1] > self.feet_m[:, 1].mean()
        ahead = self.feet_m[:, 0] > self.feet_m[:, 0, None]
        rows = (ahead & (left == left[:, None])).sum(axis=1)
        self.beats = np.where((rows + left) % 2, 1.0, -1.0)
        """Feet of one sign step together, and neighbours differ: a walk, a trot or a tripod."""

    def pace(self, by_position: bool = False) -> Pace:
        """Scaled as a pendulum of the leg's length, and held to what the motors' speed allows."""
        robot = self._robot
        free_radps = 1 / max((robot.back_emf_nms_per_rad / robot.stall_nm).max(), 1e-9)
        forward_mps = 0.4 * min(math.sqrt(GRAVITY_MPS2 * self.leg_m), free_radps * self.leg_m)
        spread_m = max(np.hypot(*self.feet_m[:, :2].T).max(), 0.5 * self.leg_m)
        # A PD loop can swing a leg sooner than a policy's own torques learn to.
        step_s = (1.2 if by_position else 1.8) * self._pendulum_s
        step_ticks = max(2, round(step_s / PERIOD_S))
        return Pace(
            forward_mps=_rounded(forward_mps),
            sideways_mps=_rounded(forward_mps / 2),
            turn_radps=_rounded(0.54 * forward_mps / spread_m),
            stride_s=round(2 * step_ticks * PERIOD_S, 3),
        )

    def torque_nm(self) -> float:
        """Enough to carry the robot, and to swing its gearboxes by half a radian in each stride.

        Exploring a much wider range would only throw it about.
        """
        carry_nm = 2.3 * self.mass_kg * GRAVITY_MPS2 * self.leg_m / len(self.foot_geoms)
        swing_nm = 0.5 * self._model.dof_armature.max() * (math.tau / self.pace().stride_s) ** 2
        return _rounded(max(carry_nm, swing_nm))

    def pd(self) -> tuple[float, float, Floats]:
        """A stiffness and a damping that suit its weight, and each joint's range of targets."""
        said, torque_nm = self._robot.said, self.torque_nm()
        stiffness = said.stiffness_nm_per_rad or _rounded(STIFFNESS_PER_RAD * torque_nm)
        damping = said.damping_nms_per_rad
        if damping is None:
            damping = _rounded(DAMPING_SHARE * stiffness * self._pendulum_s)
        # A target leads its joint by whatever bears the load and overcomes the drag.
        drags = self._model.dof_damping[6:] - self._robot.back_emf_nms_per_rad + damping
        lead_nm = 0.2 * torque_nm + drags * SWING_RAD / self._pendulum_s
        middles_rad = self._robot.stand_rad + self._standing_nm() / stiffness
        spans_rad = SWING_RAD + lead_nm / stiffness
        return stiffness, damping, np.column_stack([-spans_rad, spans_rad]) + middles_rad[:, None]

    def network(self) -> StrategyNetwork:
        names = dict(enumerate(self._robot.joint_names, 1))
        return network_of(self._model, self._data.xanchor, names, NODE_SHARE * self.leg_m)

    def twins(self) -> tuple[dict[str, tuple[str, float]], list[int]] | None:
        """Between left and right: each joint's twin and its sign, and each foot's twin.

        None unless the standing robot is its own mirror image.
        """
        robot, data = self._robot, self._data
        anchors_m, axes, flip = data.xanchor[1:], data.xaxis[1:], np.array([1, -1, 1])
        aligned = (axes * -flip) @ axes.T  # An axis of turning flips the other way.
        misfits = cdist(anchors_m * flip, anchors_m) / self.leg_m + 1 - np.abs(aligned)
        joints = misfits.argmin(axis=1)
        signs = np.sign(aligned[range(len(joints)), joints])
        feet = cdist(self.feet_m * flip, self.feet_m).argmin(axis=1)
        flaws = [
            misfits.min(axis=1),
            robot.stand_rad[joints] * signs - robot.stand_rad,
            robot.stall_nm[joints] / robot.stall_nm - 1,
            self.beats[feet] + self.beats,
            data.subtree_com[0, 1:2] / self.leg_m,
        ]
        if np.abs(np.concatenate(flaws)).max() > MIRROR_TOLERANCE:
            return None
        names = robot.joint_names
        pairs = zip(names, joints, signs.tolist(), strict=True)
        return {name: (names[twin], sign) for name, twin, sign in pairs}, feet.tolist()

    def _standing_nm(self) -> Floats:
        """The torques with which its feet share its weight."""
        model, data, jacobian = self._model, self._data, np.zeros((3, self._model.nv))
        torques_nm, foot_n = data.qfrc_bias.copy(), self.mass_kg * GRAVITY_MPS2 / len(self.feet_m)
        for geom, foot_m in zip(self.foot_geoms, self.feet_m, strict=True):
            mujoco.mj_jac(model, data, jacobian, None, foot_m, model.geom_bodyid[geom])
            torques_nm -= jacobian[2] * foot_n
        return torques_nm[6:]

    def _joints_up_from(self, joint: int) -> list[int]:
        return [joint, *self._joints_up_from(parent_joint(self._model, joint))] if joint else []


def _rounded(value: float) -> float:
    return float(f"{value:.2g}")
