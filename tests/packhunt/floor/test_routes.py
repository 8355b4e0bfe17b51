"""Routes against plain geometry."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from packhunt.core.shapes import distance, is_hidden, to_shape_m
from packhunt.floor.routes import route_length_m
from packhunt.scenario.arena import Arena

ROOM_M = 0.18


def routes(*obstacles):
    return Arena(cells=(8, 8), obstacles=obstacles).floor.routes(ROOM_M)


def wall(door_m):
    halves = (2 - door_m / 2 - 1.5, 2 + door_m / 2 + 1.5)
    return [{"at_m": (2, y_m), "size_m": (0.05, 3)} for y_m in halves]


def test_the_way_round_a_pillar_is_two_tangents_and_an_arc():
    floor, ends_m = routes({"at_m": (2, 2), "radius_m": 0.5}), ((0.5, 2), (3.5, 2))
    radius_m = 0.5 + ROOM_M
    least_m = 2 * math.sqrt(1.5**2 - radius_m**2) + 2 * radius_m * math.asin(radius_m / 1.5)
    assert least_m < route_length_m(ends_m[0], floor.route(*ends_m)) < 1.15 * least_m
    assert floor.distance_m(*ends_m) == pytest.approx(least_m, abs=0.1 * least_m + 0.3)


@pytest.mark.parametrize(("door_m", "passes"), [(0.45, True), (0.3, False), (0, False)])
def test_a_door_must_be_wider_than_the_robot(door_m, passes):
    assert (routes(*wall(door_m)).route((1, 0.5), (3, 0.5)) is not None) == passes


def test_a_dead_robot_shuts_a_door():
    floor = routes(*wall(0.6))
    assert floor.route((1, 1), (3, 1), floor.among(np.array([[2, 2, 0, 0, 0.2]]))) is None


def test_a_shut_door_is_gone_round_however_far_that_is():
    arena = Arena(cells=(80, 60), obstacles=[{"at_m": (20, 15), "size_m": (0.1, 29)}])
    floor, door = arena.floor.routes(ROOM_M), np.array([[20, 0, 0.05, 0.6, 0]])
    assert floor.route((18, 0), (22, 0), floor.among(door))[:, 1].max() > 29.5


spots = st.tuples(st.floats(0, 4), st.floats(0, 4))
boxes = st.fixed_dictionaries({"at_m": spots, "size_m": st.tuples(*[st.floats(0.05, 1.5)] * 2)})


@settings(max_examples=40)
@given(st.lists(boxes, max_size=8), spots, spots)
def test_a_route_keeps_its_room_all_the_way(obstacles, from_m, to_m):
    floor = routes(*obstacles)
    ends_m = min(distance(floor.shapes, *from_m), distance(floor.shapes, *to_m))
    if ends_m > ROOM_M + 0.05 and (route := floor.route(from_m, to_m)) is not None:
        for a_m, b_m in zip([from_m, *route], route, strict=False):
            line_m = np.linspace(a_m, b_m, 2 + int(math.dist(a_m, b_m) / 0.02))
            assert min(distance(floor.shapes, *at_m) for at_m in line_m) > ROOM_M - 0.02


@given(boxes, spots, st.floats(0, math.tau), st.sampled_from([0.0, 0.2]))
def test_a_ray_ends_where_it_first_comes_within_the_margin(box, from_m, way_rad, margin_m):
    shape = np.array([Arena(obstacles=[box]).obstacles[0].shape])
    if distance(shape, *from_m) > margin_m + 0.01:
        way = np.array([math.cos(way_rad), math.sin(way_rad)])
        end_m = to_shape_m(shape, 0, from_m, *way, margin_m)
        before_m = np.linspace(0, min(end_m, 7), 200)
        assert min(distance(shape, *(from_m + m * way)) for m in before_m) > margin_m - 1e-6
        if end_m < math.inf:
            assert distance(shape, *(from_m + end_m * way)) == pytest.approx(margin_m, abs=1e-6)


def test_nothing_is_seen_between_pixels_that_touch_at_a_corner():
    pixels = np.array([[0.025, 0.025, 0.025, 0.025, 0], [-0.025, -0.025, 0.025, 0.025, 0]])
    assert is_hidden(pixels, (-0.3, 0.3), (0.3, -0.3))
    assert not is_hidden(pixels, (-0.3, 0.3), (0.3, 0.3))
