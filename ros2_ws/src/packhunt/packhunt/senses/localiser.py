"""Where the robot is now: the shared pose, which is late and may jump, carried on by odometry."""

import math
from typing import Annotated

from packhunt.core.compiled import Record, bound, compiled, inlined
from packhunt.readings import MAX_STAMP_AGE_S, Floats, Pose, Vector, carried, pose_of, wrap
from packhunt.scenario.fleet import PoseSource

BLEND = 0.25
JUMP_M = 0.02
JUMP_RAD = 0.15
# On odometry alone a robot may be a clearance out after this far.
DOUBT_AFTER_M = 1.0
BLIND_M = {"tracker": math.inf, "amcl": 1.0, "marks": 10.0}
# No wheels do this, so the base's driver has started afresh from another origin.
RESET_M, RESET_MPS, RESET_RAD, RESET_RADPS = 0.1, 2.0, 0.5, 10.0
# A driver does not count the travel while it is unplugged.
UNCOUNTED_S = 0.5
TRAIL = 256
_LOST = {
    "tracker": "no pose has arrived",
    "amcl": "AMCL has not placed it; give it an initial pose",
    "marks": "stand it on its mark, then run `packhunt arm --on-marks`",
}
Estimate = tuple[Vector, bool, bool, float]
"""A pose; whether there is one; whether it is displaced; the metres on odometry alone."""


class Track(Record):
    tracked: bool
    """Otherwise poses come seldom, and have been filtered already."""
    jump_m: float
    jump_rad: float
    skew_s: float
    longest_gap_s: float
    placed: bool
    pose: Annotated[Floats, 3]
    jumped: Annotated[Floats, 3]
    displaced: bool
    blind_m: float
    slack_m: float
    slack_rad: float
    steps: int
    trail: Annotated[Floats, (TRAIL, 4)]
    """A ring of the odometry's last poses, each with its time."""


@inlined
def _pose(row: Floats) -> Vector:
    return row[0], row[1], row[2]


@inlined
def _estimate(t: Track) -> Estimate:
    return _pose(t.pose), t.placed, t.displaced, t.blind_m


@inlined
def _odometry_at(t: Track, time_s: float) -> Vector:
    step = t.steps - 1
    while step > max(t.steps - TRAIL, 0) and t.trail[step % TRAIL, 3] >= time_s + 1e-3:
        step -= 1
    return _pose(t.trail[step % TRAIL])


@inlined
def _is_jump(t: Track, step: Vector, slack_m: float, slack_rad: float) -> bool:
    # Written so that an overflow to NaN counts as one.
    near = math.hypot(step[0], step[1]) <= t.jump_m + slack_m
    return not (near and abs(wrap(step[2])) <= t.jump_rad + slack_rad)


@compiled
def _move(track: Track, x_m: float, y_m: float, yaw_rad: float, now_s: float) -> Estimate:
    t = track[0]
    if t.steps:
        last = t.trail[(t.steps - 1) % TRAIL]
        step_m, step_s = math.hypot(x_m - last[0], y_m - last[1]), now_s - last[3]
        leapt = step_m > RESET_M + RESET_MPS * abs(step_s) or abs(step_s) > t.longest_gap_s
        if leapt or abs(wrap(yaw_rad - last[2])) > RESET_RAD + RESET_RADPS * abs(step_s):
            t.steps, t.placed = 0, t.placed and t.tracked
        elif t.placed:
            moved = carried(_pose(t.pose), _pose(last), (x_m, y_m, yaw_rad))
            t.pose[0], t.pose[1], t.pose[2] = moved
            t.blind_m += step_m
        if not 0 <= step_s <= MAX_STAMP_AGE_S:
            t.steps = 0
    # However fast the odometry comes, the ring holds a second of it.
    crowded = t.steps > 1 and now_s - t.trail[(t.steps - 2) % TRAIL, 3] < 2 / TRAIL
    t.steps += not crowded
    row = t.trail[(t.steps - 1) % TRAIL]
    row[0], row[1], row[2], row[3] = x_m, y_m, yaw_rad, now_s
    return _estimate(t)


@compiled
def _correct(track: Track, x_m: float, y_m: float, yaw_rad: float, true_at_s: float) -> Estimate:
    t, found = track[0], (x_m, y_m, yaw_rad)
    t.blind_m = 0.0
    if t.steps:
        latest = _odometry_at(t, math.inf)
        found = carried(found, _odometry_at(t, true_at_s), latest)
    elif t.tracked:  # Another will come. Any other source's is kept for the first odometry.
        return _estimate(t)
    if t.tracked and t.placed:
        step = found[0] - t.pose[0], found[1] - t.pose[1], wrap(found[2] - t.pose[2])
        if t.skew_s:  # The slack fades only as fast as blending works off a mistimed pose.
            before = _odometry_at(t, true_at_s - t.skew_s)
            moved_m = math.hypot(latest[0] - before[0], latest[1] - before[1])
            t.slack_m = max(moved_m, (1 - BLEND) * t.slack_m)
            t.slack_rad = max(abs(wrap(latest[2] - before[2])), (1 - BLEND) * t.slack_rad)
        if not _is_jump(t, step, t.slack_m, t.slack_rad):
            for axis in range(3):
                t.pose[axis] += BLEND * step[axis]
            return _estimate(t)
        for axis in range(3):
            t.jumped[axis] += step[axis]
        t.displaced = _is_jump(t, _pose(t.jumped), 0.0, 0.0)
    t.pose[0], t.pose[1], t.pose[2] = found
    t.placed = True
    return _estimate(t)


class Localiser:
    def __init__(self, source: PoseSource, skew_s: float = 0.0) -> None:
        self.pose: Pose | None = None
        self.doubted = False
        """The pose has drifted, or has jumped and not jumped back: either side may be right."""
        self.fault: str | None = _LOST[source.source]
        self._lost, self._most_blind_m = self.fault, source.blind_m or BLIND_M[source.source]
        self._track = Track.array(
            tracked=source.source == "tracker",
            jump_m=JUMP_M + 6 * source.noise_m,
            jump_rad=JUMP_RAD + 6 * source.noise_rad,
            skew_s=skew_s,
            longest_gap_s=UNCOUNTED_S if source.source == "marks" else math.inf,
        )
        self._move, self._correct = bound(_move, self._track), bound(_correct, self._track)

    def trust(self) -> None:
        """Forget the jumps so far, as when someone has put the robot down elsewhere."""
        self._track["jumped"] = self._track["displaced"] = 0

    def on_odometry(self, odometry: Pose, now_s: float) -> None:
        self._keep(self._move(*odometry, now_s))

    def on_pose(self, measured: Pose, true_at_s: float) -> None:
        self._keep(self._correct(*measured, true_at_s))

    def _keep(self, estimate: Estimate) -> None:
        pose, placed, displaced, blind_m = estimate
        self.pose, self.fault = (pose_of(pose), None) if placed else (None, self._lost)
        self.doubted = displaced or blind_m > DOUBT_AFTER_M
        if blind_m > self._most_blind_m:
            self.fault = f"{self._most_blind_m:g} m on odometry alone; {self._lost}"
