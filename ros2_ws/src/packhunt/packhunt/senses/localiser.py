"""Where the robot is now, and where else it may be.

Two poses are carried on by odometry. The tracked one follows the shared pose wherever that goes.
The reckoned one follows it only as fast as odometry can drift. While they are apart either may
be right, and the filter keeps both clear. If they go on parting, the robot stops.
"""

import math
from typing import Annotated

from packhunt.core.compiled import Record, Triple, bound, compiled, inlined
from packhunt.readings import Floats, Pose, Vector, carried, pose_of, wrap
from packhunt.scenario.fleet import Member, PoseSource
from packhunt.senses.trail import LENGTH, Trail, latest, pose_at, triple

BLEND = 0.25
# Beyond the noise: how near the two are while they agree, and the most that they part on a drive.
AGREE_M, AGREE_RAD = 0.015, 0.15
PART_M, PART_RAD = 0.1, 0.3
DOUBTED_M = 0.025
FAR_M = 0.6
"""A robot that may be in either of two places further apart than this does not drive."""
# The most that odometry drifts, as a share of the motion; and for each metre, in heading.
WHEEL_DRIFT, LEG_DRIFT, VEER_RAD_PER_M = 0.15, 0.6, 2.0
# After a slip it may have to rest, and believes the tracker again once they agree for this far.
REST_S, PROBATION_M = 1.5, 0.75
BLIND_M = {"tracker": math.inf, "amcl": 1.0, "marks": 10.0, "lidar": 1.0}
# The error on odometry alone, for each metre driven: by itself, and by the metre from the last fix.
BLIND_DRIFT, BLIND_VEER_PER_M = 0.04, 0.022
# A driver does not count the travel while it is unplugged.
UNCOUNTED_S = 0.5
_LOST = {
    "tracker": "no pose has arrived",
    "amcl": "AMCL has not placed it; give it an initial pose",
    "marks": "stand it on its mark, then run `packhunt arm --on-marks`",
    "lidar": "it has matched no scan to the map",
}
SOUND, LOST, BLIND, FROZEN, PARTED, JUMPED = range(6)
_FAULTS = {
    FROZEN: "its pose stands still while its wheels turn; see to the tracker",
    PARTED: "its pose and its odometry disagree; it waits until they agree, or it is armed again",
    JUMPED: "its pose has jumped or flipped; it waits until that is undone, or it is armed again",
}
Estimate = tuple[Vector, Vector, bool, bool, float, int]
"""The likelier pose; the other; whether they are apart, and by a slip; its doubt; and its state."""


class Track(Record):
    continuous: bool
    """Otherwise poses come seldom, and have been filtered already."""
    agree_m: float
    noise_m: float
    noise_rad: float
    skew_s: float
    drift: float
    longest_gap_s: float
    most_blind_m: float
    state: int
    odometry: Annotated[Floats, 3]
    resets: int
    tracked: Annotated[Floats, 3]
    reckoned: Annotated[Floats, 3]
    measured: Annotated[Floats, 3]
    measured_s: float
    """The last to come, and when it was true."""
    jump_m: Annotated[Floats, 2]
    slip_m: Annotated[Floats, 2]
    """From the reckoned pose to the tracked one: what came at once, and what by degrees."""
    excused_m: float
    """Of the slip, since it has rested."""
    prefers_reckoned: bool
    probation_m: float
    drift_m: float
    drift_rad: float
    """How far the reckoned pose may yet be corrected."""
    slack_m: float
    slack_rad: float
    agreed: Annotated[Floats, 3]
    """The last measured pose that agreed with the odometry."""
    resting_s: float
    blind_m: float
    fix_doubt_m: float


@inlined
def _put(row: Floats, pose: Vector) -> None:
    row[0], row[1], row[2] = pose


@inlined
def _apart(a: Vector, b: Vector) -> tuple[float, float]:
    return math.hypot(a[0] - b[0], a[1] - b[1]), abs(wrap(a[2] - b[2]))


