"""From a legged robot's description and its walking policy to a `RobotType`."""

from dataclasses import replace
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError, fromstring

from bsac_pkg import Policy
from bsac_pkg.storage import locate
from packhunt.description.extras import Extras
from packhunt.description.ledger import Ledger
from packhunt.description.legged import (
    GaitFigures,
    LeggedDescription,
    feet_of,
    read_legs,
    stated_gait,
)
from packhunt.description.lidar import read_lidar
from packhunt.description.links import frames_of
from packhunt.description.robot import RobotType
from packhunt.description.source import Source
from packhunt.description.tree import Tree
from packhunt.description.wheeled import note_battery

# Where a policy's `task_facts` keep the robot as it was trained, and the bounds on its gait.
SKELETON, BOUNDS = "skeleton", "gait"


def policy_file(beside: Path, name: str) -> Path:
    """A file in that folder, or else a shipped policy."""
    path = beside / Path(name).expanduser()
    return path if path.is_file() else locate(name, "policies", ".safetensors")


def legged_type(source: Source, ledger: Ledger) -> RobotType:
    """It is steered as if on two wheels, as far apart as its feet and as tall as its trunk."""
    legs = _trained_legs(source, ledger)
    gait, robot = legs.gait, legs.urdf if source.is_mjcf else source.urdf
    assert gait is not None
    extras, stand_rad = Extras.of(robot, source.said), {j.name: j.stand_rad for j in legs.joints}
    standing, tree = Tree(legs.urdf, stand_rad), Tree(robot, stand_rad)
    solids = list(standing.solids())
    height_m = max((solid.depth_m for solid in feet_of(standing) or solids), default=0.0)
    if height_m <= 0:
        raise ValueError("in its standing pose nothing collides below its root link")
    top_mps = min(gait.forward_mps, gait.backward_mps)
    note_battery(extras.battery, ledger)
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
        frames=frames_of(robot, tree, source.packages, height_m),
        capacity_wh=extras.battery.capacity_wh,
        idle_w=extras.battery.idle_w,
        drive_w=extras.battery.drive_w,
        legs=legs,
        turn_limit_radps=gait.turn_radps,
        forward_error_mps=gait.forward_error_mps,
        sideways_error_mps=gait.sideways_error_mps,
    )


def _trained_legs(source: Source, ledger: Ledger) -> LeggedDescription:
    urdf = Element("robot") if source.is_mjcf else source.urdf
    own = None if source.is_mjcf else read_legs(source.path, urdf)
    if own and not source.legs.policy and (gait := stated_gait(urdf)):
        legs, by = replace(own, gait=gait), "<gait>"
    else:
        legs, by = _from_policy(source, urdf, own), "its policy"
    for key, value in legs.gait or ():
        ledger.pick(f"gait.{key}", None, (value, by), assumed=None)
    return legs


def _from_policy(source: Source, urdf: Element, own: LeggedDescription | None) -> LeggedDescription:
    train = f"`packhunt train joints {source.name} --out FILE`"
    if source.legs.policy:
        key, name, folder = "legs.policy", source.legs.policy, source.file("")
    elif (element := urdf.find("packhunt/gait")) is not None:
        key, name, folder = "<gait policy>", element.get("policy", ""), source.path.parent
    else:
        raise ValueError(
            f"legs.policy: it has no gait; train one with {train}, "
            "and write `legs: {policy: FILE}` in a type file"
        )
    try:
        path = policy_file(folder, name).absolute()
    except ValueError:
        raise ValueError(f"{key}: there is no {folder / name}; train it with {train}") from None
    try:
        facts = Policy.load(path).interface.task_facts
    except (OSError, ValueError) as error:
        raise ValueError(f"{key}: {error}") from None
    try:
        gait = GaitFigures(policy=str(path), **facts[BOUNDS])
        legs = replace(read_legs(source.path, fromstring(facts[SKELETON])), gait=gait)
    except (LookupError, TypeError, ValueError, ParseError):
        raise ValueError(
            f"{key}: {name} has no measured gait; train it with {train}, until it walks"
        ) from None
    if own is None:
        return legs
    ids = {joint.name: joint.servo_id for joint in own.joints}
    if ids.keys() != {joint.name for joint in legs.joints}:
        raise ValueError(f"{key}: {name} was trained on other joints; train it with {train}")
    joints = tuple(replace(joint, servo_id=ids[joint.name]) for joint in legs.joints)
    return replace(legs, joints=joints, servos=own.servos)
