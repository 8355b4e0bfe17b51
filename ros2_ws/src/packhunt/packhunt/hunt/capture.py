"""When a prey is captured, when it has escaped, and how many predators that takes."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import repeat

from packhunt.readings import Point

SIDES = {"north": (0, 1), "east": (1, 0), "south": (0, -1), "west": (-1, 0)}
"""In the order of the grid game's."""
_OUTWARDS = tuple(SIDES.values())


@dataclass(frozen=True)
class FourSides:
    """The paper's rule: a predator on each side, before the prey enters a cell at the edge."""

    cells: tuple[int, int]
    cell_m: float

    pack_size = len(SIDES)

    def side_m(self, prey_m: Point, side: int) -> Point:
        dx, dy = _OUTWARDS[side % len(_OUTWARDS)]
        return prey_m[0] + dx * self.cell_m, prey_m[1] + dy * self.cell_m

    def is_captured(self, prey_m: Point, predators_m: Sequence[Point]) -> bool:
        for side in range(self.pack_size):
            point_m = self.side_m(prey_m, side)
            if min(map(math.dist, predators_m, repeat(point_m))) > self.cell_m / 2:
                return False
        return True

    def has_escaped(self, x_m: float, y_m: float) -> bool:
        (width, height), cell_m = self.cells, self.cell_m
        return not (cell_m < x_m < (width - 1) * cell_m and cell_m < y_m < (height - 1) * cell_m)
