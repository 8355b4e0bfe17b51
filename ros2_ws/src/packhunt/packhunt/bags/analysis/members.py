"""Which robots a bag holds, and which topic serves each for what.

Topics are found by type. Names only group them into robots, and choose among several of a type.
"""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from string import digits

import numpy as np

from packhunt.bags.analysis import chain
from packhunt.bags.analysis.estimates import Estimate
from packhunt.bags.analysis.namesakes import Segments, are_one
from packhunt.bags.analysis.series import thinned
from packhunt.bags.manifest import ArenaFacts, RobotFacts
from packhunt.bags.recording import Recording, Topic
from packhunt.core.errors import InputError

MAX_ROBOTS = 1000
UNNAMED = "robot"
# Namespaces that are a part of a robot, as in /tb1/diff_drive_controller/odom.
PART = re.compile(
    r"odom(etry)?|wheels?|ekf|ukf|amcl|mobile_base|diff_(cont|drive).*|rf2o|rtabmap|slam_toolbox"
    r"|move_base|.*_controller|.*_driver|navigate_.*poses?|_action|.*Planner(ROS)?|NavfnROS"
)
BASE_FRAME = re.compile(r"[/_]?(base(_\w+)?|chassis|body)$")
# Poses that are not where a robot is.
NOT_A_PLACE = re.compile(r"goal|initial|target|setpoint|waypoint|clicked")
USUAL_NAMES = ("odom", "pose", "cmd_vel", "battery_state", "scan", "effort", "goal_pose")
GOALS = ("goal_pose", "move_base_simple/goal")
OTHER_KINDS = ("command", "battery", "scan", "joints", "needs", "plan", "statuses", "monitor")
# Beyond so many namespaces, they are a fleet.
MAX_COMPARED = 12
WANTED = {"cmd_vel_wanted": "wanted", "effort_wanted": "wanted efforts"}
# What a run that was recorded without a manifest is taken to have had.
BURGER_RADIUS_M = 0.12371  # Reading its description takes as long as a short bag.
DEFAULT_ARENA = ArenaFacts((16, 16), 0.5)


@dataclass
class Member:
    name: str
    space: Segments
    facts: RobotFacts | None = None
    sources: dict[str, Topic] = field(default_factory=dict)
    """By kind, and "wanted" and "wanted efforts" for what a supervisor was asked."""
    estimates: list[Estimate] = field(default_factory=list)
    chain: list[Topic] = field(default_factory=list)

    def best(self, kind: str) -> Estimate | None:
        """Of its odometries, or of its poses."""
        found = [one for one in self.estimates if one.topic.kind == kind]
        longest_s = max((np.ptp(one.topic.time_s) for one in found), default=0.0)

        def rank(one: Estimate) -> tuple[bool | int, ...]:
            whole = bool(np.ptp(one.topic.time_s) >= 0.8 * longest_s)
            own = one.is_odometry and not one.is_from_tf  # Only that has a twist.
            shared = bool(one.track and one.track.frame != one.label)
            return bool(one.track), whole, own, shared, *_rank(one.topic)

        return max(found, key=rank, default=None)


