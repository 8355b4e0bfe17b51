"""What robots tell each other beyond the standard sensor types: versioned JSON in a String.

A reader ignores keys that it does not know, so adding one needs no new version.
"""

from dataclasses import dataclass, field
from functools import cache
from typing import Annotated, Any, Literal, NamedTuple, TypeVar, cast

from pydantic import ConfigDict, Field, TypeAdapter

from packhunt.readings import STOP, Point, Pose, Twist

Intent = Literal["hunt", "stand_down", "charge", "hold"]
WORK: Intent = "hunt"
"""Version 1's word for being fit for the mission."""
WATCHDOG_FRAME = "watchdog"
"""In the header of a zero that the watchdog sent."""


class Claim(NamedTuple):
    """A role at one of the mission's targets, a dock, or nothing."""

    target: str | None = None
    role: int | None = None
    dock: int | None = None
    covering: bool = False
    """The role has a new owner, and is only kept up until that robot arrives."""


NO_CLAIM = Claim()


class Sighting(NamedTuple):
    """Where a teammate was last known to be."""

    name: str
    at_m: Point
    other_m: Point | None
    doubt_m: float
    age_s: float


class Seen(NamedTuple):
    """Something of a robot's size that a lidar follows, and that is no teammate."""

    at_m: Point
    velocity_mps: Point
    doubt_m: float
    """A standard deviation."""
    age_s: float
    moved: bool


class Shades(NamedTuple):
    """Squares of the floor, by rows from the lowest, each with a digit from 0 to 9."""

    corner_m: Point
    side_m: Annotated[float, Field(gt=0)]
    columns: Annotated[int, Field(gt=0)]
    levels: Annotated[str, Field(pattern=r"^[0-9]*$", max_length=20_000)]


class Search(NamedTuple):
    """From a robot whose mission has something to find."""

    seen: tuple[Seen, ...] = ()
    goal_m: Point | None = None
    """Where it takes that to be, or else is going to look."""
    belief: Shades | None = None
    """For people. One robot sends its own, once a second."""


@dataclass(slots=True, kw_only=True)
class Message:
    __pydantic_config__ = ConfigDict(allow_inf_nan=False)
    version: Literal[1] = 1


@dataclass(slots=True)
class Report(Message):
    """A supervisor to the whole team, on /team."""

    name: str
    time_s: float
    state: Literal["stopped", "ready"]
    pose: Pose | None = None
    """In the shared frame, as of `time_s`."""
    pose_doubted: bool = False
    twist: Twist = STOP
    needs: dict[str, float] = field(default_factory=dict)
    """For each level, how pressing its need is, from 0 to 1."""
    ruling: str = "none"
    reason: str = ""
    intent: Intent = WORK
    claim: Claim = NO_CLAIM
    charge: float = 1.0
    charging: bool = False
    capability: float = 1.0
    stuck: bool = False
    emergency_stop: bool = False
    armed: bool = True
    parked: bool = False
    """It is waiting for someone to swap its battery."""
    other_m: Point | None = None
    """Where it is instead, if `pose` is false."""
    doubt_m: float = 0.0
    """How far it may be from both, beyond their noise."""
    missing: tuple[str, ...] = ()
    """The teammates that it does not hear."""
    relayed: tuple[Sighting, ...] = ()
    """Of those that others do not hear."""
    barred_docks: tuple[int, ...] = ()
    """It has no way to these."""
    way_m: tuple[Point, ...] = ()
    """The start of its route, while it is held up and asks others to clear that."""
    yields_to: str = ""
    cornered: bool = False
    """It can give way only by getting out first."""
    choice: tuple[int, int, int] | None = None
    """What its mission last chose: a count, the state, and the action."""
    search: Search | None = None
    told_s: float | None = None
    """The stamp of the last word that its mission had from outside, or -1. A replay needs it."""

    @property
    def position_m(self) -> Point:
        assert self.pose is not None  # Live reports all have one.
        return self.pose[:2]


@dataclass(frozen=True)
class Arming:
    """What the operator of a real floor last asked for."""

    count: int = 0
    """Of requests. A robot arms only when it hears this change."""
    share: float = 0.0
    """Of top speed, or of torque; 0 is disarmed."""
    on_marks: bool = False
    """With this request, each robot stood on its mark."""
    paused: bool = False
    fingerprint: str = ""
    """Of the station's scenario."""
    station: str = ""
    """New each time that one starts."""


M = TypeVar("M", bound=Message)


@cache
def _adapter(kind: type) -> TypeAdapter[Any]:
    return TypeAdapter(kind)


def encode(message: Message) -> str:
    return _adapter(cast(type, type(message))).dump_json(message).decode()


def decode(kind: type[M], text: str) -> M:
    """Raises ValueError on another version, a missing key or a number that is not finite."""
    return _adapter(cast(type, kind)).validate_json(text)
