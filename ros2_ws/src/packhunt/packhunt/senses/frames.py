"""Between a marker in the tracker's frame, and the middle of the axle in the shared one."""

import math

from packhunt.readings import ORIGIN, Pose
from packhunt.scenario.fleet import Member


def on_field(measured: Pose, member: Member) -> Pose:
    if not math.isfinite(measured.yaw_rad):
        return measured
    return ORIGIN.carried(member.origin, measured.carried(member.marker, ORIGIN))


def as_tracked(pose: Pose, member: Member) -> Pose:
    return member.origin.carried(ORIGIN, pose).carried(ORIGIN, member.marker)


def is_private(frame: str) -> bool:
    """Whether a frame is one robot's own, in which no other robot's place means anything."""
    return frame.rpartition("/")[2] in ("odom", "base_link", "base_footprint")
