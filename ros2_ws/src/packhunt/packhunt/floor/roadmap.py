"""The floor as a graph of at most a few thousand places, for a disc of one size.

The floor is cut into squares, and each connected piece of a square is a node. So however large the
squares are, the graph has every door that the disc can pass, and no other.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage
from scipy.sparse import csr_matrix
from scipy.sparse.csgraph import connected_components

from packhunt.core.compiled import Field, Indices, Labels, Pair, Ranges, Table, compiled, inlined
from packhunt.floor.clearance import Clearance, cell_at, is_clear
from packhunt.readings import Point

SPACING_M, MOST_NODES = 0.3, 2000
# A route keeps this much more room where it can.
BERTH_M = 0.12
# Noise shuts a gap with hardly the room half the time, so it counts as this much longer.
SQUEEZE_M, SQUEEZE_LENGTH_M = 0.05, 2.0
AHEAD_M = 1.5
ANY_REGION = -1


class Roadmap(NamedTuple):
    clearance: Clearance
    room_m: float
    node_of: Labels
    """For each cell of `clearance`, or -1 where the disc does not fit."""
    points_m: Table
    regions: Indices
    """Two nodes have a way between them if these are equal."""
    first_edge: Indices
    neighbours: Indices
    steps_m: Ranges
    """These three are a sparse matrix, by rows."""

    @property
    def graph(self) -> csr_matrix:
        return csr_matrix(
            (self.steps_m, self.neighbours, self.first_edge), (len(self.regions),) * 2
        )


def lay_roadmap(clearance: Clearance, room_m: float) -> Roadmap:
    metres, corner_m, cell_m = clearance
    fits = metres >= room_m
    side = max(round(SPACING_M / cell_m), math.ceil(math.sqrt(fits.sum() / MOST_NODES)), 1)
    node_of, count = _pieces(fits, side)
    while count > MOST_NODES and side < max(fits.shape):
        node_of, count = _pieces(fits, side := math.ceil(1.1 * side))
    best, widest_m = np.full((count, 3), -np.inf), np.zeros((count, count), np.float32)
    _survey(metres, node_of, side, room_m + 2 * BERTH_M, cell_m, best, widest_m)
    points_m, graph = best[:, 1:] * cell_m + corner_m, csr_matrix(widest_m)
    starts = np.repeat(np.arange(count), np.diff(graph.indptr))
    steps_m = np.hypot(*(points_m[starts] - points_m[graph.indices]).T)
    steps_m += SQUEEZE_LENGTH_M * np.clip(1 - (graph.data - room_m) / SQUEEZE_M, 0, 1)
    regions = connected_components(graph, directed=False)[1]
    # A robot beside a wall belongs to the roomy node next to it, and not to the sliver there.
    roomy, homes = clearance.at(points_m) >= room_m + SQUEEZE_M, np.arange(count, dtype=np.int32)
    ways_out = np.flatnonzero(~roomy[starts] & roomy[graph.indices])
    ways_out = ways_out[np.argsort(-steps_m[ways_out])]
    homes[starts[ways_out]] = graph.indices[ways_out]
    node_of = np.append(homes, np.int32(-1))[node_of]
    edges = graph.indptr, graph.indices, steps_m.astype(np.float32)
    return Roadmap(clearance, room_m, node_of, points_m, regions, *edges)


def _pieces(fits: NDArray[np.bool_], side: int) -> tuple[NDArray[np.int32], int]:
    padded = np.pad(fits, [(0, -length % side) for length in fits.shape])
    within = np.zeros((3, 3, 3, 3), bool)
    within[1, :, 1, :] = True
    labels, count = ndimage.label(padded.reshape(-1, side, padded.shape[1] // side, side), within)
    return labels.reshape(padded.shape)[: len(fits), : fits.shape[1]] - 1, count


@compiled
def _survey(
    metres: Field,
    node_of: Labels,
    side: int,
    ample_m: float,
    cell_m: float,
    best: Table,
    widest_m: Field,
) -> None:
    """Each node's cell: the roomiest, then the most central. And the room between any two."""
    (rows, columns), middle = node_of.shape, (side - 1) / 2
    for i in range(rows):
        for j in range(columns):
            node = node_of[i, j]
            if node < 0:
                continue
            off_m = cell_m * math.sqrt((i % side - middle) ** 2 + (j % side - middle) ** 2)
            score = min(metres[i, j], ample_m) - 0.3 * off_m
            if score > best[node, 0]:
                best[node, 0], best[node, 1], best[node, 2] = score, i, j
            for u, v in ((i + 1, j - 1), (i + 1, j), (i + 1, j + 1), (i, j + 1)):
                other = node_of[u, v] if u < rows and 0 <= v < columns else -1
                if other >= 0 and other != node:
                    room_m = max(widest_m[node, other], min(metres[i, j], metres[u, v]))
                    widest_m[node, other] = widest_m[other, node] = room_m


