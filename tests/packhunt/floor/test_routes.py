"""Routes against plain geometry."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from packhunt.core.shapes import distance
from packhunt.scenario.arena import Arena

ROOM_M = 0.18


def routes(*obstacles):
    return Arena(cells=(8, 8), obstacles=obstacles).floor.routes(ROOM_M)


def wall(door_m):
    halves = (2 - door_m / 2 - 1.5, 2 + door_m / 2 + 1.5)
    return [{"at_m": (2, y_m), "size_m": (0.05, 3)} for y_m in halves]


def test_the_way_round_a_pillar_is_two_tangents_and_an_arc():
    length_m = routes({"at_m": (2, 2), "radius_m": 0.5}).length_m((0.5, 2), (3.5, 2))
    radius_m = 0.5 + ROOM_M
    least_m = 2 * math.sqrt(1.5**2 - radius_m**2) + 2 * radius_m * math.asin(radius_m / 1.5)
    assert least_m < length_m < 1.15 * least_m


@pytest.mark.parametrize(("door_m", "passes"), [(0.45, True), (0.3, False), (0, False)])
def test_a_door_must_be_wider_than_the_robot(door_m, passes):
    assert bool(routes(*wall(door_m)).route((1, 0.5), (3, 0.5))) == passes


def test_a_dead_robot_shuts_a_door():
    assert routes(*wall(0.6)).among(np.array([[2, 2, 0, 0, 0.2]])).route((1, 1), (3, 1)) is None


spots = st.tuples(st.floats(0, 4), st.floats(0, 4))
boxes = st.fixed_dictionaries({"at_m": spots, "size_m": st.tuples(*[st.floats(0.05, 1.5)] * 2)})


@settings(max_examples=40)
@given(st.lists(boxes, max_size=8), spots, spots)
def test_a_route_keeps_its_room_all_the_way(obstacles, from_m, to_m):
    floor = routes(*obstacles)
    ends_m = min(distance(floor.shapes, *from_m), distance(floor.shapes, *to_m))
    if ends_m > ROOM_M + 0.05 and (route := floor.route(from_m, to_m)):
        for a_m, b_m in zip([from_m, *route], route, strict=False):
            line_m = np.linspace(a_m, b_m, 2 + int(math.dist(a_m, b_m) / 0.02))
            assert min(distance(floor.shapes, *at_m) for at_m in line_m) > ROOM_M - 0.02
