"""When a prey is captured, when it has escaped, and how many predators that takes."""

from collections.abc import Sequence
from dataclasses import dataclass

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
        return all(
            any(closes_side(prey[0], at_m, side, self.cell_m) for at_m, _ in predators)
            for side in range(self.pack_size)
        )

    def has_escaped(self, x_m: float, y_m: float) -> bool:
        return self.has_edge and is_at_edge(x_m, y_m, self.cells, self.cell_m)


@inlined
def closes_side(prey_m: Point, at_m: Point, side: int, cell_m: float) -> bool:
    dx, dy = _OUTWARDS[side]
    x_m, y_m = prey_m[0] + dx * cell_m - at_m[0], prey_m[1] + dy * cell_m - at_m[1]
    return x_m * x_m + y_m * y_m <= cell_m * cell_m / 4


@inlined
def is_at_edge(x_m: float, y_m: float, cells: tuple[int, int], cell_m: float) -> bool:
    return not (cell_m < x_m < (cells[0] - 1) * cell_m and cell_m < y_m < (cells[1] - 1) * cell_m)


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
