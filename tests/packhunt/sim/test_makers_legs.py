"""Quadrupeds as makers publish them: no pose, no word of packhunt, and PD loops in their motors."""

import math

import mujoco
import numpy as np
import pytest

from bsac_pkg import Policy, Settings
from bsac_pkg.training import BSAC
from packhunt.core.errors import InputError
from packhunt.description import robot_type
from packhunt.description.ledger import Ledger
from packhunt.description.reading import read_type
from packhunt.legs.controller import GaitController
from packhunt.legs.gait import PERIOD_S, Gait
from packhunt.legs.guard import JointGuard
from packhunt.legs.odometry import LegOdometry
from packhunt.legs.walker import Walker
from packhunt.readings import Imu
from packhunt.ros.graph.loading import load_checked
from packhunt.ros.graph.run import Run
from packhunt.scenario.joints import WALKING_LIMITS
from packhunt.scenario.pursuit import PursuitScenario
from packhunt.sim.anatomy import Anatomy
from packhunt.sim.gait_trials import Rig, bounds_of, measure, roaming, steady
from packhunt.sim.joints_loop import JointsLoop
from packhunt.sim.legged import legged_model, on_floor, stand
from packhunt.sim.loop import Loop
from packhunt.sim.training import learner_for, store_bounds
from packhunt.sim.walking import TASK_ID, Walk

LEVEL = Imu((1.0, 0.0, 0.0, 0.0), (0.0, 0.0, 0.0))
LEGS = {"FL": (1, 1), "FR": (1, -1), "RL": (-1, 1), "RR": (-1, -1)}
BONE_M, FOOT_M = 0.2, 0.02
BOUNDS = {
    **{"forward_mps": 0.6, "backward_mps": 0.5, "turn_radps": 1.4, "response_s": 0.15},
    **{"stopping_m": 0.125, "forward_error_mps": 0.3, "sideways_error_mps": 0.2},
    **{"drift_mps": 0.0, "reach_m": 0.4},
}


def urdf(knee='lower="-2.7" upper="-0.8"'):
    """A ball for a head, shins that cannot hang straight, and meshes that are not there."""

    def link(name, kg, shape, z_m=0.0):
        origin = f'<origin xyz="0 0 {z_m}"/>'
        inertia = f'<inertia ixx="{kg / 200}" iyy="{kg / 200}" izz="{kg / 200}"'
        return (
            f'<link name="{name}"><inertial>{origin}<mass value="{kg}"/>'
            f'{inertia} ixy="0" ixz="0" iyz="0"/></inertial>'
            '<visual><geometry><mesh filename="package://gone/a.dae"/></geometry></visual>'
            f"<collision>{origin}<geometry>{shape}</geometry></collision></link>"
        )

    def joint(parent, child, xyz, axis=None, stops='lower="-2" upper="2"'):
        motor = f'<axis xyz="{axis}"/><limit {stops} effort="25" velocity="25"/>' if axis else ""
        return (
            f'<joint name="{child}_joint" type="{"revolute" if axis else "fixed"}">{motor}'
            f'<parent link="{parent}"/><child link="{child}"/><origin xyz="{xyz}"/></joint>'
        )

    bone = '<box size="0.02 0.02 0.16"/>'
    parts = [link("trunk", 7, '<box size="0.4 0.1 0.1"/>')]
    parts += [link("head", 0.1, '<sphere radius="0.04"/>'), joint("trunk", "head", "0.25 0 -0.05")]
    for leg, (ahead, left) in LEGS.items():
        hip, thigh, calf, foot = (f"{leg}_{part}" for part in ("hip", "thigh", "calf", "foot"))
        parts += [
            link(hip, 0.6, '<box size="0.04 0.04 0.04"/>'),
            joint("trunk", hip, f"{0.2 * ahead} {0.05 * left} 0", "1 0 0"),
            link(thigh, 1, bone, -0.08),
            joint(hip, thigh, f"0 {0.09 * left} 0", "0 1 0"),
            link(calf, 0.2, bone, -0.08),
            joint(thigh, calf, f"0 0 {-BONE_M}", "0 1 0", knee),
            link(foot, 0.04, f'<sphere radius="{FOOT_M}"/>'),
            joint(calf, foot, f"0 0 {-BONE_M}"),
        ]
    return f'<robot name="dog">{"".join(parts)}</robot>'


