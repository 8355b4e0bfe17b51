"""Whether two namespaces hold two robots, or two estimates of one."""

import re

import numpy as np

from packhunt.bags.analysis.estimates import Estimate
from packhunt.bags.analysis.series import Track

Segments = tuple[str, ...]

# How far their distances may differ, second by second, as a share of the whole.
DISAGREEMENT = 0.25
MIN_MOVED_M, APART_M = 0.2, 0.3
MAX_SAMPLES = 600
NUMBERED = re.compile(r"(?<!t26)\d$")


def are_one(
    spaces: tuple[Segments, Segments],
    estimates: tuple[list[Estimate], list[Estimate]],
    shared_sensors: bool,
) -> bool:
    """Robots in formation move alike too, so names and frames must bear the motion out.

    `shared_sensors` is whether the bag has commands or scans only outside both namespaces.
    """
    pairs = [(a, b) for a in estimates[0] for b in estimates[1] if a.track and b.track]
    if not pairs or any(_apart(a.track, b.track) for a, b in pairs if a.track and b.track):
        return False
    a, b = pairs[0]
    outer, inner = sorted(spaces, key=len)
    nested, alike = outer == inner[: len(outer)], a.is_odometry == b.is_odometry
    fleet = alike and any(NUMBERED.search(space[-1]) for space in spaces if space)
    prefixes = {one.body.rpartition("/")[0] for one in (a, b) if one.body}
    if (fleet and not (a.is_from_tf or b.is_from_tf)) or len(prefixes) > 1:
        return False
    assert a.track and b.track
    moved_m, differed_m = _compared(a.track, b.track)
    if differed_m > DISAGREEMENT * moved_m + 0.05:
        return False
    if moved_m < MIN_MOVED_M:
        return nested and a.body == b.body != ""
    unlike = a.topic.name.rpartition("/")[2] != b.topic.name.rpartition("/")[2]
    counts = sorted(len(one.topic.time_s) for one in (a, b))
    other_rates = a.body == b.body != "" and counts[1] > 1.3 * counts[0]
    return nested or shared_sensors or not alike or (a.is_odometry and (unlike or other_rates))


def _compared(a: Track, b: Track) -> tuple[float, float]:
    """The further that either went while both were heard, and by how much they differed."""
    times_s = _common_s(a, b)
    steps_m = [abs(np.diff(_places_m(track, times_s))) for track in (a, b)]
    return max(each.sum() for each in steps_m), abs(steps_m[0] - steps_m[1]).sum()


def _apart(a: Track, b: Track) -> bool:
    if a.frame != b.frame:
        return False
    times_s = _common_s(a, b)
    return bool((abs(_places_m(a, times_s) - _places_m(b, times_s)) > APART_M).mean() > 0.5)


def _common_s(a: Track, b: Track) -> np.ndarray:
    start_s, end_s = max(a.time_s[0], b.time_s[0]), min(a.time_s[-1], b.time_s[-1])
    return np.linspace(start_s, max(start_s, end_s), int(np.clip(end_s - start_s, 2, MAX_SAMPLES)))


def _places_m(track: Track, times_s: np.ndarray) -> np.ndarray:
    return np.interp(times_s, track.time_s, track.x_m + 1j * track.y_m)
