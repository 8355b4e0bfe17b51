"""Hunts and errands on maps, in MuJoCo."""

import math

import numpy as np
import pytest

from packhunt.readings import Pose, Twist
from packhunt.sim.loop import Loop
from packhunt.sim.world import World

# Two rooms, with a door at each end of the wall between them.
TWO_DOORS = (6, 5), [(3, 0, 3.1, 0.4), (3, 1.2, 3.1, 3.8), (3, 4.6, 3.1, 5)]
CORRIDOR = (8, 3), [(2, 0, 6, 1.2), (2, 1.75, 6, 3)]
STILL = "def goal(view):\n    return view.position_m\n"


def file(tmp_path, text, name="mine.py"):
    (tmp_path / name).write_text(text)
    return name


def hunt(scenario, seed=0):
    (result,) = Loop(scenario, seed, keep_tracks=True).results(1)
    assert (result.contacts, result.fence_breaches) == (0, 0)
    return result, np.array([poses for _, poses in result.track])[..., :2]


@pytest.mark.parametrize("behaviour", ["evade", "paper", "random", "flee", "search"])
def test_each_prey_moves_and_is_caught(hunt_on, behaviour):
    result, track_m = hunt(
        hunt_on("house", [None] * 4 + [(5, 3.8)], prey_behaviour=behaviour, prey_speed_ratio=1.0)
    )
    assert result.outcome == "captured" and math.dist(*track_m[[0, -1], -1]) > 0.5
    gaps_m = np.linalg.norm(track_m[-1, :-1] - track_m[-1, -1], axis=1) - 2 * 0.1237
    assert 0.38 < sorted(gaps_m)[1] <= 0.4001


def test_a_pack_takes_several_prey(hunt_on):
    scenario = hunt_on("house", [None] * 4 + [{"role": "prey"}, None], prey_speed_ratio=0.7)
    assert hunt(scenario)[0].prey_captured == 2


def test_a_lone_predator_may_be_enough(hunt_on):
    scenario = hunt_on("house", [None, None], capture={"predators": 1}, policy="chase")
    assert hunt(scenario)[0].outcome == "captured"


def test_the_papers_rule_works_on_a_map(map_of, hunt_on, tmp_path):
    plan, prey = map_of(*TWO_DOORS, origin=[-10, -7, 0]), file(tmp_path, STILL)
    robots = [(-9, -6), (-9, -5), (-9, -4), (-9, -3), (-5.5, -4.5)]
    assert (
        hunt(hunt_on(plan, robots, capture="sides", prey_behaviour=prey))[0].outcome == "captured"
    )


def test_there_is_no_capture_through_a_wall(map_of, hunt_on, tmp_path):
    robots, prey = [(2.75, 2.3), (2.75, 2.7), (3.3, 2.5)], file(tmp_path, STILL)
    result, track_m = hunt(hunt_on(map_of(*TWO_DOORS), robots, prey_behaviour=prey))
    assert result.outcome == "captured" and (track_m[-1, :, 0] > 3.1).all()


def test_a_maps_wall_stops_a_body_and_counts_as_one_contact(map_of, hunt_on):
    robots = [{"start_m": (2.5, 2.5), "heading_deg": 0}, None, None]
    world = World(hunt_on(map_of(*TWO_DOORS), robots), 0)
    world.command(0, Twist(0.2, 0.0))
    for _ in range(100):
        world.step()
    assert world.poses[0].x_m < 3
    assert [str(one)[:20] for one in world.truth().incidents] == ["wolf1 touched a wall"]


@pytest.mark.parametrize("blocker", ["shut door", "dead robot", "keep-out zone"])
def test_predators_take_the_other_door(map_of, hunt_on, tmp_path, blocker):
    robots, arena, faults = [(1.0, 0.8), (1.5, 0.5), (1.0, 4.5), (5.0, 0.8)], {}, []
    if blocker == "shut door":
        arena = {"obstacles": [{"at_m": (3.05, 0.8), "size_m": (0.04, 0.8), "mapped": False}]}
    elif blocker == "dead robot":
        robots[2], faults = (3.05, 0.8), [{"kind": "dead", "robot": "wolf3"}]
    else:
        arena = {"keepout": map_of((6, 5), [(2.8, 0, 3.3, 1.5)], "mask")}
    keys = {"prey_behaviour": file(tmp_path, STILL), "faults": faults, "time_limit_s": 100}
    result, track_m = hunt(hunt_on(map_of(*TWO_DOORS), robots, arena, **keys))
    assert result.outcome == "captured" and track_m[:, 0, 1].max() > 3.8


