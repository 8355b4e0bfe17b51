"""Every figure of a bag's summary. docs/reference/bags.md gives the methods.

Times are seconds from the bag's first message. None is a figure that the bag does not hold.
"""

import math
from dataclasses import dataclass, field, fields, is_dataclass
from typing import Any, Literal

FORMAT_VERSION = 1
Cause = Literal["overridden", "commanded", "no command", "stalled", "unknown"]
Severity = Literal["alarm", "warning", "note"]
HuntOutcome = Literal["captured", "escaped", "timeout", "not captured", "unfinished"]
GoalOutcome = Literal[
    "succeeded",
    "aborted",
    "canceled",
    "replaced",
    "unfinished",
    "reached",
    "not reached",
    "unknown",
]


@dataclass
class Hunt:
    number: int
    """From 1."""
    outcome: HuntOutcome
    start_s: float
    duration_s: float
    prey: int
    prey_captured: int
    joined_late: bool = False
    """The bag starts after the hunt did, which took longer than `duration_s`."""
    contacts: int | None = None
    min_gap_m: float | None = None
    min_gap_at_s: float | None = None
    encircled_after_s: float | None = None
    encirclement: list[float | None] = field(default_factory=list)
    """At the start, and after each tenth of the hunt."""


@dataclass
class Episode:
    number: int
    outcome: Literal["fell", "stayed up", "incomplete"]
    start_s: float
    duration_s: float
    distance_m: float | None = None


@dataclass
class Approach:
    distance_m: float
    time_s: float
    to: str
    between: Literal["edges", "centres", "lidar and return"]


@dataclass
class Battery:
    start_charge: float | None = None
    end_charge: float | None = None
    min_charge: float | None = None
    max_charge: float | None = None
    charge_used: float | None = None
    energy_wh: float | None = None
    min_voltage_v: float | None = None
    max_voltage_v: float | None = None


@dataclass
class Commands:
    wanted_mps: float | None = None
    sent_mps: float | None = None
    achieved_mps: float | None = None
    """These three are mean speeds, over the same instants."""
    top_sent_mps: float | None = None
    top_sent_radps: float | None = None
    changed_s: float | None = None
    """For how long the sent command was not the wanted one."""
    speed_error_mps: float | None = None
    turn_error_radps: float | None = None
    latency_s: float | None = None
    max_latency_s: float | None = None
    response_s: float | None = None


@dataclass
class Override:
    start_s: float
    duration_s: float
    need: str
    reason: str
    wanted_mps: float | None = None
    sent_mps: float | None = None


@dataclass
class Stop:
    start_s: float
    duration_s: float
    cause: Cause
    reason: str


@dataclass
class Joint:
    name: str
    peak_nm: float
    rms_nm: float | None
    limit_nm: float | None
    saturated_share: float | None = None
    held_back_share: float | None = None


@dataclass
class Jump:
    time_s: float
    distance_m: float
    turn_rad: float


@dataclass
class Goal:
    number: int
    outcome: GoalOutcome
    """Nav2's word, or else `reached` or `not reached`, by where the robot went."""
    start_s: float
    duration_s: float
    at_m: tuple[float, float] | None = None
    plans: int | None = None
    planned_m: float | None = None
    driven_m: float | None = None
    off_plan_m: float | None = None
    left_m: float | None = None


@dataclass
class Robot:
    role: str | None
    sources: dict[str, str]
    """The topic that was used for each kind of reading."""
    path_m: float | None = None
    mean_speed_mps: float | None = None
    max_speed_mps: float | None = None
    start_m: tuple[float, float] | None = None
    end_m: tuple[float, float] | None = None
    jumps_s: list[float] = field(default_factory=list)
    """When its position leapt, which does not count as path."""
    closest: Approach | None = None
    nearest_return: Approach | None = None
    battery: Battery | None = None
    commands: Commands | None = None
    needs_s: dict[str, float] = field(default_factory=dict)
    overrides: list[Override] = field(default_factory=list)
    stops: list[Stop] = field(default_factory=list)
    joints: list[Joint] = field(default_factory=list)
    map_path_m: float | None = None
    """In the frame that robots share, where `path_m` is in `odom` if it can be."""
    lost_share: float | None = None
    """Of the messages with its position, those that were a tracker's placeholders."""
    localisation_jumps: list[Jump] = field(default_factory=list)
    goals: list[Goal] = field(default_factory=list)
    held_back_s: dict[str, float] = field(default_factory=dict)
    """By each stage of its chain of commands."""


@dataclass
class TopicFigures:
    type: str
    messages: int
    undecodable: int
    rate_hz: float | None = None
    longest_gap_s: float | None = None
    longest_gap_at_s: float | None = None
    path_m: float | None = None


@dataclass
class Finding:
    time_s: float | None
    severity: Severity
    robot: str | None
    text: str


@dataclass
class Summary:
    bag: str
    messages: int
    duration_s: float
    start_ns: int
    partial: bool
    problems: list[str]
    """Why it is partial."""
    run: dict[str, Any] | None = None
    """Scenario, seed, backend, versions and hashes, from a packhunt recording's manifest."""
    captured: int | None = None
    mean_capture_s: float | None = None
    contacts: int | None = None
    min_gap_m: float | None = None
    falls: int | None = None
    hunts: list[Hunt] = field(default_factory=list)
    episodes: list[Episode] = field(default_factory=list)
    robots: dict[str, Robot] = field(default_factory=dict)
    topics: dict[str, TopicFigures] = field(default_factory=dict)
    findings: list[Finding] = field(default_factory=list)
    why_no_robot: str | None = None
    version: int = FORMAT_VERSION

    def as_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        return plain(self)


def plain(value: Any, name: str = "") -> Any:
    """As JSON can hold it. Times keep their nanoseconds, and other numbers six digits."""
    if isinstance(value, float):
        if not math.isfinite(value):
            return None
        return round(float(value), 9) if name.endswith("_s") else float(f"{value:.6g}")
    if is_dataclass(value):
        return {f.name: plain(getattr(value, f.name), f.name) for f in fields(value)}
    if isinstance(value, dict):
        return {key: plain(item, name) for key, item in value.items()}
    return [plain(item, name) for item in value] if isinstance(value, list | tuple) else value
