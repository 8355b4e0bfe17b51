"""From a robot's name, its URDF or xacro, or a type file, to a `RobotType`."""

import os
from functools import cache
from pathlib import Path
from xml.etree.ElementTree import Element

from packhunt.core import reading
from packhunt.core.errors import InputError
from packhunt.description.control import Controller, find_controller, read_controller
from packhunt.description.expanding import read_xml
from packhunt.description.extras import FOR_LEGS, Extras, TypeFile
from packhunt.description.ledger import Ledger
from packhunt.description.legged import read_legs
from packhunt.description.lidar import read_lidar
from packhunt.description.links import frames_of
from packhunt.description.packages import Packages
from packhunt.description.robot import RobotType
from packhunt.description.tree import Tree
from packhunt.description.wheeled import wheeled_type

ROBOT_TYPES = {
    path.name.removesuffix(".urdf.xacro"): path
    for path in sorted((Path(__file__).parents[1] / "urdf").glob("*.urdf.xacro"))
}


TYPE_FILES = (".yaml", ".yml")


def type_path(name: str, folder: Path) -> str:
    """A shipped name, or else the absolute path of a file. Raises ValueError."""
    if name in ROBOT_TYPES:
        return name
    path = folder / Path(name).expanduser()
    if not os.path.isfile(path):  # noqa: PTH113 (`is_file` raises on an overlong name)
        raise ValueError(
            f"there is no robot type '{name}'; use {', '.join(ROBOT_TYPES)}, "
            "or the path of a URDF, a xacro or a type file"
        )
    return str(path.absolute())


@cache
def robot_type(name_or_path: str) -> RobotType:
    """Raises ValueError, with what to add or mend."""
    body = read_type(name_or_path, ledger := Ledger())
    if missing := [fact.source for fact in ledger if fact.standing == "missing"]:
        raise ValueError(f"{name_or_path}: {'. Also '.join(missing[:4])} (see `packhunt describe`)")
    return body


def read_type(name_or_path: str, ledger: Ledger) -> RobotType:
    """Raises ValueError. It is fit for use only if the ledger has nothing missing."""
    folder, path = Path(name_or_path).parent, Path(name_or_path)
    try:
        said = type_file(name_or_path)
        path = ROBOT_TYPES.get(said.description) or folder / Path(said.description).expanduser()
        packages = Packages(path, [folder / Path(name).expanduser() for name in said.packages])
        robot = read_xml(path, packages, said.args)
        extras = Extras.of(robot, said)
        if any(robot.findall(f"packhunt/{tag}") for tag in FOR_LEGS):
            return _legged_type(robot, path, extras, packages, ledger)
        joints = {joint.get("name", "") for joint in robot.findall("joint")}
        if said.controllers == "none" or (said.description in ROBOT_TYPES and not said.controllers):
            controller = Controller()
        elif said.controllers:
            controller = read_controller(folder / Path(said.controllers).expanduser(), joints)
        else:
            controller = find_controller(robot, packages, joints)
        return wheeled_type(robot, extras, controller, packages, ledger)
    except InputError as error:
        raise ValueError(str(error)) from None
    except OSError as error:
        raise ValueError(f"{name_or_path}: {error.filename}: {error.strerror}") from None
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None


def type_file(name_or_path: str) -> TypeFile:
    """A description by itself is as one that only names it."""
    if (path := Path(name_or_path)).suffix.lower() not in TYPE_FILES:
        return TypeFile(
            description=name_or_path if name_or_path in ROBOT_TYPES else f"./{path.name}"
        )
    return reading.checked(TypeFile, reading.read(path, "type file"), path.parent)


def _legged_type(
    robot: Element, path: Path, extras: Extras, packages: Packages, ledger: Ledger
) -> RobotType:
    """It is steered as if on two wheels, as far apart as its feet and as tall as its trunk."""
    legs = read_legs(path, robot)
    if (gait := legs.gait) is None:
        raise ValueError("it has no <gait>; train it, then measure it with benchmarks/gait.py")
    tree = Tree(robot, {joint.name: joint.stand_rad for joint in legs.joints})
    solids = list(tree.solids())
    height_m = max((solid.depth_m for solid in solids), default=0.0)
    if height_m <= 0:
        raise ValueError("in its standing pose nothing collides below its root link")
    top_mps = min(gait.forward_mps, gait.backward_mps)
    return RobotType(
        solids=solids,
        mass=tree.mass(),
        wheel_radius_m=height_m,
        track_m=2 * max(abs(float(solid.frame[1, 3])) for solid in solids) or gait.reach_m,
        wheel_limit_radps=top_mps / height_m,
        response_s=gait.response_s,
        braking_mps2=top_mps**2 / (2 * gait.stopping_m),
        radius_m=gait.reach_m,
        lidar=read_lidar(robot, tree, extras.lidar, ledger),
        frames=frames_of(robot, tree, packages, height_m),
        capacity_wh=extras.battery.capacity_wh,
        idle_w=extras.battery.idle_w,
        drive_w=extras.battery.drive_w,
        legs=legs,
        turn_limit_radps=gait.turn_radps,
        forward_error_mps=gait.forward_error_mps,
        sideways_error_mps=gait.sideways_error_mps,
    )
