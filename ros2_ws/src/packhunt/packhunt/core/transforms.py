"""The latest of each link that /tf and /tf_static have carried. It imports no ROS."""

import math
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from packhunt.core.from_ros import seconds
from packhunt.readings import SANE, Fix, Floats, Pose

MOST_FRAMES, DEEPEST = 5000, 50


class Link(NamedTuple):
    parent: str
    numbers: tuple[float, ...]
    """x, y and z, and then a quaternion's x, y, z and w."""
    stamp_s: float
    """inf if it is static."""

    @property
    def frame(self) -> Floats:
        """NaN if it is no pose, as when a tracker has lost its body."""
        frame = np.eye(4)
        if not (math.hypot(*self.numbers) < SANE and any(self.numbers[3:])):
            return frame * math.nan
        frame[:3, :3], frame[:3, 3] = (
            Rotation.from_quat(self.numbers[3:]).as_matrix(),
            self.numbers[:3],
        )
        return frame


class Transforms:
    def __init__(self) -> None:
        self.links: dict[str, Link] = {}
        """By their child frame."""

    def take(self, transforms: Iterable[Any], static: bool = False) -> set[str]:
        """TransformStampeds. Returns their child frames."""
        children = set()
        for one in transforms:
            at, q, child = (
                one.transform.translation,
                one.transform.rotation,
                one.child_frame_id.strip("/"),
            )
            if child in self.links or len(self.links) < MOST_FRAMES:
                stamp_s = math.inf if static else seconds(one.header.stamp)
                numbers = at.x, at.y, at.z, q.x, q.y, q.z, q.w
                self.links[child] = Link(one.header.frame_id.strip("/"), numbers, stamp_s)
                children.add(child)
        return children

    def chain(self, frame: str, top: str = "") -> list[str]:
        """That frame, and each above it as far as `top` or the root."""
        frames = [frame.strip("/")]
        while frames[-1] in self.links and frames[-1] != top and len(frames) < DEEPEST:
            frames.append(self.links[frames[-1]].parent)
        return frames

    def frame_of(self, chain: list[str]) -> Floats:
        """Of its first in its last."""
        frame = np.eye(4)
        for child in chain[:-1]:
            frame = self.links[child].frame @ frame
        return frame

    def between(self, base: str, frame: str) -> Floats | None:
        """Of `frame` in `base`, if sound links join them."""
        chains = self.chain(base), self.chain(frame)
        frames = [self.frame_of(chain) for chain in chains]
        joined = chains[0][-1] == chains[1][-1] and np.isfinite(frames).all()
        return np.asarray(np.linalg.solve(*frames), float) if joined else None

    def fix(self, chain: list[str]) -> Fix:
        """As old as its oldest link, since AMCL dates its own ahead."""
        frame = self.frame_of(chain)
        x_m, y_m, z_m = frame[:3, 3].tolist()
        pose = Pose(x_m, y_m, math.atan2(frame[1, 0], frame[0, 0]))
        stamp_s = min(self.links[child].stamp_s for child in chain[:-1])
        return Fix(pose, stamp_s, chain[-1], z_m, float(np.arccos(frame[2, 2].clip(-1, 1))))