@inlined
def _estimate(t: Track) -> Estimate:
    tracked, reckoned, doubt_m = triple(t.tracked), triple(t.reckoned), 0.0
    apart_m, apart_rad = _apart(tracked, reckoned)
    apart = apart_m > 3 * t.noise_m + 0.005 or apart_rad > 3 * t.noise_rad + 0.02
    if not t.continuous:
        from_fix_m = _apart(tracked, triple(t.measured))[0]
        doubt_m = t.fix_doubt_m + t.blind_m * (BLIND_DRIFT + BLIND_VEER_PER_M * from_fix_m)
    elif apart and (t.prefers_reckoned or t.state >= FROZEN):
        doubt_m = t.agree_m  # The reckoned pose may have been drawn that far after the other.
    slipped = t.slip_m[0] != 0 or t.slip_m[1] != 0
    if t.prefers_reckoned or t.state >= FROZEN:
        return reckoned, tracked, apart, slipped, doubt_m, t.state
    return tracked, reckoned, apart, slipped, doubt_m, t.state


@compiled
def _move(track: Track, trail: Trail) -> Estimate:
    t, way = track[0], trail[0]
    before, after = triple(t.odometry), latest(way)
    _put(t.odometry, after)
    if way.steps > 1 and t.state != LOST:
        gap_s = way.poses[(way.steps - 1) % LENGTH, 3] - way.poses[(way.steps - 2) % LENGTH, 3]
        _put(t.tracked, carried(triple(t.tracked), before, after))
        _put(t.reckoned, carried(triple(t.reckoned), before, after))
        step_m, step_rad = _apart(before, after)
        t.blind_m += step_m
        t.probation_m -= step_m
        t.drift_m += t.drift * (step_m + 0.05 * step_rad)
        t.drift_rad += t.drift * (step_rad + VEER_RAD_PER_M * step_m)
        if not t.continuous and (way.resets != t.resets or gap_s > t.longest_gap_s):
            t.state = LOST
        elif t.blind_m > t.most_blind_m:
            t.state = BLIND
    t.resets = way.resets
    return _estimate(t)


@inlined
def _reconcile(t: Track) -> None:
    t.jump_m[0] = t.jump_m[1] = t.slip_m[0] = t.slip_m[1] = t.excused_m = 0.0
    t.state, t.prefers_reckoned = SOUND, False


@inlined
def _leap(t: Track, way: Trail, measured: Vector, true_at_s: float) -> tuple[Vector, bool]:
    """How the pose has changed beyond what the odometry says, and whether that is a jump."""
    was = triple(t.measured)
    on_time = carried(was, pose_at(way, t.measured_s), pose_at(way, true_at_s))
    late = carried(was, pose_at(way, t.measured_s - t.skew_s), pose_at(way, true_at_s - t.skew_s))
    (off_m, off_rad), (either_m, either_rad) = _apart(measured, on_time), _apart(on_time, late)
    (moved_m, turned_rad), (seen_m, seen_rad) = _apart(was, on_time), _apart(was, measured)
    most_m = t.agree_m + 2 * t.noise_m + either_m + t.drift * moved_m
    most_rad = AGREE_RAD + 6 * t.noise_rad + either_rad + t.drift * turned_rad
    # One that stands still has not jumped, however fast the robot goes.
    jumped = (off_m > most_m and seen_m > 0.005) or (off_rad > most_rad and seen_rad > 0.05)
    return (
        measured[0] - on_time[0],
        measured[1] - on_time[1],
        wrap(measured[2] - on_time[2]),
    ), jumped


@inlined
def _beyond(value: float, slack: float) -> float:
    return value - max(-slack, min(value, slack))


@inlined
def _unexplained(t: Track, x_m: float, y_m: float) -> tuple[float, float]:
    """What is left of a difference, once a pose that is late has explained what it can."""
    cos, sin = math.cos(t.reckoned[2]), math.sin(t.reckoned[2])
    ahead_m = _beyond(x_m * cos + y_m * sin, t.slack_m)
    left_m = _beyond(y_m * cos - x_m * sin, t.slack_m * min(t.slack_rad, 1.0))
    return ahead_m * cos - left_m * sin, ahead_m * sin + left_m * cos


