"""Robots on /tf: each one's pose in its `odom`, and through the localisation in the map."""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from packhunt.bags.analysis import placeholders, publishers
from packhunt.bags.analysis.estimates import (
    Estimate,
    estimate,
    only,
    sound_stamps_s,
    track_of,
    yaw_of,
)
from packhunt.bags.analysis.figures import Jump
from packhunt.bags.analysis.motion import follow
from packhunt.bags.kinds.poses import FIXED_FRAME, is_body_part
from packhunt.bags.recording import Recording, Topic
from packhunt.readings import Floats, Pose

DEEPEST = 50
# A correction of the localisation is a jump if it moves or turns the robot by more.
JUMP_M, JUMP_RAD = 0.15, math.radians(10)

Poses = tuple[Floats, Floats]
"""Rows of x, y and z, and rows of a quaternion."""


class Frames:
    """Robots that each have a /tf of their own use the same names, so each has its own tree."""

    def __init__(self, recording: Recording) -> None:
        self._words, self._links = recording.words, recording.links
        self._trees: dict[str, dict[str, Topic]] = defaultdict(dict)
        for link in sorted(self._links, key=lambda link: len(link.time_s)):
            self._trees[_space(link)][self._name(link, "child")] = link

    def estimates(self) -> Iterator[Estimate]:
        for link in self._links:
            parent, child = self._name(link, "frame"), self._name(link, "child")
            above = self._chain(_space(link), parent, "map")
            if not self._is_body(link) or any(map(self._is_body, above)):
                continue
            in_odom = "odom" in parent
            if in_odom or not above:
                own = replace(link, kind="odometry" if in_odom else "pose")
                yield estimate(own, f"{link.name}: {parent} to {child}", self._words)
            if above and (found := self._in_map(link, above, in_odom)):
                yield found

    def mount(self, body: str, sensor: str, topic: str) -> Pose | None:
        """Of a sensor on its robot. The yaw is plus a whole turn if it is upside down."""
        for space in sorted(self._trees, key=len, reverse=True):
            chain = self._chain(space, sensor, body) if topic.startswith(space) else []
            chain = [link for link in chain if not FIXED_FRAME.search(self._name(link, "frame"))]
            if chain:
                poses = np.zeros((1, 3)), np.array([[0, 0, 0, 1.0]])
                for link in chain:
                    poses = _composed(_poses(link, np.zeros(1, int)), poses)
                upright = _turned(poses[1], np.array([[0, 0, 1.0]]))[0, 2] > 0
                yaw_rad = float(yaw_of(poses[1])[0]) + math.tau * (not upright)
                return Pose(float(poses[0][0, 0]), float(poses[0][0, 1]), yaw_rad)
        return None

    def _name(self, link: Topic, end: str) -> str:
        return self._words[link[end][0]]

    def _chain(self, space: str, frame: str, top: str) -> list[Topic]:
        """The links above a frame, as far as `top` or the root."""
        chain: list[Topic] = []
        while frame != top and len(chain) < DEEPEST and (link := self._trees[space].get(frame)):
            chain.append(link)
            frame = self._name(link, "frame")
        return chain

    def _is_body(self, link: Topic) -> bool:
        parent, child = self._name(link, "frame"), self._name(link, "child")
        if _is_static(link) or is_body_part(parent) or FIXED_FRAME.search(child):
            return False
        # Docks and waypoints are broadcast too, and never move.
        moved = np.ptp(link["x_m"]) != 0 or np.ptp(link["y_m"]) != 0
        return bool(moved or "base" in child or "robot" in child or "odom" in parent)

    def _in_map(self, link: Topic, above: list[Topic], in_odom: bool) -> Estimate | None:
        """Each link holds until its next message, as a localiser means its own to."""
        above = [only(one, ~lost) if not (lost := _unset(one)).all() else one for one in above]
        start_s = max((one.time_s[0] for one in above if not _is_static(one)), default=0.0)
        lost = placeholders.lost(replace(link, kind="odometry" if in_odom else "pose"))
        if not len(rows := np.flatnonzero((link.time_s >= start_s) & ~lost)):
            return None
        link = only(link, rows)
        poses = uncorrected = _poses(link, np.arange(len(rows)))
        for one in above:
            held = (one.time_s.searchsorted(link.time_s, "right") - 1).clip(0)
            poses = _composed(_poses(one, held), poses)
            uncorrected = _composed(_poses(one, np.append(held[0], held[:-1])), uncorrected)
        columns = dict(zip(("x_m", "y_m", "z_m"), poses[0].T, strict=True))
        columns |= {"quaternion": poses[1], "frame": above[-1]["frame"][:1].repeat(len(rows))}
        topic = replace(link, kind="pose", columns=link.columns | columns)
        label = f"{link.name}: {self._name(topic, 'frame')} to {self._name(topic, 'child')}"
        found = estimate(topic, label, self._words)
        found.lost_share = 0.0 if in_odom else float(lost.mean())
        for one in above:
            found.rivalry = found.rivalry or publishers.rivalry(track_of(one, ""))
        if found.rivalry:
            found.path = found.track = None
        elif found.track and in_odom:
            _leave_out_jumps(found, topic, poses, uncorrected)
        return found


def _leave_out_jumps(found: Estimate, topic: Topic, poses: Poses, uncorrected: Poses) -> None:
    moved_m = (poses[0] - uncorrected[0]) @ [1, 1j, 0]
    turned_rad = np.angle(np.exp(1j * (yaw_of(poses[1]) - yaw_of(uncorrected[1]))))
    jumped = (abs(moved_m) > JUMP_M) | (abs(turned_rad) > JUMP_RAD)
    rows = np.column_stack([topic.time_s, abs(moved_m), turned_rad])[jumped]
    found.corrections = [Jump(*row) for row in rows.tolist()]
    track, shift_m = track_of(topic, found.frame), (moved_m * jumped).cumsum()
    driven = track._replace(x_m=track.x_m - shift_m.real, y_m=track.y_m - shift_m.imag)
    found.path = follow(driven, sound_stamps_s(topic))


def _space(link: Topic) -> str:
    return link.name.rpartition("/")[0]


def _is_static(link: Topic) -> bool:
    return link.name.endswith("tf_static")


def _unset(link: Topic) -> np.ndarray:
    return ~(np.isfinite(link["x_m"] + link["y_m"]) & (abs(link["quaternion"]).sum(axis=1) > 0.5))


def _poses(link: Topic, rows: np.ndarray) -> Poses:
    places_m = np.column_stack([link[axis][rows] for axis in ("x_m", "y_m", "z_m")])
    quaternions = link["quaternion"][rows].astype(float)
    return places_m, quaternions / np.linalg.norm(quaternions, axis=1, keepdims=True)


def _turned(quaternions: Floats, vectors: Floats) -> Floats:
    """By hand, as scipy takes longer to import than a bag does to read."""
    axes, w = quaternions[:, :3], quaternions[:, 3:]
    return vectors + 2 * np.cross(axes, np.cross(axes, vectors) + w * vectors)


def _composed(outer: Poses, inner: Poses) -> Poses:
    (a, a_w), (b, b_w) = (np.hsplit(poses[1], [3]) for poses in (outer, inner))
    turned = [a_w * b + b_w * a + np.cross(a, b), a_w * b_w - (a * b).sum(axis=1, keepdims=True)]
    return outer[0] + _turned(outer[1], inner[0]), np.hstack(turned)
