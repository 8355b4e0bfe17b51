"""What came of one hunt, and of many."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

from falcon_pkg.game import Outcome
from packhunt.core.messages import Search
from packhunt.messages import Incident
from packhunt.readings import Pose

MOST_TOLD = 10


@dataclass
class HuntResult:
    number: int
    outcome: Outcome = "timeout"
    duration_s: float = 0.0
    contacts: int = 0
    min_gap_m: float = math.inf
    """Between the circles that hold the robots, and from those to walls and obstacles."""
    prey: int = 1
    prey_captured: int = 0
    """The hunt is a capture only if this is all of them."""
    stranded: int = 0
    fewest_charges: int = 0
    """These two count from the start of the run."""
    late_ticks: int = 0
    fence_breaches: int = 0
    incidents: list[Incident] = field(default_factory=list)
    """The first few."""
    track: list[tuple[float, list[Pose]]] = field(default_factory=list)
    """Seconds into the hunt, and every robot's true pose."""
    searches: list[Search] = field(default_factory=list)
    """Where the prey is hidden, for each of those: all that the pack saw, and its belief."""

    def __str__(self) -> str:
        return "".join(f"UNSAFE: {incident}.\n" for incident in self.incidents) + (
            f"hunt {self.number + 1}: {self.outcome} after {self.duration_s:.1f} s, "
            f"{self.contacts} contacts, closest gap {self.min_gap_m:.3f} m"
        )


@dataclass(frozen=True)
class Summary:
    hunts: int
    captured: int
    escaped: int
    timed_out: int
    contacts: int
    stranded: int
    """Robots whose battery ran flat."""
    fewest_charges: int
    prey: int
    prey_captured: int
    min_gap_m: float | None
    mean_capture_s: float | None
    late_ticks: int
    sim_seconds: float
    wall_seconds: float
    fence_breaches: int = 0
    incidents: tuple[str, ...] = ()
    """The first few, in words."""

    @classmethod
    def of(cls, results: Sequence[HuntResult], sim_s: float, wall_s: float) -> "Summary":
        outcomes = [result.outcome for result in results]
        captures_s = [result.duration_s for result in results if result.outcome == "captured"]
        return cls(
            hunts=len(results),
            captured=len(captures_s),
            escaped=outcomes.count("escaped"),
            timed_out=outcomes.count("timeout"),
            contacts=sum(result.contacts for result in results),
            stranded=results[-1].stranded if results else 0,
            fewest_charges=results[-1].fewest_charges if results else 0,
            prey=sum(result.prey for result in results),
            prey_captured=sum(result.prey_captured for result in results),
            min_gap_m=min((round(result.min_gap_m, 4) for result in results), default=None),
            mean_capture_s=round(sum(captures_s) / len(captures_s), 2) if captures_s else None,
            late_ticks=sum(result.late_ticks for result in results),
            sim_seconds=round(sim_s, 2),
            wall_seconds=round(wall_s, 2),
            fence_breaches=sum(result.fence_breaches for result in results),
            incidents=tuple(
                f"in hunt {r.number + 1}, {one}" for r in results for one in r.incidents
            )[:MOST_TOLD],
        )

    @property
    def unsafe(self) -> bool:
        return bool(self.contacts or self.stranded or self.fence_breaches)

    def __str__(self) -> str:
        mean = "" if self.mean_capture_s is None else f", in {self.mean_capture_s} s on average"
        gap = "" if self.min_gap_m is None else f", closest gap {self.min_gap_m:.3f} m"
        late = f", {self.late_ticks} ticks without a command" if self.late_ticks else ""
        prey = f" {self.prey_captured} of {self.prey} prey." if self.prey > self.hunts else ""
        charges = f" At least {self.fewest_charges} charges each." if self.fewest_charges else ""
        return "".join(f"UNSAFE: {incident}.\n" for incident in self.incidents) + (
            f"Captured {self.captured} of {self.hunts}{mean} "
            f"({self.escaped} escaped, {self.timed_out} timed out).{prey}\n"
            f"Safety: {self.contacts} contacts{gap}, {self.stranded} stranded{late}.{charges}\n"
            f"{self.sim_seconds:.0f} s of the robots' time took {self.wall_seconds:.1f} s."
        )
