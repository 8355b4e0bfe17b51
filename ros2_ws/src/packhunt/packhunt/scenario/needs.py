"""The settings of the five levels."""

import math
from typing import Annotated, Literal

from pydantic import Field, model_validator

from packhunt.core.sections import Number, Section, Share
from packhunt.description import RobotType
from packhunt.readings import CONTROL_PERIOD_S

Timeout = Annotated[Number, Field(ge=2 * CONTROL_PERIOD_S, le=2)]
USUAL_RESPONSE_S = 0.16


class Safety(Section):
    clearance_m: Number = Field(default=0.04, ge=0.01, le=2)
    reaction_s: Timeout = 0.25
    command_timeout_s: Timeout = 0.12
    pose_timeout_s: Timeout = 0.25
    odometry_timeout_s: Timeout = 0.25  # turtlebot3_bringup leaves gaps of 0.17 s.
    scan_timeout_s: Number = Field(default=0.5, ge=0.25, le=2)
    peer_timeout_s: Timeout = 0.5

    def lag_s(self, body: RobotType) -> float:
        """`reaction_s` covers motors of the usual response. Slower ones coast for longer."""
        return self.reaction_s + max(0.0, body.response_s - USUAL_RESPONSE_S)

    def stopping_m(self, body: RobotType, speed_mps: float) -> float:
        return speed_mps * (self.lag_s(body) + speed_mps / (2 * body.braking_mps2))

    def room_m(self, body: RobotType, pose_noise_m: float) -> float:
        return body.radius_m + self.clearance_m + self.stray_m(body) + 3 * pose_noise_m

    def stray_m(self, body: RobotType) -> float:
        """How far a gait can take a robot off its course before a new command acts."""
        return math.hypot(body.forward_error_mps, body.sideways_error_mps) * self.reaction_s


class Energy(Section):
    rule: Literal["hierarchy", "threshold", "ignore"] = "hierarchy"
    capacity_wh: Annotated[Number, Field(gt=0)] | None = None
    charge_w: Number = Field(default=25.0, gt=0)
    reserve: Share = 0.15
    resume: Share = 0.6
    full: Share = 0.95

    def capacity_j(self, body: RobotType) -> float:
        return 3600 * (self.capacity_wh or body.capacity_wh)

    @model_validator(mode="after")
    def _in_order(self) -> "Energy":
        if not self.reserve + 0.2 <= self.resume + 1e-9 < self.full:
            raise ValueError("keep resume at least 0.2 above reserve, and below full")
        return self


class Needs(Section):
    weights: dict[str, Annotated[Number, Field(ge=0, le=100)]] = Field(default={})
    features: list[str] = Field(default=[])
