"""A robot's path and speeds, given only where they bear each other out."""

import numpy as np

from packhunt.bags.analysis.estimates import Estimate
from packhunt.bags.analysis.figures import Jump, Robot
from packhunt.bags.analysis.members import Member
from packhunt.bags.analysis.motion import (
    Motion,
    Path,
    follow,
    implied_motion,
    measured_motion,
    top_speed_mps,
)
from packhunt.bags.analysis.series import Track, mean
from packhunt.bags.recording import Recording

# A mean may pass the top speed by this much through noise alone.
SLACK, SLACK_MPS = 1.15, 0.01
MIN_DRIVEN_M = 0.5


def add_travel(
    robot: Robot, member: Member, recording: Recording, track: Track | None
) -> tuple[Motion | None, str]:
    """Returns its motion, and why any figure is withheld.

    From odometry where there is any, since a pose is noisier and is moved between hunts.
    """
    odometry, pose = member.best("odometry"), member.best("pose")
    if placed := pose or odometry:
        robot.lost_share = placed.lost_share
    if pose and pose.path and pose.track and pose.track.frame != pose.label:
        robot.map_path_m = pose.path.length_m
        robot.localisation_jumps = _localisation_jumps(member, pose, odometry)
    used = next((one for one in (odometry, pose) if one and one.path), None)
    if used is odometry and odometry:
        path, track = odometry.path, odometry.track
    else:
        path = used.path if used and used.track is track else track and follow(track)
    if not (path and track):
        return None, ""
    robot.path_m, robot.jumps_s = path.length_m, path.jumps_s
    robot.start_m, robot.end_m = ((float(track.x_m[n]), float(track.y_m[n])) for n in (0, -1))
    measured = measured_motion(odometry.topic) if odometry and odometry.path else None
    motion, span_s = measured or implied_motion(path), _span_s(track, recording) * path.pace
    robot.mean_speed_mps = path.length_m / span_s if span_s > 0 else None
    robot.max_speed_mps = _top_mps(motion)
    return motion, _reconcile(robot, member.name, path, measured, span_s)


def _span_s(track: Track, recording: Recording) -> float:
    start_s, end_s = track.time_s[[0, -1]].tolist()
    silences_ns = [
        step.size_ns
        for step in recording.steps
        if step.cause == "silence"
        and start_s - 1e-6 <= (step.at_ns - recording.start_ns) / 1e9 < end_s
    ]
    return end_s - start_s - sum(silences_ns) / 1e9


def _top_mps(motion: Motion | None) -> float | None:
    speeds_mps = motion and motion.speed_mps.finite()
    return top_speed_mps(speeds_mps) if speeds_mps else None


def _reconcile(robot: Robot, name: str, path: Path, measured: Motion | None, span_s: float) -> str:
    mean_mps, top_mps = robot.mean_speed_mps, robot.max_speed_mps
    if mean_mps is None or top_mps is None:
        return ""
    if mean_mps > SLACK * top_mps + SLACK_MPS:
        robot.mean_speed_mps = robot.max_speed_mps = None
        # Where even its own half seconds add up to less, the positions are at fault.
        if mean_mps > SLACK * (_top_mps(implied_motion(path._replace(clock_s=None))) or np.inf):
            robot.path_m = None
        return (
            f"{name}'s positions give a mean speed above its top speed. The bag cannot tell which "
            f"is right, so it gives no speed{' and no path' * (robot.path_m is None)}."
        )
    robot.max_speed_mps = max(top_mps, mean_mps)
    told_m = ((measured and mean(abs(measured.speed_mps.values))) or 0.0) * span_s
    if told_m > MIN_DRIVEN_M and path.length_m < told_m / 10 and top_mps > 5 * SLACK_MPS:
        robot.path_m = robot.mean_speed_mps = None
        return (
            f"{name}'s odometry has a speed but hardly changes its position, so it gives no path."
        )
    return ""


def _localisation_jumps(member: Member, pose: Estimate, odometry: Estimate | None) -> list[Jump]:
    """From /tf, or else the jumps of its pose that its odometry does not have."""
    if from_tf := [one for one in member.estimates if one.is_from_tf and not one.is_odometry]:
        return from_tf[0].corrections
    if member.facts or not (odometry and odometry.path and pose.path and pose.track):
        return []
    resets_s, (_, time_s, x_m, y_m, yaw_rad) = odometry.path.jumps_s, pose.track
    rows = time_s.searchsorted(
        [s for s in pose.path.jumps_s if not np.isclose(resets_s, s, 0, 1).any()]
    )
    moved_m = np.hypot(x_m[rows] - x_m[rows - 1], y_m[rows] - y_m[rows - 1])
    turned_rad = np.angle(np.exp(1j * (yaw_rad[rows] - yaw_rad[rows - 1])))
    return [Jump(*row) for row in np.column_stack([time_s[rows], moved_m, turned_rad]).tolist()]
