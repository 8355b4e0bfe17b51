"""What a predator knows when it picks a tactic. None of it is tied to one map."""

import math

import numpy as np

from packhunt.core.compiled import compiled, inlined
from packhunt.floor.roadmap import ahead
from packhunt.hunt.race import (
    NOBODY,
    PREY,
    X_MPS,
    Y_MPS,
    Race,
    place_of,
    prey_side,
    rank_of,
    way_m,
)
from packhunt.hunt.tactics import STILL_MPS

FEATURES = {
    "rank": ("I am nearest", "I am second", "I am further back"),
    "distance": ("within 1.2 m", "1.2 to 2.5 m off", "2.5 to 5 m off", "over 5 m off"),
    "way": ("on a way of my own", "behind a teammate"),
    "course": ("the prey runs from me", "the prey crosses or rests", "the prey comes my way"),
    "room": ("it has under 3 m2", "it has 3 to 12 m2", "it has over 12 m2"),
    "share": ("I hem it in little", "I hem it in some", "I hem it in much"),
    "mate": ("a teammate is within 1.2 m", "one is within 3 m", "none is within 3 m"),
    "pack": ("we are two", "we are three", "we are more"),
}
SIZES = tuple(map(len, FEATURES.values()))
STATES = math.prod(SIZES)


@inlined
def _room_m2(race: Race, without: int) -> float:
    area_m2 = 0.0
    for at in range(prey_side(race, without)):
        area_m2 += race.areas_m2[race.room[at]]
    return area_m2


@compiled
def outlook(race: Race, me: int) -> int:
    """One of `STATES`."""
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
        int(mine_m > 1.2) + int(mine_m > 2.5) + int(mine_m > 5),
        int(behind),
        int(closing > -0.5) + int(closing > 0.4),
        int(room_m2 > 3) + int(room_m2 > 12),
        int(freed > 1.15) + int(freed > 2),
        int(mate_m > 1.2) + int(mate_m > 3),
        max(0, min(len(race.nodes) - 3, 2)),
    )
    state = 0
    for feature in range(len(SIZES)):
        state = state * SIZES[feature] + values[feature]
    return state


def in_words(state: int) -> str:
    values = np.unravel_index(state, SIZES)
    return ", ".join(words[value] for words, value in zip(FEATURES.values(), values, strict=True))
