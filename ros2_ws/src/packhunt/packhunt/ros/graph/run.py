"""What a user asked to run. Every node is handed this, and reads the scenario for itself."""

import tempfile
import uuid
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, ValidationError, field_validator

from packhunt.core.errors import InputError
from packhunt.core.timing import HARDWARE, SIMULATED, Timing
from packhunt.ros.graph.motors import Motors
from packhunt.scenario.hardware import TOPIC_PATTERN
from packhunt.scenario.supervision import Supervision


@dataclass(frozen=True)
class NodeProcess:
    kind: str
    robots: tuple[str, ...] = ()
    """It holds one node for each of these, in that robot's namespace."""
    judges: bool = False
    """It prints the results, and ends when the run has."""
    watches: bool = False
    """It only records or shows the run, which can go on without it."""
    motors: Motors | None = None

    @property
    def name(self) -> str:
        return ".".join(filter(None, (*self.robots[:1], self.kind)))


class Run(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    scenario: str = "pursuit"
    backend: Literal["sim", "hardware"] = "sim"
    emulated_ports: str | None = None
    """A folder for pseudo-terminals, behind which MuJoCo stands in for the hardware."""
    as_hardware: bool = False
    """A simulation in one process, with the hardware's timing."""
    robot: str | None = None
    """Start only this robot's nodes, on its own computer."""
    policy: str | None = None
    """In place of the scenario's."""
    hunts: int = Field(default=1, ge=1)
    seed: int = Field(default=0, ge=0)
    speed: float = Field(default=1.0, ge=0)
    """Times real time; 0 is as fast as the nodes answer."""
    view: Literal["none", "mujoco", "web", "rviz"] = "none"
    record: str | None = None
    namespace: str = Field(default="", pattern=f"^$|{TOPIC_PATTERN}", max_length=100)
    """Of the whole pack."""
    params_file: str | None = None
    truth: str | None = None
    """The scenario of an emulated floor, where that is not what the robots are told."""
    tracks: bool = False
    """Keep the robots' tracks in each hunt's result."""
    events: bool = False
    """The referee prints JSON lines for a program, rather than sentences."""
    motors: Motors = Motors()
    """For a watchdog."""
    supervision: Supervision | None = None
    """For `packhunt supervise`, in place of a scenario."""
    arm_share: float = Field(default=0.0, ge=0, le=1)
    on_marks: bool = False
    """These two are for the node behind `packhunt arm`."""

    @property
    def real(self) -> bool:
        """The nodes keep real time, and take the robots for real ones."""
        return self.backend == "hardware"

    @property
    def timing(self) -> Timing:
        return HARDWARE if self.real or self.as_hardware else SIMULATED

    @property
    def simulated(self) -> bool:
        return not self.real or self.emulated_ports is not None

    @field_validator("view", mode="before")
    @classmethod
    def _plain_view_is_mujoco(cls, view: object) -> object:
        try:
            return "mujoco" if TypeAdapter(bool).validate_python(view) else "none"
        except ValidationError:
            return view

    @classmethod
    def of(cls, **arguments: object) -> "Run":
        arguments["namespace"] = str(arguments.get("namespace", "")).strip().strip("/")
        if (backend := arguments.get("backend", "sim")) == "emulated":
            ports = Path(tempfile.gettempdir(), f"packhunt-ports-{uuid.uuid4().hex}")
            arguments |= {"backend": "hardware", "emulated_ports": str(ports)}
        elif backend not in ("sim", "hardware"):
            raise InputError(f"backend: found {backend!r}; use sim, emulated or hardware")
        try:
            return cls.model_validate(arguments)
        except ValidationError as error:
            problem = error.errors()[0]
            raise InputError(
                f"{problem['loc'][0]}: found {problem['input']!r}; {problem['msg'].lower()}"
            ) from None
