"""A* over the clearance grid, guided by the roadmap, so that it looks at little but the route."""

import heapq
import math

import numpy as np

from packhunt.core.compiled import Field, Labels, Pair, Ranges, allocating, inlined
from packhunt.floor.clearance import cell_at
from packhunt.floor.roadmap import BERTH_M, SQUEEZE_M, Roadmap, apart_m, point_of
from packhunt.readings import Floats, Point

# How many times its length a step costs, beyond that length, with no berth and with hardly room.
CRAMPED_COST, SQUEEZE_COST = 2.0, 10.0
GREED = 1.3
FOUND, NO_WAY, GAVE_UP = range(3)
_STEPS = ((1, 0), (0, 1), (-1, 0), (0, -1), (1, 1), (-1, 1), (-1, -1), (1, -1))


@inlined
def _guess_m(roadmap: Roadmap, left_m: Ranges, node: int, at_m: Point, to_m: Point) -> float:
    if left_m[node] == 0 or left_m[node] == math.inf:
        return apart_m(at_m, to_m)
    least_m = math.inf
    for edge in range(roadmap.first_edge[node], roadmap.first_edge[node + 1]):
        other = roadmap.neighbours[edge]
        if left_m[other] + roadmap.steps_m[edge] < left_m[node] + 0.15:
            via_m = point_of(roadmap, other) if left_m[other] else to_m
            rest_m = left_m[node] - apart_m(point_of(roadmap, node), via_m)
            least_m = min(least_m, apart_m(at_m, via_m) + max(rest_m, left_m[other]))
    return least_m if least_m < math.inf else left_m[node]


@allocating
def search(
    roadmap: Roadmap,
    costs_m: Field,
    marks: Labels,
    metres: Field,
    left_m: Ranges,
    from_m: Pair,
    to_m: Pair,
    room_m: float,
    serial: int,
    budget: int,
) -> tuple[int, Floats]:
    """The cells after the first, as points. A start with too little room is led out of it.

    `costs_m` and `marks` are scratch. A mark is 16 times the `serial` of the search that made it,
    plus 8 once the cell is done, plus the step that led there.
    """
    (x0_m, y0_m), cell_m = roadmap.clearance.corner_m, roadmap.clearance.cell_m
    (rows, columns), (i, j) = metres.shape, cell_at(roadmap.clearance, from_m)
    start, tight_m, fresh = (i, j), max(metres[i, j] - 0.02, 0.71 * cell_m), 16 * serial
    heap, costs_m[i, j], marks[i, j] = [(0.0, i * columns + j)], 0.0, fresh
    while heap:
        priority_m, cell = heapq.heappop(heap)
        i, j = divmod(cell, columns)
        if marks[i, j] >= fresh + 8:
            continue
        marks[i, j] += 8
        if apart_m((x0_m + i * cell_m, y0_m + j * cell_m), to_m) < 1.5 * cell_m:
            cells = [(i, j)]
            while (i, j) != start:
                di, dj = _STEPS[marks[i, j] & 7]
                i, j = i - di, j - dj
                cells.append((i, j))
            points_m = np.empty((len(cells), 2))
            for row in range(len(cells) - 1):
                i, j = cells[len(cells) - 2 - row]
                points_m[row, 0], points_m[row, 1] = x0_m + i * cell_m, y0_m + j * cell_m
            points_m[-1, 0], points_m[-1, 1] = to_m
            return FOUND, points_m
        budget -= 1
        if budget < 0:
            return GAVE_UP, np.empty((0, 2))
        for step in range(8):
            u, v = i + _STEPS[step][0], j + _STEPS[step][1]
            if not (0 <= u < rows and 0 <= v < columns) or marks[u, v] >= fresh + 8:
                continue
            if metres[u, v] < (room_m if metres[i, j] >= room_m else min(tight_m, room_m)):
                continue
            rate = 1 + CRAMPED_COST * max(0.0, 1 - (metres[u, v] - room_m) / BERTH_M)
            rate += SQUEEZE_COST * max(0.0, 1 - (metres[u, v] - room_m) / SQUEEZE_M)
            cost_m = costs_m[i, j] + rate * cell_m * (1.0 if step < 4 else math.sqrt(2))
            if marks[u, v] < fresh or cost_m < costs_m[u, v]:
                costs_m[u, v], marks[u, v], node = cost_m, fresh + step, roadmap.node_of[u, v]
                guess_m = priority_m - costs_m[i, j]
                if node >= 0:
                    at_m = x0_m + u * cell_m, y0_m + v * cell_m
                    guess_m = GREED * _guess_m(roadmap, left_m, node, at_m, to_m)
                heapq.heappush(heap, (cost_m + guess_m, u * columns + v))
    return NO_WAY, np.empty((0, 2))
