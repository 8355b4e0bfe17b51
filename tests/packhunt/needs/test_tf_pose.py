"""Poses from /tf, by hand calculation."""

import math
from types import SimpleNamespace as Fields

import pytest

from packhunt.senses.tf_pose import TfPose, frames_for


def link(parent, child, x_m=0.0, yaw_deg=0.0, stamp_s=5, scale=1.0):
    half_rad = math.radians(yaw_deg) / 2
    turn = Fields(x=0, y=0, z=scale * math.sin(half_rad), w=scale * math.cos(half_rad))
    return Fields(
        header=Fields(frame_id=parent, stamp=Fields(sec=stamp_s, nanosec=0)),
        child_frame_id=child,
        transform=Fields(translation=Fields(x=x_m, y=0, z=0), rotation=turn),
    )


def test_amcls_link_and_the_odometrys_make_a_fix_and_the_odometrys_alone_does_not():
    poses = TfPose(frames_for("wolf", None, own_tree=True))
    poses.transforms.take([link("earth", "map", 100)], static=True)
    assert poses.take([link("odom", "base_footprint", 2)]) is None
    fix = poses.take([link("/map", "odom", 1, 90, stamp_s=6)])
    assert fix.pose == pytest.approx((1, 2, math.pi / 2)) and (fix.frame, fix.stamp_s) == ("map", 5)
    assert poses.take([link("odom", "base_footprint", 3)]) is None


def test_on_a_shared_tf_another_robots_frames_are_not_its_own():
    poses = TfPose(frames_for("lab/wolf", None, own_tree=False))
    assert poses.take([link("world", "base_link", 1), link("world", "fox", 2)]) is None
    assert poses.take([link("world", "wolf", 3)]).pose.x_m == 3
    assert math.isnan(poses.take([link("world", "wolf", 3, scale=0)]).pose.yaw_rad)
    assert poses.take([link("wolf", "world")]).frame in ("wolf", "world"), "a loop ends"
