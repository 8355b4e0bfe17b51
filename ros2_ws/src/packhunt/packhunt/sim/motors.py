"""A legged robot's motors in MuJoCo. Each takes a torque, or a target for a PD loop of its own."""

from collections.abc import Sequence

import mujoco
import numpy as np

from bsac_pkg import Joint
from packhunt.legs.body import by_name
from packhunt.legs.pd import Gains
from packhunt.readings import Floats


def usable(
    joints: Sequence[str],
    names: Sequence[str],
    efforts_nm: Sequence[float],
    targets_rad: Sequence[float],
) -> tuple[Floats, Floats | None]:
    """A command in the order of `joints`. A missing effort is 0, and a missing target voids all."""
    targets = by_name(joints, names, targets_rad)
    torques_nm = np.nan_to_num(by_name(joints, names, efforts_nm), posinf=0, neginf=0)
    return torques_nm, targets if np.isfinite(targets).all() else None


class Motors:
    """Changes `model`, whose motors are as `legged_model` made them. Arrays follow `joints`."""

    def __init__(
        self, model: mujoco.MjModel, data: mujoco.MjData, joints: Sequence[Joint], prefix: str = ""
    ) -> None:
        self._ids = np.array([model.actuator(prefix + joint.name).id for joint in joints])
        hinges = model.actuator_trnid[self._ids, 0]
        self.angles_at, self.speeds_at = model.jnt_qposadr[hinges], model.jnt_dofadr[hinges]
        self._model, self._data, self._gains = model, data, Gains.of(joints)
        self._back_emf = model.actuator_biasprm[self._ids, 2]
        self._holding = False

    def command(self, torques_nm: Floats, targets_rad: Floats | None = None) -> None:
        """With targets, the loop runs at every step of the physics, and the torques are unused."""
        if targets_rad is None or self._gains is None:
            self.push(torques_nm)
        else:
            self.hold(targets_rad)

    def push(self, torques_nm: Floats) -> None:
        self._close_loop(False)
        self._data.ctrl[self._ids] = torques_nm

    def hold(self, targets_rad: Floats, strengths: Floats | float = 1.0) -> None:
        assert self._gains is not None
        self._close_loop(True, strengths)
        self._data.ctrl[self._ids] = strengths * self._gains.stiffness_nm_per_rad * targets_rad

    @property
    def torques_nm(self) -> Floats:
        """What they really give. MuJoCo's `actuator_force` includes the back EMF."""
        data = self._data
        return data.actuator_force[self._ids] - self._back_emf * data.qvel[self.speeds_at]

    def _close_loop(self, holding: bool, strengths: Floats | float = 1.0) -> None:
        if self._gains and holding != self._holding:
            self._holding, model, (stiffness, damping) = holding, self._model, self._gains
            model.actuator_biasprm[self._ids, 1] = -stiffness * strengths * holding
            model.actuator_biasprm[self._ids, 2] = self._back_emf - damping * holding
            # The control is then the loop's constant term, which is no torque to be limited.
            model.actuator_ctrllimited[self._ids] = not holding
