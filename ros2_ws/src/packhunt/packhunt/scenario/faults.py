"""The faults that a scenario may stage."""

import math
from typing import Annotated, Literal

from pydantic import Field, model_validator

from packhunt.scenario.base import Name, Number, Section, Share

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
