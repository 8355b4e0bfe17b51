"""From any two-wheeled robot's URDF to a `RobotType`."""

from xml.etree.ElementTree import Element

import numpy as np

from packhunt.description.extras import Drive, Extras, Outline, advice
from packhunt.description.lidar import read_lidar
from packhunt.description.robot import RobotType
from packhunt.description.tree import Mass, Solid, Tree, linked, numbers

# For the simulator alone, where the description gives none.
WHEEL_NM, MASS_KG = 2.0, 2.0


def wheeled_type(robot: Element) -> RobotType:
    tree, extras = Tree(robot), Extras.of(robot)
    drive, battery = extras.drive, extras.battery
    left, right = _wheel_links(tree, drive)
    left_m, right_m = (tree.frames[link][:3, 3].copy() for link in (left, right))
    track_m = float(left_m[1] - right_m[1])
    if track_m <= 0 or np.abs(left_m - right_m)[[0, 2]].max() > 0.05 * track_m:
        raise ValueError("the wheels must share an axle along y, with the left one at +y")
    tree.centre_on((left_m + right_m) / 2)
    solids = list(tree.solids())
    tyres_m = [solid.half_m[0] for solid in solids if solid.link == left and solid.kind != "box"]
    radius_m = drive.wheel_radius_m or max(tyres_m, default=0.0)
    if radius_m <= 0:
        raise ValueError(advice("the wheel is no cylinder", '<drive wheel_radius_m="..."/>'))
    limit = tree.joints[left].find("limit")
    top_mps = drive.top_speed_mps or radius_m * float(numbers(limit, "velocity", 1, "0")[0])
    # Descriptions made for Gazebo often give a limit such as 100 rad/s, which means none.
    if not 0 < top_mps <= (drive.top_speed_mps or 2.0):
        raise ValueError(advice("the wheels have no real limit", '<drive top_speed_mps="..."/>'))
    if battery.reads_empty >= battery.reads_full:
        raise ValueError("<packhunt> <battery>: keep reads_empty below reads_full")
    solids += _outline(tree, solids, extras.outline, radius_m, {left, right})
    reach_m = max(track_m / 2, *(solid.reach_m for solid in solids))
    mass = tree.mass()
    return RobotType(
        solids=solids,
        mass=mass if mass.kg else Mass(MASS_KG, np.zeros(3), np.zeros((3, 3))),
        wheel_joints=(tree.joints[left].get("name", ""), tree.joints[right].get("name", "")),
        wheel_radius_m=radius_m,
        track_m=track_m,
        wheel_limit_radps=top_mps / radius_m,
        wheel_limit_nm=float(numbers(limit, "effort", 1, "0")[0]) or WHEEL_NM,
        ticks_per_turn=drive.ticks_per_turn,
        speed_step_mps=drive.speed_step_mps,
        response_s=drive.response_s,
        braking_mps2=drive.braking_mps2,
        radius_m=reach_m,
        lidar=read_lidar(tree, extras.lidar),
        capacity_wh=battery.capacity_wh,
        idle_w=battery.idle_w,
        drive_w=battery.drive_w,
        gauge=None if battery.gauge == "none" else (battery.reads_empty, battery.reads_full),
    )


def _wheel_links(tree: Tree, drive: Drive) -> tuple[str, str]:
    if drive.left or drive.right:
        links = {joint.get("name"): link for link, joint in tree.joints.items()}
        if drive.left not in links or drive.right not in links:
            raise ValueError("<packhunt> <drive>: left and right must each name a joint")
        return links[drive.left], links[drive.right]
    # A caster's wheel turns about y too, but hangs from a swivel.
    wheels = [
        link
        for link, joint in tree.joints.items()
        if joint.get("type") == "continuous"
        and tree.is_rigid(linked(joint, "parent"))
        and abs(tree.frames[link][1, :3] @ numbers(joint.find("axis"), "xyz", 3, "1 0 0")) > 0.99
    ]
    if len(wheels) != 2:
        cause = f"found {len(wheels)} continuous joints that turn about y, not 2"
        raise ValueError(advice(cause, '<drive left="JOINT" right="JOINT"/>'))
    right, left = sorted(wheels, key=lambda link: tree.frames[link][1, 3])
    return left, right


def _outline(
    tree: Tree, solids: list[Solid], outline: Outline | None, axle_m: float, wheels: set[str]
) -> list[Solid]:
    """A drum that stands for whatever is not a plain solid."""
    if outline is not None:
        frame = np.eye(4)
        frame[2, 3] = outline.height_m / 2 - axle_m
        half_m = outline.radius_m, outline.radius_m, outline.height_m / 2
        return [Solid("", "cylinder", half_m, frame)]
    if meshed := tree.meshed_links():
        cause = f"link '{meshed[0]}' collides as a mesh, whose size is not read"
    elif all(solid.link in wheels for solid in solids):
        cause = "the body has no <collision>"
    else:
        return []
    raise ValueError(advice(cause, '<outline radius_m="..." height_m="..."/>'))
