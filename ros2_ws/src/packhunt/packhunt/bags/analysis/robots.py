"""One robot's figures, and the series behind them."""

from dataclasses import dataclass, field

from packhunt.bags.analysis import chain, commands, energy, goals, joints, needs, proximity, stops
from packhunt.bags.analysis.estimates import Estimate
from packhunt.bags.analysis.figures import Finding, Robot
from packhunt.bags.analysis.hunts import Round
from packhunt.bags.analysis.members import Member
from packhunt.bags.analysis.motion import reported_motion
from packhunt.bags.analysis.series import Series, Track
from packhunt.bags.analysis.travel import add_travel
from packhunt.bags.recording import Recording, Topic

TRUTH_FRAME = "the field"
FAREWELL_S = 1.0


@dataclass
class Trace:
    track: Track | None
    radius_m: float | None
    spells: list[needs.Spell]
    series: dict[str, Series] = field(default_factory=dict)
    """Any of {wanted,sent,achieved}_{mps,radps}, gap_m, lidar_m, charge and height_m."""
    efforts_nm: dict[str, Series] = field(default_factory=dict)
    estimates: list[Estimate] = field(default_factory=list)
    sources: dict[str, Topic] = field(default_factory=dict)
    doubts: list[Finding] = field(default_factory=list)
    """Why a figure is withheld."""


def best_tracks(members: list[Member], recording: Recording) -> dict[str, Track]:
    """Where each robot was: by the referee's truth, or else its pose, or else its odometry."""
    tracks, truth = {}, recording.only("truth")
    known = [member for member in members if member.facts]
    if truth and truth["poses"].shape[1] == len(known):
        for member, poses in zip(known, truth["poses"].transpose(1, 2, 0), strict=True):
            tracks[member.name] = Track(TRUTH_FRAME, truth.time_s, *poses)
    for member in members:
        for one in filter(None, map(member.best, ("pose", "odometry"))):
            if one.track:
                tracks.setdefault(member.name, one.track)
    return tracks


def examine(
    member: Member, recording: Recording, track: Track | None, rounds: list[Round]
) -> tuple[Robot, Trace]:
    sources, facts = member.sources, member.facts
    used = {use: topic.name for use, topic in sources.items()}
    robot = Robot(facts.role if facts else None, used)
    trace = Trace(
        track,
        facts.radius_m if facts else None,
        needs.spells_of(member.name, sources.get("needs"), recording),
    )
    trace.estimates, trace.sources = member.estimates, sources
    trace.efforts_nm = joints.efforts_of(sources.get("joints"))
    robot.joints, robot.needs_s = joints.joints(member, rounds), needs.seconds_under(trace.spells)

    achieved, doubt = add_travel(robot, member, recording, track)
    trace.doubts = [Finding(None, "warning", member.name, doubt)] if doubt else []
    robot.goals = goals.goals(member, track, recording)
    wanted, sent = (
        reported_motion(sources[use]) if use in sources else None for use in ("wanted", "command")
    )
    # A supervisor gives its own reasons for what it takes away.
    stages = member.chain[:-1] if trace.spells or "wanted" in sources else member.chain
    if len(stages) > 1 and not wanted:
        wanted = reported_motion(stages[0])
    for name, motion in (("wanted", wanted), ("sent", sent), ("achieved", achieved)):
        if motion:
            trace.series |= {f"{name}_mps": motion.speed_mps, f"{name}_radps": motion.turn_radps}
    robot.commands = sent and commands.compare(wanted, sent, achieved)

    robot.overrides = needs.overrides(trace.spells, wanted, sent)
    for hold in chain.holds(stages, sources.get("monitor"), recording.words):
        robot.held_back_s[hold.need] = robot.held_back_s.get(hold.need, 0.0) + hold.duration_s
        robot.overrides.append(hold)
    if motors := sources.get("command") or sources.get("joints"):
        over = rounds and rounds[-1].ended
        until_s = rounds[-1].end_s if over else recording.duration_s - FAREWELL_S
        robot.overrides += needs.watchdog_stops(motors, until_s)
        robot.overrides.sort(key=lambda override: override.start_s)
    jointed = "wanted efforts" in sources
    if jointed and (topic := sources.get("odometry")):
        trace.series["height_m"] = Series(topic.time_s, topic["z_m"])
    if achieved and (sent or not jointed):  # Held between episodes, it has no stops to explain.
        robot.stops = stops.stops(achieved, sent, robot.overrides, trace.spells)

    if topic := sources.get("battery"):
        robot.battery = energy.battery(topic, facts.capacity_wh if facts else None)
        if charge := energy.charge_of(topic):
            trace.series["charge"] = charge
    scan = sources.get("scan")
    if scan and (seen := Series(scan.time_s, scan["nearest_m"]).finite()):
        robot.nearest_return, trace.series["lidar_m"] = proximity.nearest_return(seen), seen
    return robot, trace
