"""The odometry's last second, in a frame of our own that no restart of the base's driver moves."""

import math
from typing import Annotated

from packhunt.core.compiled import Record, Triple, compiled, inlined
from packhunt.readings import CONTROL_PERIOD_S, MAX_STAMP_AGE_S, Floats, Vector, carried, wrap

LENGTH = 256
# With twice the top speed, these bound a step that wheels can have made.
STEP_M, STEP_RAD = 0.03, 0.1


class Trail(Record):
    top_mps: float
    top_radps: float
    given: Annotated[Floats, 3]
    """The last pose, as the base gave it."""
    stamp_s: float
    resets: int
    """How often the base has started afresh from another origin."""
    steps: int
    poses: Annotated[Floats, (LENGTH, 4)]
    """A ring, each with the time of its arrival."""


@inlined
def triple(row: Floats) -> Vector:
    return row[0], row[1], row[2]


@inlined
def latest(t: Trail) -> Vector:
    return triple(t.poses[(t.steps - 1) % LENGTH])


@inlined
def pose_at(t: Trail, time_s: float) -> Vector:
    step = t.steps - 1
    while step > max(t.steps - LENGTH, 0) and t.poses[step % LENGTH, 3] > time_s:
        step -= 1
    a, b = t.poses[step % LENGTH], t.poses[min(step + 1, t.steps - 1) % LENGTH]
    share = max(0.0, (time_s - a[3]) / (b[3] - a[3])) if b[3] > a[3] else 0.0
    turn_rad = share * wrap(b[2] - a[2])
    return a[0] + share * (b[0] - a[0]), a[1] + share * (b[1] - a[1]), a[2] + turn_rad


@compiled
def extend(trail: Trail, given: Triple, stamp_s: float, now_s: float) -> Vector:
    """Takes in a pose of the base's, and returns it in our frame."""
    t, pose = trail[0], given
    if t.steps:
        pose, since_s = latest(t), now_s - t.poses[(t.steps - 1) % LENGTH, 3]
        step_s = max(since_s, CONTROL_PERIOD_S)
        if step_s < stamp_s - t.stamp_s < MAX_STAMP_AGE_S:  # It came in a burst.
            step_s = stamp_s - t.stamp_s
        moved_m = math.hypot(given[0] - t.given[0], given[1] - t.given[1])
        turned_rad = abs(wrap(given[2] - t.given[2]))
        if (
            moved_m > STEP_M + 2 * t.top_mps * step_s
            or turned_rad > STEP_RAD + 2 * t.top_radps * step_s
        ):
            t.resets += 1
        else:
            pose = carried(pose, triple(t.given), given)
        if since_s < 0:
            t.steps = 0
    t.given[0], t.given[1], t.given[2] = given
    # However fast the odometry comes, the ring holds a second of it.
    crowded = t.steps > 1 and now_s - t.poses[(t.steps - 2) % LENGTH, 3] < 2 / LENGTH
    t.steps, t.stamp_s = t.steps + (not crowded), stamp_s
    row = t.poses[(t.steps - 1) % LENGTH]
    row[0], row[1], row[2], row[3] = pose[0], pose[1], pose[2], now_s
    return pose
