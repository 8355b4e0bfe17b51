"""Who gets where first: the arithmetic that tactics and prey share."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from packhunt.core.compiled import Field, Indices, Ranges, Row, Table, compiled, inlined
from packhunt.floor.roadmap import Roadmap, node_at
from packhunt.floor.routes import Routes
from packhunt.readings import Point
from packhunt.scenario.ground import Ground

X, Y, X_MPS, Y_MPS, TOP_MPS, RADIUS_M = range(6)
PREY = 0
NOBODY = -1
# Floor within the first counts as open; within the second, as ways out and loops.
OPEN_M = (1.5, 4.0)


class Race(NamedTuple):
    roadmap: Roadmap
    region: int
    table_m: Field
    areas_m2: Row
    openness: Ranges
    """Of each node, up to 1."""
    within_m: float
    """The capture rule's."""
    robots: Table
    """The prey and then its hunters, with the columns above."""
    nodes: Indices
    """Theirs."""
    room: Indices
    came: Indices
    """These two are what `prey_room` last found: its nodes, and for each the one before."""

    @classmethod
    def on(cls, ground: Ground, within_m: float, robots: int) -> "Race":
        routes = ground.routes
        scratch = (np.zeros(size, np.int32) for size in (robots, *[len(routes.places_m)] * 2))
        floor = routes.roadmap, ground.region, routes.table_m, routes.areas_m2, _openness(routes)
        return cls(*floor, within_m, np.zeros((robots, 6)), *scratch)


@lru_cache(maxsize=128)
def _openness(routes: Routes) -> NDArray[np.float32]:
    areas_m2 = np.array(
        [[routes.areas_m2[row < m].sum() for m in OPEN_M] for row in routes.table_m]
    )
    return (areas_m2 / areas_m2.max(axis=0)).mean(axis=1).astype(np.float32)


@inlined
def place_of(race: Race, robot: int) -> Point:
    return race.robots[robot, X], race.robots[robot, Y]


@compiled
def locate(race: Race) -> None:
    for robot in range(len(race.nodes)):
        race.nodes[robot] = node_at(race.roadmap, place_of(race, robot), race.region)


@inlined
def way_m(race: Race, robot: int, node: int) -> float:
    return float(race.table_m[race.nodes[robot], node])


@inlined
def time_s(race: Race, robot: int, node: int) -> float:
    return way_m(race, robot, node) / race.robots[robot, TOP_MPS]


@inlined
def soonest_s(race: Race, node: int, without: int) -> float:
    """Of the hunters, but for one."""
    least_s = 1e6
    for robot in range(1, len(race.nodes)):
        if robot != without:
            least_s = min(least_s, time_s(race, robot, node))
    return least_s


@inlined
def rank_of(race: Race, me: int) -> int:
    """How many hunters are nearer to the prey."""
    rank, prey = 0, race.nodes[PREY]
    for robot in range(1, len(race.nodes)):
        rank += (time_s(race, robot, prey), robot) < (time_s(race, me, prey), me)
    return rank


@compiled
def prey_room(race: Race, without: int, margin_s: float) -> int:
    """The nodes that the prey reaches with that margin, by a way on which it keeps it."""
    roadmap, room, came, start = race.roadmap, race.room, race.came, race.nodes[PREY]
    for node in range(len(came)):
        came[node] = -1
    room[0], came[start], count, done = start, start, 1, 0
    from_prey_m, per_m = race.table_m[start], 1 / race.robots[PREY, TOP_MPS]
    while done < count:
        node, done = room[done], done + 1
        for edge in range(roadmap.first_edge[node], roadmap.first_edge[node + 1]):
            other = roadmap.neighbours[edge]
            # Only steps that are nearly on a shortest way keep to the table's times.
            if (
                came[other] != -1
                or from_prey_m[other] < from_prey_m[node] + 0.7 * roadmap.steps_m[edge]
            ):
                continue
            if soonest_s(race, other, without) - from_prey_m[other] * per_m > margin_s:
                room[count], came[other] = other, node
                count += 1
            else:
                came[other] = -2
    return count
