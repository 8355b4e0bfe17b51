"""What the node that judges a run tells `packhunt run`, one JSON line at a time."""

from dataclasses import dataclass, field

from packhunt.core.messages import Message, Report
from packhunt.hunt.results import HuntResult
from packhunt.legs.results import EpisodeResult


@dataclass(slots=True)
class Event(Message):
    status: str
    sim_s: float
    wall_s: float
    """Both count from the start of the first hunt."""
    result: HuntResult | EpisodeResult | None = None
    reports: list[Report] = field(default_factory=list)