def mjcf():
    """Straight legs that end in bare shins, no keyframe, and a solver of its own."""
    bone = f'<geom fromto="0 0 0 0 0 {-BONE_M}"/>'
    legs = "".join(
        f'<body pos="{0.2 * ahead} {0.14 * left} 0"><joint name="{leg}_hip" axis="1 0 0"/>'
        f'<joint name="{leg}_thigh"/>{bone}<body pos="0 0 {-BONE_M}">'
        f'<joint name="{leg}_calf"/>{bone}</body></body>'
        for leg, (ahead, left) in LEGS.items()
    )
    return (
        '<mujoco><option cone="elliptic"/><asset><mesh file="gone.obj"/></asset><default>'
        '<joint axis="0 1 0" armature="0.01" actuatorfrcrange="-25 25"/>'
        f'<geom type="capsule" size="{FOOT_M}" mass="0.5"/></default>'
        '<worldbody><body><freejoint/><geom fromto="-0.2 0 0 0.2 0 0" size="0.05" mass="8"/>'
        '<geom type="mesh" mesh="gone" contype="0" conaffinity="0" mass="0"/>'
        f"{legs}</body></worldbody></mujoco>"
    )


def typed(folder, text, legs="{policy: dog.safetensors}"):
    name = "dog.xml" if text.startswith("<mujoco") else "dog.urdf"
    (folder / name).write_text(text)
    (folder / "dog.yaml").write_text(f"description: {name}\nlegs: {legs}")
    return str(folder / "dog.yaml")


@pytest.fixture(scope="module", params=[urdf, mjcf])
def dog(request, tmp_path_factory):
    """A type file, whose policy holds the middle of each joint's range and so only stands."""
    folder = tmp_path_factory.mktemp("dog")
    path = typed(folder, request.param())
    kwargs = {"robot": path, "actions": "position"}
    raw = BSAC(
        TASK_ID, settings=Settings.preset("walking", buffer_size=1), task_kwargs=kwargs
    ).policy
    zeros = {name: 0 * array for name, array in raw.arrays.items()}
    policy = Policy(raw.interface, raw.network, raw.origin, zeros)
    store_bounds(policy, BOUNDS, folder / "dog.safetensors")
    return path


def policy_of(dog):
    return Policy.load(dog.replace(".yaml", ".safetensors"))


@pytest.mark.parametrize(
    ("text", "knees"),
    [(urdf(), [-1] * 4), (urdf('lower="-9" upper="9"'), [-1, -1, 1, 1]), (mjcf(), [-1, -1, 1, 1])],
    ids=["stops", "no stops", "mjcf"],
)
def test_a_pose_is_found_with_bent_knees_and_the_feet_about_the_weight(tmp_path, text, knees):
    robot = legged_model(typed(tmp_path, text))
    anatomy = Anatomy(robot)
    assert robot.stand_rad[2::3] == pytest.approx(np.multiply(knees, 2 * math.acos(0.73)), abs=0.01)
    assert anatomy.height_m == pytest.approx(0.73 * 2 * BONE_M + FOOT_M, abs=0.002)
    stand(robot, model := on_floor(robot), data := mujoco.MjData(model))
    offs_m = np.abs(anatomy.feet_m - data.subtree_com[0])[:, :2]
    assert offs_m == pytest.approx(np.tile((0.2, 0.14), (4, 1)), abs=0.003)
    assert anatomy.twins() is not None


def test_a_type_file_gives_the_pose_and_the_gains(tmp_path):
    legs = "{stand_rad: {'*_thigh_*': 0.8, RL_thigh_joint: 0.9}, stiffness_nm_per_rad: 20, "
    task = Walk(typed(tmp_path, urdf(), legs + "torque_limit_nm: 18}"), actions="position")
    assert task.robot.stand_rad[1::3].tolist() == [0.8, 0.8, 0.9, 0.8]
    joint = task.action_joints[0]
    assert (joint.pd.stiffness_nm_per_rad, joint.effort_limit_nm) == (20, 18)


@pytest.mark.parametrize(
    ("legs", "words"),
    [
        ("{stand_rad: {tail: 1}}", "legs.stand_rad: no joint is called 'tail'; there are FL_hip"),
        ("{stand_rad: {'*calf*': 0}}", "legs.stand_rad: 'FL_calf_joint' .* in -2.7 to -0.8"),
        ("{stiffness_nm_per_rad: -1}", "legs.stiffness_nm_per_rad"),
        ("{kp: 20}", "legs.kp"),
    ],
)
def test_a_bad_type_file_is_refused_by_its_key(tmp_path, legs, words):
    with pytest.raises(ValueError, match=f"dog.yaml: {words}"):
        legged_model(typed(tmp_path, urdf(), legs))


