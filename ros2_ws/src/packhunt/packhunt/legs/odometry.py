"""Leg odometry: the trunk's height and velocity, from the feet that are on the floor."""

from collections.abc import Sequence

import numpy as np

from packhunt.description.legged import LeggedDescription, feet_of
from packhunt.description.tree import Tree, linked, numbers
from packhunt.legs.body import Trunk
from packhunt.legs.gait import up
from packhunt.readings import Floats, Imu

# A foot that is higher than the lowest by this share of the trunk's height counts 1/e as much.
CONTACT_SHARE = 0.015
# The permutation symbol, with which einsum gives cross products far sooner than np.cross.
_CROSS = np.cross(np.eye(3)[:, None], np.eye(3))


class LegOdometry:
    """Takes the floor to be level and the lowest feet not to slip. It keeps no state."""

    def __init__(self, description: LeggedDescription, joint_names: Sequence[str]) -> None:
        tree = description.tree
        feet = feet_of(tree)
        if not feet:
            raise ValueError(f"{description.path}: leg odometry needs a sphere at each leg's end")
        self._feet_m = np.array([foot.frame[:3, 3] for foot in feet])
        self._radii_m = np.array([foot.half_m[0] for foot in feet])
        # From each foot up to the trunk. Joints without an axis pad the shorter legs.
        legs = [_links_above(tree, foot.link) for foot in feet]
        shape = max(map(len, legs)), len(legs)
        self._joints = np.zeros(shape, int)
        self._axes, self._anchors_m = np.zeros((2, *shape, 3))
        for leg, links in enumerate(legs):
            for depth, link in enumerate(links):
                joint, frame = tree.joints[link], tree.frames[link]
                axis = frame[:3, :3] @ numbers(joint.find("axis"), "xyz", 3, "1 0 0")
                self._joints[depth, leg] = joint_names.index(joint.get("name", ""))
                self._axes[depth, leg] = axis / np.linalg.norm(axis)
                self._anchors_m[depth, leg] = frame[:3, 3]
        self._crosses = np.einsum("dli,ijk->dlkj", self._axes, _CROSS)
        self._squares = self._crosses @ self._crosses

    def estimate(self, positions_rad: Floats, speeds_radps: Floats, imu: Imu) -> Trunk:
        angles_rad = positions_rad[self._joints][..., None, None]
        turns = np.eye(3) + np.sin(angles_rad) * self._crosses  # Rodrigues' formula.
        turns += (1 - np.cos(angles_rad)) * self._squares
        spins_radps = self._axes * speeds_radps[self._joints][..., None]
        # For each foot, relative to the trunk: its place, velocity and angular velocity.
        state = np.zeros((len(self._feet_m), 3, 3))
        place_m, velocity_mps, spin_radps = state.transpose(1, 0, 2)
        place_m[:] = self._feet_m
        for turn, anchor_m, joint_radps in zip(turns, self._anchors_m, spins_radps, strict=True):
            place_m -= anchor_m
            velocity_mps += _cross(joint_radps, place_m)
            spin_radps += joint_radps
            state[:] = state @ turn.transpose(0, 2, 1)
            place_m += anchor_m

        upwards = np.array(up(imu))
        down_m = -self._radii_m[:, None] * upwards
        # A ball rolls, so it is the point below its centre that stands still.
        velocity_mps += _cross(spin_radps, down_m) + _cross(imu.turn_radps, place_m + down_m)
        depths_m = self._radii_m - place_m @ upwards
        height_m = float(depths_m.max())
        weights = np.exp((depths_m - height_m) / (CONTACT_SHARE * abs(height_m) + 1e-9))
        x, y, z = (-weights @ velocity_mps / weights.sum()).tolist()
        return Trunk(height_m, (x, y, z))


def _links_above(tree: Tree, link: str) -> list[str]:
    """Those that a joint turns, from this one up."""
    if link not in tree.joints:
        return []
    joint = tree.joints[link]
    return [link] * (joint.get("type") != "fixed") + _links_above(tree, linked(joint, "parent"))


def _cross(a: Floats | Sequence[float], b: Floats) -> Floats:
    return np.einsum("...i,...j,ijk->...k", a, b, _CROSS)
