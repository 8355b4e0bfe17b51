"""What is refused on a map, and where robots start."""

import math

import pytest

from packhunt.core.errors import InputError
from packhunt.scenario.floor_checks import notes

WAFFLE = {"type": "waffle"}


def two_rooms(door_m):
    return (9, 4), [(5, 0, 5.1, 2 - door_m / 2), (5, 2 + door_m / 2, 5.1, 4)]


@pytest.mark.parametrize(
    ("door_m", "robots", "docks_m", "words"),
    [
        (
            1,
            [(5.05, 1), None, None],
            [],
            r"robots\[0\].start_m: \(5.05, 1\) is inside a wall.*as at",
        ),
        (1, [(4.9, 1), None, None], [], r"\(4.9, 1\) is 0.10 m from a wall"),
        (1, [(12, 1), None, None], [], "off the map; keep x in 0 to 9"),
        (0, [(7, 1), None, None], [], r"\(7, 1\) is cut off"),
        (0, [(1, 1), (2, 1), (3, 3)], [(7, 2)], r"docks_m\[0\]: \(7, 2\) is cut off"),
        (1, [(1, 1), (2, 1), (3, 3)], [(5.05, 1)], r"docks_m\[0\]: \(5.05, 1\) is inside a wall"),
        (
            0.5,
            [WAFFLE, None, (7, 1)],
            [],
            r"gap at \(5.\d+, 2\) is 0.50 m wide, and wolf1 \(waffle\)",
        ),
    ],
)
def test_a_bad_place_is_named(map_of, hunt_on, door_m, robots, docks_m, words):
    with pytest.raises(InputError, match=words):
        schedule_s = 60 if docks_m else None
        hunt_on(map_of(*two_rooms(door_m)), robots, {"docks_m": docks_m}, schedule_s=schedule_s)


def test_a_room_that_one_type_cannot_enter_is_left_out_with_a_word(map_of, hunt_on):
    scenario = hunt_on(map_of(*two_rooms(0.5)), [WAFFLE, None, None])
    (note,) = notes(scenario)
    assert "gap at (5." in note and "wolf1 (waffle)" in note
    assert all(start.x_m < 5 for hunt in range(30) for start in scenario.starts(0, hunt))
    assert notes(hunt_on(map_of(*two_rooms(0.5)))) == []


@pytest.mark.parametrize("size_m", [(1.5, 1.5), (0.3, 5)])
def test_a_map_with_no_room_says_so(map_of, hunt_on, size_m):
    with pytest.raises(InputError, match="map: there is no room for a hunt"):
        hunt_on(map_of(size_m))


def test_starts_are_clear_of_walls_and_three_metres_from_the_prey(hunt_on):
    scenario = hunt_on("house")
    routes = scenario.ground.routes
    for hunt in range(50):
        *predators, prey = (start[:2] for start in scenario.starts(3, hunt))
        assert min(map(routes.clearance_m, [*predators, prey])) > 0.2
        for at_m in predators:
            route = [at_m, *routes.route(at_m, prey)]
            assert sum(map(math.dist, route, route[1:])) > 2.7


def test_the_limit_is_a_drive_of_60_m_or_three_longest_routes(map_of, hunt_on):
    short, long = (hunt_on(map_of((m, 2), name=f"plan{m}")) for m in (8, 40))
    assert short.limit_s == pytest.approx(60 / 0.211, rel=0.01)
    assert long.limit_s == pytest.approx(3 * 40 / 0.211, rel=0.03)
    assert hunt_on("house", time_limit_s=7).limit_s == 7


def test_predators_are_slowed_only_for_a_prey_that_cannot_be_that_fast(hunt_on):
    slowed, quick = (
        hunt_on("house", [None, None, {"type": name}], prey_speed_ratio=1.25)
        for name in ("burger", "create3")
    )
    for scenario in (slowed, quick):
        predator_mps, _, prey_mps = map(scenario.speed_limit_mps, scenario.robots)
        assert prey_mps == pytest.approx(1.25 * predator_mps)
    assert "slowed to 0.168 m/s" in notes(slowed)[0] and quick.predator_pace == 1


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"capture": {"predators": 5}}, "at least 5 predators"),
        ({"capture": {"within_m": 0.02}}, "capture.within_m: .*use at least"),
        ({"capture": {"within": 1}}, "did you mean 'within_m'"),
        ({"capture": "side"}, "write sides"),
        ({"prey_speed_ratio": 2.1}, "prey_speed_ratio"),
        ({"prey_behaviour": "evades"}, "did you mean 'evade'"),
        ({"prey_behaviour": "lost.py"}, "prey_behaviour: .*lost.py does not run"),
        ({"policy": "scripted-sides"}, "closes four sides"),
        ({"arena": {"cells": [8, 8]}}, "remove `cells`"),
    ],
)
def test_a_bad_rule_is_named(hunt_on, keys, words):
    with pytest.raises(InputError, match=words):
        hunt_on("house", **keys)