@pytest.mark.parametrize(
    ("legs", "words"),
    [
        ("{}", "it has no gait"),
        ("{policy: dog.safetensors}", "there is no .*dog.safetensors"),
        ("{policy: hopper}", "hopper has no measured gait"),
    ],
)
def test_a_robot_with_no_gait_is_told_how_to_train(tmp_path, legs, words):
    with pytest.raises(ValueError, match=f"dog.yaml: legs.policy: {words}.*packhunt train joints"):
        robot_type(typed(tmp_path, urdf(), legs))


def test_a_makers_file_alone_is_told_to_train_too(tmp_path):
    typed(tmp_path, urdf())
    with pytest.raises(ValueError, match="packhunt train joints"):
        robot_type(str(tmp_path / "dog.urdf"))


def test_actions_are_targets_unless_servos_or_the_user_want_torques(tmp_path):
    def is_by_position(robot, **kwargs):
        learner = learner_for(robot, None, None, {"buffer_size": 1}, kwargs, 0)
        return learner.interface.joints[0].pd is not None

    dog = typed(tmp_path, urdf())
    assert is_by_position(dog) and is_by_position("quad", actions="position")
    assert not is_by_position(dog, actions="torque") and not is_by_position("quad")


def test_the_simulated_motors_run_the_loop_that_the_policy_states(dog):
    task, gait = Walk(dog, varied=False, actions="position"), Gait(policy_of(dog))
    task.reset(seed=0)
    gait.torques_nm(*task.readings(), (0, 0, 0))
    task.apply(gait.targets_rad)
    mujoco.mj_forward(task.model, task.data)
    expected_nm = gait.holding_nm(*task.readings()[:2])
    assert np.abs(expected_nm).max() > 1
    assert task.motors.torques_nm == pytest.approx(expected_nm)


def test_a_type_takes_its_bounds_and_its_feet_from_the_policy(dog):
    body, task = read_type(dog, ledger := Ledger()), Walk(dog, varied=False, actions="position")
    assert (body.top_speed_mps, body.radius_m) == pytest.approx((0.5, 0.4))
    assert body.braking_mps2 == pytest.approx(1.0)
    assert body.mass.kg == pytest.approx(task.anatomy.mass_kg)
    assert ("gait.reach_m", 0.4, "read", "its policy") in ledger
    task.reset(seed=0)
    trunk = LegOdometry(body.legs, task.robot.joint_names).estimate(*task.readings())
    assert [trunk.height_m, body.wheel_radius_m] == pytest.approx([task.data.qpos[2]] * 2, abs=2e-3)


def test_in_a_hunt_the_pd_loops_hold_it_up_until_its_controller_dies(dog):
    robots = [{"name": "dog", "type": dog}, *({"name": f"wolf{n}"} for n in range(3))]
    arena = {"cells": (11, 11), "cell_m": 1.2}
    loop = Loop(PursuitScenario(robots=[*robots, {"name": "r", "role": "prey"}], arena=arena))
    height_m = robot_type(dog).wheel_radius_m
    for _ in range(20):
        loop.tick()
    assert loop.world.data.qpos[2] == pytest.approx(height_m, rel=0.05)
    loop.robots[0].walker.efforts_nm = lambda _: None
    for _ in range(20):
        loop.tick()
    assert loop.world.data.qpos[2] < 0.6 * height_m


def test_the_guard_judges_targets_by_the_efforts_that_they_would_make(dog):
    interface = policy_of(dog).interface
    guard, names, still = JointGuard(interface, WALKING_LIMITS), interface.joint_names, [0.0] * 12
    stand_rad = legged_model(dog).stand_rad
    guard.body.on_imu(LEVEL, 0.0)
    guard.body.on_joints(names, stand_rad.tolist(), still, 0.0)
    stiffness, leads_rad = (
        interface.joints[0].pd.stiffness_nm_per_rad,
        np.array([0.1, 9, *still[2:]]),
    )
    efforts_nm = guard.on_wanted(names, still, 0.0, (stand_rad + leads_rad).tolist())
    assert efforts_nm[:3] == pytest.approx([0.1 * stiffness, 25, 0])
    assert guard.targets_rad == pytest.approx(stand_rad + efforts_nm / stiffness)

    for bad_rad in ([math.nan] * 12, [0.0] * 5):
        assert not guard.on_wanted(names, still, 0.0, bad_rad).any() and guard.targets_rad == []
    guard.emergency_stop = True
    assert not guard.on_wanted(names, still, 0.0, still).any() and guard.targets_rad == []


