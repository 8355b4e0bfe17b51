"""Ways over the floor for a disc of some size, round its shapes and any that are added."""

import math
from functools import cached_property
from itertools import count
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse.csgraph import dijkstra

from packhunt.core.compiled import Field, Pair, Table, bound, compiled
from packhunt.core.shapes import distance
from packhunt.floor.clearance import Clearance, is_clear
from packhunt.floor.grid import label_sizes
from packhunt.floor.roadmap import (
    AHEAD_M,
    ANY_REGION,
    BERTH_M,
    ahead,
    lay_roadmap,
    node_at,
)
from packhunt.floor.search import FOUND, GAVE_UP, search
from packhunt.readings import Floats, Point

# Beyond the room that the filter insists on, or a robot could only creep.
SPARE_M = 0.01
OPEN_M = 1.0
# Floor within the first counts as open; within the second, as ways out and loops.
AROUND_M = (1.5, 4.0)
# In cells looked at. The second is what a control tick can afford.
FIRST_BUDGET, BUDGET = 20_000, 300_000
SHUT_M = 100.0
NO_SHAPES = np.zeros((0, 5))


class Gap(NamedTuple):
    at_m: Point
    width_m: float


@compiled
def _in_sight(
    metres: Field, corner_m: Pair, cell_m: float, route_m: Table, from_m: Pair, room_m: float
) -> int:
    """The furthest of a route's first points to which a straight line leads, or -1."""
    clearance = Clearance(metres, corner_m, cell_m)
    for berth_m in (BERTH_M / 2, 0.0):
        for row in range(
            min(len(route_m), int(AHEAD_M / cell_m) + 3) - 1, min(1, len(route_m) - 2), -1
        ):
            if is_clear(clearance, from_m, (route_m[row, 0], route_m[row, 1]), room_m, berth_m):
                return row
    return -1


def route_length_m(from_m: Point, route_m: Floats) -> float:
    return float(np.hypot(*np.diff(route_m, axis=0, prepend=[from_m]).T).sum())


