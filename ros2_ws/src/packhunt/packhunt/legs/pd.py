"""The PD loop beneath a policy whose actions are position targets."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bsac_pkg import Joint
from packhunt.readings import Floats


class Gains(NamedTuple):
    stiffness_nm_per_rad: Floats
    damping_nms_per_rad: Floats

    @classmethod
    def of(cls, joints: Sequence[Joint]) -> "Gains | None":
        """None if the actions are torques."""
        gains = [(j.pd.stiffness_nm_per_rad, j.pd.damping_nms_per_rad) for j in joints if j.pd]
        return cls(*np.array(gains).T) if len(gains) == len(joints) else None

    def torques_nm(
        self, targets_rad: Floats, positions_rad: Floats, speeds_radps: Floats
    ) -> Floats:
        spring_nm = self.stiffness_nm_per_rad * (targets_rad - positions_rad)
        return spring_nm - self.damping_nms_per_rad * speeds_radps
