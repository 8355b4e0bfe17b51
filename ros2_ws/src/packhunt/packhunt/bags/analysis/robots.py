"""One robot's figures, and the series behind them."""

from dataclasses import dataclass, field

from packhunt.bags.analysis import commands, energy, joints, needs, proximity, stops
from packhunt.bags.analysis.figures import Robot
from packhunt.bags.analysis.hunts import Round
from packhunt.bags.analysis.members import Member
from packhunt.bags.analysis.motion import (
    Motion,
    follow,
    implied_motion,
    measured_motion,
    reported_motion,
    top_speed_mps,
    track_of,
)
from packhunt.bags.analysis.series import Series, Track
from packhunt.bags.recording import Recording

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


def best_tracks(members: list[Member], recording: Recording) -> dict[str, Track]:
    """Where each robot was: by the referee's truth, or else its pose, or else its odometry."""
    tracks, truth = {}, recording.only("truth")
    known = [member for member in members if member.facts]
    if truth and truth["poses"].shape[1] == len(known):
        for member, poses in zip(known, truth["poses"].transpose(1, 2, 0), strict=True):
            tracks[member.name] = Track(TRUTH_FRAME, truth.time_s, *poses)
    for member in members:
        for topic in filter(None, map(member.sources.get, ("pose", "odometry"))):
            if member.name not in tracks and (track := track_of(topic, recording)):
                tracks[member.name] = track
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
    trace.efforts_nm = joints.efforts_of(sources.get("joints"))
    robot.joints, robot.needs_s = joints.joints(member, rounds), needs.seconds_under(trace.spells)

    achieved = _add_motion(robot, member, recording, track)
    wanted, sent = (
        reported_motion(sources[use]) if use in sources else None for use in ("wanted", "command")
    )
    for name, motion in (("wanted", wanted), ("sent", sent), ("achieved", achieved)):
        if motion:
            trace.series |= {f"{name}_mps": motion.speed_mps, f"{name}_radps": motion.turn_radps}
    robot.commands = sent and commands.compare(wanted, sent, achieved)

    robot.overrides = needs.overrides(trace.spells, wanted, sent)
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


def _add_motion(
    robot: Robot, member: Member, recording: Recording, track: Track | None
) -> Motion | None:
    """From odometry where there is any, since a pose is noisier and is moved between hunts."""
    odometry = member.sources.get("odometry")
    track = (odometry and track_of(odometry, recording)) or track
    if track is None:
        return None
    path = follow(track)
    robot.path_m, robot.jumps_s = path.length_m, path.jumps_s
    motion = (odometry and measured_motion(odometry)) or implied_motion(path)
    robot.start_m, robot.end_m = ((float(track.x_m[n]), float(track.y_m[n])) for n in (0, -1))
    if (span_s := track.time_s[-1] - track.time_s[0]) > 0:
        robot.mean_speed_mps = path.length_m / float(span_s)
    if motion and (speeds_mps := motion.speed_mps.finite()):
        robot.max_speed_mps = top_speed_mps(speeds_mps)
    return motion
