"""A legged robot's URDF or xacro: its servos, its standing pose and what its gait can do."""

from dataclasses import dataclass
from pathlib import Path
from xml.etree.ElementTree import Element

from pydantic import Field

from packhunt.description.expanding import read_xml
from packhunt.description.extras import NotNegative, P, Part, Positive, parse
from packhunt.description.tree import Tree, numbers

SHIPPED = {"quad": Path(__file__).parents[1] / "urdf" / "quad.urdf.xacro"}
# The speeds in `<gait>` are this share of those that were measured.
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
    """`<gait>`: a policy, and bounds on how it walks, as benchmarks/gait.py gives them."""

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
    gait: GaitFigures | None


def legged_description(name_or_path: str) -> LeggedDescription:
    """Raises ValueError, with what to add or mend."""
    path = SHIPPED.get(name_or_path, Path(name_or_path).expanduser())
    try:
        return read_legs(path, read_xml(path))
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None


def rest_rad(low_rad: float, high_rad: float) -> float:
    """Where a joint stands if nothing says: at zero, or else midway between its stops."""
    return 0.0 if low_rad <= 0 <= high_rad else (low_rad + high_rad) / 2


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
        gait=next(iter(_parts(urdf, "gait", GaitFigures)), None),
    )


def _parts(urdf: Element, tag: str, kind: type[P]) -> list[P]:
    return [parse(kind, element.attrib, tag) for element in urdf.findall(f"packhunt/{tag}")]


def _joint(joint: Element, servo: _Servo) -> LegJoint:
    name, limit = servo.joint, joint.find("limit")
    low_rad, high_rad, stall_nm, free_radps = (
        float(numbers(limit, key, 1, "0")[0]) for key in ("lower", "upper", "effort", "velocity")
    )
    if joint.get("type") != "revolute" or joint.find("mimic") is not None:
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
