"""Where a robot went, and how fast."""

from typing import NamedTuple

import numpy as np

from packhunt.bags.analysis.series import Series, Track, runs, sample, thinned
from packhunt.bags.quantiles import median
from packhunt.bags.recording import Topic
from packhunt.bags.storage.base import Ints
from packhunt.readings import Floats

# A step is a jump if it is longer than this, and that many times as fast as those around it.
JUMP_M = 0.25
JUMP_RATIO = 10
AROUND = 3
SMOOTHING_S, FINE_S = 0.5, 0.1
# Smoothed positions count as one place within so many of their standard deviations.
STANDING = 5
# Noise adds about its square to a path's length: here 1%.
JITTER_SHARE = 0.1
MIN_SAMPLES = 20
# A TurtleBot3 reports over 100 rad/s for the one reading in which its heading wraps round.
GLITCH_RADPS = 30


class Motion(NamedTuple):
    speed_mps: Series
    """Negative when reversing."""
    turn_radps: Series


class Path(NamedTuple):
    length_m: float
    jumps_s: list[float]
    track: Track
    """Without its jitter."""
    clock_s: Floats | None = None
    """Its own stamps for that track, if they are sound and it had no jitter."""
    pace: float = 1.0
    """Its own seconds in one of the log's, which differ in a simulator."""


def follow(track: Track, stamps_s: Floats | None = None) -> Path:
    steps_m, span_s = _steps_m(track), track.time_s[-1] - track.time_s[0]
    jumps = _jumps(steps_m, track.time_s)
    jumps_s = track.time_s[jumps + 1].tolist()
    pace = 1.0
    if stamps_s is not None and abs(stamps_s[-1] - stamps_s[0] - span_s) > max(0.02 * span_s, 0.5):
        pace = float((stamps_s[-1] - stamps_s[0]) / span_s) if span_s else 1.0
    if noise_m := _jitter_m(track, steps_m):
        smooth, stamps_s = _smoothed(track, jumps), None
        doubt_m = noise_m * (len(smooth.time_s) / len(track.time_s)) ** 0.5
        track, jumps = smooth, smooth.time_s.searchsorted(jumps_s).clip(1) - 1
        steps_m = _steps_m(_settled(track, STANDING * doubt_m, STANDING * noise_m))
    steps_m[jumps[jumps < len(steps_m)]] = 0
    return Path(float(steps_m.sum()), jumps_s, track, stamps_s, pace)


def reported_motion(topic: Topic) -> Motion:
    return Motion(*(Series(topic.time_s, topic[name]) for name in Motion._fields))


def measured_motion(odometry: Topic) -> Motion | None:
    """None if the twist is left empty, as some estimators do."""
    if "speed_mps" not in odometry.columns:
        return None
    speed_mps, turn_radps = reported_motion(odometry)
    if not ((abs(speed_mps.values) > 0).any() or (abs(turn_radps.values) > 0).any()):
        return None
    sound_radps = np.where(abs(turn_radps.values) < GLITCH_RADPS, turn_radps.values, np.nan)
    return Motion(speed_mps, Series(odometry.time_s, sound_radps))


def top_speed_mps(speeds_mps: Series) -> float:
    """Held for half a second: one reading of a real TurtleBot3's can be 60% too high."""
    firsts = _half_seconds(speeds_mps.time_s)
    counts = np.diff(firsts, append=len(speeds_mps.values))
    means_mps = np.add.reduceat(abs(speeds_mps.values), firsts) / counts
    return float(means_mps[2 * counts >= median(counts)].max())


def _steps_m(track: Track) -> Floats:
    steps_m = np.diff(track.x_m)
    return np.hypot(steps_m, np.diff(track.y_m), out=steps_m)


