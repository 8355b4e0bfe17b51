"""The joint controller and its guard."""

import math

import gymnasium
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bsac_pkg import Policy
from packhunt.legs.body import Trunk
from packhunt.legs.controller import Controller
from packhunt.legs.guard import JointGuard
from packhunt.messages import HuntState
from packhunt.readings import Imu
from packhunt.ros.graph.loading import load_joints
from packhunt.ros.graph.run import Run
from packhunt.sim.joints_loop import JointsLoop

NAMES = ["thigh_joint", "leg_joint", "foot_joint"]
UPRIGHT = (1.0, 0.0, 0.0, 0.0)


def scenario(name="hopper"):
    return load_joints(Run(scenario=name))


def sense(body, now_s=1.0, positions=(-0.5, -0.5, 0), speeds=(1, -2, 3), height_m=1.2, q=UPRIGHT):
    body.on_imu(Imu(q, (0.0, 0.0, 0.0)), now_s)
    body.on_trunk(Trunk(height_m, (0.0, 0.0, 0.0)), now_s)
    body.on_joints(NAMES, positions, speeds, now_s)


def guard(**readings):
    made = JointGuard(Policy.load("hopper").interface, scenario().guard)
    sense(made.body, **readings)
    return made


@pytest.mark.parametrize("name", ["hopper", "walker", "humanoid"])
def test_the_sensors_carry_the_observation_that_gymnasium_gives(name):
    loop = JointsLoop(scenario(name))
    stock = gymnasium.make(Policy.load(name).interface.task).unwrapped
    for _ in range(60):
        loop.world.step()
        loop.answer()
    stock.set_state(loop.world.data.qpos, loop.world.data.qvel)
    seen = loop.controller.observation()
    expected = np.concatenate([stock.data.qpos[2 if name == "humanoid" else 1 :], stock.data.qvel])
    np.testing.assert_allclose(seen, expected, atol=1e-9)
    assert np.abs(seen[-3:]).max() > 0.01


def test_the_controller_keeps_to_the_policys_rate_when_readings_come_faster():
    controller, sent = Controller(scenario()), 0
    for tick in range(500):
        sense(controller.body, now_s := tick * 0.002)
        sent += controller.efforts_nm(now_s) is not None
    assert sent == 125


def test_efforts_are_matched_by_name_and_capped():
    efforts = guard().on_wanted(NAMES[::-1], [30.0, -20.0, 999.0], 1.0)
    assert efforts.tolist() == [200.0, -20.0, 30.0]


def test_a_joint_at_its_stop_or_top_speed_may_only_be_pushed_back():
    limited = guard(positions=(0.01, -0.5, 0), speeds=(0, -31, 0))
    assert limited.on_wanted(NAMES, [50.0, -50.0, 50.0], 1.0).tolist() == [0, 0, 50]
    assert limited.on_wanted(NAMES, [-50.0, 50.0, 50.0], 1.0).tolist() == [-50, 50, 50]


@pytest.mark.parametrize(
    ("readings", "efforts", "reason"),
    [
        ({}, [1.0, math.nan, 1.0], "non-finite"),
        ({}, [1.0, 1.0], "missing"),
        ({"height_m": 0.3}, [1.0] * 3, "fallen"),
        ({"q": (0.707, 0.0, 0.707, 0.0)}, [1.0] * 3, "fallen"),
        ({"q": (0.0, 0.0, 0.0, 0.0)}, [1.0] * 3, "imu"),
    ],
)
def test_a_fall_or_a_bad_input_gives_damping(readings, efforts, reason):
    made = guard(**readings)
    assert made.on_wanted(NAMES, efforts, 1.0).tolist() == [-10, 20, -30]
    assert reason in made.reason


def test_a_silent_controller_leaves_damping_and_silent_joints_nothing():
    made = guard()
    made.on_wanted(NAMES, [100.0] * 3, 1.0)
    sense(made.body, 1.024)
    assert made.after_readings(1.024).tolist() == [-10, 20, -30]
    assert made.after_readings(1.048).tolist() == [0, 0, 0]


def test_a_fallen_robot_stays_damped_when_picked_up_until_it_is_placed():
    made = guard(height_m=0.3)
    made.on_wanted(NAMES, [5.0] * 3, 1.0)
    sense(made.body)
    assert made.on_wanted(NAMES, [5.0] * 3, 1.0).tolist() == [-10, 20, -30]
    made.on_episode(HuntState(1.0, 1, "placing"))
    assert made.on_wanted(NAMES, [5.0] * 3, 1.0).tolist() == [5, 5, 5]


three = st.lists(st.floats(), min_size=3, max_size=3)


@given(three, three, three)
def test_no_input_gives_an_effort_beyond_the_limit(positions, speeds, wanted):
    efforts = guard(positions=positions, speeds=speeds).on_wanted(NAMES, wanted, 1.0)
    assert (np.abs(efforts) <= 200).all()
