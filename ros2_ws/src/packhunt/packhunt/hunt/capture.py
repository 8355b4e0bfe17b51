"""When a prey is captured, when it has escaped, and how many predators that takes."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import repeat

from packhunt.core.compiled import Table, inlined
from packhunt.core.shapes import is_hidden
from packhunt.readings import Floats, Point

SIDES = {"north": (0, 1), "east": (1, 0), "south": (0, -1), "west": (-1, 0)}
"""In the order of the grid game's."""
_OUTWARDS = tuple(SIDES.values())
Disc = tuple[Point, float]
"""A robot's centre and radius."""


@dataclass(frozen=True)
class FourSides:
    """The paper's rule: a predator on each side, before the prey enters a cell at the edge."""

    cells: tuple[int, int]
    cell_m: float
    has_edge: bool = True
    """A map has none."""

    pack_size = len(SIDES)

    def side_m(self, prey_m: Point, side: int) -> Point:
        dx, dy = _OUTWARDS[side % len(_OUTWARDS)]
        return prey_m[0] + dx * self.cell_m, prey_m[1] + dy * self.cell_m

    def is_captured(self, prey: Disc, predators: Sequence[Disc]) -> bool:
        predators_m = [at_m for at_m, _ in predators]
        for side in range(self.pack_size):
            point_m = self.side_m(prey[0], side)
            if min(map(math.dist, predators_m, repeat(point_m))) > self.cell_m / 2:
                return False
        return True

    def has_escaped(self, x_m: float, y_m: float) -> bool:
        (width, height), cell_m = self.cells, self.cell_m
        inside = cell_m < x_m < (width - 1) * cell_m and cell_m < y_m < (height - 1) * cell_m
        return self.has_edge and not inside


@inlined
def is_in_reach(solids: Table, prey: Disc, predator: Disc, within_m: float) -> bool:
    (x0_m, y0_m), (x1_m, y1_m), reach_m = prey[0], predator[0], within_m + prey[1] + predator[1]
    near = (x1_m - x0_m) ** 2 + (y1_m - y0_m) ** 2 <= reach_m * reach_m
    return near and not is_hidden(solids, prey[0], predator[0])


@dataclass(frozen=True, eq=False)
class WithinReach:
    """So many predators at once, each that near, circle to circle, with nothing solid between."""

    pack_size: int
    within_m: float
    solids: Floats

    def is_captured(self, prey: Disc, predators: Sequence[Disc]) -> bool:
        near = [is_in_reach(self.solids, prey, predator, self.within_m) for predator in predators]
        return sum(near) >= self.pack_size

    def has_escaped(self, x_m: float, y_m: float) -> bool:
        return False
