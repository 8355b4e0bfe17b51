"""A jointed robot's latest readings, with joints matched by name."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bsac_pkg import Interface
from packhunt.core.inputs import Input
from packhunt.legs.gait import Pace
from packhunt.readings import Floats, Imu, Vector, all_finite


class Trunk(NamedTuple):
    """What a legged robot's odometry adds to its IMU."""

    height_m: float
    velocity_mps: Vector
    """In the body's frame."""


def by_name(wanted: Sequence[str], names: Sequence[str], values: Sequence[float]) -> Floats:
    """The values in the wanted order; NaN for one that is missing."""
    if names == wanted and len(values) == len(wanted):
        return np.array(values, dtype=float)
    found = dict(zip(names, values, strict=False)) if len(names) == len(values) else {}
    return np.array([found.get(name, math.nan) for name in wanted])


class Body:
    def __init__(self, interface: Interface, timeout_periods: int) -> None:
        assert interface.control_rate_hz is not None
        self.names = interface.joint_names
        self.period_s = 1 / interface.control_rate_hz
        self.timeout_s = (timeout_periods - 0.5) * self.period_s
        still = (0.0, 0.0, 0.0)
        self.joints = Input("joint_states", self.timeout_s, np.zeros((2, len(self.names))))
        """Positions, then velocities."""
        self.imu = Input("imu", self.timeout_s, Imu((1.0, 0.0, 0.0, 0.0), still))
        self.trunk = Input("odom", self.timeout_s, Trunk(0.0, still))
        self.needs_trunk = Pace.of(interface) is None
        """A walking policy goes by its joints and its IMU alone."""

    def on_joints(
        self,
        names: Sequence[str],
        positions_rad: Sequence[float],
        velocities_radps: Sequence[float],
        now_s: float,
    ) -> None:
        values = np.array(
            [by_name(self.names, names, v) for v in (positions_rad, velocities_radps)]
        )
        self.joints.update(values, now_s, bool(np.isfinite(values).all()))

    def on_imu(self, imu: Imu, now_s: float) -> None:
        good = all_finite(*imu.turn_radps) and abs(math.hypot(*imu.orientation) - 1) < 0.1
        self.imu.update(imu, now_s, good)

    def on_trunk(self, trunk: Trunk, now_s: float) -> None:
        self.trunk.update(trunk, now_s, all_finite(trunk.height_m, *trunk.velocity_mps))

    def fault(self, now_s: float) -> str | None:
        return self.joints.fault(now_s) or self.imu.fault(now_s) or self.trunk_fault(now_s)

    def trunk_fault(self, now_s: float) -> str | None:
        return self.trunk.fault(now_s) if self.needs_trunk else None
