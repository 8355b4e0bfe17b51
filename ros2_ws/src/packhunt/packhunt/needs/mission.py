"""What a supervisor serves. This one is no mission at all: someone else commands the robot."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from packhunt.core.inputs import Inputs
from packhunt.core.messages import NO_CLAIM, Intent, Search
from packhunt.needs.hierarchy import Feature, Ruling
from packhunt.team.neighbours import Team

if TYPE_CHECKING:
    from packhunt.needs.supervisor import Supervisor


class Mission:
    features: Sequence[Feature] = ()
    """Its own, of the teaming and learning levels."""
    supervisor: "Supervisor"
    always_commands = False
    """So silence on `cmd_vel_wanted` is a fault, and not just a robot at rest."""

    def __init__(self) -> None:
        self.inputs: Inputs = {}
        self.claim = NO_CLAIM
        self.choice: tuple[int, int, int] | None = None
        self.search: Search | None = None
        self.told_s: float | None = None
        self.stuck = False
        self.held_by = ""
        """Why the robot must stay where it is, whatever it is commanded."""
        self.parked = False
        """It is waiting for someone to swap its battery."""

    def is_cut_off(self, team: Team, now_s: float) -> bool:
        """From those whom it cannot work without."""
        return False

    def work(self, ruling: Ruling, intent: Intent, team: Team, now_s: float) -> str:
        """Called once a tick, after the needs have ruled. Returns its task in words."""
        if ruling.action == "stop":
            return "stopped"
        if silent := self.supervisor.wanted.fault(now_s):
            return f"idle ({silent})"
        return "driving"
