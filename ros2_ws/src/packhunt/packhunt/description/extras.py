"""What a URDF has no words for: from a type file beside it, or a `<packhunt>` element in it."""

from collections.abc import Mapping
from typing import Annotated, Literal, TypeVar
from xml.etree.ElementTree import Element

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator

from packhunt.core.sections import FORMAT_VERSION, Count, Number, Section

Positive = Annotated[Number, Field(gt=0, le=1e6)]
NotNegative = Annotated[Number, Field(ge=0, le=1e6)]
Kind = Literal["differential", "skid", "mecanum"]
LidarModel = Literal["LDS-01", "LDS-02"]
FOR_LEGS = ("servos", "servo", "gait")


class Part(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, frozen=True)


P = TypeVar("P", bound=BaseModel)


def parse(kind: type[P], attributes: Mapping[str, object], *tags: str) -> P:
    """Raises ValueError, naming the place: `tags`, then the attribute."""
    try:
        return kind.model_validate(attributes)
    except ValidationError as error:
        problem = error.errors()[0]
        where = " ".join(map(str, (*tags, *problem["loc"])))
        raise ValueError(f"<packhunt> <{where}>: {problem['msg'].lower()}") from None


def _modelled(kind: object) -> object:
    if isinstance(kind, str) and (kind := kind.strip().lower()) in UNMODELLED:
        raise ValueError(unmodelled(kind))
    return kind


UNMODELLED = ("ackermann", "tricycle", "bicycle", "swerve", "omni")


def unmodelled(kind: str, evidence: str = "") -> str:
    name = kind.replace("ack", "Ack") + (f" ({evidence})" if evidence else "")
    return (
        f"its drive is {name}, which packhunt cannot model; it has differential, skid and mecanum"
    )


class Drive(Section):
    kind: Annotated[Kind, BeforeValidator(_modelled)] | None = None
    left: str | None = None
    right: str | None = None
    wheel_radius_m: Positive | None = None
    track_m: Positive | None = None
    top_speed_mps: Positive | None = None
    top_turn_radps: Positive | None = None
    acceleration_mps2: Positive | None = None
    ticks_per_turn: Positive | None = None
    speed_step_mps: NotNegative | None = None
    response_s: Positive | None = None
    braking_mps2: Positive | None = None


class Outline(Section):
    radius_m: Positive
    height_m: Positive


class Scanner(Section):
    link: str | None = None
    model: LidarModel | None = None
    beams: Annotated[Count, Field(ge=8, le=10_000)] | None = None
    arc_deg: Annotated[Number, Field(ge=30, le=360)] | None = None
    rate_hz: Positive | None = None
    min_m: NotNegative | None = None
    max_m: Positive | None = None
    noise_m: NotNegative | None = None


class Cells(Section):
    capacity_wh: Positive = 20.0
    idle_w: Positive = 4.0
    drive_w: Positive = 4.0
    gauge: Literal["percentage", "none"] = "percentage"
    reads_empty: NotNegative = 0.0
    reads_full: Positive = 1.0


class Legs(Section):
    policy: str | None = Field(default=None, min_length=1, max_length=1000)
    stand_rad: dict[Annotated[str, Field(max_length=100)], Number] = Field(
        default={}, max_length=200
    )
    """By a joint's name, or a pattern with `*`. The last that matches counts."""
    stiffness_nm_per_rad: Positive | None = None
    damping_nms_per_rad: NotNegative | None = None
    """These two are the PD loop's."""
    torque_limit_nm: Positive | None = None
    armature_kgm2: Positive | None = None
    friction_nm: NotNegative | None = None


class Extras(Section):
    drive: Drive = Drive()
    outline: Outline | None = None
    lidar: Scanner = Scanner()
    battery: Cells = Cells()

    @classmethod
    def of(cls, robot: Element, over: "Extras | None" = None) -> "Extras":
        """Whatever `over` says comes first."""
        parts = [part for part in robot.findall("packhunt/*") if part.tag not in FOR_LEGS]
        data: dict[str, dict[str, object]] = {part.tag: dict(part.attrib) for part in parts}
        said = over.model_dump(include=set(cls.model_fields), exclude_unset=True) if over else {}
        if "model" in said.get("lidar", {}):  # The element's figures are of another lidar.
            data["lidar"] = {"link": data.get("lidar", {}).get("link")}
        return parse(cls, data | {tag: data.get(tag, {}) | keys for tag, keys in said.items()})


def _argument(value: object) -> object:
    return str(value).lower() if isinstance(value, bool) else str(value)


class TypeFile(Extras):
    """Paths count from its own folder."""

    version: Count = FORMAT_VERSION
    description: str = Field(min_length=1, max_length=1000)
    args: dict[str, Annotated[str, BeforeValidator(_argument)]] = {}
    packages: list[str] = Field(default=[], max_length=100)
    controllers: str | None = Field(default=None, max_length=1000)
    legs: Legs | None = None

    @model_validator(mode="after")
    def _wheels_or_legs(self) -> "TypeFile":
        wheeled = self.model_fields_set & {"drive", "outline", "controllers"}
        if self.legs and wheeled:
            raise ValueError(f"{min(wheeled)}: a robot with `legs` has none; remove it")
        return self
