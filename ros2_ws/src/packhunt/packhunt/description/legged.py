"""A legged robot's URDF or xacro: its servos, its standing pose and what its gait can do."""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from pathlib import Path
from xml.etree.ElementTree import Element

from pydantic import Field

from packhunt.description.extras import NotNegative, P, Part, Positive, parse
from packhunt.description.source import Source
from packhunt.description.tree import Solid, Tree, linked, numbers

SHIPPED = ("quad",)
# A gait's speeds are this share of those that were measured.
SPEED_MARGIN = 0.95


class Servos(Part):
    """`<servos>`: what all joints share. Inertia and friction are at the output shaft."""

    model: str | None = None
    nm_per_a: Positive | None = None
    armature_kgm2: Positive | None = None
    friction_nm: NotNegative | None = None
    damping_nms_per_rad: NotNegative | None = None


class _Servo(Part):
    joint: str
    id: int | None = Field(default=None, ge=0, le=252)
    stand_rad: float | None = None


class GaitFigures(Part):
    """A policy, and the bounds on how it walks that the safety filter relies on."""

    policy: str
    forward_mps: Positive
    backward_mps: Positive
    turn_radps: Positive
    response_s: Positive
    stopping_m: Positive
    forward_error_mps: NotNegative
    sideways_error_mps: NotNegative
    drift_mps: NotNegative
    reach_m: Positive


@dataclass(frozen=True)
class LegJoint:
    name: str
    servo_id: int | None
    stand_rad: float
    limits_rad: tuple[float, float]
    stall_nm: float
    free_radps: float
    """The speed at which the torque-speed line reaches zero."""


@dataclass(frozen=True, eq=False)
class LeggedDescription:
    path: Path
    urdf: Element
    tree: Tree
    joints: tuple[LegJoint, ...]
    servos: Servos
    gait: GaitFigures | None = None

    @property
    def posed(self) -> bool:
        """Whether it says how any joint stands."""
        return self.urdf.find("packhunt/servo[@stand_rad]") is not None


def legged_description(name_or_path: str) -> LeggedDescription:
    """Raises ValueError, with what to add or mend."""
    source = Source(name_or_path)
    with source.blamed():
        return replace(read_legs(source.path, source.urdf), gait=stated_gait(source.urdf))


def stated_gait(urdf: Element) -> GaitFigures | None:
    """`<gait>`, unless it only names a policy, which then carries its own bounds."""
    gait = urdf.find("packhunt/gait")
    if gait is None or gait.keys() == ["policy"]:
        return None
    return parse(GaitFigures, gait.attrib, "gait")


def rest_rad(low_rad: float, high_rad: float) -> float:
    """Where a joint stands if nothing says: at zero, or else midway between its stops."""
    return 0.0 if low_rad <= 0 <= high_rad else (low_rad + high_rad) / 2


def stated_rad(
    patterns: Mapping[str, float], stops_rad: Mapping[str, Collection[float]]
) -> dict[str, float]:
    """A type file's `legs.stand_rad`, by joint."""
    angles_rad: dict[str, float] = {}
    for pattern, angle_rad in patterns.items():
        if not (names := [name for name in stops_rad if fnmatchcase(name, pattern)]):
            raise ValueError(
                f"legs.stand_rad: no joint is called '{pattern}'; there are {', '.join(stops_rad)}"
            )
        angles_rad |= dict.fromkeys(names, angle_rad)
    for name, angle_rad in angles_rad.items():
        low_rad, high_rad = stops_rad[name]
        if not low_rad <= angle_rad <= high_rad:
            raise ValueError(
                f"legs.stand_rad: '{name}' cannot stand at {angle_rad:g}; "
                f"keep it in {low_rad:.3g} to {high_rad:.3g}"
            )
    return angles_rad


def feet_of(tree: Tree) -> list[Solid]:
    """A foot is a link with a sphere to collide with, at the end of a limb."""
    inner = {linked(joint, "parent") for joint in tree.joints.values()}
    balls = [solid for solid in tree.solids() if solid.kind == "sphere"]
    return [ball for ball in balls if ball.link not in inner and not tree.is_rigid(ball.link)]


def read_legs(path: Path, urdf: Element) -> LeggedDescription:
    tree = Tree(urdf)
    moving = {j.get("name", ""): j for j in tree.joints.values() if j.get("type") != "fixed"}
    if not moving:
        raise ValueError("no joint moves; a legged robot needs revolute joints")
    servos = {servo.joint: servo for servo in _parts(urdf, "servo", _Servo)}
    if unknown := servos.keys() - moving.keys():
        raise ValueError(f"<packhunt> <servo>: there is no moving joint '{min(unknown)}'")
    ids = [servo.id for servo in servos.values() if servo.id is not None]
    if len(set(ids)) < len(ids):
        raise ValueError(f"<packhunt> <servo>: id {max(ids, key=ids.count)} is given twice")
    return LeggedDescription(
        path=path,
        urdf=urdf,
        tree=tree,
        joints=tuple(_joint(j, servos.get(name, _Servo(joint=name))) for name, j in moving.items()),
        servos=next(iter(_parts(urdf, "servos", Servos)), Servos()),
    )


def _parts(urdf: Element, tag: str, kind: type[P]) -> list[P]:
    return [parse(kind, element.attrib, tag) for element in urdf.findall(f"packhunt/{tag}")]


def _joint(joint: Element, servo: _Servo) -> LegJoint:
    name, limit = servo.joint, joint.find("limit")
    low_rad, high_rad, stall_nm, free_radps = (
        float(numbers(limit, key, 1, "0")[0]) for key in ("lower", "upper", "effort", "velocity")
    )
    if joint.get("type") == "continuous":
        low_rad, high_rad = -math.inf, math.inf
    if joint.get("type") not in ("revolute", "continuous") or joint.find("mimic") is not None:
        raise ValueError(f"joint '{name}': make it fixed, or revolute with a motor of its own")
    if min(high_rad - low_rad, stall_nm, free_radps) <= 0:
        raise ValueError(
            f"joint '{name}' lacks limits; give it "
            '<limit lower="..." upper="..." effort="..." velocity="..."/>'
        )
    stand_rad = rest_rad(low_rad, high_rad) if servo.stand_rad is None else servo.stand_rad
    if not low_rad <= stand_rad <= high_rad:
        raise ValueError(f"<packhunt> <servo>: stand_rad of '{name}' is outside its limits")
    return LegJoint(name, servo.id, stand_rad, (low_rad, high_rad), stall_nm, free_radps)
