"""A legged hunter as its joints and its IMU say that it stands, or lies."""

import math
from collections.abc import Mapping

import numpy as np
from scipy.spatial.transform import Rotation

from packhunt.description import RobotType
from packhunt.description.tree import Tree
from packhunt.readings import Pose, all_finite
from packhunt.view.solids import UPRIGHT, Body, Quaternion, painted


class Legs:
    def __init__(self, body: RobotType) -> None:
        assert body.legs is not None
        self._urdf, self._trunk = body.legs.urdf, UPRIGHT
        self._angles_rad = {joint.name: joint.stand_rad for joint in body.legs.joints}

    def on_joints(self, positions_rad: Mapping[str, float]) -> None:
        sound = {name: rad for name, rad in positions_rad.items() if math.isfinite(rad)}
        self._angles_rad = {name: sound.get(name, rad) for name, rad in self._angles_rad.items()}

    def on_trunk(self, orientation: Quaternion) -> None:
        if all_finite(*orientation) and any(orientation):
            self._trunk = orientation

    def body(self, pose: Pose, colour: str) -> Body:
        """An IMU's heading drifts, so the pose gives that. The lowest part rests on the floor."""
        parts = list(Tree(self._urdf, self._angles_rad).solids())
        felt, frame = Rotation.from_quat(self._trunk), np.eye(4)
        ahead_x, ahead_y, _ = felt.apply((1, 0, 0))
        turn = Rotation.from_rotvec((0, 0, pose.yaw_rad - math.atan2(ahead_y, ahead_x))) * felt
        frame[:3, :3] = turn.as_matrix()
        height_m = max(part._replace(frame=frame @ part.frame).depth_m for part in parts)
        return Body((*pose[:2], height_m), tuple(turn.as_quat().tolist()), painted(parts, colour))
