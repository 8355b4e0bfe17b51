"""What a policy from outside sees when it has no side: the same in every world and on a robot."""

import math

from packhunt.core.compiled import Pair, Ranges, Table, compiled, inlined
from packhunt.floor.clearance import Clearance, clearance_at
from packhunt.hunt.controller import OBSERVATION_SIZE, OBSERVED_MATES
from packhunt.readings import Point

WALL_M = 0.9


@inlined
def _put(seen: Ranges, at: int, heading: Point, x: float, y: float) -> None:
    seen[at], seen[at + 1] = heading[0] * x + heading[1] * y, heading[0] * y - heading[1] * x


@compiled
def observe(
    floor: Clearance,
    seen: Ranges,
    others_m: Table,
    here_m: Pair,
    heading: Pair,
    prey_m: Pair,
    prey_share: Pair,
    via_m: Pair,
) -> None:
    """`heading` is a cosine and a sine. `others_m` are predators, and may have further columns.

    A prey has NaN for `prey_m`, and is shown its nearest predator there.
    """
    x_m, y_m = here_m
    for at in range(OBSERVATION_SIZE):
        seen[at] = at == 0
    is_prey, last = math.isnan(prey_m[0]), (-1.0, -1)
    if not is_prey:
        _put(seen, 1, heading, prey_m[0] - x_m, prey_m[1] - y_m)
        _put(seen, 3, heading, prey_share[0], prey_share[1])
        _put(seen, 5, heading, via_m[0] - x_m, via_m[1] - y_m)
    for rank in range(-int(is_prey), min(OBSERVED_MATES, len(others_m) - int(is_prey))):
        nearest = (math.inf, 0)
        for other in range(len(others_m)):
            key = (others_m[other, 0] - x_m) ** 2 + (others_m[other, 1] - y_m) ** 2, other
            nearest = key if last < key and key < nearest else nearest
        last, at = nearest, 7 + 2 * rank if rank >= 0 else 1
        _put(seen, at, heading, others_m[last[1], 0] - x_m, others_m[last[1], 1] - y_m)
    wall_m = clearance_at(floor, x_m, y_m)
    if wall_m < WALL_M:
        x = wall_m - clearance_at(floor, x_m + 0.02, y_m)
        y = wall_m - clearance_at(floor, x_m, y_m + 0.02)
        scale = wall_m / (math.sqrt(x * x + y * y) + 1e-6)
        _put(seen, 13, heading, scale * x, scale * y)
    for axis in range(2):
        across_m = floor.cell_m * (floor.metres.shape[axis] - 1)
        seen[15 + axis] = 2 * (here_m[axis] - floor.corner_m[axis]) / across_m - 1
        seen[17 + axis] = heading[axis]
