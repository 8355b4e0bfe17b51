"""What a person should know of a bag, in plain words and in order of time."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from math import degrees, inf

import numpy as np

from packhunt.bags.analysis.figures import Finding, Override, Robot, Severity, Summary
from packhunt.bags.analysis.members import GOALS
from packhunt.bags.analysis.robots import Trace
from packhunt.bags.analysis.topics import SHUTDOWN_S, dropouts
from packhunt.bags.recording import Recording

# The safety filter's default clearance is 0.04 m, so it should never let this happen.
NEAR_MISS_M = 0.03
LOW_CHARGE = 0.15
OFTEN_SATURATED = 0.25
MIN_NOTED_STOP_S = 2.0
MIN_STALL_S = 1.0
# Robots count themselves cut off until the first hunt's start reaches them.
FIRST_WORD_S = 0.25
STEADY_KINDS = ("odometry", "pose", "scan", "battery", "truth")
MAX_LOG_LINES, MAX_LOG_LETTERS = 20, 300
OUTCOMES = {
    "captured": "the prey was captured",
    "escaped": "the prey escaped",
    "timeout": "time ran out",
    "not captured": "it ended without a capture",
    "unfinished": "the bag ends with the prey still loose",
    "fell": "the robot fell after",
    "stayed up": "the robot was still up after",
    "incomplete": "the bag holds only",
}


def findings(
    summary: Summary, traces: dict[str, Trace], recording: Recording, doubts: Iterable[Finding]
) -> list[Finding]:
    found = [*doubts, *_of_rounds(summary), *_of_truth(summary, traces, recording)]
    found += _of_closest(summary)
    for name, robot in summary.robots.items():
        found += [*_of_stops(name, robot, summary), *_of_health(name, robot, traces[name], summary)]
        found += [*_of_navigation(name, robot, summary), *traces[name].doubts]
    found += _of_topics(recording)
    return sorted(found, key=lambda finding: -1.0 if finding.time_s is None else finding.time_s)


def _of_rounds(summary: Summary) -> Iterator[Finding]:
    for hunt in summary.hunts:
        took = f"{'at least ' * hunt.joined_late}{hunt.duration_s:.1f} s"
        tally = f" ({hunt.prey_captured} of {hunt.prey} captured)" if hunt.prey > 1 else ""
        text = f"Hunt {hunt.number}: {OUTCOMES[hunt.outcome]} after {took}{tally}."
        severity: Severity = "note" if hunt.outcome == "captured" else "warning"
        yield Finding(hunt.start_s + hunt.duration_s, severity, None, text)
    for episode in summary.episodes:
        text = f"Episode {episode.number}: {OUTCOMES[episode.outcome]} {episode.duration_s:.1f} s."
        severity = "alarm" if episode.outcome == "fell" else "note"
        yield Finding(episode.start_s + episode.duration_s, severity, None, text)


def _of_truth(
    summary: Summary, traces: dict[str, Trace], recording: Recording
) -> Iterator[Finding]:
    if (truth := recording.only("truth")) is None:
        return
    gaps = {
        name: trace.series["gap_m"] for name, trace in traces.items() if "gap_m" in trace.series
    }
    for time_s in truth.time_s[1:][np.diff(truth["contacts"]) > 0].tolist():
        near = [name for name, gap_m in gaps.items() if gap_m.at(time_s) < NEAR_MISS_M]
        who = f", by {' and '.join(near)}" if near else ""
        yield Finding(time_s, "alarm", near[0] if near else None, f"A contact{who}.")
    for time_s in truth.time_s[1:][np.diff(truth["stranded"]) > 0].tolist():
        yield Finding(time_s, "alarm", None, "A robot's battery ran flat.")


def _of_closest(summary: Summary) -> list[Finding]:
    """The closest approach of all, and every robot's if that was a near miss."""
    robots = summary.robots.items()
    approaches = [(name, robot.closest) for name, robot in robots if robot.closest]
    returns = [(name, robot.nearest_return) for name, robot in robots if robot.nearest_return]
    if returns and not approaches:
        name, seen = min(returns, key=lambda pair: pair[1].distance_m)
        text = f"The nearest lidar return: {seen.distance_m:.3f} m from {name}'s lidar."
        return [Finding(seen.time_s, "note", name, text)]
    found, pairs = [], set[frozenset[str]]()
    for name, approach in sorted(approaches, key=lambda pair: pair[1].distance_m):
        near_miss = approach.between == "edges" and approach.distance_m < NEAR_MISS_M
        if (pair := frozenset((name, approach.to))) not in pairs and (near_miss or not pairs):
            pairs.add(pair)
            how = " between centres" if approach.between == "centres" else ""
            text = (
                f"{'A near miss' if near_miss else 'The closest approach'}: "
                f"{approach.distance_m:.3f} m{how}, from {name} to {approach.to}."
            )
            found.append(Finding(approach.time_s, "warning" if near_miss else "note", name, text))
    return found


