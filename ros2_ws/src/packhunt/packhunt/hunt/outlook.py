"""What a predator knows when it picks a tactic."""

import math

from packhunt.core.compiled import compiled, inlined
from packhunt.floor.roadmap import ahead
from packhunt.hunt.features import SIZES
from packhunt.hunt.race import (
    NOBODY,
    PREY,
    TOP_MPS,
    X_MPS,
    Y_MPS,
    Race,
    place_of,
    prey_side,
    rank_of,
    way_m,
)
from packhunt.hunt.tactics import STILL_MPS

OPEN_M2 = 27.0


@inlined
def _room_m2(race: Race, without: int) -> float:
    area_m2 = 0.0
    for at in range(prey_side(race, without)):
        area_m2 += race.areas_m2[race.room[at]]
    return area_m2


@compiled
def outlook(race: Race, me: int) -> int:
    """Its `FEATURES`, as one number."""
    prey, mate_m, behind = race.nodes[PREY], math.inf, False
    mine_m = way_m(race, me, prey)
    for mate in range(1, len(race.nodes)):
        theirs_m = way_m(race, mate, prey)
        if mate != me:
            mate_m = min(mate_m, theirs_m)
            # On open floor, this is a bearing from the prey within about 60 degrees of its own.
            by_it_m = way_m(race, me, race.nodes[mate]) + theirs_m
            behind |= theirs_m < mine_m and by_it_m < mine_m + theirs_m / 2
    (x_m, y_m), x_mps, y_mps = (
        place_of(race, PREY),
        race.robots[PREY, X_MPS],
        race.robots[PREY, Y_MPS],
    )
    to_m = ahead(race.roadmap, race.table_m[race.nodes[me]], prey, (x_m, y_m), place_of(race, me))[
        0
    ]
    dx_m, dy_m = to_m[0] - x_m, to_m[1] - y_m
    closing = (dx_m * x_mps + dy_m * y_mps) / (
        (math.hypot(dx_m, dy_m) + 1e-9) * max(math.hypot(x_mps, y_mps), 2 * STILL_MPS)
    )
    room_m2 = _room_m2(race, NOBODY)
    freed = _room_m2(race, me) / (room_m2 + 1e-9)
    values = (
        min(rank_of(race, me), 2),
        int(mine_m > 1.2) + int(mine_m > 2.5) + int(mine_m > 6) + int(mine_m > 14),
        int(behind),
        3 if math.hypot(x_mps, y_mps) < STILL_MPS else int(closing > -0.5) + int(closing > 0.4),
        int(room_m2 > 4) + int(room_m2 > 16) + int(room_m2 > 64),
        int(freed > 1.15) + int(freed > 2),
        int(mate_m > 1.2) + int(mate_m > 3) + int(mate_m > 8),
        max(0, min(len(race.nodes) - 3, 2)),
        int(race.around_m2[prey] > OPEN_M2),
        int(race.robots[PREY, TOP_MPS] > 1.1 * race.robots[me, TOP_MPS]),
    )
    state = 0
    for feature in range(len(SIZES)):
        state = state * SIZES[feature] + values[feature]
    return state
