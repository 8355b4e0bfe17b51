"""Where a predator goes, by each tactic. `me` is its row of the race."""

import math

from packhunt.core.compiled import compiled, inlined
from packhunt.floor.clearance import clearance_at
from packhunt.floor.roadmap import apart_m, next_node, point_of
from packhunt.hunt.features import AIM_PERIOD_S, AMBUSH, COVER, HOLD, INTERCEPT
from packhunt.hunt.race import (
    PREY,
    RADIUS_M,
    X_MPS,
    Y_MPS,
    Race,
    place_of,
    prey_side,
    time_s,
    way_m,
)
from packhunt.readings import Point

# `cover` tries so many places at about this distance, on a sample of the prey's room.
STRIDE_M, CANDIDATES, SAMPLES = 1.0, 16, 100
STILL_MPS, COURSE_M = 0.03, 8.0
FILE_M, SIDESTEP_RAD = 0.05, 0.4


@inlined
def chase(race: Race, me: int) -> Point:
    """To the prey, and at last right up to it, which leaves room within reach for a second."""
    prey, (x_m, y_m) = race.robots[PREY], place_of(race, me)
    prey_x_m, prey_y_m = place_of(race, PREY)
    away_m = apart_m((x_m, y_m), (prey_x_m, prey_y_m))
    short_m = prey[RADIUS_M] + race.robots[me, RADIUS_M]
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
    table_m, prey = race.table_m, race.nodes[PREY]
    if way_m(race, me, prey) < STRIDE_M:
        return chase(race, me)
    count, stride_m = prey_side(race, me), min(STRIDE_M, 0.6 * way_m(race, me, prey))
    ring, ways_m = 0, table_m[race.nodes[me]]
    for node in range(len(ways_m)):
        race.came[ring] = node
        ring += abs(ways_m[node] - stride_m) < 0.3 * stride_m
    best, least = -1, math.inf
    for at in range(0, ring, ring // CANDIDATES + 1):
        left = _left(race, race.came[at], count)
        if left < least:
            best, least = race.came[at], left
    # With nothing to gain within a stride, it closes in.
    return _unless_near(race, me, best if least < _left(race, race.nodes[me], count) - 0.15 else -1)


@inlined
def _left(race: Race, node: int, count: int) -> float:
    """Of the prey's room, were it at that node. Among equals, the nearer to the prey is less."""
    left = 0.3 * way_m(race, PREY, node)
    for at in range(0, count, count // SAMPLES + 1):
        left += race.table_m[node, race.room[at]] > way_m(race, PREY, race.room[at])
    return left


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
    refuge, most_m = race.nodes[PREY], -math.inf
    for at in range(prey_side(race, me) if len(race.nodes) > 2 else 0):
        safe_m = race.soonest[race.room[at]] - 0.3 * way_m(race, PREY, race.room[at])
        if safe_m > most_m:
            refuge, most_m = race.room[at], safe_m
    while refuge != race.nodes[PREY]:
        before = next_node(
            race.roadmap, race.table_m[race.nodes[PREY]], refuge, place_of(race, PREY)
        )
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


@inlined
def _in_file(race: Race, me: int) -> Point:
    """Where it must go for the sake of others, in a place too narrow for two. Else NaN."""
    roadmap, prey, here_m = race.roadmap, race.nodes[PREY], place_of(race, me)
    prey_m, file_m = place_of(race, PREY), 2 * roadmap.room_m + FILE_M
    away_m, mine = apart_m(here_m, prey_m), (way_m(race, me, prey), apart_m(here_m, prey_m))
    narrow = clearance_at(roadmap.clearance, here_m[0], here_m[1]) < 2 * roadmap.room_m
    if (
        away_m < file_m
        and narrow
        and math.hypot(race.robots[PREY, X_MPS], race.robots[PREY, Y_MPS]) < STILL_MPS
    ):
        # Straight behind the first, a second would be just out of reach.
        way_rad = math.atan2(here_m[1] - prey_m[1], here_m[0] - prey_m[0]) + SIDESTEP_RAD
        touch_m = 2 * roadmap.room_m - 0.06
        return prey_m[0] + touch_m * math.cos(way_rad), prey_m[1] + touch_m * math.sin(way_rad)
    for mate in range(1, len(race.nodes) if away_m > 2 * file_m else 0):
        x_m, y_m = mate_m = place_of(race, mate)
        gap_m = apart_m(here_m, mate_m)
        if 0 < gap_m < file_m and (way_m(race, mate, prey), apart_m(mate_m, prey_m)) < mine:
            still = math.hypot(race.robots[mate, X_MPS], race.robots[mate, Y_MPS]) < 2 * STILL_MPS
            if still and clearance_at(roadmap.clearance, x_m, y_m) < 2 * roadmap.room_m:
                back = (file_m + FILE_M) / gap_m  # Two abreast would jam.
                return x_m + back * (here_m[0] - x_m), y_m + back * (here_m[1] - y_m)
    return math.nan, math.nan


@compiled
def aim(race: Race, me: int, tactic: int) -> Point:
    aside_m = _in_file(race, me)
    if not math.isnan(aside_m[0]):
        return aside_m
    if tactic == COVER:
        return cover(race, me)
    if tactic == INTERCEPT:
        return intercept(race, me)
    if tactic == AMBUSH:
        return ambush(race, me)
    return hold(race, me) if tactic == HOLD else chase(race, me)
