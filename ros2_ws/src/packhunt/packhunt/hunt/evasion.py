"""Prey that head for a refuge: a place that they reach first, by a way on which they are first."""

import math
from typing import NamedTuple

from packhunt.core.compiled import compiled
from packhunt.floor.roadmap import point_of
from packhunt.hunt.race import (
    NOBODY,
    PREY,
    TOP_MPS,
    Race,
    place_of,
    prey_room,
    soonest_s,
    way_m,
)
from packhunt.readings import Point

STRIDE_M = 1.2
# A refuge near the last one counts as this much safer, or it would dither between two.
LOYALTY_M = 0.5


class Style(NamedTuple):
    """One member of the family."""

    margin_s: float
    """By which it wants to be first."""
    openness_m: float
    """The distance from the predators that it would give for the most open floor."""
    alarm_m: float
    """It rests while no predator is this near."""
    farness: float
    """What a metre's drive adds to a refuge. Below 0 it aims near."""
    horizon_m: float = math.inf


STYLES = {
    "evade": Style(0.0, 4.0, 8.0, 0.0),
    "flee": Style(0.0, 0.0, math.inf, 0.0, 1.0),
    "search": Style(0.0, 0.0, math.inf, 0.0),
}


@compiled
def flee(race: Race, style: Style, last: int) -> tuple[Point, int]:
    """Where to head, and its refuge, which is the next call's `last`."""
    start, predator_mps = race.nodes[PREY], math.inf
    for robot in range(1, len(race.nodes)):
        predator_mps = min(predator_mps, race.robots[robot, TOP_MPS])
    lead_s = soonest_s(race, start, NOBODY)
    if len(race.nodes) == 1 or lead_s * predator_mps > style.alarm_m:
        return place_of(race, PREY), -1
    refuge, most_m = start, -math.inf
    for at in range(prey_room(race, NOBODY, min(style.margin_s, lead_s / 2))):
        node = race.room[at]
        worth_m = soonest_s(race, node, NOBODY) * predator_mps
        worth_m += style.openness_m * race.openness[node] + style.farness * way_m(race, PREY, node)
        if last >= 0:
            worth_m += LOYALTY_M * max(0.0, 1 - race.table_m[last, node] / 2)
        if worth_m > most_m and way_m(race, PREY, node) <= style.horizon_m:
            refuge, most_m = node, worth_m
    node = refuge
    while way_m(race, PREY, node) > STRIDE_M and race.came[node] != start:
        node = race.came[node]
    return point_of(race.roadmap, node), refuge
