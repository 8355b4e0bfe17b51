"""What a user asked to run. Every node is handed this, and reads the scenario for itself."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, ValidationError, field_validator

from packhunt.errors import InputError


class Run(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    scenario: str = "pursuit"
    backend: Literal["sim", "hardware"] = "sim"
    policy: str | None = None
    """In place of the scenario's."""
    hunts: int = Field(default=1, ge=1)
    seed: int = Field(default=0, ge=0)
    speed: float = Field(default=1.0, ge=0)
    """Times real time; 0 is as fast as the nodes answer."""
    view: Literal["none", "mujoco", "web", "rviz"] = "none"
    record: str | None = None
    tracks: bool = False
    """Keep the robots' tracks in each hunt's result."""
    events: bool = False
    """The referee prints JSON lines for a program, rather than sentences."""

    @field_validator("view", mode="before")
    @classmethod
    def _plain_view_is_mujoco(cls, view: object) -> object:
        try:
            return "mujoco" if TypeAdapter(bool).validate_python(view) else "none"
        except ValidationError:
            return view

    @classmethod
    def of(cls, **arguments: object) -> "Run":
        try:
            return cls.model_validate(arguments)
        except ValidationError as error:
            problem = error.errors()[0]
            raise InputError(
                f"{problem['loc'][0]}: found {problem['input']!r}; {problem['msg'].lower()}"
            ) from None
