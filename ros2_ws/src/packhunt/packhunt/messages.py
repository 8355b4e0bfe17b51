"""The JSON messages of a hunt. Those that any team has are in `core/messages.py`."""

from dataclasses import dataclass, field, replace
from typing import Annotated, Any, Literal, get_args

import numpy as np
from pydantic import Field, GetPydanticSchema, PlainSerializer
from pydantic_core.core_schema import no_info_after_validator_function as then

from packhunt.core.messages import Arming, Message, Report
from packhunt.readings import ORIGIN, Floats, Point, Pose

Side = Literal[0, 1, 2, 3]
Cell = tuple[int, int]


def _as_discs(_: Any, schema_of: Any) -> Any:
    rows = schema_of(list[tuple[float, float, float]])
    return then(lambda discs: np.array(discs, float).reshape(-1, 3), rows)


Discs = Annotated[Floats, GetPydanticSchema(_as_discs), PlainSerializer(np.ndarray.tolist)]
"""Rows of x, y and radius, in metres."""
NO_DISCS = np.zeros((0, 3))


@dataclass(slots=True)
class Goal(Message):
    """A supervisor to its own predator or prey, on `orders`, once a control period."""

    time_s: float
    task: Literal["wait", "go", "hunt", "flee"] = "wait"
    pose: Pose = ORIGIN
    target_m: Point = (0.0, 0.0)
    """Where to go, or where the prey is."""
    target_mps: Point = (0.0, 0.0)
    side: Annotated[int, Field(ge=0, lt=len(get_args(Side)))] = 0
    exploration: float = 0.0
    """The chance with which a predator may try a random move."""
    predators_m: tuple[Point, ...] = ()
    """A predator's fellow hunters; for a prey, every predator."""
    nearby: Discs = field(default_factory=lambda: NO_DISCS)
    """Robots and lidar returns to steer round."""
    armed: bool = True
    """Legs hang limp without it."""
    being_placed: bool = False
    """Someone is standing the robots at their starts, which undoes a fall."""
    via_m: Point | None = None
    """Where a hunt or a flight goes by routes: the next point of its own."""
    rays: tuple[float, ...] = ()
    """For a policy from outside: its lidar's, as shares of the range."""


# The grid game's, whose package takes longer to import than a short bag does to read.
Outcome = Literal["captured", "escaped", "timeout"]


@dataclass(frozen=True)
class Score:
    """As a hunt ended."""

    number: int
    outcome: Outcome
    duration_s: float
    tally: dict[Outcome, int]
    """Of that hunt and all before it."""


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
    starts_m: tuple[Point | None, ...] = ()
    """Where robots drive to their starts: this hunt's, in the scenario's order."""
    parked: tuple[str, ...] = ()
    """The robots that wait for a fresh battery."""
    arming: Arming | None = None
    """None in simulation."""
    placed_at: tuple[Pose | None, ...] = ()
    """While they are being placed: where each robot is stood."""
    clock_s: float = 0.0
    """How long this hunt has run, less any emergency stop of the whole pack."""
    score: Score | None = None
    """Of the last hunt to have ended."""

    def without(self, robot: int) -> "HuntState":
        """With nothing of where that one is."""
        if not (self.starts_m or self.placed_at):
            return self
        starts_m, placed_at = (
            tuple([None if index == robot else one for index, one in enumerate(places)])
            for places in (self.starts_m, self.placed_at)
        )
        return replace(self, starts_m=starts_m, placed_at=placed_at)  # type: ignore[arg-type]


@dataclass(frozen=True)
class Incident:
    """A breach of the safety promise."""

    kind: Literal["contact", "stranded", "fence"]
    time_s: float
    robot: str
    other: str = ""
    """What it touched."""
    why: str = ""
    """What those in it last reported."""

    def __str__(self) -> str:
        what = {
            "contact": f"touched {self.other}",
            "stranded": "ran flat",
            "fence": "left the geofence",
        }
        return f"{self.robot} {what[self.kind]} at {self.time_s:.1f} s" + f" ({self.why})" * bool(
            self.why
        )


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
    incidents: tuple[Incident, ...] = ()
    """Those since the last message."""
    hidden: bool = False
    """The prey's pose is from the predators' tracks, and it is out of their sight."""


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


ON_TOPIC: dict[str, type[Message]] = {
    "/team": Report,
    "/hunt": HuntState,
    "/team_prey": Report,
    "/hunt_prey": HuntState,
    "/truth": Truth,
    "/experience": Experience,
    "orders": Goal,
}
