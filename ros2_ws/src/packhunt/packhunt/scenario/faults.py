"""The faults that a scenario may stage."""

import math
from typing import Annotated, Literal

from pydantic import Field, model_validator

from packhunt.core.sections import Name, Number, Section, Share
from packhunt.description.extras import LidarModel

FaultKind = Literal[
    "kill", "freeze", "pose_dropout", "pose_jump", "scan_dropout", "link",
    "weak_motor", "battery_sag", "nan_policy", "ram", "topple",
    "dead", "pose_freeze", "pose_swap", "pose_flip", "scan_zeros", "scan_repeat", "lidar",
    "odometry_reset", "wheel_slip", "low_obstacle", "swerve",
]  # fmt: skip
# The keys that each kind of fault takes, beyond those that all do.
_FAULT_KEYS = {
    "kill": {"node"},
    "freeze": {"node"},
    "pose_jump": {"offset_m"},
    "link": {"delay_s", "loss"},
    "weak_motor": {"wheel", "strength"},
    "battery_sag": {"drain_factor"},
    "pose_swap": {"other"},
    "lidar": {"model"},
    "wheel_slip": {"wheel", "strength"},
    "low_obstacle": {"at_m", "radius_m", "height_m"},
    "swerve": {"speed", "turn"},
}


class Fault(Section):
    kind: FaultKind
    robot: Name | None = None
    """None is every robot."""
    at_s: Number = Field(default=0.0, ge=0)
    """From the start of the first hunt."""
    duration_s: Annotated[Number, Field(gt=0)] | None = None
    node: Literal["supervisor", "pilot"] = "supervisor"
    offset_m: tuple[Number, Number] = (0.3, 0.0)
    delay_s: Number = Field(default=0.0, ge=0, le=10)
    loss: Share = 0.0
    wheel: Literal["left", "right", "both"] = "left"
    strength: Share = 0.5
    drain_factor: Number = Field(default=3.0, ge=1, le=1000)
    other: Name | None = None
    model: LidarModel = "LDS-02"
    at_m: tuple[Number, Number] | None = None
    radius_m: Number = Field(default=0.1, ge=0.02, le=100)
    height_m: Number = Field(default=0.1, ge=0.02, le=100)
    speed: Number = Field(default=1.0, ge=-1, le=1)
    turn: Number = Field(default=0.0, ge=-1, le=1)

    @property
    def lasts_s(self) -> float:
        # These are moments. If a kill lasted, it would kill the restarted node too.
        return 0.5 if self.kind in ("kill", "topple") else self.duration_s or math.inf

    @model_validator(mode="after")
    def _keys_suit_the_kind(self) -> "Fault":
        if self.kind == "kill" and self.duration_s:
            raise ValueError("remove duration_s: a killed node is restarted at once; or use freeze")
        if self.kind == "topple" and self.duration_s:
            raise ValueError("remove duration_s: the robot lies there until it is next placed")
        if self.kind in ("dead", "low_obstacle") and (self.at_s or self.duration_s):
            raise ValueError(f"remove at_s and duration_s: a {self.kind} fault lasts the whole run")
        if self.kind == "odometry_reset" and self.duration_s:
            raise ValueError("remove duration_s: the odometry starts afresh once")
        if self.kind == "wheel_slip" and self.strength < 0.05:
            raise ValueError("keep strength at 0.05 or more")
        needed = {"pose_swap": ("robot", "other"), "dead": ("robot",), "low_obstacle": ("at_m",)}
        if lacking := [key for key in needed.get(self.kind, ()) if getattr(self, key) is None]:
            raise ValueError(f"add {lacking[0]}: a {self.kind} fault needs it")
        own = _FAULT_KEYS.get(self.kind, set())
        if stray := self.model_fields_set - own - {"kind", "robot", "at_s", "duration_s"}:
            takes = ", ".join(sorted(own)) or "no key of its own"
            raise ValueError(f"remove {min(stray)}: a {self.kind} fault takes {takes}")
        return self