@inlined
def point_of(roadmap: Roadmap, node: int) -> Point:
    return roadmap.points_m[node, 0], roadmap.points_m[node, 1]


@inlined
def apart_m(a_m: Point, b_m: Point) -> float:
    return math.sqrt((a_m[0] - b_m[0]) ** 2 + (a_m[1] - b_m[1]) ** 2)


@compiled
def node_at(roadmap: Roadmap, at_m: Pair, region: int) -> int:
    """The node that a point lies in, or else the nearest of that region. -1 if it has none."""
    node_of, (i, j) = roadmap.node_of, cell_at(roadmap.clearance, at_m)
    for ring in range(8):
        for u in range(max(i - ring, 0), min(i + ring + 1, node_of.shape[0])):
            for v in range(max(j - ring, 0), min(j + ring + 1, node_of.shape[1])):
                node = node_of[u, v]
                if node >= 0 and (region < 0 or region == roadmap.regions[node]):
                    return int(node)
    found, least_m = -1, math.inf
    for node in range(len(roadmap.regions)):
        away_m = apart_m(at_m, point_of(roadmap, node))
        if away_m < least_m and (region < 0 or region == roadmap.regions[node]):
            found, least_m = node, away_m
    return found


@inlined
def next_node(roadmap: Roadmap, left_m: Ranges, node: int, to_m: Point) -> int:
    """`left_m` is from each node to the goal's. Among equal ways it takes the straightest."""
    found, least_m = node, math.inf
    for edge in range(roadmap.first_edge[node], roadmap.first_edge[node + 1]):
        other, step_m = roadmap.neighbours[edge], roadmap.steps_m[edge]
        if left_m[other] < left_m[node] and step_m + left_m[other] < left_m[node] + SPACING_M / 3:
            straight_m = step_m + apart_m(point_of(roadmap, other), to_m)
            way_m = step_m + left_m[other] + 0.2 * straight_m
            if way_m < least_m:
                found, least_m = other, way_m
    return found


@compiled
def ahead(
    roadmap: Roadmap, left_m: Ranges, node: int, from_m: Pair, to_m: Pair
) -> tuple[Point, bool]:
    """What to head for from within a node, and whether a straight line leads there."""
    clearance, room_m = roadmap.clearance, roadmap.room_m
    if left_m[node] < 1.1 * apart_m(from_m, to_m) + AHEAD_M and is_clear(
        clearance, from_m, to_m, room_m, BERTH_M / 2
    ):
        return to_m, True
    first = next_node(roadmap, left_m, node, to_m)
    for berth_m in (BERTH_M / 2, 0.0):
        for reach_m in (AHEAD_M, AHEAD_M / 2, AHEAD_M / 4, 0.0):
            far = first
            while left_m[far] > 0 and left_m[node] - left_m[far] < reach_m:
                far = next_node(roadmap, left_m, far, to_m)
            if left_m[far] == 0 and is_clear(clearance, from_m, to_m, room_m, berth_m):
                return to_m, True
            aim_m = point_of(roadmap, far)
            if apart_m(from_m, aim_m) > BERTH_M and is_clear(
                clearance, from_m, aim_m, room_m, berth_m
            ):
                return aim_m, True
    return point_of(roadmap, first), False
