"""Policies from outside: in the PettingZoo environment, and in the predator's seat."""

import runpy

import pytest
from pettingzoo.test import parallel_api_test, parallel_seed_test

from packhunt.core.errors import InputError
from packhunt.env import HuntEnv
from packhunt.ros.graph.loading import load_checked
from packhunt.ros.graph.run import Run
from packhunt.sim.loop import Loop

SMALL = {"arena": {"cells": [8, 8]}, "layout": "typical"}
TO_MY_SIDE = """
import math

def act(seen):
    forward, left = seen[1] + seen[5] / 3, seen[2] + seen[6] / 3
    way = math.copysign(1, forward)
    return 3 * forward, math.atan2(way * left, abs(forward)) * min(1, 4 * math.hypot(forward, left))
"""


def hunt(tmp_path, source, seed=0, changes=SMALL):
    (path := tmp_path / "mine.py").write_text(source)
    return next(Loop(load_checked(Run(policy=str(path)), changes), seed).results(1))


@pytest.mark.filterwarnings("error")
def test_pettingzoos_own_tests_pass():
    parallel_api_test(HuntEnv(changes=SMALL), num_cycles=100)
    parallel_seed_test(lambda: HuntEnv(changes=SMALL), num_cycles=10)


def test_a_policy_does_in_the_seat_just_what_it_did_in_the_environment(tmp_path):
    seated = hunt(tmp_path, TO_MY_SIDE, seed=2)
    act, env, earned = runpy.run_path(tmp_path / "mine.py")["act"], HuntEnv(changes=SMALL), 0.0
    seen, _ = env.reset(seed=2)
    while env.agents:
        seen, rewards, ended, _, infos = env.step({name: act(seen[name]) for name in env.agents})
        earned += rewards["wolf1"]
    assert seated.outcome == infos["wolf1"]["outcome"] == "captured"
    assert env._loop.referee._result.duration_s == pytest.approx(seated.duration_s)
    assert ended["wolf1"] and earned > 1


def test_the_supervisor_holds_back_a_policy_that_rams(tmp_path):
    ram = "import math\nact = lambda seen: (9, 2 * math.atan2(seen[4], seen[3]))"
    result = hunt(tmp_path, ram, changes=SMALL | {"prey_speed_ratio": 0.2})
    assert result.contacts == 0
    assert result.min_gap_m < 0.12


def test_a_policy_that_fails_in_a_hunt_stops_its_robot_and_says_why(tmp_path, caplog):
    (path := tmp_path / "mine.py").write_text("act = lambda seen: (1 / int(1 - seen[0]), 0)")
    loop = Loop(load_checked(Run(policy=str(path)), SMALL))
    start, reasons = loop.world.poses[0], ""
    for _ in range(60):
        loop.tick()
        reasons += loop.reports[0].reason
    assert loop.world.poses[0] == pytest.approx(start, abs=0.005)
    assert "non-finite" in reasons
    assert "wolf1's policy failed: ZeroDivisionError" in caplog.text


def test_a_grid_policy_takes_the_seat_as_a_pack(tmp_path):
    assert (
        hunt(tmp_path, "import falcon_pkg\npack = falcon_pkg.ScriptedSides()").outcome == "captured"
    )


@pytest.mark.parametrize(
    ("source", "cause"),
    [("x = 1", "holds no policy"), ("act = lambda _: 1", "two numbers"), ("def", "SyntaxError")],
)
def test_a_broken_policy_is_refused_before_anything_moves(tmp_path, source, cause):
    with pytest.raises(InputError, match=cause):
        hunt(tmp_path, source)


@pytest.mark.parametrize("behaviour", ["random", "flee", "search"])
def test_the_other_prey_move_and_are_caught(behaviour):
    loop = Loop(load_checked(Run(), {"prey_behaviour": behaviour, "layout": "typical"}), 0, True)
    (result,) = loop.results(1)
    assert (result.outcome, result.contacts) == ("captured", 0)
    assert max(abs(p[-1].x_m - 4.25) + abs(p[-1].y_m - 4.25) for _, p in result.track) > 0.3