class Routes:
    """For robots whose centres must keep `room_m` from everything, within two corners.

    A user's prey or tactic is handed this as `view.floor`.
    """

    def __init__(self, shapes: Floats, corners_m: tuple[Point, Point], room_m: float) -> None:
        self.shapes, self.corners_m, self.room_m = shapes, corners_m, room_m
        clearance = Clearance.of(shapes, corners_m, max(OPEN_M, 3 * room_m))
        # On a coarse grid, two neighbours must not lie on either side of a thin wall.
        self.roadmap = lay_roadmap(clearance, max(room_m + SPARE_M, 0.71 * clearance.cell_m))
        self.places_m = self.roadmap.points_m
        """Spread over all of the floor on which the disc fits."""
        self._graph, nodes, cells = self.roadmap.graph, len(self.places_m), clearance.metres.shape
        self._table_m, self._known = np.empty((nodes, nodes), np.float32), np.zeros(nodes, bool)
        scratch, self._serials = (np.empty(cells, np.float32), np.zeros(cells, np.int32)), count(1)
        self._search = bound(search, self.roadmap, *scratch)
        self._node_at, self._ahead = bound(node_at, self.roadmap), bound(ahead, self.roadmap)

    @cached_property
    def table_m(self) -> NDArray[np.float32]:
        """Between every two nodes."""
        for nodes in np.array_split(np.flatnonzero(~self._known), 8):
            self._table_m[nodes], self._known[nodes] = dijkstra(self._graph, indices=nodes), True
        return self._table_m

    @cached_property
    def areas_m2(self) -> Floats:
        """Of each node."""
        node_of, cell_m = self.roadmap.node_of, self.roadmap.clearance.cell_m
        return np.asarray(label_sizes(node_of + 1, len(self.places_m))[1:] * cell_m**2, float)

    @cached_property
    def rooms_m(self) -> NDArray[np.float32]:
        """The clearance at each node."""
        return self.roadmap.clearance.at(self.places_m)

    @cached_property
    def around_m2(self) -> NDArray[np.float32]:
        """For each of `AROUND_M`, the floor that is so near to each node."""
        areas_m2 = self.areas_m2.astype(np.float32)
        return np.array([(self.table_m < reach_m) @ areas_m2 for reach_m in AROUND_M])

    def node(self, at_m: Point, region: int = ANY_REGION) -> int:
        return self._node_at(at_m, region)

    def lengths_m(self, node: int) -> NDArray[np.float32]:
        """From there to every node."""
        if not self._known[node]:
            self._table_m[node], self._known[node] = dijkstra(self._graph, indices=node), True
        return self._table_m[node]

    def clearance_m(self, at_m: Point) -> float:
        return distance(self.shapes, *at_m)

    def distance_m(self, from_m: Point, to_m: Point) -> float:
        """By the roadmap: quick, and right to within its spacing and a tenth. inf if no way."""
        start, goal = self.node(_point(from_m)), self.node(_point(to_m))
        way_m = float(self.lengths_m(goal)[start]) if start >= 0 else math.inf
        return max(way_m, math.dist(from_m, to_m))

    def reachable_m(self, from_m: Point, to_m: Point) -> Point:
        """The point itself, or else the nearest place to it that there is a way to."""
        regions, fits = self.roadmap.regions, self.clearance_m(to_m) >= self.room_m
        if (start := self.node(from_m)) < 0 or (
            fits and regions[self.node(to_m)] == regions[start]
        ):
            return to_m
        return _point(self.places_m[self.node(to_m, regions[start])])

    def ahead_m(self, from_m: Point, to_m: Point) -> tuple[Point, bool]:
        """What to head for by the roadmap, and whether a straight line leads there."""
        start, goal = self.node(from_m), self.node(to_m)
        if start < 0 or (left_m := self.lengths_m(goal))[start] == math.inf:
            return to_m, False
        return self._ahead(left_m, start, from_m, to_m)

    def nearest_free_m(self, at_m: Point, floor: Clearance, within_m: float) -> Point:
        """The point itself, unless the disc fits only at a place near it."""
        if floor.at(np.array(at_m)) >= self.roadmap.room_m or not len(self.places_m):
            return at_m
        near = np.flatnonzero(self.lengths_m(self.node(at_m)) <= within_m)
        places_m = self.places_m[near][floor.at(self.places_m[near]) >= self.roadmap.room_m]
        return _point(min(places_m.tolist(), key=lambda m: math.dist(m, at_m), default=at_m))

    def among(self, more: Floats) -> Clearance:
        """The floor with more in the way."""
        clearance, reach_m = self.roadmap.clearance, self.roadmap.room_m + BERTH_M
        return clearance.among(more, reach_m + clearance.cell_m) if len(more) else clearance

    def route(self, from_m: Point, to_m: Point, floor: Clearance | None = None) -> Floats | None:
        """Points to drive through, the last being `to_m`. None if there is no way."""
        from_m, to_m, roadmap = _point(from_m), _point(to_m), self.roadmap
        start, goal, floor = self.node(from_m), self.node(to_m), floor or roadmap.clearance
        if start < 0 or (left_m := self.lengths_m(goal))[start] == math.inf:
            return None
        if floor.at(np.array(to_m)) < self.room_m - floor.cell_m:
            return None
        ends = from_m, to_m, roadmap.room_m
        outcome, route_m = self._search(
            floor.metres, left_m, *ends, next(self._serials), FIRST_BUDGET
        )
        if outcome == GAVE_UP:  # The roadmap leads into something that it lacks.
            left_m = self._guide_m(floor, goal)
            outcome, route_m = self._search(
                floor.metres, left_m, *ends, next(self._serials), BUDGET
            )
        return route_m if outcome == FOUND else None

    def in_sight(self, from_m: Point, route_m: Floats, floor: Clearance) -> int:
        return _in_sight(*floor, route_m, from_m, self.room_m)

    def narrowest(self, from_m: Point, to_m: Point) -> Gap | None:
        """Of the widest way between two points that this disc cannot drive between, if any."""
        metres, _, cell_m = self.roadmap.clearance
        unguided_m = np.full(len(self.places_m), np.inf, np.float32)
        for room_m in np.arange(self.room_m, cell_m, -cell_m / 2).tolist():
            ends = _point(from_m), _point(to_m), room_m
            outcome, route_m = self._search(
                metres, unguided_m, *ends, next(self._serials), metres.size
            )
            if outcome == FOUND:
                rooms_m = np.array([self.clearance_m(at_m) for at_m in route_m.tolist()])
                tightest = np.flatnonzero(rooms_m < rooms_m.min() + 1e-3)
                at_m = _point(route_m[tightest[len(tightest) // 2]])
                around_m = at_m + np.mgrid[-2:3, -2:3].reshape(2, -1).T * cell_m / 4
                return Gap(at_m, 2 * max(map(self.clearance_m, around_m.tolist())))
        return None

    def _guide_m(self, floor: Clearance, goal: int) -> NDArray[np.float32]:
        graph, mapped = self._graph.tocoo(copy=True), self.roadmap.clearance
        lines_m = np.linspace(self.places_m[graph.row], self.places_m[graph.col], 9)
        shut = floor.at(lines_m) < np.minimum(mapped.at(lines_m), self.room_m)
        graph.data += SHUT_M * shut.any(axis=0)
        return dijkstra(graph, indices=goal).astype(np.float32)


def _point(at_m: Point | Floats) -> Point:
    return float(at_m[0]), float(at_m[1])
