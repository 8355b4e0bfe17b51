"""A URDF's links: where they are, what they fill and what they weigh."""

import math
from collections.abc import Iterator, Mapping
from itertools import product
from typing import NamedTuple
from xml.etree.ElementTree import Element

import numpy as np

from packhunt.readings import Floats


class Solid(NamedTuple):
    link: str
    kind: str
    """box, cylinder or sphere."""
    half_m: tuple[float, ...]
    """Half its extent along each of its own axes. A cylinder's length is along z."""
    frame: Floats

    @property
    def reach_m(self) -> float:
        """How far it reaches from the z axis, at most."""
        if self.kind == "box" or (self.kind == "cylinder" and abs(self.frame[2, 2]) < 0.999):
            corners = np.array(list(product((-1, 1), repeat=3))) * self.half_m
            placed = corners @ self.frame[:3, :3].T + self.frame[:3, 3]
            return float(np.hypot(placed[:, 0], placed[:, 1]).max())
        return math.hypot(*self.frame[:2, 3]) + self.half_m[0]

    @property
    def depth_m(self) -> float:
        """How far it reaches below the origin, at most."""
        own_m = self.half_m[0] if self.kind == "sphere" else abs(self.frame[2, :3]) @ self.half_m
        if self.kind == "cylinder":
            own_m = (
                math.hypot(*self.frame[2, :2]) * self.half_m[0]
                + abs(self.frame[2, 2]) * self.half_m[2]
            )
        return float(own_m - self.frame[2, 3])


class Mass(NamedTuple):
    kg: float
    centre_m: Floats
    inertia_kgm2: Floats
    """About that centre."""


class Tree:
    """Raises ValueError where the URDF is no tree, or a number in it is none."""

    def __init__(self, robot: Element, angles_rad: Mapping[str, float] | None = None) -> None:
        """Joints are at zero, unless they are given an angle by name."""
        self.links = {link.get("name", ""): link for link in robot.findall("link")}
        self.joints = {linked(joint, "child"): joint for joint in robot.findall("joint")}
        """By their child link."""
        roots = [name for name in self.links if name not in self.joints]
        if len(roots) != 1:
            raise ValueError(f"found {len(roots)} links with no parent; a URDF has one root link")
        self.frames: dict[str, Floats] = {roots[0]: np.eye(4)}
        waiting = dict(self.joints)
        while ready := [
            c for c, joint in waiting.items() if linked(joint, "parent") in self.frames
        ]:
            for child in ready:
                joint = waiting.pop(child)
                frame = self.frames[linked(joint, "parent")] @ origin_of(joint)
                if angle_rad := (angles_rad or {}).get(joint.get("name", "")):
                    frame[:3, :3] = frame[:3, :3] @ _turned(joint, angle_rad)
                self.frames[child] = frame
        if stray := waiting.keys() | (self.frames.keys() - self.links.keys()):
            raise ValueError(f"link '{min(stray)}' is not defined, or not joined to the root")

    def centre_on(self, point_m: Floats) -> None:
        for frame in self.frames.values():
            frame[:3, 3] -= point_m

    def is_rigid(self, link: str) -> bool:
        """Whether only fixed joints lie between it and the root."""
        while (joint := self.joints.get(link)) is not None:
            if joint.get("type") != "fixed":
                return False
            link = linked(joint, "parent")
        return True

    def axis(self, link: str) -> Floats:
        """Of its joint, in the root's frame."""
        axis = numbers(self.joints[link].find("axis"), "xyz", 3, "1 0 0")
        return self.frames[link][:3, :3] @ axis / (np.linalg.norm(axis) or 1.0)

    def solids(self, tag: str = "collision") -> Iterator[Solid]:
        for name, link in self.links.items():
            for collision in link.findall(tag):
                frame = self.frames[name] @ origin_of(collision)
                for box in collision.findall("geometry/box"):
                    yield Solid(name, "box", tuple(numbers(box, "size", 3) / 2), frame)
                for shape in collision.findall("geometry/*[@radius]"):
                    radius_m = float(numbers(shape, "radius")[0])
                    half_m = float(numbers(shape, "length", 1, str(2 * radius_m))[0]) / 2
                    kind = "sphere" if shape.tag == "sphere" else "cylinder"
                    yield Solid(name, kind, (radius_m, radius_m, half_m), frame)

    def mass(self) -> Mass:
        parts = [
            _mass(inertial, self.frames[name] @ origin_of(inertial))
            for name, link in self.links.items()
            for inertial in link.findall("inertial")
        ]
        if (kg := sum(part.kg for part in parts)) <= 0:
            return Mass(0.0, np.zeros(3), np.zeros((3, 3)))
        centre_m = np.sum([part.kg * part.centre_m for part in parts], axis=0) / kg
        inertia = np.zeros((3, 3))
        for part in parts:  # The parallel-axis theorem.
            arm_m = part.centre_m - centre_m
            inertia += part.inertia_kgm2
            inertia += part.kg * (arm_m @ arm_m * np.eye(3) - np.outer(arm_m, arm_m))
        return Mass(kg, centre_m, inertia)


def linked(joint: Element, end: str) -> str:
    return next((element.get("link", "") for element in joint.findall(end)), "")


def numbers(element: Element | None, key: str, count: int = 1, default: str = "") -> Floats:
    text = default if element is None else element.get(key, default)
    try:
        values = np.array(text.split(), dtype=float).reshape(count)
        if np.isfinite(values).all():
            return values
    except ValueError:
        pass
    tag = "" if element is None else element.tag
    raise ValueError(f'<{tag} {key}="{text[:40]}">: write {count} number{"s" * (count > 1)}')


def number_in(element: Element, path: str) -> float | None:
    """The text of an element within it, if that is a finite number."""
    try:
        value = float(element.findtext(path, ""))
    except ValueError:
        return None
    return value if math.isfinite(value) else None


def origin_of(element: Element) -> Floats:
    origin, frame = element.find("origin"), np.eye(4)
    rpy_rad = numbers(origin, "rpy", 3, "0 0 0")
    (cr, cp, cy), (sr, sp, sy) = np.cos(rpy_rad), np.sin(rpy_rad)
    frame[:3, :3] = [
        [cy * cp, cy * sp * sr - sy * cr, cy * sp * cr + sy * sr],
        [sy * cp, sy * sp * sr + cy * cr, sy * sp * cr - cy * sr],
        [-sp, cp * sr, cp * cr],
    ]
    frame[:3, 3] = numbers(origin, "xyz", 3, "0 0 0")
    return frame


def _turned(joint: Element, angle_rad: float) -> Floats:
    """Rodrigues' formula."""
    axis = numbers(joint.find("axis"), "xyz", 3, "1 0 0")
    cross = np.cross(np.eye(3), axis / np.linalg.norm(axis))
    return np.eye(3) + math.sin(angle_rad) * cross + (1 - math.cos(angle_rad)) * cross @ cross


def _mass(inertial: Element, frame: Floats) -> Mass:
    keys = ("ixx", "ixy", "ixz", "ixy", "iyy", "iyz", "ixz", "iyz", "izz")
    inertia = np.reshape([numbers(inertial.find("inertia"), key, 1, "0") for key in keys], (3, 3))
    kg = float(numbers(inertial.find("mass"), "value", 1, "0")[0])
    return Mass(kg, frame[:3, 3], frame[:3, :3] @ inertia @ frame[:3, :3].T)
