"""A jointed robot's limbs, posed from its joint states by the model that its policy learned on."""

from collections.abc import Mapping

import gymnasium
import mujoco
import numpy as np
from scipy.spatial.transform import Rotation

from bsac_pkg import Interface
from packhunt.sim.gym_world import TRUNK_BODY, GymWorld
from packhunt.sim.legged import legged_model, on_floor
from packhunt.view.solids import Solid

TRUNK_M = 0.3, 0.2, 0.1
# A sphere is a capsule of no length. Anything else is drawn as its box.
ROUND = int(mujoco.mjtGeom.mjGEOM_SPHERE), int(mujoco.mjtGeom.mjGEOM_CAPSULE)


class Skeleton:
    def __init__(self, interface: Interface, robot: str | None = None) -> None:
        """`robot` is the type of a legged one."""
        self._names, known = interface.joint_names, interface.task in gymnasium.registry
        if robot:
            self._model = on_floor(legged_model(robot))
        else:
            self._model = GymWorld(interface, seed=0).model if known else None

    def solids(self, positions_rad: Mapping[str, float], colour: str) -> list[Solid]:
        """In the trunk's frame. A joint that is not given stays at rest."""
        if (model := self._model) is None:  # A real robot's policy may come from any task.
            return [Solid("box", (0.0, 0.0, 0.0), TRUNK_M, colour)]
        data = mujoco.MjData(model)
        for name in self._names:
            if np.isfinite(angle_rad := positions_rad.get(name, np.nan)):
                data.joint(name).qpos = angle_rad
        mujoco.mj_kinematics(model, data)
        trunk = data.xmat[TRUNK_BODY].reshape(3, 3)
        solids = []
        for geom in np.flatnonzero(model.geom_bodyid):  # Body 0 is the world, with its floor.
            centre_m = trunk.T @ (data.geom_xpos[geom] - data.xpos[TRUNK_BODY])
            axes = trunk.T @ data.geom_xmat[geom].reshape(3, 3)
            turn = tuple(Rotation.from_matrix(axes).as_quat().tolist())
            if int(model.geom_type[geom]) not in ROUND:
                middle_m, halves_m = model.geom_aabb[geom].reshape(2, 3)
                at_m, size_m = (centre_m + axes @ middle_m).tolist(), (2 * halves_m).tolist()
                solids.append(Solid("box", tuple(at_m), tuple(size_m), colour, turn))
                continue
            radius_m, half_m, _ = model.geom_size[geom].tolist()
            for end_m in {-half_m, half_m}:
                at_m = tuple((centre_m + end_m * axes[:, 2]).tolist())
                solids.append(Solid("sphere", at_m, (2 * radius_m,) * 3, colour))
            if half_m:
                size_m = 2 * radius_m, 2 * radius_m, 2 * half_m
                solids.append(Solid("cylinder", tuple(centre_m.tolist()), size_m, colour, turn))
        return solids
