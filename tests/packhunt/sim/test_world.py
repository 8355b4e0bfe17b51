"""The MuJoCo world against ROBOTIS's published figures and plain geometry."""

import math

import numpy as np
import pytest

from packhunt.description import robot_type
from packhunt.readings import STOP, Twist
from packhunt.sim.sensors import Sensors
from packhunt.sim.world import World

MIDDLE = {"wolf1": (4.0, 4.0, 0.0)}


def drive(world, twist, seconds):
    world.command(0, twist)
    for _ in range(round(seconds / 0.05)):
        world.step()
    return world.poses[0]


def test_a_burger_has_its_makers_mass_and_top_speeds(scenario_with):
    world = World(scenario_with(MIDDLE), seed=0)
    assert world.model.body("wolf1/base_link").subtreemass[0] == pytest.approx(1.0, abs=0.01)
    start = drive(world, Twist(5.0, 0.0), 1)
    assert drive(world, Twist(5.0, 0.0), 2).x_m - start.x_m == pytest.approx(2 * 0.211, rel=0.02)
    start = drive(world, Twist(0.0, 50.0), 1)
    turned = (drive(world, Twist(0.0, 50.0), 1).yaw_rad - start.yaw_rad) % math.tau
    assert turned == pytest.approx(2.635, rel=0.02)


@pytest.mark.parametrize("speed", [0.211, -0.211])
def test_it_brakes_at_least_as_well_as_the_filter_assumes(scenario_with, speed):
    world = World(scenario_with(MIDDLE), seed=0)
    start = drive(world, Twist(speed, 0.0), 1)
    braked_m = abs(drive(world, STOP, 1).x_m - start.x_m)
    assert 0.005 < braked_m < speed**2 / (2 * robot_type("burger").braking_mps2)


def test_it_moves_only_through_its_tyres(scenario_with):
    world = World(scenario_with(MIDDLE), seed=0)
    world.model.geom_condim[:] = 1  # No friction.
    assert drive(world, Twist(0.2, 0.0), 2).x_m == pytest.approx(4.0, abs=0.01)


@pytest.mark.parametrize(
    "setting",
    [
        {"at": {"wolf1": (8.0, 4.0, 0.0)}},
        {"at": {**MIDDLE, "wolf2": (4.4, 4.0, 90.0)}},
        {"at": MIDDLE, "arena": {"obstacles": [{"at_m": (4.5, 4), "radius_m": 0.1}]}},
    ],
)
def test_a_base_keeps_its_last_command_and_the_bump_is_counted(scenario_with, setting):
    world = World(scenario_with(**setting), seed=0)
    drive(world, Twist(0.2, 0.0), 0.5)
    assert world.truth().contacts == 0
    assert world.truth().gap_m > 0
    for _ in range(60):
        world.step()
    assert world.truth().contacts >= 1
    assert world.truth().gap_m < 0
    assert world.is_touching(0)
    assert not world.is_touching(4)


def test_the_lidar_measures_walls_obstacles_and_robots(scenario_with):
    box = {"at_m": (7.0, 5.0), "size_m": (0.5, 0.5)}
    scenario = scenario_with(
        {"wolf1": (7.0, 4.0, 0.0), "wolf2": (6.0, 4.0, 0.0)}, arena={"obstacles": [box]}
    )
    scan = Sensors(scenario, scenario.fleet(), World(scenario, seed=0), seed=0).read()[0]["scan"]
    # The lidar sits 0.032 m behind the axle, in a housing of radius 0.035 m.
    assert scan.ranges_m[[0, 90, 180]] == pytest.approx([1.532, 0.75, 0.965], abs=0.02)
    assert scan.ranges_m[270] == np.inf


def test_the_shared_pose_is_late_and_noisy_and_odometry_drifts(scenario_with):
    scenario = scenario_with({"wolf1": (1.0, 4.0, 0.0)}, pose={"delay_s": 0.2, "noise_m": 0.01})
    world = World(scenario, seed=0)
    sensors, errors = Sensors(scenario, scenario.fleet(), world, seed=0), []
    for _ in range(500):
        true = drive(world, Twist(0.2, 0.0), 0.05)
        readings = sensors.read()[0]
        pose, odometry = readings["pose"].pose, readings["odom"]
        errors.append(pose.x_m - true.x_m)
    assert np.mean(errors[20:]) == pytest.approx(-0.2 * 0.2, abs=0.003)
    assert np.std(errors[20:]) == pytest.approx(0.01, rel=0.15)
    assert 0.02 < math.dist(odometry.pose[:2], (true.x_m - 1, true.y_m - 4)) < 2


def test_a_battery_drains_faster_under_way_and_charges_gradually_at_a_dock(scenario_with):
    keys = {"energy": {"capacity_wh": 1, "charge_w": 22}, "arena": {"docks_m": [(3, 0.5)]}}
    world = World(scenario_with(MIDDLE, dict.fromkeys(["wolf1", "wolf2", "wolf3"], 0.5), **keys), 0)
    drive(world, Twist(0.211, 0.0), 10)
    driving_w, docked_w, idle_w = (world.batteries.charge[:3] - 0.5) * 3600 / 10
    assert (docked_w, idle_w) == pytest.approx((22 - 4, -4), abs=0.01)
    assert -8.5 < driving_w < -7.8  # The maker's 2.5 hours from 19.98 Wh.


def test_a_flat_battery_strands_the_robot(scenario_with):
    world = World(scenario_with(MIDDLE, {"wolf1": 1e-4}), seed=0)
    assert drive(world, Twist(0.2, 0.0), 5).x_m < 4.3
    assert world.truth().stranded == 1


def test_moving_a_robot_by_hand_reports_no_gap_that_never_was(scenario_with):
    world = World(scenario_with(), seed=0)
    world.put(4, world.poses[4])
    assert world.truth().gap_m > 0.1
