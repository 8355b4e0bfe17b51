"""A description's frames and text, as /tf and `robot_description` carry them."""

from contextlib import suppress
from copy import deepcopy
from typing import NamedTuple
from xml.etree.ElementTree import Element, tostring

import numpy as np

from packhunt.description.packages import Packages
from packhunt.description.tree import Tree, linked, numbers, origin_of
from packhunt.readings import Floats

FOOTPRINT, AXLE = "base_footprint", "axle"


class Link(NamedTuple):
    parent: str
    child: str
    frame: Floats
    joint: str = ""
    """Empty if it is fixed."""
    axis: Floats = np.zeros(3)
    """About which it turns. 0 if it slides."""


class Frames(NamedTuple):
    root: str
    root_m: tuple[float, ...]
    """From the point on the floor below the middle of the axle."""
    moved: str
    """The frame over that point, whose motion the odometry gives."""
    links: list[Link]
    urdf: str


def frames_of(robot: Element, tree: Tree, packages: Packages, axle_m: float) -> Frames:
    """`tree` is centred on the axle. Nav2 and AMCL look for a footprint, so there is always one."""
    root = next(iter(tree.frames))
    root_m = tree.frames[root][:3, 3] + (0, 0, axle_m)
    links = [_link(child, joint) for child, joint in tree.joints.items()]
    centred = [
        name
        for name in ("base_link", FOOTPRINT)
        if name in tree.frames and np.allclose(tree.frames[name][:2], np.eye(4)[:2], atol=1e-4)
    ]
    on_floor = np.eye(4)
    on_floor[:3, 3] = -root_m
    if spare := next(
        (n for n in (FOOTPRINT, AXLE)[: 2 - bool(centred)] if n not in tree.links), ""
    ):
        links.append(Link(root, spare, on_floor))
    text = deepcopy(robot)
    for mesh in text.iter("mesh"):  # RViz may have no such package.
        with suppress(ValueError):
            mesh.set("filename", f"file://{packages.file(mesh.get('filename', ''))}")
    moved = next(iter(centred), spare or root)
    return Frames(root, tuple(root_m.tolist()), moved, links, tostring(text, "unicode"))


def _link(child: str, joint: Element) -> Link:
    link = Link(linked(joint, "parent"), child, origin_of(joint))
    if joint.get("type") == "fixed":
        return link
    axis = numbers(joint.find("axis"), "xyz", 3, "1 0 0")
    axis *= (joint.get("type") in ("revolute", "continuous")) / (np.linalg.norm(axis) or 1.0)
    return link._replace(joint=joint.get("name", ""), axis=axis)
