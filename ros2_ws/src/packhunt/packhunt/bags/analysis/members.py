"""Which robots a bag holds, and which topic serves each for what.

Topics are found by type. Names only group them into robots, and choose among several of a type.
"""

import re
from collections import defaultdict
from dataclasses import dataclass, field

import numpy as np

from packhunt.bags.analysis.series import thinned
from packhunt.bags.manifest import ArenaFacts, RobotFacts
from packhunt.bags.recording import Recording, Topic
from packhunt.core.errors import InputError

MAX_ROBOTS = 1000
UNNAMED = "robot"
# Namespaces that are a part of a robot, as in /tb1/diff_drive_controller/odom.
PART = re.compile(r"odom(etry)?|wheels?|ekf|amcl|mobile_base|.*_controller|.*_driver")
# Poses that are not where a robot is.
NOT_A_PLACE = re.compile(r"goal|initial|target|setpoint|waypoint|clicked")
USUAL_NAMES = ("odom", "pose", "cmd_vel", "battery_state", "scan", "effort")
WANTED = {"cmd_vel_wanted": "wanted", "effort_wanted": "wanted efforts"}
# What a run that was recorded without a manifest is taken to have had.
DEFAULT_TYPE = "burger"
DEFAULT_ARENA = ArenaFacts((16, 16), 0.5)

Segments = tuple[str, ...]


@dataclass
class Member:
    name: str
    facts: RobotFacts | None = None
    sources: dict[str, Topic] = field(default_factory=dict)
    """By kind, and "wanted" and "wanted efforts" for what a supervisor was asked."""


def find_robots(recording: Recording) -> list[Member]:
    """Those of a packhunt run come first, in the order of the poses on /truth."""
    members: dict[Segments, Member] = {
        (facts.name,): Member(facts.name, facts) for facts in _known_robots(recording)
    }
    candidates: dict[tuple[Segments, str], list[tuple[Topic, bool]]] = defaultdict(list)
    renamed = {
        outside: f"/{member.name}/{ours}"
        for member in members.values()
        if member.facts
        for ours, outside in member.facts.topics.items()
    }
    for kind in ("odometry", "pose", "command", "battery", "scan", "joints", "needs"):
        for topic in recording.of_kind(kind):
            segments = tuple(renamed.get(topic.name, topic.name).strip("/").split("/"))
            if kind == "pose" and NOT_A_PLACE.search(segments[-1]):
                continue
            space = _owner(segments, kind, list(members))
            members.setdefault(space, Member("/".join(space) or UNNAMED))
            use, usual = WANTED.get(segments[-1], kind), segments[-1] in USUAL_NAMES
            candidates[space, use].append((topic, usual))
            if len(members) > MAX_ROBOTS:
                raise InputError(f"the bag has over {MAX_ROBOTS} robots; filter its topics first")
    for (space, use), topics in candidates.items():
        members[space].sources[use] = max(topics, key=lambda t: (t[1], len(t[0].time_s)))[0]
    if () in members and (UNNAMED,) in members:
        members[()].name = "/"
    return list(members.values())


def likely_arena(recording: Recording, members: list[Member]) -> ArenaFacts | None:
    """Without a manifest, the default one if the first prey started at its centre."""
    if recording.manifest:
        return recording.manifest.setting.arena
    truth = recording.only("truth")
    prey = [n for n, member in enumerate(members) if member.facts and member.facts.role == "prey"]
    centre_m = [(cells // 2 + 0.5) * DEFAULT_ARENA.cell_m for cells in DEFAULT_ARENA.cells]
    at_centre = truth and prey and np.allclose(truth["poses"][0, prey[0], :2], centre_m, atol=0.01)
    return DEFAULT_ARENA if at_centre else None


def _known_robots(recording: Recording) -> list[RobotFacts]:
    if recording.manifest:
        return list(recording.manifest.setting.robots)
    truth, hunt, team = map(recording.only, ("truth", "hunt", "team"))
    if not (truth and hunt and team):
        return []
    # /truth names no robot, so each is known by standing where it says that it does.
    seats, places_m = {}, truth["poses"][..., 0] + 1j * truth["poses"][..., 1]
    for word in np.unique(team["name"]):
        rows = thinned(np.flatnonzero((team["name"] == word) & np.isfinite(team["at_m"])), 100)
        then = truth.time_s.searchsorted(team.time_s[rows]).clip(max=len(places_m) - 1)
        if len(rows):
            seat = abs(places_m[then] - team["at_m"][rows, None]).sum(axis=0).argmin()
            seats[seat] = recording.words[word]
    if len(seats) < places_m.shape[1]:
        return []
    names = [seats[seat] for seat in sorted(seats)]
    prey = {name for word in np.unique(hunt["loose"]) for name in recording.words[word].split("\n")}
    from packhunt.description import robot_type  # Slow to import, and few bags come this far.

    radius_m = robot_type(DEFAULT_TYPE).radius_m
    return [RobotFacts(n, "prey" if n in prey else "predator", radius_m) for n in names]


def _owner(segments: Segments, kind: str, robots: list[Segments]) -> Segments:
    """The namespace of the robot that a topic belongs to, which may be a new one."""
    space = segments[:-1]
    while space and PART.fullmatch(space[-1]):
        space = space[:-1]
    if space in robots or kind == "odometry":
        return space
    # A tracker's topic has the robot's name further along, as in /vrpn/tb1/pose.
    named = [r for r in robots if r and r == space[: len(r)]]
    named = named or [r for r in robots if r and r[-1] in segments]
    if named:
        return max(named, key=len)
    if kind != "pose" and (len(robots) == 1 or () in robots):
        return min(robots, key=len)
    return space
