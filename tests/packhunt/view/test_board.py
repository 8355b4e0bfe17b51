import math

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from bsac_pkg import Policy
from packhunt.core.messages import Claim, Report
from packhunt.messages import Truth
from packhunt.readings import Pose
from packhunt.ros.graph.loading import load_checked
from packhunt.ros.graph.run import Run
from packhunt.sim.gym_world import GymWorld
from packhunt.sim.world import World
from packhunt.view.board import JointsBoard, PursuitBoard
from packhunt.view.controls import Controls
from packhunt.view.skeleton import Skeleton


def test_a_robot_is_shown_where_it_thinks_it_is_unless_the_truth_is_known(scenario_with):
    board = PursuitBoard(scenario_with())
    board.on_report(Report("wolf1", 0, "ready", Pose(1, 2, 0), claim=Claim("rabbit", 1)), 0)
    board.on_report(Report("rabbit", 0, "ready", Pose(3, 3, 0)), 0)
    wolf1, wolf2, *_ = board.frame(0).figures
    assert (wolf1.body.at_m[:2], wolf1.goal_m, wolf2.body) == ((1, 2), (3.5, 3), None)
    board.on_truth(Truth(0, 0, [Pose(5, 6, math.pi / 2)] * 5, 0, 1))
    body = board.frame(0).figures[0].body
    # The Burger's chassis is centred 32 mm behind its axle and 80 mm above the floor.
    assert body.solids[0].placed(body.at_m, body.orientation).at_m == pytest.approx(
        (5, 5.968, 0.08)
    )


def test_silence_goes_by_arrival_and_not_by_the_senders_clock(scenario_with):
    board = PursuitBoard(scenario_with())
    board.on_report(Report("wolf1", 9e9, "ready", reason="hunting"), 100)
    board.on_report(Report("stranger", 100, "ready"), 100)
    assert [figure.caption for figure in board.figures(100.5)] == ["hunting"] + ["silent"] * 4
    assert board.figures(103)[0].silent_s == 3


def test_limbs_are_drawn_where_the_simulator_has_them():
    interface = Policy.load("walker").interface
    world, board = GymWorld(interface, 0), JointsBoard("walker", Skeleton(interface).solids)
    world.command(world.names, [-30, 20, 10, 30, -20, -10])
    for _ in range(20):
        world.step()
    positions_rad, _, imu, _, place_m = world.read()
    board.on_joints(dict(zip(world.names, positions_rad, strict=True)))
    board.on_trunk(tuple(place_m), (*imu.orientation[1:], imu.orientation[0]))
    body = board.frame(0).figures[0].body
    limbs = [s.placed(body.at_m, body.orientation) for s in body.solids if s.shape == "cylinder"]
    # The simulator's own places are one physics step old.
    assert np.array([s.at_m for s in limbs]) == pytest.approx(world.data.geom_xpos[1:], abs=0.02)


def test_a_toppled_hunter_is_drawn_where_the_simulator_has_its_parts():
    scenario = load_checked(Run(scenario="legged"))
    world, board = World(scenario, 0), PursuitBoard(scenario)
    for step in range(60):  # It is pushed over, and comes to rest.
        world.limbs[0].topple(step < 40)
        world.step()
    felt = world.limbs[0].feel(np.random.default_rng(0))
    board.legs["wolf1"].on_joints(dict(zip(world.limbs[0].names, felt.positions_rad, strict=True)))
    board.legs["wolf1"].on_trunk((*felt.imu.orientation[1:], felt.imu.orientation[0]))
    board.on_truth(world.truth())
    body, trunk = board.frame(0).figures[0].body, world.data.body("wolf1/base_link")
    assert trunk.xmat[8] < 0.7  # A tilt of 45 degrees.
    true_m = world.data.geom_xpos[world.model.body_rootid[world.model.geom_bodyid] == trunk.id]
    drawn_m = [solid.placed(body.at_m, body.orientation).at_m for solid in body.solids]
    assert len(drawn_m) == 19
    assert cdist(drawn_m, true_m).min(axis=1).max() < 0.01


def test_a_stop_is_repeated_until_every_robot_reports_it_and_never_after_a_reset(scenario_with):
    board, sent = PursuitBoard(scenario := scenario_with()), []
    controls = Controls(sent.append)
    controls.press("stop")
    for robot in scenario.robots:
        controls.repeat(board.figures(0))
        board.on_report(Report(robot.name, 0, "stopped", emergency_stop=True), 0)
    controls.repeat(board.figures(0))
    assert sent == ["stop"] * 6
    controls.repeat(board.figures(5))  # All have fallen silent, and may have been restarted.
    controls.hear("reset")
    controls.repeat(board.figures(5))
    assert sent == ["stop"] * 7
