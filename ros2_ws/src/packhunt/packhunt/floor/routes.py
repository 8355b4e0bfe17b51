"""Shortest ways over the floor for a disc of some size, round its shapes and any that are added."""

import math
from functools import cached_property, lru_cache

import numpy as np
from scipy.sparse import csr_matrix
from scipy.sparse.csgraph import dijkstra

from packhunt.core.compiled import Pair, Table, compiled
from packhunt.core.shapes import HALF_X, HALF_Y, RADIUS, X, Y, distance, is_beyond, nearest
from packhunt.readings import Floats, Point

FINEST_M, MOST_CELLS = 0.05, 40_000
# A route keeps this much more room where it can, and pays this many times its length where not.
BERTH_M, CRAMPED_COST = 0.12, 2.0
# A gap with hardly that room is a last resort: noise shuts it half the time.
SQUEEZE_M, SQUEEZE_COST = 0.05, 40.0
# A robot that finds itself too near something must be led out, but never through such a gap.
TIGHT_COST = 1e4
NO_SHAPES = np.zeros((0, 5))
_STEPS = ((1, 0), (0, 1), (1, 1), (1, -1))


@compiled
def _carve(clearance_m: Table, shapes: Table, corner_m: Pair, cell_m: float, most_m: float) -> None:
    """Lowers each cell's clearance to that from the shapes, wherever that is under `most_m`."""
    for index in range(len(shapes)):
        shape = shapes[index]
        x_m, reach_x_m = shape[X] - corner_m[0], shape[HALF_X] + shape[RADIUS] + most_m
        y_m, reach_y_m = shape[Y] - corner_m[1], shape[HALF_Y] + shape[RADIUS] + most_m
        for i in range(
            max(0, int((x_m - reach_x_m) / cell_m)),
            min(len(clearance_m), int((x_m + reach_x_m) / cell_m) + 2),
        ):
            for j in range(
                max(0, int((y_m - reach_y_m) / cell_m)),
                min(clearance_m.shape[1], int((y_m + reach_y_m) / cell_m) + 2),
            ):
                at_m = corner_m[0] + i * cell_m, corner_m[1] + j * cell_m
                clearance_m[i, j] = min(
                    clearance_m[i, j], nearest(shapes, index, at_m[0], at_m[1])[0]
                )


@compiled
def is_clear(shapes: Table, from_m: Pair, to_m: Pair, room_m: float) -> bool:
    """Whether a straight line keeps that room, or as much of it as its ends have."""
    length_m = math.hypot(to_m[0] - from_m[0], to_m[1] - from_m[1])
    for index in range(len(shapes)):
        if is_beyond(shapes, index, from_m[0], from_m[1], length_m + room_m):
            continue
        ends_m = min(nearest(shapes, index, *from_m)[0], nearest(shapes, index, *to_m)[0])
        least_m, along_m = min(room_m, ends_m - 0.01), 0.0
        while along_m < length_m:
            share = along_m / length_m
            x_m, y_m = (
                from_m[0] + share * (to_m[0] - from_m[0]),
                from_m[1] + share * (to_m[1] - from_m[1]),
            )
            spare_m = nearest(shapes, index, x_m, y_m)[0] - least_m
            if spare_m < 0:
                return False
            along_m += max(spare_m, 0.02)
    return True


def route_length_m(from_m: Point, route: list[Point]) -> float:
    return sum(map(math.dist, [from_m, *route], route))


class Routes:
    """For robots whose centres must keep `room_m` from everything, within two corners."""

    def __init__(self, shapes: Floats, corners_m: tuple[Point, Point], room_m: float) -> None:
        self.shapes, self.room_m, self._corners_m = shapes, room_m, corners_m
        self._size_m = np.subtract(corners_m[1], corners_m[0])
        self._cell_m = max(FINEST_M, math.sqrt(self._size_m.prod() / MOST_CELLS))
        self._tree = lru_cache(maxsize=16)(self._grow_tree)

    def among(self, more: Floats) -> "Routes":
        """The same floor, with more in the way."""
        return (
            Routes(np.vstack([self.shapes, more]), self._corners_m, self.room_m)
            if len(more)
            else self
        )

    def route(self, from_m: Point, to_m: Point) -> list[Point] | None:
        """Points to drive through, the last being `to_m`. None if there is no way."""
        if distance(self.shapes, *to_m) < self.room_m - self._cell_m:
            return None
        if is_clear(self.shapes, from_m, to_m, self.room_m + BERTH_M / 2):
            return [to_m]
        node, cells = self._node(from_m), []
        towards = self._tree(goal := self._node(to_m))
        while node >= 0:
            cells.append(node)
            node = towards[node]
        tight = self._clearance_m.ravel()[cells] < self.room_m
        free = np.flatnonzero(~tight)
        if cells[-1] != goal or tight[free.min(initial=len(cells)) : free.max(initial=0)].any():
            return None
        points_m = np.column_stack(np.unravel_index(cells, self._clearance_m.shape)) * self._cell_m
        return [*map(tuple, (points_m + self._corners_m[0]).tolist()[1:-1]), to_m]

    def length_m(self, from_m: Point, to_m: Point) -> float:
        points_m = self.route(from_m, to_m)
        return route_length_m(from_m, points_m) if points_m else math.inf

    def _node(self, point_m: Point) -> int:
        cell = np.rint(np.subtract(point_m, self._corners_m[0]) / self._cell_m).astype(int)
        return int(np.ravel_multi_index(tuple(cell), self._clearance_m.shape, mode="clip"))

    @cached_property
    def _clearance_m(self) -> Floats:
        most_m = self.room_m + BERTH_M + self._cell_m
        clearance_m = np.full(np.ceil(self._size_m / self._cell_m).astype(int) + 1, most_m)
        _carve(clearance_m, self.shapes, self._corners_m[0], self._cell_m, most_m)
        # On a coarse grid, two neighbours must not lie on either side of a thin wall.
        return np.where(clearance_m < 0.71 * self._cell_m, 0.0, clearance_m)

    @cached_property
    def _graph(self) -> csr_matrix:
        clearance_m = self._clearance_m
        cramped = np.clip((self.room_m + BERTH_M - clearance_m) / BERTH_M, 0, 1)
        tight = np.clip(self.room_m - clearance_m, 0, None) > 0
        costs = 1 + CRAMPED_COST * cramped + TIGHT_COST * tight * (1 + 100 * (clearance_m <= 0))
        costs += SQUEEZE_COST * np.clip((self.room_m + SQUEEZE_M - clearance_m) / SQUEEZE_M, 0, 1)
        nodes, edges = np.arange(costs.size).reshape(costs.shape), []
        for dx, dy in _STEPS:
            here = np.s_[: len(costs) - dx, max(-dy, 0) : costs.shape[1] - max(dy, 0)]
            there = np.s_[dx:, max(dy, 0) : costs.shape[1] - max(-dy, 0)]
            cost = math.hypot(dx, dy) * (costs[here] + costs[there])
            edges.append((cost.ravel(), nodes[here].ravel(), nodes[there].ravel()))
        cost, starts, ends = map(np.concatenate, zip(*edges, strict=True))
        return csr_matrix((cost, (starts, ends)), shape=(costs.size, costs.size))

    def _grow_tree(self, goal: int) -> list[int]:
        """For each node, the next on its way to the goal."""
        return dijkstra(self._graph, False, goal, return_predecessors=True)[1].tolist()
