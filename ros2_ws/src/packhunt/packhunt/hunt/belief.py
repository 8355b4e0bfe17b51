"""Where a prey that is out of sight may be: a probability for each node of the roadmap.

It spreads at the prey's speed, rather away from the predators, and is cleared where they look
(after Hollinger et al. 2009). A part of it rests, since not every prey runs.
"""

import math
from collections.abc import Sequence
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix

from packhunt.core.messages import Shades
from packhunt.description.sight import plane_m, sure_range_m
from packhunt.floor.sight import in_view
from packhunt.readings import Floats, Point
from packhunt.scenario.ground import Ground
from packhunt.scenario.pursuit import PursuitScenario

# Of what is in view, this share is left after a second: a blip must move to be believed.
OVERLOOKED = 0.15
# So much is strewn over all the floor each second, since any of this may be wrong.
STREWN_PER_S = 0.002
SHYNESS = 2.0
SETTLES_PER_S, STIRS_PER_S = 0.03, 0.03
SHADED_SQUARES, LEAST_SQUARE_M = 900, 0.4

_VIEWS = WeakKeyDictionary[Ground, csr_matrix]()


class Belief:
    def __init__(self, scenario: PursuitScenario) -> None:
        self._ground = ground = scenario.ground
        self._routes = routes = ground.routes
        if ground not in _VIEWS:
            bodies, prey = [robot.body for robot in scenario.predators], scenario.prey[0].body
            opaque = scenario.arena.floor.opaque(min(plane_m(body)[0] for body in bodies))
            range_m = min(sure_range_m(body, prey) for body in bodies)
            _VIEWS[ground] = in_view(opaque, routes.places_m, range_m)
        self.views = _VIEWS[ground]
        """For each node, those at which the prey would surely be seen from it."""
        self._even = np.zeros(len(routes.places_m))
        self._even[ground.nodes] = routes.areas_m2[ground.nodes]
        self._even /= self._even.sum()
        self.forget()
        edges = routes.roadmap.graph.tocoo()
        self._from, self._to, self._steps_m = edges.row, edges.col, edges.data.astype(float)
        self._speed_mps = scenario.speed_limit_mps(scenario.prey[0])

    def forget(self) -> None:
        self._both = np.array([self._even, self._even]) / 2
        """Of a prey that runs, and of one that rests."""

    @property
    def chances(self) -> Floats:
        return self._both[0] + self._both[1]

    def find(self, at_m: Point) -> None:
        self._both[:] = 0.0
        self._both[0, self.node(at_m)] = 1.0

    def node(self, at_m: Point) -> int:
        return self._routes.node(at_m, self._ground.region)

    def seen_from(self, node: int) -> NDArray[np.int32]:
        return self.views.indices[self.views.indptr[node] : self.views.indptr[node + 1]]

    def advance(self, seconds: float, predators_m: Sequence[Point], blind: Sequence[bool]) -> None:
        nodes, count = list(map(self.node, predators_m)), len(self._even)
        away_m = np.minimum(self._routes.table_m[nodes].min(axis=0, initial=np.inf), 1e4)
        liking = np.exp(SHYNESS * (away_m[self._to] - away_m[self._from]) / self._steps_m)
        # At full speed, a step takes as long as the mean of those that it would choose.
        rates = liking / np.bincount(self._from, liking * self._steps_m, count)[self._from]
        leaving = np.bincount(self._from, rates, count)
        parts = math.ceil(self._speed_mps * seconds * np.median(leaving[self._ground.nodes]) + 1e-9)
        way_m = np.minimum(self._speed_mps * seconds / parts, 1 / (leaving + 1e-9))
        running, resting = both = self._both
        for _ in range(parts):
            going = running * way_m
            running += np.bincount(self._to, going[self._from] * rates, count) - going * leaving
        settling = seconds * (SETTLES_PER_S * running - STIRS_PER_S * resting)
        running -= settling
        resting += settling
        for node, is_blind in zip(nodes, blind, strict=True):
            both[:, self.seen_from(node)] *= 1.0 if is_blind else OVERLOOKED**seconds
        both = both.clip(0) + STREWN_PER_S / 2 * seconds * self._even
        self._both = both / both.sum()

    def shades(self) -> Shades:
        places_m: Floats = self._routes.places_m[self._ground.nodes]
        size_m = np.ptp(places_m, axis=0)
        spacing_m = 1.3 * math.sqrt(self._routes.areas_m2.max())
        side_m = round(max(LEAST_SQUARE_M, spacing_m, (size_m.prod() / SHADED_SQUARES) ** 0.5), 2)
        x_m, y_m = corner_m = (places_m.min(axis=0) - side_m / 2).round(2).tolist()
        columns, rows = ((places_m - corner_m) // side_m).astype(int).T
        squares, nodes = rows * (columns.max() + 1) + columns, self._ground.nodes
        areas = np.bincount(squares, np.maximum(self._even[nodes], self._even.max() / 2))
        densities = np.bincount(squares, self.chances[nodes]) / (areas + 1e-12)
        levels = np.rint(9 * np.sqrt(densities / (densities.max() or 1.0))).astype(np.uint8) + ord(
            "0"
        )
        return Shades((x_m, y_m), side_m, int(columns.max()) + 1, levels.tobytes().decode())