@pytest.mark.parametrize(
    "ends_m",
    [
        [(1, 1.5), (7, 1.5), (1, 0.5), (7, 0.5)],  # They meet head-on, two from each end.
        [(1, 1.5), (4, 1.47), (1, 0.5), (1, 2.5)],  # One has its post in the corridor.
    ],
)
def test_robots_that_meet_in_a_corridor_all_get_through(map_of, hunt_on, monkeypatch, ends_m):
    scenario = hunt_on(map_of(*CORRIDOR), [*ends_m, (7.5, 2.6)], schedule_s=500, time_limit_s=1)
    mirrored = [Pose(8 - x_m, y_m, 0.0) for x_m, y_m in ends_m] + [Pose(7.5, 2.6, 0.0)]
    monkeypatch.setattr(type(scenario), "starts", lambda *_: mirrored)
    loop, said = Loop(scenario), set()
    while loop.time_s < 150 and (
        loop.time_s < 5 or "".join(r.reason for r in loop.reports) != "at its post" * 5
    ):
        loop.tick()
        said |= {report.reason[:10] for report in loop.reports}
    assert loop.time_s < 150 and "making way" in said and loop.world.tally.contacts == 0


def test_a_robot_in_a_dead_end_is_let_out_to_make_way(map_of, hunt_on):
    plan = map_of((7, 3), [(3, 0, 6, 1.2), (3, 1.75, 6, 3), (6, 0, 7, 1.05), (6, 1.9, 7, 3)])
    robots = [{"start_m": (1, 1.5), "start_charge": 0.16}, (4.5, 1.47), (0.5, 0.5), (0.5, 2.5)]
    loop = Loop(hunt_on(plan, robots, {"docks_m": [(6.5, 1.47)]}, schedule_s=500, time_limit_s=1))
    while loop.time_s < 150 and not loop.world.batteries.reading(0).charging:
        loop.tick()
    assert loop.time_s < 150 and loop.world.tally.contacts == 0


def test_a_users_prey_goes_where_it_says_by_the_door(map_of, hunt_on, tmp_path):
    prey = "def goal(view):\n    assert len(view.predators_m) == 2\n    return 3.05, 2.5\n"
    prey = prey.replace("3.05", "5.0 if view.floor.clearance_m((3.05, 2.5)) < 0 else 0")
    policy = file(tmp_path, "def choose(view):\n    return 'hold'\n", "held.py")
    keys = {"prey_behaviour": file(tmp_path, prey), "policy": policy, "time_limit_s": 40}
    robots = [(0.5, 0.5), (0.5, 4.5), (2, 2.5)]
    result, track_m = hunt(hunt_on(map_of(*TWO_DOORS), robots, prey_speed_ratio=1.0, **keys))
    assert result.outcome == "timeout" and result.duration_s == pytest.approx(40, abs=0.1)
    assert track_m[-1] == pytest.approx(np.array([*robots[:2], (5, 2.5)]), abs=0.1)


def test_a_users_tactic_is_followed_and_one_that_fails_stops_its_robot(hunt_on, tmp_path):
    policy = """
def guard_the_hall(view):
    return (6.0, 3.8) if view.time_s < 20 else None

def choose(view):
    return guard_the_hall if view.position_m[1] > 3 else "hold"
"""
    keys = {"policy": file(tmp_path, policy), "prey_behaviour": file(tmp_path, STILL, "still.py")}
    loop, said = Loop(hunt_on("house", [(4, 3.8), (1, 1), (9, 2)], **keys)), set()
    while loop.time_s < 23:
        loop.tick()
        said.add(loop.reports[0].reason)
    assert loop.world.poses[0][:2] == pytest.approx((6, 3.8), abs=0.1)
    assert "hunting rabbit by guard_the_hall" in said
    assert "guard_the_hall(view) gave None" in loop.reports[0].reason


@pytest.mark.parametrize(("gap_m", "turns"), [(0.03, False), (0.3, True)])
def test_legs_do_not_mark_time_right_beside_a_wall(map_of, hunt_on, monkeypatch, gap_m, turns):
    faults = [{"kind": "swerve", "robot": "wolf1", "speed": 0, "turn": 0.5}]
    scenario = hunt_on(map_of((6, 5)), [{"type": "quad"}, None, None], faults=faults)
    starts = [Pose(3, 0.21 + gap_m, 0), Pose(1, 4, 0), Pose(5, 4, 0)]
    monkeypatch.setattr(type(scenario), "starts", lambda *_: starts)
    loop = Loop(scenario)
    while loop.time_s < 3:
        loop.tick()
    assert (abs(loop.world.poses[0].yaw_rad) > 0.3) == turns
