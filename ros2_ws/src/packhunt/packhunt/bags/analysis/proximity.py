"""How close each robot came to anything else."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from packhunt.bags.analysis.figures import Approach
from packhunt.bags.analysis.members import Member
from packhunt.bags.analysis.series import Series, Track
from packhunt.bags.manifest import ArenaFacts
from packhunt.readings import Floats

# A teammate's place is interpolated between poses no further apart than this.
MAX_SILENCE_S = 1.0
ROWS_AT_ONCE = 200


def closest(
    me: Member,
    tracks: dict[str, Track],
    members: list[Member],
    arena: ArenaFacts | None,
    judged: Series | None,
) -> tuple[Series, Approach] | None:
    """The distance to the nearest thing at the times that a referee judged, and its least.

    It is between edges where every robot's radius is known, and between centres otherwise.
    """
    if (track := tracks.get(me.name)) is None:
        return None
    peers = [m for m in members if m.name in tracks and tracks[m.name].frame == track.frame]
    radii_m = {m.name: m.facts.radius_m for m in peers if m.facts and m.facts.radius_m}
    if len(radii_m) < len(peers):
        radii_m, arena = {}, None

    def distances_m() -> Iterator[tuple[str, Floats]]:
        for peer in peers:
            if peer is not me:
                yield peer.name, _apart_m(track, tracks[peer.name]) - radii_m.get(peer.name, 0.0)
        yield from _to_solids_m(track, arena) if arena else ()

    if len(peers) == 1 and arena is None:
        return None
    skipped = _absent(track.time_s, judged.time_s) if judged and radii_m else slice(0)
    least_m, best = np.full(len(track.time_s), np.inf), (np.inf, 0, "")
    for name, apart_m in distances_m():
        apart_m -= radii_m.get(me.name, 0.0)
        apart_m[skipped] = np.inf
        np.minimum(least_m, apart_m, out=least_m)
        best = min(best, (float(apart_m.min()), int(apart_m.argmin()), name))
    if not (series := Series(track.time_s, least_m).finite()):
        return None
    time_s = float(track.time_s[best[1]])
    return series, Approach(best[0], time_s, best[2], "edges" if radii_m else "centres")


def nearest_return(ranges_m: Series) -> Approach:
    at = ranges_m.values.argmin()
    distance_m, time_s = float(ranges_m.values[at]), float(ranges_m.time_s[at])
    return Approach(distance_m, time_s, "a lidar return", "lidar and return")


def _absent(times_s: Floats, among_s: Floats) -> np.ndarray:
    return among_s.searchsorted(times_s) == among_s.searchsorted(times_s, "right")


def _apart_m(track: Track, other: Track) -> Floats:
    """Infinite where the other's place is not known."""
    if other.time_s is track.time_s:
        return np.hypot(other.x_m - track.x_m, other.y_m - track.y_m)
    x_m, y_m = (np.interp(track.time_s, other.time_s, axis) for axis in (other.x_m, other.y_m))
    bounds_s = np.concatenate([[-np.inf], other.time_s, [np.inf]])
    before_s = bounds_s[bounds_s.searchsorted(track.time_s, side="right") - 1]
    after_s = bounds_s[bounds_s.searchsorted(track.time_s)]
    known = after_s - before_s <= MAX_SILENCE_S
    return np.where(known, np.hypot(x_m - track.x_m, y_m - track.y_m), np.inf)


def _to_solids_m(track: Track, arena: ArenaFacts) -> Iterator[tuple[str, Floats]]:
    middle_m, half_m = np.mean(arena.corners_m, axis=0), np.ptp(arena.corners_m, axis=0) / 2
    yield "a wall", -_to_box_m(track.x_m, track.y_m, *middle_m, *half_m)
    if arena.map and arena.map.walls_m:
        yield "a wall", _to_walls_m(track, np.array(arena.map.walls_m))
    for obstacle in arena.obstacles:
        to_box_m = _to_box_m(
            track.x_m, track.y_m, *obstacle.at_m, *np.divide(obstacle.size_m or (0, 0), 2)
        )
        yield "an obstacle", to_box_m - (obstacle.radius_m or 0.0)


def _to_walls_m(track: Track, walls_m: Floats) -> Floats:
    """A short piece of a track is near few of the walls, so only those are measured."""
    found_m = []
    for first in range(0, len(track.x_m), ROWS_AT_ONCE):
        x_m, y_m = (axis[first : first + ROWS_AT_ONCE, None] for axis in (track.x_m, track.y_m))
        from_first_m = _to_box_m(x_m[0], y_m[0], *walls_m.T)
        reach_m = from_first_m.min() + 2 * np.hypot(x_m - x_m[0], y_m - y_m[0]).max()
        found_m.append(_to_box_m(x_m, y_m, *walls_m[~(from_first_m > reach_m)].T).min(axis=1))
    return np.concatenate(found_m)


def _to_box_m(x_m: Floats, y_m: Floats, *box_m: Any) -> Floats:
    """The box is its middle and half of each side. Negative inside."""
    out_x, out_y = abs(x_m - box_m[0]) - box_m[2], abs(y_m - box_m[1]) - box_m[3]
    return np.hypot(out_x.clip(0), out_y.clip(0)) + np.minimum(np.maximum(out_x, out_y), 0)