def find_robots(recording: Recording, estimates: list[Estimate]) -> list[Member]:
    """Those of a packhunt run come first, in the order of the poses on /truth."""
    members: dict[Segments, Member] = {
        (f.name,): Member(f.name, (f.name,), f) for f in _known_robots(recording)
    }
    renamed = {
        outside: f"/{member.name}/{ours}"
        for member in members.values()
        if member.facts
        for ours, outside in member.facts.topics.items()
    }

    def segments_of(topic: Topic) -> Segments:
        return tuple(renamed.get(topic.name, topic.name).strip("/").split("/"))

    def member_at(space: Segments) -> Member:
        if len(members) >= MAX_ROBOTS and space not in members:
            raise InputError(f"the bag has over {MAX_ROBOTS} robots; filter its topics first")
        return members.setdefault(space, Member("/".join(space) or UNNAMED, space))

    is_ours = bool(members)
    for one in estimates:
        space = _home(one, segments_of(one.topic), members)
        # A manifest has named the robots, whose frames may have a namespace that it leaves out.
        if space is not None and (space in members or not (is_ours and one.is_from_tf)):
            member_at(space).estimates.append(one)
    others = [topic for kind in OTHER_KINDS for topic in recording.of_kind(kind)]
    merged = {} if is_ours else _merge(members, [segments_of(topic) for topic in others])
    candidates: dict[tuple[Segments, str], list[Topic]] = defaultdict(list)
    for topic in others + [t for t in recording.of_kind("pose") if t.name.endswith(GOALS)]:
        segments, use = segments_of(topic), "goal" if topic.kind == "pose" else topic.kind
        space = _owner(segments, use, [*members, *merged])
        if use != "goal" or space in members:
            member = member_at(merged.get(space, space))
            candidates[member.space, WANTED.get(segments[-1], use)].append(topic)
    for (space, use), topics in candidates.items():
        members[space].sources[use] = max(topics, key=lambda t: _rank(t, segments_of(t)[-1]))
    for space, member in members.items():
        member.chain = chain.in_order(candidates[space, "command"] + candidates[space, "wanted"])
        sent = member.sources.get("command")
        if sent and member.chain and chain.leaf(sent) in chain.ORDER[: 3 if is_ours else None]:
            member.sources["command"] = [t for t in member.chain if chain.leaf(t) not in WANTED][-1]
        best = {kind: member.best(kind) for kind in ("odometry", "pose")}
        member.sources = {kind: one.topic for kind, one in best.items() if one} | member.sources
    if () in members and (UNNAMED,) in members:
        members[()].name = "/"
    return list(members.values())


def _rank(topic: Topic, leaf: str = "") -> tuple[bool, int]:
    return (leaf or chain.leaf(topic)) in USUAL_NAMES, len(topic.time_s)


def _home(one: Estimate, segments: Segments, members: dict[Segments, Member]) -> Segments | None:
    """None for what is no robot's place, or could be any of several robots'."""
    if NOT_A_PLACE.search(one.body if one.is_from_tf else segments[-1]) and not one.is_odometry:
        return None
    if one.label == one.topic.name:
        return _owner(segments, one.topic.kind, list(members))
    # It shares its topic, so its frame names it: tb1/base_link, or rigid_body_2.
    space, named = segments[:-1], tuple(filter(None, BASE_FRAME.sub("", one.body).split("/")))
    if one.is_from_tf and not space:
        same = [s for s, m in members.items() if any(e.body == one.body for e in m.estimates)]
        if same:
            return same[0] if len(same) == 1 else None
    if space and named and space[-1] == named[-1]:
        named = ()
    return _owner((*space, *named, segments[-1]), "pose" if named else "odometry", list(members))


def _merge(members: dict[Segments, Member], others: list[Segments]) -> dict[Segments, Segments]:
    """Joins namespaces that are one robot's. Returns where each that is gone went."""
    merged: dict[Segments, Segments] = {}
    owners = {_owner(segments, "odometry", []) for segments in others}
    # A robot keeps the name that its commands and sensors have, and not that of a frame.
    spaces = sorted(
        members if len(members) <= MAX_COMPARED else (),
        key=lambda s: (s not in owners, all(e.is_from_tf for e in members[s].estimates), len(s)),
    )

    def is_one(a: Segments, b: Segments) -> bool:
        shared_sensors = () in owners and not {a, b} & owners
        estimates = members[a].estimates, members[b].estimates
        return not {a, b} <= owners and are_one((a, b), estimates, shared_sensors)

    for place, space in reversed(list(enumerate(spaces))):
        same = [other for other in spaces[:place] if is_one(other, space)]
        # A tracked body that moves as several robots do could be any of them.
        fleet = len(same) > 1 and not members[space].best("odometry")
        fleet = fleet and not all(is_one(same[0], other) for other in same[1:])
        if same and not fleet:
            members[same[0]].estimates += members.pop(space).estimates
            merged = {s: same[0] if to == space else to for s, to in merged.items()}
            merged[space] = same[0]
    return merged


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
    return [RobotFacts(n, "prey" if n in prey else "predator", BURGER_RADIUS_M) for n in names]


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
    stems = {"/".join(one[:1]).rstrip(digits) for one in (space, *robots)}  # As tb1 and tb2 share.
    lone = len(robots) == 1 and (len(stems) > 1 or space[:1] == robots[0][:1])
    if kind != "pose" and (lone or () in robots):
        return min(robots, key=len)
    return space
