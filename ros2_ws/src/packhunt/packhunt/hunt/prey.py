"""The prey. The paper's runs for an open edge; the others take their moves from the grid."""

import math
from collections.abc import Sequence
from typing import cast

import numpy as np

from falcon_pkg.grid import DIRECTIONS, STAY, Move, edge_distances
from falcon_pkg.prey import Behaviour, best_moves
from packhunt.core.compiled import Pair, Size, Table, compiled
from packhunt.hunt.pilot import Pilot
from packhunt.hunt.steering import Course
from packhunt.messages import Goal
from packhunt.scenario.pursuit import PursuitScenario, Robot

# Edges this close in distance are tied, or pose noise would have the prey dither between them.
TIE_CELLS = 0.1
# How far a prey that watches the predators drives before it thinks again.
RETHINK_CELLS = 0.25


@compiled
def best_edges(predators_m: Table, at_m: Pair, cells: Size, cell_m: float) -> int:
    """A bit for each of the nearest edges that have no predator in line."""
    (x_m, y_m), blocked, best, least = at_m, 0, 0, math.inf
    for row in range(len(predators_m)):
        if abs(predators_m[row, 0] - x_m) <= cell_m / 2:
            blocked |= 1 << (0 if predators_m[row, 1] > y_m else 2)
        if abs(predators_m[row, 1] - y_m) <= cell_m / 2:
            blocked |= 1 << (1 if predators_m[row, 0] > x_m else 3)
    distances = edge_distances(x_m / cell_m - 0.5, y_m / cell_m - 0.5, cells)
    for side in range(4):
        least = least if blocked >> side & 1 else min(least, distances[side])
    for side in range(4):
        best |= (distances[side] <= least + TIE_CELLS) << side
    return best & ~blocked


class Prey(Pilot):
    def __init__(self, scenario: PursuitScenario, robot: Robot, seed: int) -> None:
        super().__init__(scenario, robot)
        self._rng = np.random.default_rng([seed, scenario.prey.index(robot)])
        self._side: int | None = None
        self._dash_ends_s = -math.inf

    def rest(self) -> None:
        self._side, self._dash_ends_s = None, -math.inf

    def course(self, goal: Goal) -> Course:
        arena, pose, now_s = self.arena, goal.pose, goal.time_s
        predators_m = np.array(goal.predators_m, float).reshape(-1, 2)
        best = best_edges(predators_m, pose[:2], arena.cells, arena.cell_m)
        if choices := [side for side in range(4) if best >> side & 1]:
            if self._side is None or self._side not in choices:
                self._side = choices[self._rng.integers(len(choices))]
        elif self._side is None or now_s >= self._dash_ends_s:
            # As on the grid, a random direction is one move: a cell's drive.
            self._side = int(self._rng.integers(4))
            self._dash_ends_s = now_s + arena.cell_m / self.speed_limit_mps
        dx, dy = DIRECTIONS[self._side]
        return (dx * self.speed_limit_mps, dy * self.speed_limit_mps), arena.cell_m


class GridPrey(Pilot):
    def __init__(self, scenario: PursuitScenario, robot: Robot, seed: int) -> None:
        super().__init__(scenario, robot)
        self._rng = np.random.default_rng([seed, scenario.prey.index(robot)])
        self._behaviour, self._pack_size = (
            cast(Behaviour, scenario.behaviour),
            scenario.rule.pack_size,
        )
        self._pace = min(round(scenario.predator_speed_mps / self.speed_limit_mps), 10)
        dash_cells = 1.0 if self._behaviour == "random" else RETHINK_CELLS
        self._dash_s = dash_cells * self.arena.cell_m / self.speed_limit_mps
        self._choices(Goal(0.0))  # So that no control tick waits for the compiler.
        self.rest()

    def rest(self) -> None:
        self._move, self._dash_ends_s = STAY, -math.inf

    def course(self, goal: Goal) -> Course:
        if goal.time_s >= self._dash_ends_s:
            choices, self._dash_ends_s = self._choices(goal), goal.time_s + self._dash_s
            # Among equals it keeps its way, since turning costs it time.
            if self._behaviour == "random" or self._move not in choices:
                self._move = choices[int(self._rng.integers(len(choices)))]
        (dx, dy), speed_mps = self._move, self.speed_limit_mps
        return (dx * speed_mps, dy * speed_mps), self.arena.cell_m

    def _choices(self, goal: Goal) -> Sequence[Move]:
        """Against the nearest predators that make a pack. With fewer, the furthest counts again."""
        here_m = goal.pose[:2]
        nearest_m = sorted(goal.predators_m, key=lambda m: math.dist(m, here_m)) or [(0.0, 0.0)]
        points_m = (nearest_m + nearest_m[-1:] * self._pack_size)[: self._pack_size]
        prey, predators = self.arena.grid_over(here_m, points_m)
        return best_moves(self._behaviour, tuple(predators), prey, self.arena.field, self._pace)
