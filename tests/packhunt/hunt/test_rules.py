"""The rules of a hunt: the referee's, the prey's, and the baselines'."""

import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from falcon_pkg import Team
from falcon_pkg.grid import DIRECTIONS, PACK_SIZE
from falcon_pkg.strategies import BUILT_IN
from packhunt.core.messages import Report
from packhunt.hunt.baselines import ConstantBearing
from packhunt.hunt.capture import SIDES as SIDES_BY_NAME
from packhunt.hunt.capture import FourSides
from packhunt.hunt.predator import Predator
from packhunt.hunt.prey import Prey
from packhunt.hunt.referee import Referee
from packhunt.messages import Goal, Score, Truth
from packhunt.readings import Pose, all_finite
from packhunt.team.neighbours import Neighbours

SIDES = [(4, 4.5), (4.5, 4), (4, 3.5), (3.5, 4)]
FAR = [(1, 1), (1, 2), (1, 3), (1, 5)]


def judge(scenario, predators, prey=(4, 4), seconds=3.0, ready=True):
    neighbours = Neighbours(scenario.fleet())
    referee = Referee(scenario, neighbours, keep_tracks=False)
    poses = [Pose(x, y, 0) for x, y in (*predators, prey)]
    for tick in range(round(seconds / 0.05)):
        for name, pose in zip(neighbours.names, poses, strict=True):
            state = "ready" if ready or name != "wolf2" else "stopped"
            neighbours.hear(Report(name, tick * 0.05, state, pose), tick * 0.05)
        if result := referee.on_truth(Truth(tick * 0.05, 0, poses, 0, 1.0)):
            return result.outcome, result.duration_s
    return referee.state.phase, None


@pytest.mark.parametrize(("x", "outcome"), [(3.26, "captured"), (3.24, "running")])
def test_capture_needs_a_predator_within_half_a_cell_of_every_side(scenario_with, x, outcome):
    assert judge(scenario_with(), [*SIDES[:3], (x, 4)])[0] == outcome


@pytest.mark.parametrize(
    ("x", "outcome"), [(0.49, "escaped"), (0.51, "running"), (7.51, "escaped")]
)
def test_the_prey_escapes_when_its_centre_enters_an_edge_cell(scenario_with, x, outcome):
    assert judge(scenario_with(), FAR, prey=(x, 4))[0] == outcome


def test_the_sides_are_those_of_the_grid_game():
    assert (tuple(SIDES_BY_NAME.values()), FourSides.pack_size) == (DIRECTIONS, PACK_SIZE)


def test_time_runs_out_after_a_drive_of_100_cells(scenario_with):
    assert judge(scenario_with(), FAR, seconds=300) == ("timeout", pytest.approx(238.1, abs=0.1))


@pytest.mark.parametrize("keys", [{"time_limit_s": 10}, {"schedule_s": 10}])
@pytest.mark.parametrize(("stopped", "lost_s"), [(4, 300), (3, 0)])
def test_the_clock_stands_from_a_stop_of_the_whole_pack_until_it_is_armed_again(
    scenario_with, keys, stopped, lost_s
):
    scenario = scenario_with(**keys)
    neighbours = Neighbours(scenario.fleet())
    referee = Referee(scenario, neighbours, keep_tracks=False)
    poses = [Pose(x, y, 0) for x, y in (*FAR, (4, 4))]
    for now_s in (tick / 4 for tick in range(2000)):
        for index, name in enumerate(neighbours.names):
            report = Report(name, now_s, "ready", poses[index])
            if index < stopped:
                report.emergency_stop, report.armed = 5 <= now_s < 205, not 5 <= now_s < 305
            neighbours.hear(report, now_s)
        if result := referee.on_truth(Truth(now_s, 0, poses, 0, 1.0)):
            break
    assert (result.outcome, result.duration_s) == ("timeout", 10)
    assert now_s == pytest.approx(11 + lost_s, abs=0.5)
    assert referee.state.score == Score(0, "timeout", 10, {"timeout": 1})


def test_on_a_schedule_a_hunt_that_is_not_over_by_the_next_is_a_miss(scenario_with):
    assert judge(scenario_with(schedule_s=10), FAR, seconds=12) == ("timeout", pytest.approx(10))


def test_no_hunt_starts_until_every_robot_is_ready(scenario_with):
    assert judge(scenario_with(), SIDES, ready=False)[0] == "placing"


@pytest.mark.parametrize(
    ("predators", "direction"),
    [
        (FAR, (1, 0)),
        ([(7.9, 4.24)], (0, 1)),
        ([(7.9, 4.26)], (1, 0)),
        ([(7, 4), (5, 7), (1, 4)], (0, -1)),
    ],
)
def test_the_prey_runs_for_the_nearest_open_edge(scenario_with, predators, direction):
    scenario = scenario_with()
    prey = Prey(scenario, scenario.prey[0], seed=0)
    velocity, _ = prey.course(Goal(0.0, "flee", Pose(5, 4.0001, 0), predators_m=predators))
    if direction == (0, 1):  # Up and down are tied here.
        velocity = velocity[0], abs(velocity[1])
    assert velocity == pytest.approx([0.105 * part for part in direction], abs=1e-4)


@pytest.mark.parametrize("strategy", BUILT_IN)
@given(st.lists(st.tuples(st.floats(-20, 20), st.floats(-20, 20)), min_size=2, max_size=7))
def test_a_predator_has_a_finite_answer_wherever_anyone_is(scenario_with, strategy, spots):
    scenario = scenario_with()
    predator = Predator(scenario, scenario.robots[2], Team(strategy))
    goal = Goal(0.0, "hunt", Pose(*spots[0], 0.0), spots[1], predators_m=tuple(spots[2:]))
    assert all_finite(*predator.on_goal(goal))


def test_constant_bearing_matches_the_preys_speed_across_the_line_of_sight(scenario_with):
    scenario = scenario_with()
    pilot = ConstantBearing(scenario, scenario.robots[0])
    velocity, _ = pilot.course(Goal(0.0, "hunt", Pose(1, 1, 0), (5, 1), (0.03, 0.1)))
    assert velocity == pytest.approx((math.sqrt(0.21**2 - 0.1**2), 0.1), abs=1e-4)
