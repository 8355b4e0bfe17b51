import math
import subprocess
import sys

import mujoco
import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from bsac_pkg import Joint, Policy
from packhunt.description.legged import legged_description
from packhunt.legs.gait import PERIOD_S, Gait, Observer, Pace, up
from packhunt.legs.odometry import LegOdometry
from packhunt.readings import Imu
from packhunt.sim.legged import legged_model, on_floor, put_down, stand

PACE = Pace(forward_mps=0.3, sideways_mps=0.15, turn_radps=1.5, stride_s=0.5)
KNEE = [Joint(name="knee", action_limits=(-1, 1), gear_nm=1)]
LEVEL = Imu((1.0, 0.0, 0.0, 0.0), (0.0, 0.0, 0.0))


def observe(observer, command):
    values = observer.observe(np.array([0.3]), np.array([-2.0]), LEVEL, command)
    return dict(zip(Observer.names(KNEE), values, strict=True))


def test_observations_are_what_their_names_say():
    observer = Observer(PACE, KNEE)
    observer.last_action = np.array([0.7])
    seen = [observe(observer, (0.15, 0, -1.5)) for _ in range(25)][-1]  # A stride and a quarter.
    assert {name: value for name, value in seen.items() if abs(value) > 1e-9} == pytest.approx(
        {
            "knee.position": 0.3,
            "knee.velocity": -2,
            "knee.last_torque": 0.7,
            "root.up.z": 1,
            "clock.running": 1,
            "clock.sin": 1,
            "clock.cos2": -1,
            "command.forward": 0.5,
            "command.forward*sin": 0.5,
            "command.turn": -1,
            "command.turn*sin": -1,
        }
    )


def test_a_command_is_clipped_and_ramped():
    observer = Observer(PACE, KNEE)
    shares = [observe(observer, (99, 0, 0))["command.forward"] for _ in range(10)]
    assert shares == pytest.approx([*np.arange(1, 9) / 8, 1, 1])


@pytest.mark.parametrize("stop", [(0, 0, 0), (0.001, 0, 0), (0.3, math.nan, 0), (math.inf, 0, 0)])
@pytest.mark.parametrize("walked", [20, 23, 29])
def test_the_clock_stops_only_with_all_feet_down(stop, walked):
    observer = Observer(PACE, KNEE)
    for _ in range(walked):
        observe(observer, (0.3, 0, 0))
    seen = [observe(observer, stop) for _ in range(40)]
    assert [s for s in seen if s["clock.running"]][-1]["clock.sin"] == pytest.approx(0)
    assert not any(s["clock.running"] or s["command.forward"] for s in seen[30:])


def test_up_ignores_the_heading():
    for heading_rad in (0, 2):
        x, y, z, w = Rotation.from_euler("ZY", [heading_rad, 0.3]).as_quat()
        nose_down = Imu((w, x, y, z), (0, 0, 0))
        assert up(nose_down) == pytest.approx((-math.sin(0.3), 0, math.cos(0.3)))


def test_a_policy_for_another_task_is_refused():
    with pytest.raises(ValueError, match="made for Hopper-v5"):
        Gait(Policy.load("hopper"))


def test_the_shipped_policy_fits_the_description():
    description = legged_description("quad")
    interface = Policy.load(description.gait.policy).interface
    assert interface.joint_names == [joint.name for joint in description.joints]
    assert interface.observation_names == Observer.names(interface.joints)
    assert interface.control_rate_hz == 1 / PERIOD_S
    for trained, joint in zip(interface.joints, description.joints, strict=True):
        assert trained.position_limits_rad == pytest.approx(joint.limits_rad)
        assert trained.effort_limit_nm <= joint.stall_nm


def test_a_robot_needs_no_simulator_or_torch():
    program = (
        "import sys, packhunt.legs.gait, packhunt.legs.odometry;"
        "sys.exit(any(name in sys.modules for name in ('torch', 'gymnasium', 'mujoco')))"
    )
    subprocess.run([sys.executable, "-c", program], check=True)


def test_odometry_agrees_with_mujoco_for_a_foot_that_rolls():
    robot, rng = legged_model("quad"), np.random.default_rng(0)
    model = on_floor(robot)
    data = mujoco.MjData(model)
    stand(robot, model, data)
    data.qpos[3:7] = np.roll(Rotation.from_euler("ZYX", [1, 0.4, 0.4]).as_quat(), 1)
    data.qpos[7:] += rng.uniform(-0.1, 0.1, 12)
    put_down(model, data)
    foot, jacobian = model.body("front_right_foot").id, np.zeros((3, model.nv))
    mujoco.mj_jac(model, data, jacobian, None, data.xpos[foot] * (1, 1, 0), foot)
    data.qvel[3:] = rng.normal(size=15)
    world_mps = -jacobian[:, 3:] @ data.qvel[3:]  # Which holds the point of contact still.

    odometry = LegOdometry(legged_description("quad"), robot.joint_names[::-1])
    imu = Imu(tuple(data.qpos[3:7]), tuple(data.qvel[3:6]))
    trunk = odometry.estimate(data.qpos[7:][::-1], data.qvel[6:][::-1], imu)
    assert trunk.height_m == pytest.approx(data.qpos[2])
    assert trunk.velocity_mps == pytest.approx(world_mps @ data.xmat[1].reshape(3, 3), abs=1e-4)
