"""Who gets where first: the arithmetic that tactics and prey share."""

from typing import NamedTuple

import numpy as np

from packhunt.core.compiled import Field, Indices, Ranges, Row, Table, compiled, inlined
from packhunt.floor.roadmap import Roadmap, node_at
from packhunt.hunt.capture import WithinReach
from packhunt.readings import Point
from packhunt.scenario.pursuit import PursuitScenario

X, Y, X_MPS, Y_MPS, TOP_MPS, RADIUS_M = range(6)
PREY = 0
NOBODY, NEVER = -1, 1e6


class Race(NamedTuple):
    roadmap: Roadmap
    region: int
    table_m: Field
    areas_m2: Row
    around_m2: Ranges
    """The floor within 4 m of each node."""
    openness: Ranges
    """Of each node, up to 1."""
    pack_size: int
    within_m: float
    """These two are the capture rule's."""
    robots: Table
    """The prey and then its hunters, with the columns above."""
    nodes: Indices
    """Theirs."""
    room: Indices
    came: Indices
    arrival: Ranges
    soonest: Ranges
    """These four are what was last found: the prey's nodes; and for each node, the one before it
    on the prey's way, and how soon the prey and the hunters get there."""

    @classmethod
    def on(cls, scenario: PursuitScenario, robots: int) -> "Race":
        around_m2 = scenario.ground.routes.around_m2
        routes, rule, count = (
            scenario.ground.routes,
            scenario.rule,
            len(scenario.ground.routes.places_m),
        )
        return cls(
            routes.roadmap,
            scenario.ground.region,
            routes.table_m,
            routes.areas_m2,
            around_m2[-1],
            (around_m2 / around_m2.max(axis=1, keepdims=True)).mean(axis=0),
            rule.pack_size,
            rule.within_m if isinstance(rule, WithinReach) else rule.cell_m,
            np.zeros((robots, 6)),
            np.zeros(robots, np.int32),
            np.zeros(count + 1, np.int32),
            np.zeros(count + 1, np.int32),
            np.zeros(count, np.float32),
            np.zeros(count, np.float32),
        )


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
def rank_of(race: Race, me: int) -> int:
    """How many hunters are nearer to the prey."""
    rank, prey = 0, race.nodes[PREY]
    for robot in range(1, len(race.nodes)):
        rank += (time_s(race, robot, prey), robot) < (time_s(race, me, prey), me)
    return rank


@compiled
def prey_side(race: Race, without: int) -> int:
    """The nodes that are nearer to the prey than to any hunter but one. `soonest` is in metres."""
    soonest = race.soonest
    for node in range(len(soonest)):
        soonest[node] = NEVER
    for robot in range(1, len(race.nodes)):
        ways_m = race.table_m[race.nodes[robot]]
        for node in range(len(soonest) if robot != without else 0):
            soonest[node] = ways_m[node] if ways_m[node] < soonest[node] else soonest[node]
    count, ways_m = 0, race.table_m[race.nodes[PREY]]
    for node in range(len(ways_m)):
        race.room[count] = node
        count += ways_m[node] < race.soonest[node]
    return count


@compiled
def find_danger(race: Race) -> None:
    """`soonest`, in seconds: when a hunter could bar each node, or two have it within reach."""
    first_s, second_s, reach_s, touch_s = race.soonest, race.arrival, 0.0, 0.0
    for node in range(len(first_s)):
        first_s[node] = second_s[node] = NEVER
    for robot in range(1, len(race.nodes)):
        hunter, ways_m = race.robots[robot], race.table_m[race.nodes[robot]]
        per_m = np.float32(1 / hunter[TOP_MPS])
        touch_m = hunter[RADIUS_M] + race.robots[PREY, RADIUS_M]
        touch_s, reach_s = (
            max(touch_s, touch_m * per_m),
            max(reach_s, (touch_m + race.within_m) * per_m),
        )
        for node in range(len(first_s)):
            time_s, was_s = ways_m[node] * per_m, first_s[node]
            later_s = time_s if time_s > was_s else was_s
            second_s[node] = later_s if later_s < second_s[node] else second_s[node]
            first_s[node] = time_s if time_s < was_s else was_s
    for node in range(len(first_s)):
        caught_s = (second_s[node] if race.pack_size > 1 else first_s[node]) - np.float32(reach_s)
        barred_s = first_s[node] - np.float32(touch_s)
        first_s[node], second_s[node] = caught_s if caught_s < barred_s else barred_s, NEVER


@compiled
def prey_room(race: Race, margin_s: float) -> int:
    """After `find_danger`: the nodes that the prey gets to with that margin all the way."""
    roadmap, room, came, arrival_s = race.roadmap, race.room, race.came, race.arrival
    start, per_m = race.nodes[PREY], 1 / race.robots[PREY, TOP_MPS]
    for node in range(len(arrival_s)):
        arrival_s[node] = NEVER
    room[0], came[start], arrival_s[start], count, done = start, start, 0.0, 1, 0
    while done < count:
        node, done = room[done], done + 1
        for edge in range(roadmap.first_edge[node], roadmap.first_edge[node + 1]):
            other, at_s = roadmap.neighbours[edge], arrival_s[node] + roadmap.steps_m[edge] * per_m
            if at_s < min(arrival_s[other], race.soonest[other] - margin_s):
                room[count] = other
                count += arrival_s[other] == NEVER
                arrival_s[other], came[other] = at_s, node
    return count
