"""The floor as a lidar has it: no fence or keep-out zone, and nothing below its beams."""

import math
from functools import lru_cache

import numpy as np
from scipy.sparse import csr_matrix
from scipy.spatial import KDTree

from packhunt.core.compiled import Labels, Row, Table, compiled, inlined
from packhunt.floor.clearance import Clearance, clearance_at
from packhunt.readings import Floats, Point

FELT_M = 0.6
"""How far from a wall its distance is known."""
# Between the grid's points, a wall of one pixel does not quite reach 0.
GRAZE_M = 0.005


def field_of(shapes: Floats, corners_m: tuple[Point, Point]) -> Clearance:
    """Equal floors share it."""
    return _field(shapes.tobytes(), corners_m)


@lru_cache(maxsize=8)
def _field(rows: bytes, corners_m: tuple[Point, Point]) -> Clearance:
    return Clearance.of(np.frombuffer(rows).reshape(-1, 5).copy(), corners_m, FELT_M)


@inlined
def sight_m(field: Clearance, from_m: Point, cos: float, sin: float, most_m: float) -> float:
    """How far a ray goes, or at least `most_m`."""
    along_m = 0.0
    while along_m < most_m:
        room_m = clearance_at(field, from_m[0] + along_m * cos, from_m[1] + along_m * sin)
        if room_m < GRAZE_M:
            break
        along_m += max(room_m, field.cell_m / 2)
    return along_m


@compiled
def _measure(field: Clearance, places_m: Table, pairs: Labels, clear_m: Row) -> None:
    for pair in range(len(pairs)):
        a, b = places_m[pairs[pair, 0]], places_m[pairs[pair, 1]]
        dx_m, dy_m = b[0] - a[0], b[1] - a[1]
        apart_m = math.sqrt(dx_m * dx_m + dy_m * dy_m) + 1e-9
        reached_m = sight_m(field, (a[0], a[1]), dx_m / apart_m, dy_m / apart_m, apart_m)
        clear_m[pair] = apart_m if reached_m >= apart_m else 0.0


def in_view(field: Clearance, places_m: Floats, range_m: float) -> csr_matrix:
    """1 for each two places that are in range and see each other, and for each with itself."""
    pairs = KDTree(places_m).query_pairs(range_m, output_type="ndarray").astype(np.int32)
    clear_m, every = np.empty(len(pairs)), np.arange(len(places_m))
    _measure(field, places_m, pairs, clear_m)
    first, second = pairs[clear_m > 0].T
    rows, columns = np.hstack([first, second, every]), np.hstack([second, first, every])
    return csr_matrix((np.ones(len(rows), np.float32), (rows, columns)), (len(every),) * 2)
