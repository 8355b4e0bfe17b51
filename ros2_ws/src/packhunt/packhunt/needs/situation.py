"""What a feature may look at: the robot's own perception, and what its teammates sent."""

from dataclasses import dataclass
from typing import Any

from packhunt.core.messages import Report
from packhunt.safety.filter import Verdict
from packhunt.senses.senses import Senses


@dataclass(slots=True)
class Situation:
    name: str
    now_s: float
    senses: Senses
    team: list[Report | None]
    """Every robot's last report, in the fleet's order; None where it has fallen silent."""
    verdict: Verdict
    """The filter's last."""
    stale: str | None
    """Why an input cannot be used."""
    refusal: str | None
    """Why a robot that needs arming has no leave to move."""
    unplaced: str
    """A robot that may be anywhere, and that its lidar could not show."""
    emergency_stop: bool
    outside_fence: bool
    stuck: bool
    cut_off: bool
    """It does not hear those whom its mission needs."""
    energy_need: float
    """0.5 when it is time to leave for a dock, 0.25 when there is charge enough to resume."""
    mission: Any
