"""The scenario's settings for the five levels, and for the faults that test them."""

import math
from typing import Annotated, Literal

from pydantic import Field, model_validator

from packhunt.readings import CONTROL_PERIOD_S
from packhunt.scenario.base import Count, Name, Number, Section

Timeout = Annotated[Number, Field(ge=2 * CONTROL_PERIOD_S, le=2)]
Share = Annotated[Number, Field(ge=0, le=1)]


class Safety(Section):
    clearance_m: Number = Field(default=0.04, ge=0.01, le=2)
    reaction_s: Timeout = 0.25
    command_timeout_s: Timeout = 0.12
    pose_timeout_s: Timeout = 0.25
    odometry_timeout_s: Timeout = 0.12
    scan_timeout_s: Number = Field(default=0.5, ge=0.25, le=2)
    peer_timeout_s: Timeout = 0.5


class Energy(Section):
    rule: Literal["hierarchy", "threshold", "ignore"] = "hierarchy"
    capacity_wh: Annotated[Number, Field(gt=0)] | None = None
    charge_w: Number = Field(default=25.0, gt=0)
    reserve: Share = 0.15
    resume: Share = 0.6
    full: Share = 0.95

    @model_validator(mode="after")
    def _in_order(self) -> "Energy":
        if not self.reserve + 0.2 <= self.resume + 1e-9 < self.full:
            raise ValueError("keep resume at least 0.2 above reserve, and below full")
        return self


class Needs(Section):
    weights: dict[str, Annotated[Number, Field(ge=0, le=100)]] = Field(default={})
    features: list[str] = Field(default=[])


class Learning(Section):
    enabled: bool = False
    exploration: Share = 0.0
    exploration_hunts: Count = Field(default=60, ge=1)
    pool: bool = True
    folder: str = "runs/learned"

    def exploration_in(self, hunt: int) -> float:
        return self.enabled * self.exploration * max(0.0, 1 - hunt / self.exploration_hunts)


FaultKind = Literal[
    "kill", "freeze", "pose_dropout", "pose_jump", "scan_dropout", "link",
    "weak_motor", "battery_sag", "nan_policy", "ram", "topple",
]  # fmt: skip
# The keys that each kind of fault takes, beyond those that all do.
_FAULT_KEYS = {
    "kill": {"node"},
    "freeze": {"node"},
    "pose_jump": {"offset_m"},
    "link": {"delay_s", "loss"},
    "weak_motor": {"wheel", "strength"},
    "battery_sag": {"drain_factor"},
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
    wheel: Literal["left", "right"] = "left"
    strength: Share = 0.5
    drain_factor: Number = Field(default=3.0, ge=1, le=1000)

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
        own = _FAULT_KEYS.get(self.kind, set())
        if stray := self.model_fields_set - own - {"kind", "robot", "at_s", "duration_s"}:
            takes = ", ".join(sorted(own)) or "no key of its own"
            raise ValueError(f"remove {min(stray)}: a {self.kind} fault takes {takes}")
        return self