@compiled
def _put_at(track: Track, pose: Triple, measured: Triple) -> Estimate:
    t = track[0]
    _put(t.tracked, pose)
    _put(t.reckoned, pose)
    _put(t.measured, measured)
    t.blind_m = t.drift_m = t.drift_rad = 0.0
    _reconcile(t)
    return _estimate(t)


@compiled
def _correct(track: Track, trail: Trail, measured: Triple, true_at_s: float) -> Estimate:
    t, way = track[0], trail[0]
    now = latest(way)
    found = carried(measured, pose_at(way, true_at_s), now) if way.steps else measured
    if t.state == LOST or not t.continuous:
        t.measured_s = true_at_s
        return _put_at(track, found, measured) if way.steps or not t.continuous else _estimate(t)
    leap, jumped = _leap(t, way, measured, true_at_s)
    if t.skew_s:  # The slack fades only as fast as blending works off a mistimed pose.
        moved_m, turned_rad = _apart(pose_at(way, true_at_s - t.skew_s), pose_at(way, true_at_s))
        slack_m = max(moved_m, (1 - BLEND / 2) * t.slack_m)
        slack_rad = max(turned_rad, (1 - BLEND / 2) * t.slack_rad)
        t.drift_m += max(0.0, t.slack_m - slack_m)
        t.drift_rad += max(0.0, t.slack_rad - slack_rad)
        t.slack_m, t.slack_rad = slack_m, slack_rad
    _put(t.measured, measured)
    t.measured_s, t.blind_m, t.state = true_at_s, 0.0, SOUND if t.state == BLIND else t.state
    share = 1.0 if jumped else BLEND
    t.tracked[0] += share * (found[0] - t.tracked[0])
    t.tracked[1] += share * (found[1] - t.tracked[1])
    t.tracked[2] += share * wrap(found[2] - t.tracked[2])

    x_m, y_m = t.tracked[0] - t.reckoned[0], t.tracked[1] - t.reckoned[1]
    turn_rad = _beyond(wrap(t.tracked[2] - t.reckoned[2]), t.slack_rad)
    turned = abs(turn_rad) > AGREE_RAD + 6 * t.noise_rad
    if math.hypot(*_unexplained(t, x_m, y_m)) <= t.agree_m * (1 if jumped else 0.6) and not turned:
        _reconcile(t)
    elif jumped:  # Trackers jump far more often than robots do.
        plain = t.state == SOUND and not (t.jump_m[0] or t.jump_m[1] or turned)
        t.jump_m[0], t.jump_m[1], t.prefers_reckoned = leap[0], leap[1], True
        t.state = SOUND if plain and math.hypot(x_m, y_m) <= FAR_M else JUMPED
    if t.state == SOUND:
        x_m, y_m = _unexplained(t, x_m - t.jump_m[0] - t.slip_m[0], y_m - t.jump_m[1] - t.slip_m[1])
        off_m = math.hypot(x_m, y_m)
        if off_m > t.agree_m:
            t.slip_m[0], t.slip_m[1], t.probation_m = (
                t.slip_m[0] + x_m,
                t.slip_m[1] + y_m,
                PROBATION_M,
            )
        elif off_m > 0:
            t.reckoned[0] += min(1.0, t.drift_m / off_m) * x_m
            t.reckoned[1] += min(1.0, t.drift_m / off_m) * y_m
        t.reckoned[2] += max(-t.drift_rad, min(turn_rad, t.drift_rad))
        slip_m = math.hypot(t.slip_m[0], t.slip_m[1])
        if slip_m and t.probation_m < 0:
            _put(
                t.reckoned,
                (t.reckoned[0] + t.slip_m[0], t.reckoned[1] + t.slip_m[1], t.reckoned[2]),
            )
            t.slip_m[0] = t.slip_m[1] = t.excused_m = 0.0
        elif (
            slip_m > t.excused_m + PART_M + 3 * t.noise_m
            or abs(turn_rad) > PART_RAD + 6 * t.noise_rad
        ):
            t.state, t.resting_s = FROZEN, true_at_s
        elif (
            slip_m <= t.excused_m
            and off_m < t.agree_m / 2
            and abs(turn_rad) < 3 * t.noise_rad + 0.01
        ):
            _put(t.agreed, measured)
    t.drift_m = t.drift_rad = 0.0
    if t.state == FROZEN:
        seen_m, seen_rad = _apart(measured, triple(t.agreed))
        if seen_m > 6 * t.noise_m + 0.005 or seen_rad > 8 * t.noise_rad + 0.02:
            t.state = PARTED
    # A tracker that is alive is likelier right than wheels, which slip.
    x_m, y_m = t.tracked[0] - t.reckoned[0], t.tracked[1] - t.reckoned[1]
    if t.state == PARTED and true_at_s - t.resting_s > REST_S and math.hypot(x_m, y_m) <= FAR_M:
        t.slip_m[0], t.slip_m[1], t.reckoned[2] = x_m - t.jump_m[0], y_m - t.jump_m[1], t.tracked[2]
        t.state, t.probation_m, t.excused_m = (
            SOUND,
            PROBATION_M,
            math.hypot(t.slip_m[0], t.slip_m[1]),
        )
    return _estimate(t)


