"""What ros2_control says of a base: in the description, and in its controllers' file."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element

from ruamel.yaml.error import YAMLError

from packhunt.core.bounded_yaml import load_yaml
from packhunt.core.reading import MAX_BYTES, parsed
from packhunt.core.ros_parameters import Repeating, sections
from packhunt.description.packages import Packages, folders_under
from packhunt.description.tree import number_in

TWO_SIDES = ("left_wheel_names", "right_wheel_names")
MECANUM = tuple(
    f"{end}_{side}_wheel_command_joint_name"
    for side in ("left", "right")
    for end in ("front", "rear")
)


@dataclass(frozen=True)
class Controller:
    """A diff_drive_controller's or a mecanum_drive_controller's parameters, by dotted name."""

    name: str = field(default="", compare=False)
    values: Mapping[str, Any] = field(default_factory=dict)

    @property
    def is_mecanum(self) -> bool:
        return MECANUM[0] in self.values

    @property
    def joints(self) -> list[str]:
        """The left ones, and then the right."""
        found = [self.values.get(key, []) for key in (MECANUM if self.is_mecanum else TWO_SIDES)]
        return [str(name) for one in found for name in (one if isinstance(one, list) else [one])]

    def number(self, key: str) -> float | None:
        """Its size, unless it is unset."""
        value = self.values.get(key)
        is_number = isinstance(value, int | float) and not isinstance(value, bool)
        return abs(float(value)) if is_number and 0 < abs(value) < math.inf else None  # type: ignore[arg-type]

    def limit(self, axis: str, of: str) -> float | None:
        """The least, either way. Newer releases have no switch, and a limit is on if it is set."""
        if self.values.get(f"{axis}.has_{of}_limits") is False:
            return None
        keys = [f"{axis}.max_{of}", f"{axis}.min_{of}"]
        keys += [f"{axis}.max_deceleration"] * (of == "acceleration")
        return min(filter(None, map(self.number, keys)), default=None)

    @property
    def reverses(self) -> bool:
        limited = self.limit("linear.x", "velocity")
        return not (limited and self.values.get("linear.x.min_velocity") == 0)

    @property
    def track_m(self) -> float | None:
        """Between the two wheels that would turn it alike."""
        if self.is_mecanum:
            reach_m = self.number("kinematics.sum_of_robot_center_projection_on_X_Y_axis")
            return reach_m and 2 * reach_m
        apart_m = self.number("wheel_separation")
        return apart_m and apart_m * (self.number("wheel_separation_multiplier") or 1.0)

    @property
    def wheel_radius_m(self) -> float | None:
        return self.number("wheel_radius") or self.number("kinematics.wheels_radius")


def read_controller(path: Path, joints: set[str]) -> Controller:
    """Raises ValueError or InputError."""
    if found := next(_fitting(parsed(path, "controllers' file", Repeating), path, joints), None):
        return found
    raise ValueError(f"controllers: {path} has no drive controller for this description's joints")


def find_controller(robot: Element, packages: Packages, joints: set[str]) -> Controller:
    """In the description's package; or in those beside it in its clone; or as it tells Gazebo."""
    homes = [home for home in packages.homes[:2] if home == packages.homes[0] or _is_clone(home)]
    for home in homes if (homes[0] / "package.xml").exists() else ():
        files = (folder / name for folder, names in folders_under(home, 4) for name in names)
        paths = [path for path in files if path.suffix in (".yaml", ".yml")]
        found = [one for path in paths for one in _fitting(_glimpsed(path), path, joints)]
        if len(set(map(_figures, found))) > 1:
            names = " and ".join(sorted({one.name for one in found})[:3])
            raise ValueError(f"{names} disagree; name one as `controllers` in a type file, or none")
        if found:
            return found[0]
    named = [Path(e.text.strip()) for e in robot.iterfind("gazebo/plugin/parameters") if e.text]
    fitting = (one for path in named for one in _fitting(_glimpsed(path), path, joints))
    return next(fitting, Controller())


def _figures(controller: Controller) -> tuple[float | None, ...]:
    """Those that the filter relies on."""
    limits = (controller.limit("linear.x", kind) for kind in ("velocity", "acceleration"))
    return controller.track_m, *limits


def commanded_radps(robot: Element, joint: str) -> float | None:
    """The limit of its velocity interface."""
    ends = [
        number_in(interface, f"param[@name='{end}']")
        for element in robot.iterfind("ros2_control/joint")
        if element.get("name") == joint
        for interface in element.iterfind("command_interface[@name='velocity']")
        for end in ("min", "max")
    ]
    return min((abs(end) for end in ends if end), default=None)


def _is_clone(folder: Path) -> bool:
    """A workspace's `src` holds other robots, whose wheels may well have the same names."""
    return any((folder / name).exists() for name in (".git", "README.md", "LICENSE"))


def _glimpsed(path: Path) -> Any:
    """Most are of something else, and need not be sound."""
    try:
        text = path.read_bytes() if path.stat().st_size < MAX_BYTES else b""
        return load_yaml(text, Repeating) if b"left_wheel_" in text else None
    except (OSError, YAMLError, RecursionError, TypeError, ValueError):
        return None


def _fitting(data: Any, path: Path, joints: set[str]) -> Iterator[Controller]:
    for section in sections(data):
        one = Controller(path.name, dict(_flat(section.parameters)))
        if one.joints and set(one.joints) <= joints:
            yield one


def _flat(data: Any, prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in data.items() if isinstance(data, dict) else ():
        if isinstance(value, dict):
            yield from _flat(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value
