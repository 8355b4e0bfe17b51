"""What nodes tell each other beyond the standard sensor types: versioned JSON in a String.

A reader ignores keys that it does not know, so adding one needs no new version.
"""

from dataclasses import dataclass, field
from functools import cache
from typing import Any, Literal, NamedTuple, TypeVar, cast

from pydantic import ConfigDict, TypeAdapter

from packhunt.readings import ORIGIN, STOP, Pose, Twist

Side = Literal[0, 1, 2, 3]
Point = tuple[float, float]
Cell = tuple[int, int]
Intent = Literal["hunt", "stand_down", "charge", "hold"]
WATCHDOG_FRAME = "watchdog"
"""In the header of a zero that the watchdog sent."""


class Claim(NamedTuple):
    """A side of a prey, a dock, or nothing."""

    prey: str | None = None
    side: Side | None = None
    dock: int | None = None
    covering: bool = False
    """The side has a new owner, and is only guarded until that robot arrives."""


NO_CLAIM = Claim()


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
    intent: Intent = "hunt"
    claim: Claim = NO_CLAIM
    charge: float = 1.0
    charging: bool = False
    capability: float = 1.0
    stuck: bool = False
    emergency_stop: bool = False
    armed: bool = True
    parked: bool = False
    """It is waiting for someone to swap its battery."""

    @property
    def position_m(self) -> Point:
        assert self.pose is not None  # The roster's live reports all have one.
        return self.pose[:2]


@dataclass(slots=True)
class Orders(Message):
    """A supervisor to its own predator or prey, on `orders`, once a control period."""

    time_s: float
    task: Literal["wait", "go", "hunt", "flee"] = "wait"
    pose: Pose = ORIGIN
    target_m: Point = (0.0, 0.0)
    """Where to go, or where the prey is."""
    target_mps: Point = (0.0, 0.0)
    side: Side = 0
    exploration: float = 0.0
    """The chance with which a predator may try a random move."""
    predators_m: tuple[Point, ...] = ()
    """A predator's fellow hunters; for a prey, every predator."""
    nearby: tuple[tuple[float, float, float], ...] = ()
    """Robots and lidar returns to steer round: x, y and radius, in metres."""
    armed: bool = True
    """Legs hang limp without it."""
    being_placed: bool = False
    """Someone is standing the robots at their starts, which undoes a fall."""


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


@dataclass(slots=True)
class HuntState(Message):
    """The referee to everyone, on /hunt."""

    time_s: float
    number: int
    phase: Literal["placing", "running", "over"]
    loose: tuple[str, ...] = ()
    """The prey that are neither captured nor escaped."""
    captured: tuple[str, ...] = ()
    epoch_s: float | None = None
    """When the first hunt began."""
    starts_m: tuple[Point, ...] = ()
    """Where robots drive to their starts: this hunt's, in the scenario's order."""
    parked: tuple[str, ...] = ()
    """The robots that wait for a fresh battery."""
    arming: Arming | None = None
    """None in simulation."""


@dataclass(slots=True)
class Truth(Message):
    """To the referee, on /truth: from the simulator, or else as the robots report it.

    Counts run from the beginning of the run.
    """

    time_s: float
    placed_for: int
    """The hunt at whose starts the robots were last put."""
    poses: list[Pose]
    """In the scenario's order."""
    contacts: int
    gap_m: float
    stranded: int = 0
    """Robots whose battery has run flat."""
    fewest_charges: int = 0
    """Of any predator."""
    late_ticks: int = 0
    """Ticks that went ahead without some robot's command."""


@dataclass(slots=True)
class Experience(Message):
    """A predator to the others, on /experience: one move that it made, and what followed."""

    name: str
    me: Side
    side: Side
    move: Cell
    before: tuple[Cell, Cell, Cell, Cell, Cell]
    """The four predators' cells, then the prey's."""
    after: tuple[Cell, Cell, Cell, Cell, Cell]


M = TypeVar("M", bound=Message)


@cache
def _adapter(kind: type) -> TypeAdapter[Any]:
    return TypeAdapter(kind)


def encode(message: Message) -> str:
    return _adapter(cast(type, type(message))).dump_json(message).decode()


def decode(kind: type[M], text: str) -> M:
    """Raises ValueError on another version, a missing key or a number that is not finite."""
    return _adapter(cast(type, kind)).validate_json(text)
