"""Which of a description's joints are driven wheels, and what kind of drive they make."""

import re
from collections.abc import Iterator
from typing import NamedTuple
from xml.etree.ElementTree import Element, tostring

import numpy as np

from packhunt.description.control import Controller
from packhunt.description.extras import UNMODELLED, Drive, Kind, unmodelled
from packhunt.description.ledger import Ledger, advice
from packhunt.description.tree import Tree, linked

# Wheels stand on one floor if their axles are this level, as a share of the track.
LEVEL = 0.05
# What spins further above the lowest axle is an arm's or a head's, and no steered wheel.
AXLES_M = 0.15
_IDLE = re.compile("cast[eo]r|swivel|passive|idler|roller", re.IGNORECASE)


class Layout(NamedTuple):
    kind: Kind
    links: list[str]
    """Left and right by turns, from the front."""


def layout_of(
    robot: Element, tree: Tree, drive: Drive, controller: Controller, ledger: Ledger
) -> Layout:
    """Raises ValueError."""
    turning = [link for link in tree.joints if _is_wheel(tree, link)]
    lowest_m = min((tree.frames[link][2, 3] for link in turning), default=0.0)
    _refuse_steering(robot, tree, [w for w in turning if tree.frames[w][2, 3] < lowest_m + AXLES_M])
    rigid = [link for link in turning if not any(_pivots(tree, link))]
    links = {joint.get("name"): link for link, joint in tree.joints.items()}
    if (drive.left or drive.right) and not (drive.left in links and drive.right in links):
        raise ValueError("drive: left and right must each name a joint")
    named = [links[name] for name in (drive.left, drive.right) if name]
    wheels = [link for link in rigid if abs(tree.axis(link)[1]) > 0.99 and not _IDLE.search(link)]
    wheels = named if named and (drive.kind == "differential" or len(wheels) < 2) else wheels
    if len(wheels) < 2 and len(askew := [link for link in rigid if not _IDLE.search(link)]) >= 3:
        raise ValueError(unmodelled("omni", f"{len(askew)} wheels that are not parallel"))
    if len(wheels) > 2:
        wheels = _on_the_floor(tree, wheels, named or [links[name] for name in controller.joints])
    if len(wheels) < 2 or len(wheels) % 2:
        cause = f"found {len(wheels)} wheels that turn about y"
        if not wheels:
            cause += " (legs need a gait from `packhunt train joints`, named as `legs.policy`)"
        raise ValueError(advice(cause, "drive.kind", "differential, left: JOINT, right: JOINT"))
    wheels.sort(key=lambda link: -tree.frames[link][1, 3])
    sides = (
        sorted(side, key=lambda link: -tree.frames[link][0, 3])
        for side in np.reshape(wheels, (2, -1)).tolist()
    )
    wheels = [link for pair in zip(*sides, strict=True) for link in pair]
    if len(wheels) == 2 and named and named != wheels:
        raise ValueError("drive: left must name the wheel at +y, and right its fellow")
    _check_axles(tree, wheels)
    why = advice(
        f"its {len(wheels)} wheels may be plain or mecanum", "drive.kind", "skid or mecanum"
    )
    kind: Kind = ledger.need(
        "drive.kind",
        drive.kind,
        _evidence(robot, controller, len(wheels)),
        why=why,
        meanwhile="skid",
    )
    if (kind == "differential") != (len(wheels) == 2) or (kind == "mecanum" and len(wheels) != 4):
        cause = f"drive.kind: a {kind} drive cannot have {len(wheels)} wheels"
        raise ValueError(f"{cause}; if only two are driven, name them as left and right")
    return Layout(kind, wheels)


def _is_wheel(tree: Tree, link: str) -> bool:
    joint = tree.joints[link]
    limit = joint.find("limit")
    # Some give a wheel stops that it could never reach.
    endless = limit is not None and abs(float(limit.get("upper") or 0)) > 1000
    spins = joint.get("type") == "continuous" or (joint.get("type") == "revolute" and endless)
    return spins and abs(tree.axis(link)[2]) < 0.1


def _is_upright(tree: Tree, link: str) -> bool:
    turns = tree.joints[link].get("type") in ("revolute", "continuous")
    return turns and abs(tree.axis(link)[2]) > 0.9


def _pivots(tree: Tree, link: str) -> Iterator[str]:
    """The links above it that swivel. A suspension does not."""
    while (link := linked(tree.joints[link], "parent")) in tree.joints:
        if _is_upright(tree, link):
            yield link


def _refuse_steering(robot: Element, tree: Tree, wheels: list[str]) -> None:
    """A caster swivels freely. A steered wheel's pivot has stops, or a motor."""
    driven = {e.get("name") for e in robot.iterfind("ros2_control/joint[command_interface]")}
    driven |= {e.get("name") for e in robot.iterfind("transmission/joint")}
    above = {pivot for link in wheels for pivot in _pivots(tree, link)}
    pivots = set()
    for link, joint in tree.joints.items():
        name = joint.get("name", "")
        steers = joint.get("type") == "revolute" or name in driven or "steer" in name.lower()
        is_a_wheels = link in above or re.search("wheel|steer", name, re.IGNORECASE)
        if _is_upright(tree, link) and steers and is_a_wheels and not _IDLE.search(name):
            pivots.add(name)
    if pivots:
        kind = "tricycle" if (len(pivots), len(wheels)) == (1, 3) else "ackermann"
        every = all(any(_pivots(tree, link)) for link in wheels) and len(pivots) > 2
        raise ValueError(unmodelled("swerve" if every else kind, f"{min(pivots)} steers"))
    for plugin in robot.iterfind("gazebo/plugin"):
        words = f"{plugin.get('filename')} {plugin.get('name')}".lower()
        if kinds := [kind for kind in UNMODELLED if kind in words and kind != "omni"]:
            raise ValueError(unmodelled(kinds[0], "by its Gazebo plugin"))


def _on_the_floor(tree: Tree, wheels: list[str], driven: list[str]) -> list[str]:
    """Those level with a driven one, or else with the lowest. Others may be a brush or a reel."""
    places_m = np.array([tree.frames[link][:3, 3] for link in wheels])
    axle_m = tree.frames[driven[0]][2, 3] if driven else places_m[:, 2].min()
    level = abs(places_m[:, 2] - axle_m) <= LEVEL * np.ptp(places_m[:, 1])
    return [link for link, on in zip(wheels, level, strict=True) if on]


def _check_axles(tree: Tree, wheels: list[str]) -> None:
    lefts_m, rights_m = (np.array([tree.frames[w][:3, 3] for w in wheels[n::2]]) for n in (0, 1))
    tracks_m = (lefts_m - rights_m)[:, 1]
    if tracks_m.min() <= 0 or abs(lefts_m - rights_m)[:, [0, 2]].max() > LEVEL * tracks_m.min():
        raise ValueError("each pair of wheels must share an axle along y, with the left one at +y")


def _evidence(robot: Element, controller: Controller, wheels: int) -> tuple[Kind | None, str]:
    if wheels == 2:
        return "differential", "its two wheels"
    if len(controller.joints) == wheels:
        return "mecanum" if controller.is_mecanum else "skid", controller.name
    if re.search(rb"mecanum|planar_move", tostring(robot), re.IGNORECASE):
        return "mecanum", "its names, or its Gazebo plugin"
    plugins = robot.iterfind("gazebo/plugin")
    if any("skid" in p.get("filename", "") or len(p.findall("left_joint")) > 1 for p in plugins):
        return "skid", "its Gazebo plugin"
    return None, ""
