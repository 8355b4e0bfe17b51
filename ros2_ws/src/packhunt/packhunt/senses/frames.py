"""Between a marker in the tracker's frame, and the middle of the axle in the shared one."""

import math

from packhunt.floor.floor import Floor
from packhunt.readings import ORIGIN, Fix, Pose
from packhunt.scenario.fleet import Member

MOST_TILT_RAD = math.radians(25)
# How far a marker may be below the floor, above the robot, and beyond the walls.
BELOW_M, ABOVE_M, BEYOND_M = 0.15, 0.5, 0.5


def on_field(measured: Pose, member: Member) -> Pose:
    if not math.isfinite(measured.yaw_rad):
        return measured
    return ORIGIN.carried(member.origin, measured.carried(member.marker, ORIGIN))


def as_tracked(pose: Pose, member: Member) -> Pose:
    return member.origin.carried(ORIGIN, pose).carried(ORIGIN, member.marker)


def pose_fault(fix: Fix, member: Member, floor: Floor) -> tuple[str, str] | None:
    """Why it is no pose of a robot on this floor, and what to do."""
    x_m, y_m, yaw_rad = on_field(fix.pose, member)
    height_m = fix.height_m - (member.pose.floor_z_m if member.pose else 0.0)
    if is_private(fix.frame):
        fix_it = "use a tracker or AMCL, or set `pose: {source: marks}`"
        return f"its pose is in '{fix.frame[:60]}', which is its own alone", fix_it
    if not math.isfinite(x_m + y_m + yaw_rad):
        return "its pose is non-finite, or has no heading", "bring its markers into view"
    if not floor.holds(x_m, y_m, BEYOND_M):
        fix_it = "put it on the field, have the tracker send metres, or correct pose.origin_m"
        return f"its pose is off the floor, at ({x_m:.4g}, {y_m:.4g}) m", fix_it
    if not fix.tilt_rad <= MOST_TILT_RAD and member.supervised:
        fix_it = "stand it upright, and have the tracker's z, and the body's, point up"
        return f"its pose is tilted by {math.degrees(fix.tilt_rad):.0f} deg", fix_it
    if not -BELOW_M <= height_m <= member.body.height_m + ABOVE_M and member.supervised:
        fix_it = "put it down, have the tracker's z point up, or set pose.floor_z_m"
        return f"its pose is {height_m:.1f} m above the floor", fix_it
    return None


def is_private(frame: str) -> bool:
    """Whether a frame is one robot's own, in which no other robot's place means anything."""
    return frame.rpartition("/")[2] in ("odom", "base_link", "base_footprint")
