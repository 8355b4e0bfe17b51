"""What the doctor saw on the graph, and what it reports."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from packhunt.core.messages import Message
from packhunt.core.transforms import Transforms


class End(NamedTuple):
    """A publisher or a subscriber."""

    node: str
    type: str
    """Without its package."""
    reliable: bool
    latched: bool


@dataclass
class Seen:
    """One topic, over a few seconds."""

    publishers: list[End] = field(default_factory=list)
    subscribers: list[End] = field(default_factory=list)
    arrivals_s: list[float] = field(default_factory=list)
    frame: str = ""
    child: str = ""
    behind_s: float = 0.0
    """How far the last stamp lay behind this computer's wall clock."""
    value: Any = None
    """The last message, as one of the plain types."""


@dataclass
class Sight:
    topics: dict[str, Seen]
    """Those that the scenario names."""
    offered: dict[str, list[str]]
    """Every topic on the graph, with its types."""
    listened_s: float
    controller_joints: list[str] | None = None
    statics: defaultdict[str, Transforms] = field(default_factory=lambda: defaultdict(Transforms))
    """By robot."""
    create3s: dict[str, tuple[str, dict[str, Any]]] = field(default_factory=dict)
    """By robot: its `motion_control` node, and that's parameters."""
    poses: dict[str, str] = field(default_factory=dict)
    """By robot: where among `topics` its pose is, if not under its pose topic."""


@dataclass(frozen=True)
class Finding:
    robot: str
    subject: str
    found: str
    fix: str = ""
    """Empty if all is well."""


@dataclass(slots=True)
class Checkup(Message):
    findings: list[Finding]

    @property
    def ok(self) -> bool:
        return not any(finding.fix for finding in self.findings)

    def __str__(self) -> str:
        lines = [
            f"{'FAIL' if f.fix else 'ok':5}{f.robot} {f.subject}: {f.found}"
            + (f"\n       fix: {f.fix}" if f.fix else "")
            for f in self.findings
        ]
        count = sum(bool(finding.fix) for finding in self.findings)
        lines.append(f"{count} to fix." if count else "Nothing to fix.")
        return "".join(c if c.isprintable() or c == "\n" else "?" for c in "\n".join(lines))
