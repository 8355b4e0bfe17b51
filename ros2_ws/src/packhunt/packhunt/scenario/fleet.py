"""All that a supervisor is told of itself, its teammates and the floor, whatever their mission."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Annotated, Literal

from pydantic import AfterValidator, Field, ValidationInfo, model_validator

from packhunt.core.sections import Number, Section
from packhunt.core.timing import Timing
from packhunt.description import Lidar, RobotType, robot_type
from packhunt.description.reading import type_path
from packhunt.floor.floor import Floor
from packhunt.readings import ORIGIN, Pose
from packhunt.scenario.needs import Energy, Needs, Safety


def _known_type(name: str, info: ValidationInfo) -> str:
    name = type_path(name, info.context or Path())
    robot_type(name)
    return name


TypeName = Annotated[str, AfterValidator(_known_type)]


class PoseSource(Section):
    """The shared-frame pose. The simulator makes it this poor, and the filter allows for it."""

    noise_m: Number = Field(default=0.005, ge=0, le=0.2)
    noise_rad: Number = Field(default=0.01, ge=0, le=0.2)
    delay_s: Number = Field(default=0.05, ge=0, le=1)
    source: Literal["tracker", "amcl", "marks", "lidar"] = "tracker"
    origin_m: tuple[Number, Number] = (0.0, 0.0)
    origin_deg: Number = 0.0
    """Where the field's corner and x axis lie in the tracker's or the map's frame."""
    floor_z_m: Number = 0.0
    blind_m: Annotated[Number, Field(gt=0)] | None = None
    """How far a robot may drive on odometry alone."""

    @model_validator(mode="before")
    @classmethod
    def _coarser_without_a_tracker(cls, data: object) -> object:
        if isinstance(data, dict) and data.get("source") in ("amcl", "marks"):
            return {"noise_m": 0.03, "noise_rad": 0.03, **data}
        if isinstance(data, dict) and data.get("source") == "lidar":
            return {"noise_m": 0.01, **data}
        return data


@dataclass(frozen=True, eq=False)
class Member:
    name: str
    body: RobotType
    lidar: Lidar | None
    speed_limit_mps: float
    gauge: tuple[float, float] | None
    """The `percentage` that its base gives when empty and when full, if it gives any."""
    pose: PoseSource | None = None
    """None if it has no pose but its odometry's."""
    origin: Pose = ORIGIN
    """The shared frame's, in the tracker's."""
    marker: Pose = ORIGIN
    """Where the tracker's marker sits on it."""
    mark: Pose | None = None
    """Where it stands when it is armed on its mark."""
    works: bool = True
    """It takes roles and docks. A mission's target does neither."""
    supervised: bool = True
    """Otherwise it is only tracked, and obeys nobody."""
    solid: bool = True
    """A virtual robot can hit nothing."""
    hidden: bool = False
    """Those who work never hear it. Only their lidars show where it is."""
    start: Pose | None = None
    """Where its scans are first matched, until someone says otherwise."""


@dataclass(frozen=True, eq=False)
class Fleet:
    members: list[Member]
    timing: Timing
    safety: Safety
    energy: Energy
    needs: Needs
    floor: Floor = field(default_factory=Floor)
    to_park_m: float = 0.0
    """With no dock, how far a robot may have to drive to have its battery swapped."""
    fingerprint: str = ""
    """Of all that its computers must agree on before they arm."""
    deadman_button: int | None = None

    @cached_property
    def index(self) -> dict[str, int]:
        return {member.name: index for index, member in enumerate(self.members)}

    @cached_property
    def goes_by_lidar(self) -> bool:
        """Whether robots may be where nobody can say, as a matter of course."""
        return any(m.hidden or (m.pose and m.pose.source == "lidar") for m in self.members)

    def others(self, member: Member) -> list[Member]:
        """That it could hit."""
        return [other for other in self.members if other.solid and other.name != member.name]

    def room_m(self, member: Member) -> float:
        """How near the filter lets its centre come to the map."""
        return self.safety.room_m(member.body, member.pose.noise_m if member.pose else 0.0)

    def member(self, name: str) -> Member:
        return self.members[self.index[name]]
