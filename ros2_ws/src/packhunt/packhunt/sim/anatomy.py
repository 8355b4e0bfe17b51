"""What a standing robot's shape says about how to train it: its feet, pace and strategy network."""

import math
from collections import Counter
from itertools import takewhile

import mujoco
import numpy as np
from scipy.spatial.distance import cdist

from bsac_pkg import Node, StrategyNetwork
from packhunt.legs.gait import PERIOD_S, Pace
from packhunt.sim.legged import LeggedModel, lowest_point_m, on_floor, solid_geoms, stand

GRAVITY_MPS2 = 9.81
# A limb that ends within this share of the centre of mass's height from the floor is a leg.
FOOT_SHARE = 0.2
# Joints within this share of a leg's length of each other are one hip, or one ankle.
NODE_SHARE = 0.3
# In radians, or as a share of a length or a torque.
MIRROR_TOLERANCE = 0.02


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
        inner = {self._parent_joint(joint) for joint in range(1, model.njnt)}
        for geom in sorted(lowest_m, key=lambda geom: lowest_m[geom][2]):
            joint = self._joint_above(model.geom_bodyid[geom])
            if joint not in inner and lowest_m[geom][2] < FOOT_SHARE * data.subtree_com[0, 2]:
                tips.setdefault(joint, geom)
        if len(tips) < 2:
            raise ValueError(
                f"in its standing pose {len(tips)} of its limbs end on the floor, and it needs "
                'two; set the pose with <servo joint="..." stand_rad="..."/> in a <packhunt> '
                "element, or with an MJCF's first keyframe"
            )
        carried = Counter(joint for tip in tips for joint in self._joints_up_from(tip))
        self.leg_m = float(max(data.xanchor[j, 2] for j, feet in carried.items() if feet == 1))
        """The height of the highest joint that moves one foot alone."""
        self.foot_geoms = np.array(sorted(tips.values()))
        self.feet_m = data.geom_xpos[self.foot_geoms].copy()
        """Where the feet's centres are when the robot stands at the origin."""
        left = self.feet_m[:, 1] > self.feet_m[:, 1].mean()
        ahead = self.feet_m[:, 0] > self.feet_m[:, 0, None]
        rows = (ahead & (left == left[:, None])).sum(axis=1)
        self.beats = np.where((rows + left) % 2, 1.0, -1.0)
        """Feet of one sign step together, and neighbours differ: a walk, a trot or a tripod."""

    def pace(self) -> Pace:
        """Scaled as a pendulum of the leg's length, and held to what the motors' speed allows."""
        robot = self._robot
        free_radps = 1 / max((robot.back_emf_nms_per_rad / robot.stall_nm).max(), 1e-9)
        forward_mps = 0.4 * min(math.sqrt(GRAVITY_MPS2 * self.leg_m), free_radps * self.leg_m)
        spread_m = max(np.hypot(*self.feet_m[:, :2].T).max(), 0.5 * self.leg_m)
        step_ticks = max(2, round(1.8 * math.sqrt(self.leg_m / GRAVITY_MPS2) / PERIOD_S))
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

    def network(self) -> StrategyNetwork:
        """A node for each cluster of joints along a limb, with the cluster above as its parent."""
        model, anchors_m = self._model, self._data.xanchor
        parents = {joint: self._parent_joint(joint) for joint in range(1, model.njnt)}
        clusters: dict[int, list[int]] = {}
        for joint, parent in parents.items():
            near = math.dist(anchors_m[joint], anchors_m[parent]) < NODE_SHARE * self.leg_m
            only_child = list(parents.values()).count(parent) == 1
            clusters[joint] = clusters[parent] if parent and near and only_child else []
            clusters[joint].append(joint)
        names: dict[int, str] = {}
        nodes: dict[str, Node] = {}
        for first, cluster in clusters.items():
            if first == cluster[0]:
                joints = tuple(model.joint(joint).name for joint in cluster)
                name = _shared_words(joints)
                name = name if name and name not in nodes else joints[0]
                names |= dict.fromkeys(cluster, name)
                above = (names[parents[first]],) if parents[first] else ()
                nodes[name] = Node(joints=joints, parents=above)
        return StrategyNetwork(nodes=nodes)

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

    def _joint_above(self, body: int) -> int:
        """The last joint that moves this body. The free joint is 0."""
        welded = self._model.body(self._model.body_weldid[body])
        return int(welded.jntadr[0] + welded.jntnum[0] - 1)

    def _joints_up_from(self, joint: int) -> list[int]:
        return [joint, *self._joints_up_from(self._parent_joint(joint))] if joint else []

    def _parent_joint(self, joint: int) -> int:
        model = self._model
        return int(model.dof_jntid[model.dof_parentid[model.jnt_dofadr[joint]]])


def _shared_words(names: tuple[str, ...]) -> str:
    columns = zip(*(name.split("_") for name in names), strict=False)
    return "_".join(words[0] for words in takewhile(lambda words: len(set(words)) == 1, columns))


def _rounded(value: float) -> float:
    return float(f"{value:.2g}")
