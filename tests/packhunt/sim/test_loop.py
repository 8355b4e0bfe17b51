"""Whole hunts in MuJoCo."""

import numpy as np
import pytest

from packhunt.readings import Twist
from packhunt.ros.graph.loading import load_checked
from packhunt.ros.graph.run import Run
from packhunt.safety.filter import SafetyFilter, Verdict
from packhunt.sim.loop import Loop


def hunts(count, seed=0, **run):
    return list(Loop(load_checked(Run(**run)), seed).results(count))


def test_the_shipped_team_captures_without_contact():
    results = hunts(10)
    assert sum(result.outcome == "captured" for result in results) >= 9
    assert sum(result.contacts for result in results) == 0


def test_from_an_untrained_team_the_prey_escapes_at_half_a_predators_speed():
    for result in hunts(3, policy="untrained"):
        assert result.outcome == "escaped"
    far_away = load_checked(Run()).model_copy(update={"layout": "typical", "policy": "untrained"})
    quickest_s = min(result.duration_s for result in Loop(far_away).results(3))
    assert 6.5 * 0.5 / 0.1054 < quickest_s < 7.5 * 0.5 / 0.1054 + 1.5


def test_equal_seeds_give_equal_hunts():
    assert hunts(1, seed=4) == hunts(1, seed=4) != hunts(1, seed=5)


def test_a_hunt_goes_round_an_obstacle_that_only_the_lidar_reveals(scenario_with):
    wall = {"at_m": (3.5, 2.5), "size_m": (1.2, 0.2), "mapped": False}
    scenario = scenario_with(
        {"rabbit": (4.25, 4.25, 0), "wolf1": (7, 7, 0), "wolf4": (1, 7, 0)},
        arena={"obstacles": [wall]},
    )
    (result,) = Loop(scenario).results(1)
    assert (result.outcome, result.contacts) == ("captured", 0)


def contacts_while_ramming(scenario):
    """Every robot drives flat out, and changes its mind every so often."""
    loop, rng = Loop(scenario), np.random.default_rng(0)
    loop.referee.state.phase = "running"
    for _ in range(40):
        for robot in loop.robots:
            wanted = Twist(rng.choice([-1.0, 1.0]), rng.choice([0, 0, 0.3, -1, 3]))
            robot.pilot.on_goal = lambda *_, wanted=wanted: wanted
        loop.referee.on_truth = lambda *_: None
        for _ in range(rng.integers(5, 80)):
            loop.tick()
    return loop.world.truth().contacts


@pytest.fixture
def crowded():
    post = {"at_m": (0.4, 0.4), "radius_m": 0.1, "mapped": False}
    keys = load_checked(Run()).model_dump()
    return type(load_checked(Run())).model_validate(
        keys | {"arena": {"cells": (5, 5), "cell_m": 0.3, "obstacles": [post]}}
    )


def test_robots_that_ram_at_random_in_a_small_pen_never_touch(crowded):
    assert contacts_while_ramming(crowded) == 0


def test_without_the_filter_they_do(crowded, monkeypatch):
    def unfiltered(_, wanted, *__):
        return Verdict(Twist(0.2 * wanted.speed_mps, wanted.turn_radps / 10))

    monkeypatch.setattr(SafetyFilter, "filter", unfiltered)
    assert contacts_while_ramming(crowded) > 3
