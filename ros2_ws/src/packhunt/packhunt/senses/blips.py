"""Runs of returns that the map does not explain, and that are small enough to be of a robot."""

import math

import numpy as np

from packhunt.core.compiled import Table, Triple, bound, compiled, inlined
from packhunt.floor.clearance import Clearance, clearance_at
from packhunt.readings import Floats, Pose, carried
from packhunt.senses.beams import END_X, END_Y, RANGE
from packhunt.senses.fit import on_map

MAP_X, MAP_Y, TRAIL_X, TRAIL_Y, RANGE_M, WIDTH_M, WHOLE = range(7)
"""A blip is whole if beams pass it on both sides, so that it is no edge of something larger."""
EXPLAINED_M, EXPLAINED_PER_M = 0.045, 0.012
# Two returns are of one thing within this, and so many times the gap between their beams.
LINK_M, LINK_BEAMS = 0.06, 2.0
WIDER_M, BEHIND_M = 0.08, 0.08
# So many beams in a row may drop out. Near the end of its range, all of a thing may be beyond it.
DROPOUTS, FRINGE_M = 2, 0.25


@inlined
def _is_passed(beams: Table, edge: int, way: int) -> bool:
    for step in range(1, DROPOUTS + 2):
        range_m = beams[(edge + way * step) % len(beams), RANGE]
        if not math.isnan(range_m):
            return bool(range_m > beams[edge % len(beams), RANGE] + BEHIND_M)
    return True


@inlined
def _apart_m(beams: Table, a: int, b: int) -> float:
    one, other = beams[a % len(beams)], beams[b % len(beams)]
    return math.hypot(one[END_X] - other[END_X], one[END_Y] - other[END_Y])


@compiled
def _find(
    opaque: Clearance,
    widest_m: float,
    max_m: float,
    blips: Table,
    beams: Table,
    step_rad: float,
    pose: Triple,
    at: Triple,
) -> int:
    cos, sin, beam_count = math.cos(pose[2] - at[2]), math.sin(pose[2] - at[2]), len(beams)
    count, first, last, hits, x_m, y_m, start = 0, 0, 0, 0, 0.0, 0.0, 0
    while start < beam_count and _apart_m(beams, start, start - 1) < 2 * LINK_M:
        start += 1  # So that no run is cut where the scan begins.
    for beam in range(start, start + beam_count + 1):
        row, new = beams[beam % beam_count], False
        if row[RANGE] < math.inf and beam < start + beam_count:
            end = on_map(row, pose, at, cos, sin)
            new = clearance_at(opaque, end[0], end[1]) > EXPLAINED_M + EXPLAINED_PER_M * row[RANGE]
        elif math.isnan(row[RANGE]) and beam - last <= DROPOUTS and beam < start + beam_count:
            continue
        link_m = LINK_M + LINK_BEAMS * step_rad * row[RANGE]
        if hits and not (new and _apart_m(beams, last, beam) < link_m):
            range_m, width_m = beams[last % beam_count, RANGE], _apart_m(beams, first, last)
            whole = _is_passed(beams, first, -1) and _is_passed(beams, last, 1)
            whole &= range_m < max_m - FRINGE_M
            # A lone return beside a nearer one is of a surface that is grazed, or of an edge.
            if width_m < widest_m + WIDER_M and (whole or hits > 1):
                blip, place = blips[count], carried(pose, at, (x_m / hits, y_m / hits, 0.0))
                blip[MAP_X], blip[MAP_Y] = place[0], place[1]
                blip[TRAIL_X], blip[TRAIL_Y] = x_m / hits, y_m / hits
                blip[RANGE_M], blip[WIDTH_M], blip[WHOLE] = range_m, width_m, whole
                count += 1
            hits, x_m, y_m = 0, 0.0, 0.0
        if new:
            first, last = first if hits else beam, beam
            hits, x_m, y_m = hits + 1, x_m + row[END_X], y_m + row[END_Y]
    return count


class Blips:
    """`widest_m` is the most that a robot measures where the beams cut it."""

    def __init__(self, opaque: Clearance, widest_m: float, max_m: float) -> None:
        self.rows, self.taken_s = np.zeros((0, 7)), -math.inf
        """Of the last scan, nearest first, with the columns above."""
        self.beams = np.zeros((0, 5))
        self._find = bound(_find, opaque, widest_m, max_m)

    def on_scan(self, beams: Floats, step_rad: float, pose: Pose, at: Pose, now_s: float) -> None:
        rows = np.empty((len(beams), 7))
        rows = rows[: self._find(rows, beams, abs(step_rad), pose, at)]
        self.rows, self.beams, self.taken_s = rows[rows[:, RANGE_M].argsort()], beams, now_s
