"""From a robot's name, its URDF or xacro, or a type file, to a `RobotType`."""

import os
from functools import cache
from pathlib import Path

from packhunt.description.control import Controller, find_controller, read_controller
from packhunt.description.extras import FOR_LEGS, Extras
from packhunt.description.ledger import Ledger
from packhunt.description.robot import RobotType
from packhunt.description.source import ROBOT_TYPES, Source
from packhunt.description.trained import legged_type
from packhunt.description.wheeled import wheeled_type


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
    source = Source(name_or_path)
    with source.blamed():
        if source.said.legs or source.is_mjcf:
            return legged_type(source, ledger)
        said, robot = source.said, source.urdf
        if any(robot.findall(f"packhunt/{tag}") for tag in FOR_LEGS):
            return legged_type(source, ledger)
        extras = Extras.of(robot, said)
        joints = {joint.get("name", "") for joint in robot.findall("joint")}
        if said.controllers == "none" or (said.description in ROBOT_TYPES and not said.controllers):
            controller = Controller()
        elif said.controllers:
            controller = read_controller(source.file(said.controllers), joints)
        else:
            controller = find_controller(robot, source.packages, joints)
        return wheeled_type(robot, extras, controller, source.packages, ledger)
