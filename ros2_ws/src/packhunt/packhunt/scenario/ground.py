"""The part of a floor that a hunt is played on, and the starts that are drawn from it."""

from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np

from packhunt.core import shapes
from packhunt.floor.roadmap import SQUEEZE_M
from packhunt.floor.routes import Routes
from packhunt.readings import Floats, Point

HEAD_START_M = 3.0
TRIES = 50


class Ground:
    """`routes` are the widest robot's. It is their largest region, or that of most of `spots_m`."""

    def __init__(self, routes: Routes, spots_m: Sequence[Point]) -> None:
        regions = routes.roadmap.regions
        self.routes, self.areas_m2 = routes, np.bincount(regions, routes.areas_m2, minlength=1)
        """Of each region."""
        held = [regions[routes.node(at_m)] for at_m in spots_m] if len(regions) else []
        votes = np.bincount(np.array(held, int), minlength=len(self.areas_m2))
        self.region = int(np.lexsort((self.areas_m2, votes))[-1])
        self.nodes = np.flatnonzero((regions == self.region) & (routes.areas_m2 > 0))

    @cached_property
    def longest_m(self) -> float:
        """Of its routes."""
        return float(max(self.routes.table_m[node, self.nodes].max() for node in self.nodes))

    def middle_m(self, region: int) -> Point:
        """Its roomiest place."""
        nodes = np.flatnonzero(self.routes.roadmap.regions == region)
        x_m, y_m = self.routes.places_m[nodes[self.routes.rooms_m[nodes].argmax()]].tolist()
        return x_m, y_m

    def draw_starts(
        self,
        rng: np.random.Generator,
        is_prey: Mapping[str, bool],
        fixed_m: Mapping[str, Point],
        shunned: Floats,
    ) -> dict[str, Point]:
        """For those that have none, clear of `shunned`. Raises ValueError if they do not fit."""
        routes, room_m = self.routes, self.routes.room_m + SQUEEZE_M
        nodes = self.nodes[routes.rooms_m[self.nodes] >= room_m]
        if len(shunned):
            nodes = nodes[[shapes.distance(shunned, *m) > room_m for m in routes.places_m[nodes]]]
        places_m, lead_m = routes.places_m[nodes], min(HEAD_START_M, self.longest_m / 3)
        xs_m, ys_m = places_m.T.copy()
        for _ in range(TRIES):
            spots_m, open_to = {}, np.ones((2, len(nodes)), bool)  # To predators, and to prey.
            for name in sorted(is_prey, key=lambda name: (name not in fixed_m, not is_prey[name])):
                choices = np.flatnonzero(open_to[int(is_prey[name])])
                if name not in fixed_m and not len(choices):
                    break
                x_m, y_m = (
                    fixed_m.get(name) or places_m[choices[rng.integers(len(choices))]].tolist()
                )
                spots_m[name] = x_m, y_m
                open_to &= (xs_m - x_m) ** 2 + (ys_m - y_m) ** 2 > 4 * room_m**2
                ways_m = routes.lengths_m(routes.node(spots_m[name], self.region))[nodes]
                open_to[int(not is_prey[name])] &= ways_m >= lead_m
            else:
                return spots_m
        raise ValueError(f"there is no room to start every predator {lead_m:.1f} m from the prey")
