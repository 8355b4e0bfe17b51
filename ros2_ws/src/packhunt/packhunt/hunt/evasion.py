"""Prey that head for a refuge: a place that they reach first, by a way on which they are first."""

import math
from typing import NamedTuple

from packhunt.core.compiled import compiled, inlined
from packhunt.floor.roadmap import point_of
from packhunt.hunt.race import (
    PREY,
    TOP_MPS,
    Race,
    find_danger,
    place_of,
    prey_room,
)
from packhunt.readings import Point

RISKS_S = (0.5, 2.0, 4.0)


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
    loyalty_m: float = 0.5
    """What being near its last refuge adds, or it would dither between two."""
    cornered_m: float = 1.0
    """With no refuge this far from danger, it gives up its margin to break out."""
    stride_m: float = 1.0
    """How far along its way it aims. Further is smoother, and cuts nearer to the predators."""
    horizon_m: float = math.inf


STYLES = {
    "evade": Style(3.0, 16.0, 6.5, 1.5, 1.3, 3.3, 1.3),
    "flee": Style(0.0, 0.0, math.inf, 0.0, horizon_m=1.0),
    "search": Style(0.0, 0.0, math.inf, 0.0),
}


@inlined
def _best_refuge(race: Race, style: Style, last: int, margin_s: float, predator_mps: float) -> int:
    refuge, most_m = race.nodes[PREY], -math.inf
    for at in range(prey_room(race, margin_s)):
        node = race.room[at]
        drive_m = race.arrival[node] * race.robots[PREY, TOP_MPS]
        worth_m = race.soonest[node] * predator_mps + style.farness * drive_m
        worth_m += style.openness_m * race.openness[node]
        if last >= 0:
            worth_m += style.loyalty_m * max(0.0, 1 - race.table_m[last, node] / 2)
        if worth_m > most_m and drive_m <= style.horizon_m:
            refuge, most_m = node, worth_m
    return refuge


@compiled
def flee(race: Race, style: Style, last: int) -> tuple[Point, int]:
    """Where to head, and its refuge, which is the next call's `last`."""
    start, predator_mps = race.nodes[PREY], math.inf
    for robot in range(1, len(race.nodes)):
        predator_mps = min(predator_mps, race.robots[robot, TOP_MPS])
    find_danger(race)
    lead_s, refuge = race.soonest[start], start
    if len(race.nodes) == 1 or lead_s * predator_mps > style.alarm_m:
        return place_of(race, PREY), -1
    for risk_s in RISKS_S:
        refuge = _best_refuge(race, style, last, min(style.margin_s, lead_s) - risk_s, predator_mps)
        if race.soonest[refuge] * predator_mps > style.cornered_m:
            break
    node = refuge
    while (
        race.arrival[node] * race.robots[PREY, TOP_MPS] > style.stride_m
        and race.came[node] != start
    ):
        node = race.came[node]
    return point_of(race.roadmap, node), refuge
