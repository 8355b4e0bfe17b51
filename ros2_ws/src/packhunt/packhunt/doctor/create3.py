"""The parameters of a Create 3's `motion_control`, which a TurtleBot 4 has too."""

from collections.abc import Iterator, Mapping
from typing import Any

from packhunt.doctor.findings import Finding

NODE = "motion_control"
# Those that drive it, whatever it is commanded.
MOVING = ("BUMP", "CLIFF", "PANIC", "STUCK", "VIRTUAL_WALL", "WHEEL_DROP")
PARAMETERS = ["safety_override", "reflexes_enabled", *(f"reflexes.REFLEX_{n}" for n in MOVING)]


def check_create3(robot: str, node: str, values: Mapping[str, Any]) -> Iterator[Finding]:
    if (override := values.get("safety_override")) == "none":
        fix = (
            f"hunters reverse; on a floor with no drop, set {node}'s safety_override to backup_only"
        )
        yield Finding(robot, "create3", "it will not back up by more than a few centimetres", fix)
    elif override:
        yield Finding(robot, "create3", f"safety_override is {override}")
    on = [n.lower() for n in MOVING if values.get(f"reflexes.REFLEX_{n}")]
    if on and values.get("reflexes_enabled"):
        yield Finding(robot, "reflexes", f"these can move it past its supervisor: {', '.join(on)}")
