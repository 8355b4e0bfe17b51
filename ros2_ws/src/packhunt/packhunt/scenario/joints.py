"""One robot whose joints a BSAC policy drives. `scenarios/hopper.yaml` shows the keys."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import AfterValidator, Field, ValidationInfo, model_validator

from packhunt.core.sections import FORMAT_VERSION, Count, Name, Number, Section
from packhunt.description.reading import type_path
from packhunt.scenario.hardware import Gamepad, JointWiring, resolved


class GuardLimits(Section):
    torque_share: Number = Field(default=1.0, gt=0, le=1)
    speed_limit_radps: Number = Field(default=30.0, gt=0)
    position_margin_rad: Number = Field(default=0.0, ge=-1, le=1)
    damping_nms_per_rad: Number = Field(default=0.5, gt=0)
    fall_height_m: Number = Field(default=0.5, ge=0)
    fall_tilt_deg: Number = Field(default=70.0, gt=0, le=180)
    timeout_periods: Count = Field(default=3, ge=2, le=50)


# Limp, a legged robot rests on its knees and can rise from there, so only its tilt tells of a fall.
WALKING_LIMITS = GuardLimits(
    fall_height_m=0, fall_tilt_deg=45, damping_nms_per_rad=0.2, timeout_periods=5
)


def _found(name: str, info: ValidationInfo) -> str:
    return type_path(name, info.context or Path())


class JointsScenario(Section):
    version: Count = FORMAT_VERSION
    kind: Literal["joints"]
    name: Name
    policy: str
    type: Annotated[str, AfterValidator(_found)] | None = None
    """The legged robot that the policy walks on."""
    time_limit_s: Annotated[Number, Field(gt=0)] | None = None
    """Of its episodes in simulation."""
    guard: GuardLimits = GuardLimits()
    shuffle_joints: bool = False
    hardware: JointWiring = JointWiring()
    gamepad: Gamepad = Gamepad()

    @model_validator(mode="before")
    @classmethod
    def _guarded_as_legs(cls, data: object) -> object:
        if isinstance(data, dict) and data.get("type") and isinstance(data.get("guard", {}), dict):
            return data | {"guard": WALKING_LIMITS.model_dump() | data.get("guard", {})}
        return data

    @property
    def fingerprint(self) -> str:
        """What the station and the robot must agree on."""
        return f"{self.name} {self.gamepad.deadman_button}"

    @property
    def commands_topic(self) -> str | None:
        controller = self.hardware.controller
        return controller and resolved(f"{controller}/commands", self.name)

    @property
    def outside_topics(self) -> list[str]:
        """The full names of the topics that a real robot and the gamepad use."""
        names = [self.topic(name) for name, _ in self.hardware.topics]
        return [*names, *filter(None, [self.commands_topic]), self.gamepad.full_topic]

    def topic(self, name: str) -> str:
        """The full name that one of `hardware.topics` has."""
        return resolved(getattr(self.hardware.topics, name), self.name)