class Localiser:
    def __init__(self, member: Member, trail: Trail, skew_s: float) -> None:
        source = member.pose or PoseSource()
        self.pose: Pose | None = None
        self.other: Pose | None = None
        """Where it is instead, if `pose` is false."""
        self.doubt_m = 0.0
        """How far it may be from both, beyond their noise."""
        self.doubted = self.slipped = False
        self.fault: str | None = _LOST[source.source]
        blind_m = source.blind_m or BLIND_M[source.source]
        blind = f"{blind_m:g} m on odometry alone; {self.fault}"
        self._faults = {SOUND: None, LOST: self.fault, BLIND: blind} | _FAULTS
        self._track = track = Track.array(
            continuous=source.source == "tracker",
            agree_m=(AGREE_M + 3 * source.noise_m) * (2 if member.body.legs else 1),
            noise_m=source.noise_m,
            noise_rad=source.noise_rad,
            skew_s=skew_s,
            drift=LEG_DRIFT if member.body.legs else WHEEL_DRIFT,
            longest_gap_s=UNCOUNTED_S if source.source == "marks" else math.inf,
            most_blind_m=blind_m,
            state=LOST,
        )
        self._move, self._correct = bound(_move, track, trail), bound(_correct, track, trail)
        self._put_at = bound(_put_at, track)

    def on_odometry(self) -> None:
        """Once the trail has it."""
        self._keep(self._move())

    def on_pose(self, measured: Pose, true_at_s: float) -> None:
        self._keep(self._correct(measured, true_at_s))

    def on_match(self, pose: Pose, doubt_m: float) -> None:
        """`doubt_m` is beyond the noise."""
        self._track["fix_doubt_m"] = doubt_m
        self.place(pose)

    def place(self, pose: Pose) -> None:
        """Someone has stood it there."""
        self._keep(self._put_at(pose, pose))

    def trust(self) -> None:
        """Someone vouches for the shared pose, which cannot thaw one that is frozen."""
        track = self._track[0]
        if track["continuous"] and track["state"] not in (LOST, FROZEN):
            self._keep(self._put_at(tuple(track["tracked"]), tuple(track["measured"])))

    def prefer_other(self) -> None:
        """Something has shown that `pose` is the false one."""
        self._track["prefers_reckoned"] ^= True

    def _keep(self, estimate: Estimate) -> None:
        pose, other, apart, self.slipped, self.doubt_m, state = estimate
        self.pose, self.fault = pose_of(pose) if state != LOST else None, self._faults[state]
        self.other = pose_of(other) if apart else None
        self.doubted = self.doubt_m > DOUBTED_M or state >= FROZEN