def _jumps(steps_m: Floats, time_s: Floats) -> Ints:
    """The steps at which a robot was picked up, or its odometry reset."""
    long = np.flatnonzero(steps_m > JUMP_M)
    if len(steps_m) < AROUND or not len(long):
        return long[:0]
    # Messages arrive in bursts, so no step is taken to be quicker than is usual.
    usual_s = max(median(thinned(np.diff(time_s))), 1e-9)
    first = (long - AROUND).clip(0, max(len(steps_m) - 2 * AROUND - 1, 0))
    around = first[:, None] + np.arange(min(2 * AROUND + 1, len(steps_m)))
    around_mps = np.sort(steps_m[around])[:, around.shape[1] // 2] / usual_s
    speeds_mps = steps_m[long] / np.maximum(time_s[long + 1] - time_s[long], usual_s)
    return long[speeds_mps > JUMP_RATIO * np.maximum(around_mps, JUMP_M)]


def _jitter_m(track: Track, steps_m: Floats) -> float:
    """Smooth motion has almost no third difference; white noise's is 20 times its variance."""
    if len(steps_m) < MIN_SAMPLES:
        return 0.0
    at = sample(len(steps_m) - 2)[:, None] + np.arange(4)
    third_m = [np.diff(axis[at], 3)[:, 0] for axis in (track.x_m, track.y_m)]
    # Uneven sampling shows only along the path, where it adds no length.
    along = [axis[at[:, 3]] - axis[at[:, 0]] for axis in (track.x_m, track.y_m)]
    across_m = (third_m[0] * along[1] - third_m[1] * along[0]) / (np.hypot(*along) + 1e-12)
    # Unless it goes back and forth, as a position that flickers between two values does.
    steps = [np.diff(axis[at[:, :3]]) for axis in (track.x_m, track.y_m)]
    reverses = np.mean(sum(step[:, 0] * step[:, 1] for step in steps) < 0) > 0.25
    noise_m = median(np.hypot(*third_m) if reverses and not across_m.any() else abs(across_m))
    noise_m /= 0.6745 * 20**0.5
    return noise_m * bool(noise_m > JITTER_SHARE * np.minimum(thinned(steps_m), JUMP_M).mean())


def _settled(track: Track, within_m: float, ends_within_m: float) -> Track:
    """A robot that stands would otherwise drive its tracker's noise. The ends are not means."""
    places_m = (track.x_m + 1j * track.y_m).tolist()
    for row in range(1, len(places_m)):
        is_end = row in (1, len(places_m) - 1)
        if abs(places_m[row] - places_m[row - 1]) < (ends_within_m if is_end else within_m):
            places_m[row] = places_m[row - 1]
    return track._replace(x_m=np.real(places_m), y_m=np.imag(places_m))


def _smoothed(track: Track, jumps: Ints) -> Track:
    """The mean of each half second, and the two ends."""
    count = len(track.time_s)
    firsts = np.sort(np.append(_half_seconds(track.time_s), [1, count - 1, *jumps + 1]))
    firsts = firsts[runs(firsts)[0]]
    counts = np.diff(firsts, append=count)
    time_s, x_m, y_m = (np.add.reduceat(column, firsts) / counts for column in track[1:4])
    return Track(track.frame, time_s, x_m, y_m, track.yaw_rad[firsts + counts // 2])


def _half_seconds(time_s: Floats, slot_s: float = SMOOTHING_S) -> Ints:
    """The first row of each."""
    slots = time_s / slot_s
    return runs(np.floor(slots, out=slots))[0]


def implied_motion(path: Path) -> Motion | None:
    """Between its own stamps, or else over half a second, which evens out the arrivals."""
    _, jumps_s, track, clock_s, pace = path
    slot_s = SMOOTHING_S if clock_s is None else FINE_S
    rows = _half_seconds(track.time_s if clock_s is None else clock_s - clock_s[0] + 1e-4, slot_s)
    time_s, x_m, y_m, yaw_rad = (column[rows] for column in track[1:])
    spans_s = np.diff(time_s) * pace if clock_s is None else np.diff(clock_s[rows])
    dx_m, dy_m, good = np.diff(x_m), np.diff(y_m), spans_s > min(pace, 1) * slot_s / 4
    good &= np.diff(np.searchsorted(jumps_s, time_s, side="right")) == 0
    if not good.any():
        return None
    ahead = np.where(dx_m * np.cos(yaw_rad[1:]) + dy_m * np.sin(yaw_rad[1:]) < 0, -1, 1)
    turns_rad = np.diff(np.unwrap(np.nan_to_num(yaw_rad)))
    middles_s = ((time_s[1:] + time_s[:-1]) / 2)[good]
    rates = ahead * np.hypot(dx_m, dy_m), turns_rad
    return Motion(*(Series(middles_s, change[good] / spans_s[good]) for change in rates))
