"""What a recording says of itself, in an MCAP metadata record at the start of each file.

A reader ignores keys that it does not know, so adding one needs no new version.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import TYPE_CHECKING, Literal

from packhunt.readings import Point

if TYPE_CHECKING:
    from pydantic import TypeAdapter

RECORD_NAME = "packhunt"
FORMAT_VERSION = "1"


@dataclass(frozen=True)
class RobotFacts:
    name: str
    role: Literal["predator", "prey", "jointed"]
    radius_m: float | None = None
    top_speed_mps: float | None = None
    """The most that the scenario allows it."""
    capacity_wh: float | None = None
    effort_limits_nm: dict[str, float] = field(default_factory=dict)
    """By joint, as the guard limits them."""
    topics: dict[str, str] = field(default_factory=dict)
    """The full names that its `odom`, `pose` and so on had in this run."""


@dataclass(frozen=True)
class ObstacleFacts:
    """A box has a size, and a cylinder a radius."""

    at_m: Point
    size_m: Point | None = None
    radius_m: float | None = None
    mapped: bool = True


Box = tuple[float, float, float, float]
"""Its middle, and half of each side."""


@dataclass(frozen=True)
class MapFacts:
    """All beyond the corners is wall too."""

    corners_m: tuple[Point, Point]
    walls_m: tuple[Box, ...]


@dataclass(frozen=True)
class ArenaFacts:
    """A map, or a field from the origin to `cells` times `cell_m` with walls one cell outside."""

    cells: tuple[int, int]
    cell_m: float
    obstacles: tuple[ObstacleFacts, ...] = ()
    docks_m: tuple[Point, ...] = ()
    geofence_m: tuple[Point, Point] | None = None
    map: MapFacts | None = None
    keepout_m: tuple[Box, ...] = ()
    has_edge: bool = True
    """Into which the prey escapes."""

    @property
    def corners_m(self) -> tuple[Point, Point]:
        """Of the outer walls."""
        x_m, y_m = ((cells + 1) * self.cell_m for cells in self.cells)
        return self.map.corners_m if self.map else ((-self.cell_m, -self.cell_m), (x_m, y_m))


@dataclass(frozen=True)
class Setting:
    """As much of a scenario as an analysis or a view needs."""

    kind: Literal["pursuit", "joints"]
    robots: tuple[RobotFacts, ...]
    """In the scenario's order, which is that of the poses on /truth."""
    arena: ArenaFacts | None = None
    fall_height_m: float | None = None
    fall_tilt_deg: float | None = None
    schedule_s: float | None = None


@dataclass(frozen=True)
class Manifest:
    setting: Setting
    scenario_name: str
    scenario_text: str
    seed: int
    backend: Literal["sim", "emulated", "hardware"]
    """Messages are logged at /clock's time with `sim`, and otherwise at wall time."""
    policy: str = ""
    """The one that ran, which `--policy` may have put in place of the scenario's."""
    hashes: dict[str, str] = field(default_factory=dict)
    """SHA-256 of the policy, and of any strategy and features, by the scenario's key."""
    versions: dict[str, str] = field(default_factory=dict)
    started: str = ""
    """ISO 8601, in UTC."""

    def to_record(self) -> dict[str, str]:
        return {"version": FORMAT_VERSION, "manifest": _adapter().dump_json(self).decode()}

    @staticmethod
    def from_record(record: Mapping[str, str]) -> "Manifest":
        """Raises ValueError on another version, or a record that is damaged."""
        if record.get("version") != FORMAT_VERSION:
            raise ValueError(f"this release reads version {FORMAT_VERSION} of a bag's manifest")
        return _adapter().validate_json(record.get("manifest", ""))


@cache
def _adapter() -> "TypeAdapter[Manifest]":
    from pydantic import TypeAdapter  # Slow to import, and only packhunt's own bags need it.

    return TypeAdapter(Manifest)
