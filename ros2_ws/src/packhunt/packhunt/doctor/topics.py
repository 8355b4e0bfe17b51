"""Whether a topic is there, of the right type, and quick enough."""

import difflib
import math
from collections.abc import Collection
from itertools import pairwise

from packhunt.doctor.findings import Finding, Sight

OURS = ("supervisor", "watchdog")


def check_input(
    sight: Sight, robot: str, key: str, topic: str, types: Collection[str], timeout_s: float
) -> Finding:
    """`key` is the scenario's name for it."""
    seen, wanted = sight.topics[topic], " or ".join(types)
    if not seen.publishers:
        return Finding(
            robot, key, f"nothing publishes {topic}", _elsewhere(sight, key, topic, types)
        )
    if wrong := {end.type for end in seen.publishers} - set(types):
        return Finding(robot, key, f"{topic} is a {min(wrong)}", f"name a topic of type {wanted}")
    if len(names := [end.node for end in seen.publishers]) > 1:
        fix = "stop all but one, or give each robot a namespace of its own"
        return Finding(robot, key, f"{topic} has {len(names)} publishers: {', '.join(names)}", fix)
    if not seen.arrivals_s:
        fix = f"see that {names[0]} has its device or its body in view, and that UDP gets through"
        return Finding(robot, key, f"{topic} is offered, but nothing arrives", fix)
    gap_s = max(b - a for a, b in pairwise([*seen.arrivals_s, sight.listened_s]))
    rate_hz = len(seen.arrivals_s) / sight.listened_s
    qos = "reliable" if seen.publishers[0].reliable else "best effort"
    found = f"{topic}, {qos}"
    if math.isfinite(timeout_s):
        found += f", {rate_hz:.0f} Hz, longest gap {gap_s:.2f} s"
    fix = f"the robot stops in any gap over {timeout_s:g} s; raise the rate, or that timeout"
    return Finding(robot, key, found, fix if gap_s > timeout_s else "")


def check_output(sight: Sight, robot: str, key: str, topic: str, types: Collection[str]) -> Finding:
    seen = sight.topics[topic]
    if rivals := [end.node for end in seen.publishers if end.node not in OURS]:
        found = f"{rivals[0]} publishes on {topic} too"
        return Finding(robot, key, found, "stop it: its commands go round the supervisor")
    if not seen.subscribers:
        return Finding(
            robot, key, f"nothing listens on {topic}", _elsewhere(sight, key, topic, types)
        )
    kinds = sorted({end.type for end in seen.subscribers})
    found = f"{seen.subscribers[0].node} takes {' and '.join(kinds)} on {topic}"
    if len(kinds) > 1 or kinds[0] not in types:
        return Finding(robot, key, found, f"it would be sent {' or '.join(types)}; make them agree")
    if any(end.latched for end in seen.subscribers):
        fix = "make it volatile: commands are never latched, so it would hear none"
        return Finding(robot, key, f"{found}, with transient-local QoS", fix)
    return Finding(robot, key, found)


def _elsewhere(sight: Sight, key: str, topic: str, types: Collection[str]) -> str:
    alike = [
        name
        for name, kinds in sight.offered.items()
        if name not in sight.topics and set(kinds) & set(types) and not name.endswith("_wanted")
    ]
    if close := difflib.get_close_matches(topic, alike, n=1, cutoff=0.0):
        return (
            f"start its node in the robot's namespace, or set `{key}` to {close[0]} if it is that"
        )
    return "start its node, in the robot's namespace and in this ROS_DOMAIN_ID"
