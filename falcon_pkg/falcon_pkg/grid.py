"""The field, and what may move where.

Functions marked `register_jitable` are plain Python, which compiled code can call too.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numba.extending import register_jitable
from numpy.typing import NDArray

Cell = tuple[int, int]
Move = tuple[int, int]
Point = tuple[float, float]
Cells = tuple[Cell, ...]
Floor = NDArray[np.bool_]
"""True at [x, y] where a cell is open."""

DIRECTIONS: tuple[Move, ...] = ((0, 1), (1, 0), (0, -1), (-1, 0))
"""Up, right, down, left. A side of the prey is an index into these."""
STAY: Move = (0, 0)
MOVES = (*DIRECTIONS, STAY)
PACK_SIZE = 4
MAX_FIELD_CELLS = 1000


@register_jitable
def moved(cell: Cell, move: Move) -> Cell:
    return cell[0] + move[0], cell[1] + move[1]


@register_jitable
def is_open(cell: Cell, floor: Floor) -> bool:
    (x, y), (width, height) = cell, floor.shape
    return 0 <= x < width and 0 <= y < height and bool(floor[x, y])


@register_jitable
def can_enter(cell: Cell, predators: Sequence[Cell], prey: Cell, floor: Floor) -> bool:
    return cell != prey and cell not in predators and is_open(cell, floor)


@register_jitable
def edge_distances(x: float, y: float, size: tuple[int, ...]) -> tuple[float, float, float, float]:
    return size[1] - 1 - y, size[0] - 1 - x, y, x


@register_jitable
def is_surrounded(prey: Cell, predators: Cells) -> bool:
    closed = 0
    for x, y in predators:
        closed += abs(x - prey[0]) + abs(y - prey[1]) == 1
    return closed == len(DIRECTIONS)


@register_jitable
def side_offset(predator: Point, prey: Point, side: int) -> Point:
    """From the side's cell to the predator: away from the prey, and to the left of that."""
    x, y = predator[0] - prey[0], predator[1] - prey[1]
    dx, dy = DIRECTIONS[side]
    return x * dx + y * dy - 1, y * dx - x * dy


@dataclass(frozen=True)
class Field:
    width: int = 16
    height: int = 16
    obstacles: Collection[Cell] = frozenset()

    def __post_init__(self) -> None:
        if not all(5 <= cells <= MAX_FIELD_CELLS for cells in (self.width, self.height)):
            raise ValueError(f"a field is 5 to {MAX_FIELD_CELLS} cells each way")
        object.__setattr__(self, "obstacles", frozenset((x, y) for x, y in self.obstacles))

    @property
    def size(self) -> tuple[int, int]:
        return self.width, self.height

    @property
    def centre(self) -> Cell:
        return self.width // 2, self.height // 2

    @cached_property
    def floor(self) -> Floor:
        floor = np.ones((self.width, self.height), bool)
        for x, y in self.obstacles:
            if is_open((int(x), int(y)), floor):
                floor[int(x), int(y)] = False
        return floor

    def is_open(self, cell: Cell) -> bool:
        return is_open((int(cell[0]), int(cell[1])), self.floor)

    def edge_distances(self, x: float, y: float) -> tuple[float, float, float, float]:
        """Cells from (x, y) to the edge cell in each of `DIRECTIONS`."""
        return edge_distances(x, y, self.size)

    def edge(self, side: int) -> list[Cell]:
        """The cells along one edge."""
        if side % 2:
            return [(self.width - 1 if side == 1 else 0, y) for y in range(self.height)]
        return [(x, self.height - 1 if side == 0 else 0) for x in range(self.width)]


STANDARD_FIELD = Field()
