"""Where a predator goes, by each tactic. `me` is its row of the race."""

import math

from packhunt.core.compiled import compiled, inlined
from packhunt.floor.roadmap import apart_m, point_of
from packhunt.hunt.race import (
    PREY,
    RADIUS_M,
    TOP_MPS,
    X_MPS,
    Y_MPS,
    Race,
    place_of,
    prey_room,
    soonest_s,
    time_s,
    way_m,
)
from packhunt.readings import Point

TACTICS = ("chase", "cover", "intercept", "ambush", "hold")
CHASE, COVER, INTERCEPT, AMBUSH, HOLD = range(len(TACTICS))
CHOICE_PERIOD_S, AIM_PERIOD_S = 3.0, 0.5
# `cover` tries so many places at about this distance, on a sample of the prey's room.
STRIDE_M, CANDIDATES, SAMPLES = 1.0, 16, 100
STILL_MPS, COURSE_M = 0.03, 8.0


@inlined
def chase(race: Race, me: int) -> Point:
    """To the prey, and at last to just within reach of it."""
    prey, (x_m, y_m) = race.robots[PREY], place_of(race, me)
    prey_x_m, prey_y_m = place_of(race, PREY)
    away_m = apart_m((x_m, y_m), (prey_x_m, prey_y_m))
    short_m = prey[RADIUS_M] + race.robots[me, RADIUS_M] + min(race.within_m / 3, 0.3)
    if way_m(race, me, race.nodes[PREY]) > min(away_m + 0.5, 2 * short_m + 0.5) or away_m == 0:
        return prey_x_m, prey_y_m  # Far off, or behind a wall.
    share = short_m / away_m
    return (
        prey_x_m + AIM_PERIOD_S * prey[X_MPS] + share * (x_m - prey_x_m),
        prey_y_m + AIM_PERIOD_S * prey[Y_MPS] + share * (y_m - prey_y_m),
    )


@inlined
def cover(race: Race, me: int) -> Point:
    """Where it leaves the prey the least room (Isaza et al. 2008)."""
    count, table_m, prey = prey_room(race, me, 0.0), race.table_m, race.nodes[PREY]
    ring, ratio = 0, race.robots[me, TOP_MPS] / race.robots[PREY, TOP_MPS]
    for node in range(len(table_m)):
        ring += 0.7 * STRIDE_M < way_m(race, me, node) < 1.3 * STRIDE_M
    best, least, seen, step = -1, math.inf, 0, count // SAMPLES + 1
    for node in range(len(table_m)):
        if not 0.7 * STRIDE_M < way_m(race, me, node) < 1.3 * STRIDE_M:
            continue
        seen += 1
        if seen % (ring // CANDIDATES + 1):
            continue
        left = 0.3 * table_m[node, prey]  # Among equals, the nearer.
        for at in range(0, count, step):
            left += table_m[node, race.room[at]] > ratio * table_m[prey, race.room[at]]
        if left < least:
            best, least = node, left
    return _unless_near(race, me, best)


@inlined
def intercept(race: Race, me: int) -> Point:
    """To the first point on the prey's present course that it can reach in time."""
    roadmap, node = race.roadmap, race.nodes[PREY]
    x_mps, y_mps = race.robots[PREY, X_MPS], race.robots[PREY, Y_MPS]
    speed_mps = math.hypot(x_mps, y_mps)
    while speed_mps > STILL_MPS and way_m(race, PREY, node) < COURSE_M:
        onward, most, (x_m, y_m) = -1, -math.inf, place_of(race, PREY)
        for edge in range(roadmap.first_edge[node], roadmap.first_edge[node + 1]):
            other = roadmap.neighbours[edge]
            if way_m(race, PREY, other) > way_m(race, PREY, node) + 0.5 * roadmap.steps_m[edge]:
                to_x_m, to_y_m = point_of(roadmap, other)
                along = ((to_x_m - x_m) * x_mps + (to_y_m - y_m) * y_mps) / way_m(race, PREY, other)
                if along > most:
                    onward, most = other, along
        if onward < 0:
            break
        node = onward
        if time_s(race, me, node) <= time_s(race, PREY, node):
            break
    return _unless_near(race, me, node)


@inlined
def ambush(race: Race, me: int) -> Point:
    """To where the others will drive the prey: as near to it on that way as it can be in time."""
    refuge, most_s = race.nodes[PREY], -math.inf
    for at in range(prey_room(race, me, 0.0) if len(race.nodes) > 2 else 0):
        safe_s = soonest_s(race, race.room[at], me) - 0.3 * time_s(race, PREY, race.room[at])
        if safe_s > most_s:
            refuge, most_s = race.room[at], safe_s
    while refuge != race.nodes[PREY]:
        before = race.came[refuge]
        if time_s(race, me, before) > time_s(race, PREY, before):
            break
        refuge = before
    return _unless_near(race, me, refuge)


@inlined
def hold(race: Race, me: int) -> Point:
    return place_of(race, me)


@inlined
def _unless_near(race: Race, me: int, node: int) -> Point:
    """A node says too little about the last half metre."""
    if node < 0 or way_m(race, PREY, node) < 0.5:
        return chase(race, me)
    return point_of(race.roadmap, node)


@compiled
def aim(race: Race, me: int, tactic: int) -> Point:
    if tactic == COVER:
        return cover(race, me)
    if tactic == INTERCEPT:
        return intercept(race, me)
    if tactic == AMBUSH:
        return ambush(race, me)
    return hold(race, me) if tactic == HOLD else chase(race, me)