def _of_stops(name: str, robot: Robot, summary: Summary) -> Iterator[Finding]:
    """Nodes that are starting or stopping, and robots that wait for a hunt, are no news."""
    played = summary.hunts or summary.episodes
    rounds = [(one.start_s, one.start_s + one.duration_s) for one in played]
    began_s = rounds[0][0] if rounds else 0.0
    ended_s = rounds[-1][1] if rounds and rounds[-1][1] > summary.duration_s - SHUTDOWN_S else inf
    told: dict[str, list[tuple[float, float]]] = defaultdict(list)
    for stop in robot.stops:
        end_s = stop.start_s + stop.duration_s
        urgent = stop.cause == "overridden" or (
            stop.cause == "stalled" and stop.duration_s >= MIN_STALL_S
        )
        noted = stop.duration_s >= MIN_NOTED_STOP_S and (
            not rounds or any(a <= stop.start_s < b - MIN_NOTED_STOP_S for a, b in rounds)
        )
        during = end_s > began_s + MIN_STALL_S * bool(rounds) and stop.start_s < ended_s
        if during and (urgent or noted):
            told[stop.reason].append((stop.start_s, end_s))
            text = f"{name} stood still for {stop.duration_s:.1f} s: {stop.reason}."
            yield Finding(stop.start_s, "warning" if urgent else "note", name, text)
    alike: dict[str, list[Override]] = defaultdict(list)
    for override in robot.overrides:
        start_s, end_s = override.start_s, override.start_s + override.duration_s
        is_told = any(a < end_s and start_s < b for a, b in told[override.reason])
        # A robot that is stood at its next start feels the jump before it is told of it.
        between = rounds and not any(a < end_s and start_s < b for a, b in rounds)
        if is_told or (between and override.duration_s < FIRST_WORD_S):
            continue
        if end_s > began_s + FIRST_WORD_S * bool(rounds) and start_s < ended_s:
            alike[override.reason].append(override)
    for reason, group in alike.items():
        total_s = sum(one.start_s + one.duration_s - max(one.start_s, began_s) for one in group)
        often = f"{len(group)} times from here on, " if len(group) > 1 else ""
        text = f"{name} was overridden {often}for {total_s:.2f} s: {reason}."
        routine = reason.startswith(("held back", "slowed"))
        yield Finding(max(group[0].start_s, began_s), "note" if routine else "warning", name, text)


def _of_health(name: str, robot: Robot, trace: Trace, summary: Summary) -> Iterator[Finding]:
    charge = trace.series.get("charge")
    # Drivers that do not measure the charge often send zero.
    if charge and charge.values.any() and (low := charge.values < LOW_CHARGE).any():
        text = f"{name}'s battery was under {LOW_CHARGE:.0%}; its lowest {charge.values.min():.0%}."
        yield Finding(float(charge.time_s[low.argmax()]), "warning", name, text)
    if robot.jumps_s and not summary.episodes:
        often = f" {len(robot.jumps_s)} times from here on" if len(robot.jumps_s) > 1 else ""
        text = f"{name}'s position jumped{often}, which is left out of its path."
        yield Finding(robot.jumps_s[0], "warning", name, text)
    for joint in robot.joints:
        if (share := joint.saturated_share or 0.0) >= OFTEN_SATURATED:
            text = f"{name}'s {joint.name} was at its torque limit {share:.0%} of the time."
            yield Finding(None, "warning", name, text)


def _of_navigation(name: str, robot: Robot, summary: Summary) -> Iterator[Finding]:
    for goal in robot.goals:
        where = " at ({:.2f}, {:.2f})".format(*goal.at_m) if goal.at_m else ""
        arrived = goal.outcome in ("succeeded", "reached")
        left = f", {goal.left_m:.2f} m from it" if goal.left_m is not None and not arrived else ""
        ending = f"{goal.outcome} after {goal.duration_s:.1f} s{left}"
        text = f"{name}'s goal {goal.number}{where}: {ending}."
        failed = goal.outcome in ("aborted", "not reached")
        yield Finding(goal.start_s + goal.duration_s, "warning" if failed else "note", name, text)
    # Between hunts, robots are stood at their starts.
    if robot.localisation_jumps and not summary.hunts:
        jump, count = (
            max(robot.localisation_jumps, key=lambda j: j.distance_m),
            len(robot.localisation_jumps),
        )
        often = f", the largest of {count} jumps" if count > 1 else ""
        text = (
            f"{name}'s localisation jumped {jump.distance_m:.2f} m and "
            f"{abs(degrees(jump.turn_rad)):.0f} degrees{often}."
        )
        yield Finding(jump.time_s, "warning", name, text)


def _of_topics(recording: Recording) -> Iterator[Finding]:
    for topic in recording.topics:
        # AMCL speaks only while its robot moves, and a goal is sent once.
        steady = topic.kind in STEADY_KINDS and not topic.name.endswith(("amcl_pose", *GOALS))
        if steady and (gaps := dropouts(topic, recording.duration_s)):
            start_s, length_s = max(gaps, key=lambda gap: gap[1])
            often = f", the longest of {len(gaps)} dropouts" if len(gaps) > 1 else ""
            for_good = ", until the end" if start_s == topic.time_s[-1] else ""
            text = f"{topic.name} was silent for {length_s:.1f} s{for_good}{often}."
            yield Finding(start_s, "warning", None, text)
        if topic.kind == "log" and topic.undecodable:
            text = f"{topic.undecodable} messages on {topic.name} cannot be decoded."
            yield Finding(None, "note", None, text)
    for topic in recording.of_kind("log"):
        said, firsts, counts = np.unique(topic["said"], return_index=True, return_counts=True)
        for n in [n for n in firsts.argsort() if said[n] >= 0][:MAX_LOG_LINES]:
            often = f" {counts[n]} times" if counts[n] > 1 else ""
            text = f"Logged{often} by {recording.words[said[n]][:MAX_LOG_LETTERS]}"
            yield Finding(float(topic.time_s[firsts[n]]), "warning", None, text)