def test_a_pd_loop_answers_each_reading_and_lets_go_when_disarmed(dog):
    walker = Walker(robot_type(dog).legs)
    stand_rad, efforts_nm = legged_model(dog).stand_rad, []
    for step, armed in enumerate([True, True, False]):
        walker.on_leave(armed, being_placed=False)
        walker.body.on_imu(LEVEL, now_s := step * 0.002)
        walker.body.on_joints(walker.body.names, stand_rad + 0.01 * step, [0.0] * 12, now_s)
        efforts_nm.append(walker.efforts_nm(now_s))
    stiffness = policy_of(dog).interface.joints[0].pd.stiffness_nm_per_rad
    assert efforts_nm[1] - efforts_nm[0] == pytest.approx(-0.01 * stiffness)
    assert not efforts_nm[2].any() and walker.targets_rad == []


def test_a_policy_that_only_stands_gets_no_bounds(dog):
    figures = measure(Rig(dog, policy_of(dog), seed=0), runs=1)
    assert abs(figures["forward_mps"]) < 0.01 and bounds_of(figures) is None


def test_the_trials_find_the_shipped_gait_within_its_stated_bounds():
    rig, stated = Rig("quad", Policy.load("quad"), seed=0), robot_type("quad").legs.gait
    figures = steady(rig) | roaming(rig, runs=1) | {"stopping_m": 0.05, "drift_mps": 0.0}
    bounds = bounds_of(figures | {"falls": rig.falls})
    for key in ("forward_mps", "backward_mps", "turn_radps", "response_s", "reach_m"):
        assert bounds[key] == pytest.approx(getattr(stated, key), rel=0.05)
    assert 0.05 < figures["forward_error_mps"] < stated.forward_error_mps
    assert bounds_of(figures | {"falls": 1}) is None


def alone(folder, keys):
    (folder / "alone.yaml").write_text(f"{{kind: joints, name: dog, {keys}}}")
    return load_checked(Run(scenario=str(folder / "alone.yaml")))


def test_alone_it_stands_on_its_targets(dog, tmp_path):
    policy = dog.replace(".yaml", ".safetensors")
    loop = JointsLoop(alone(tmp_path, f"type: {dog}, policy: {policy}, time_limit_s: 1"))
    (result,) = loop.results(1)
    assert (result.steps, result.fell) == (40, False)
    assert loop.world.data.qpos[2] == pytest.approx(robot_type(dog).wheel_radius_m, rel=0.05)


def test_alone_the_quad_follows_its_commands(tmp_path):
    loop = JointsLoop(alone(tmp_path, "type: quad, policy: quad, time_limit_s: 10"))
    (result,) = loop.results(1)
    assert not result.fell and result.total_reward > 0.6 * result.steps  # Standing earns 0.32.
    assert np.hypot(*loop.world.data.qpos[:2]) > 0.1


@pytest.mark.parametrize("last", [(0.3, 0.0, 0.0), (math.nan, 0.0, 0.0)])
def test_a_stale_or_bad_command_means_stand(tmp_path, last):
    controller = GaitController(alone(tmp_path, "type: quad, policy: quad"))
    body, stepping = controller.body, []
    for tick in range(50):
        if tick < 10:
            controller.command((0.3, 0.0, 0.0) if tick < 9 else last, tick * PERIOD_S)
        body.on_imu(LEVEL, tick * PERIOD_S)
        body.on_joints(body.names, [0.0] * 12, [0.0] * 12, tick * PERIOD_S)
        controller.efforts_nm(tick * PERIOD_S)
        stepping.append(controller.gait.observer.stepping)
    assert stepping[5] and not stepping[-1]


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ("policy: quad", "type: the policy walks"),
        ("policy: hopper, type: quad", "type: the policy is for Hopper-v5"),
        ("policy: quad, type: dog.yaml", "type: there is no robot type"),
        ("policy: quad, type: burger", "type: .*burger"),
    ],
)
def test_a_lone_robot_and_its_policy_must_suit(tmp_path, keys, words):
    with pytest.raises(InputError, match=f"alone.yaml: {words}"):
        alone(tmp_path, keys)
