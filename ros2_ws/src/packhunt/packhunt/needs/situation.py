"""What a feature may look at: the robot's own perception, and what its teammates sent."""

from dataclasses import dataclass

from packhunt.messages import Report
from packhunt.needs.safety import Verdict
from packhunt.needs.senses import Senses


@dataclass(slots=True)
class Situation:
    name: str
    now_s: float
    senses: Senses
    team: list[Report | None]
    """Every robot's last report, in the scenario's order; None where it has fallen silent."""
    verdict: Verdict
    """The filter's last."""
    stale: str | None
    """Why an input cannot be used."""
    emergency_stop: bool
    outside_fence: bool
    stuck: bool
    cut_off: bool
    """It hears no teammate, or no referee."""
    energy_need: float
    """0.5 when it is time to leave for a dock, 0.25 when there is charge enough to resume."""
    pack_shortfall: float
    """1 while its pack lacks a hunter, or another robot claims its side."""
    exploration: float
    """What the scenario's schedule allows in this hunt."""
    refusal: str | None = None
    """Why a real robot has no leave to move."""
