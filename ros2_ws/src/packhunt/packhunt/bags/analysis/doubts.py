"""Findings about the recording itself: its clock, and what in it could not be taken as sent."""

from collections import Counter
from collections.abc import Iterator

from packhunt.bags.analysis.estimates import Estimate, stamp_step
from packhunt.bags.analysis.figures import Finding
from packhunt.bags.analysis.members import Member
from packhunt.bags.recording import Recording

STEPS = {
    "back": "The recorder's clock was set back {} here. Times from here on have that added.",
    "back, then sorted": (
        "The recorder's clock was set back {} here, and the bag has since been sorted by time. "
        "Positions are put back in order, but other messages within that time of here may not be."
    ),
    "forward": (
        "The recorder's clock jumped {} ahead here, or a simulation was paused. "
        "That time is left out."
    ),
    "unset": "The recorder's clock started unset, and jumped {} here. That time is left out.",
    "silence": (
        "Nothing was recorded for {}. The bag cannot tell a pause from a clock that was set "
        "ahead, so mean speeds leave that time out."
    ),
}
OFF_PACE = 0.05
DISAGREEMENT, DISAGREEMENT_M = 0.2, 0.3
MAX_NAMED_TYPES = 5


def doubts(
    members: list[Member], estimates: list[Estimate], recording: Recording
) -> Iterator[Finding]:
    for step in recording.steps:
        size_s = step.size_ns / 1e9
        size = f"{size_s / 86_400:,.0f} days" if size_s > 200_000 else f"{size_s:.1f} s"
        at_s = min(max((step.at_ns - recording.start_ns) / 1e9, 0.0), recording.duration_s)
        yield Finding(at_s, "warning", None, STEPS[step.cause].format(size))
    owners = {id(one): member.name for member in members for one in member.estimates}
    for one in estimates:
        yield from _of_estimate(one, owners.get(id(one)), bool(recording.steps))
    for name, count in Counter(one.topic.name for one in estimates if not one.is_from_tf).items():
        if count > 1:
            text = f"{name} has {count} publishers or bodies, which their frames tell apart."
            yield Finding(None, "warning", None, text)
    for member in members:
        yield from _of_member(member)
    paces = [one.path.pace for one in estimates if one.path and abs(one.path.pace - 1) > OFF_PACE]
    if paces:
        text = (
            f"The robots' clock ran at {paces[0]:.2f} times the recorder's. Speeds are by theirs."
        )
        yield Finding(None, "note", None, text)


def _of_estimate(one: Estimate, robot: str | None, clock_stepped: bool) -> Iterator[Finding]:
    if one.rivalry:
        text = (
            f"{one.label} goes to and fro between positions {one.rivalry[1]:.2f} m apart, as with "
            "several publishers. The bag cannot tell which is right, so it gives no path."
        )
        yield Finding(one.rivalry[0], "warning", robot, text)
    if one.lost_share:
        share = f"{one.lost_share:.1%}" if one.lost_share >= 0.001 else "under 0.1%"
        text = f"{one.label} had lost its body in {share} of its messages, which are left out."
        yield Finding(one.lost_at_s, "warning", robot, text)
    if one.strays_s:
        text = (
            f"{one.label} leapt away and back in {len(one.strays_s)} messages, which are left out."
        )
        yield Finding(one.strays_s[0], "warning", robot, text)
    if one.path and not clock_stepped and (step := stamp_step(one.topic)):
        text = f"The clock that stamps {one.label} stepped {step[1]:+.1f} s. Log times are used."
        yield Finding(step[0], "warning", robot, text)


def _of_member(member: Member) -> Iterator[Finding]:
    used = member.best("odometry") or member.best("pose")
    # packhunt's own robots are carried between hunts, which their odometry does not see.
    if member.facts or not (used and used.path and used.track):
        return
    for other in member.estimates:
        if other.path and other.track:
            lengths_m = used.path.length_m, other.path.length_m
            spans_s = [t.time_s[-1] - t.time_s[0] for t in (used.track, other.track)]
            apart_m = max(lengths_m) - min(lengths_m)
            if (
                apart_m > max(DISAGREEMENT * max(lengths_m), DISAGREEMENT_M)
                and spans_s[1] > 0.9 * spans_s[0]
            ):
                text = (
                    f"{member.name}'s estimates disagree: {lengths_m[0]:.2f} m by {used.label}, "
                    f"which is used, and {lengths_m[1]:.2f} m by {other.label}."
                )
                yield Finding(None, "warning", member.name, text)


def why_no_robot(recording: Recording) -> str:
    if not (heard := [topic for topic in recording.topics if len(topic.all_s)]):
        return "the bag has no messages"
    if broken := [topic.name for topic in heard if topic.undecodable and topic.kind != "log"]:
        return f"{broken[0]} cannot be decoded"
    if recording.links:
        return "no frame on /tf moves in a fixed one, as base_link does in odom"
    types = sorted({topic.type for topic in heard})
    named = ", ".join(types[:MAX_NAMED_TYPES]) + " and others" * (len(types) > MAX_NAMED_TYPES)
    return f"the bag has no odometry, pose, /tf, command, scan, battery or joints, only {named}"
