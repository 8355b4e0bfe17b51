"""The robots' own scan matcher, run over a recording."""

import math
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from packhunt.bags.reader import Bag
from packhunt.core import from_ros
from packhunt.core.errors import InputError
from packhunt.core.transforms import Transforms
from packhunt.floor.clearance import Clearance
from packhunt.readings import MAX_STAMP_AGE_S, SANE, Floats, Pose, pose_of
from packhunt.senses.beams import Beams, Mount, is_sound, timed
from packhunt.senses.matcher import Matcher
from packhunt.senses.trail import Trail, extend, pose_at

SCAN, ODOMETRY = "sensor_msgs/msg/LaserScan", "nav_msgs/msg/Odometry"
# A step of the odometry that is faster than twice these is its driver starting afresh.
TOP_MPS, TOP_RADPS = 2.0, 4.0


@dataclass
class Located:
    stamps_s: list[float] = field(default_factory=list)
    poses: list[Pose] = field(default_factory=list)
    doubts_m: list[float] = field(default_factory=list)
    faults: list[str | None] = field(default_factory=list)
    matching_s: float = 0.0
    notes: list[str] = field(default_factory=list)

    def tum(self) -> str:
        return "".join(
            f"{stamp_s:.6f} {x_m:.4f} {y_m:.4f} 0 0 0 {math.sin(yaw_rad / 2):.6f} "
            f"{math.cos(yaw_rad / 2):.6f}\n"
            for stamp_s, (x_m, y_m, yaw_rad) in zip(self.stamps_s, self.poses, strict=True)
        )

    def lost_spans_s(self) -> list[tuple[float, float, str]]:
        """From the first scan, and why. The last scan lasts as long as the others did."""
        since_s, spans = np.subtract(self.stamps_s, self.stamps_s[0]).tolist(), []
        times_s = [*since_s, since_s[-1] * len(since_s) / max(len(since_s) - 1, 1)]
        lost = np.diff([False, *map(bool, self.faults), False])
        for first, last in np.flatnonzero(lost).reshape(-1, 2).tolist():
            why = str(self.faults[first]).partition(": ")[2].partition(";")[0]
            spans.append((round(times_s[first], 3), round(times_s[last], 3), why))
        return spans


def locate(
    bag: Bag, surfaces: Clearance, start: Pose, topics: tuple[str | None, str | None]
) -> Located:
    """`topics` are the scans' and the odometry's. Raises InputError."""
    scans, odometry = (
        _topic(bag, *parts)
        for parts in zip((SCAN, ODOMETRY), topics, ("--scan", "--odom"), strict=True)
    )
    found, matcher = Located(), Matcher(surfaces)
    rows, base = _odometry(bag, odometry, found)
    trail, row, beams = Trail.array(top_mps=TOP_MPS, top_radps=TOP_RADPS), 0, None
    skipped, last_s = 0, -math.inf
    for message in _decoded(bag, scans, found):
        scan, sweep_s = timed(from_ros.scan(message))
        after = np.searchsorted(rows[:, 0], scan.stamp_s).clip(0, len(rows) - 1)
        apart_s = np.abs(rows[max(after - 1, 0) : after + 1, 0] - scan.stamp_s).min()
        if not (is_sound(scan) and scan.stamp_s > last_s and apart_s < MAX_STAMP_AGE_S):
            skipped += 1
            continue
        beams = beams or Beams(_mount(bag, scans, base, message.header.frame_id, found), trail)
        began_s, last_s = time.perf_counter(), scan.stamp_s
        while row < len(rows) and (not row or rows[row - 1, 0] < scan.stamp_s + sweep_s):
            stamp_s, x_m, y_m, yaw_rad = rows[row].tolist()
            extend(trail, (x_m, y_m, yaw_rad), stamp_s, stamp_s)
            row += 1
        at = pose_of(map(float, pose_at(trail.view(np.recarray)[0], scan.stamp_s)))
        if not found.poses:
            matcher.place(start, at)
        matcher.on_scan(beams.of(scan, scan.stamp_s), at)
        found.matching_s += time.perf_counter() - began_s
        found.stamps_s.append(scan.stamp_s)
        found.poses.append(matcher.pose or start)
        found.doubts_m.append(matcher.doubt_m)
        found.faults.append(matcher.fault)
    why = f"malformed, out of order, or stamped over {MAX_STAMP_AGE_S:g} s from any of {odometry}"
    if not found.poses:
        raise InputError(f"{bag.path}: no scan on {scans} can be used: all {skipped} are {why}")
    found.notes += [f"{skipped} scans are left out: they are {why}"] * bool(skipped)
    found.notes += [f"{bag.path} is partial: {problem}" for problem in bag.contents.problems]
    return found


def _topic(bag: Bag, kind: str, given: str | None, option: str) -> str:
    names = sorted({c.topic for c in bag.contents.channels if c.type == kind})
    given = given and next((name for name in names if name.strip("/") == given.strip("/")), given)
    if given in names or (len(names) == 1 and not given):
        return given or names[0]
    if not names:
        raise InputError(f"{bag.path} has no {kind}; record the lidar's and the odometry's topics")
    raise InputError(f"{bag.path} has {kind} on {', '.join(names[:8])}; name one with {option}")


def _decoded(bag: Bag, topic: str, found: Located) -> Iterator[Any]:
    damaged = 0
    for message in bag.messages([topic]):
        try:
            yield message.decode()
        except ValueError:
            damaged += 1
    found.notes += [f"{damaged} messages on {topic} could not be decoded"] * bool(damaged)


def _odometry(bag: Bag, topic: str, found: Located) -> tuple[Floats, str]:
    """Rows of a stamp and a pose, in order; and the frame whose pose that is."""
    rows, base = [], ""
    for message in _decoded(bag, topic, found):
        row, base = (
            (from_ros.seconds(message.header.stamp), *from_ros.pose(message)),
            message.child_frame_id,
        )
        rows += [row] * (math.hypot(*row[1:]) < SANE)
    if not rows:
        raise InputError(f"{bag.path}: {topic} holds no finite pose")
    return np.array(sorted(rows)), base


def _mount(bag: Bag, scans: str, base: str, lidar: str, found: Located) -> Mount:
    """By /tf_static, which may join the two by way of a frame above both."""
    tree = Transforms()
    static = {c.topic for c in bag.contents.channels if c.topic.endswith("tf_static")}
    # Robots in other namespaces may give their links the same names.
    own = {topic for topic in static if scans.startswith(topic.removesuffix("tf_static"))}
    for topic in sorted(own or static, key=lambda topic: (len(topic), topic)):
        for message in _decoded(bag, topic, found):
            tree.take(message.transforms, static=True)
    if (mount := tree.between(base, lidar)) is None:
        mount = np.eye(4)
        found.notes.append(
            f"no /tf_static joins '{base[:60]}' to '{lidar[:60]}', so the lidar is taken to face "
            "forwards from the middle of the axle"
        )
    return Mount.array(
        x_m=mount[0, 3],
        y_m=mount[1, 3],
        facing_rad=math.atan2(mount[1, 0], mount[0, 0]),
        sweep=math.copysign(1.0, mount[2, 2]),
    )
