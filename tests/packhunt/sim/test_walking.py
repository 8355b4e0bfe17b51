from itertools import chain, islice, repeat

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from bsac_pkg import Policy
from bsac_pkg.training import FRESH_SEED
from packhunt.description.legged import legged_description
from packhunt.legs.gait import PERIOD_S, Gait
from packhunt.sim.walking import TASK_ID, Walk
from packhunt.sim.walking_variety import random_commands

FIGURES = legged_description("quad").gait


@pytest.fixture(scope="module")
def exact():
    return Walk(varied=False)


@pytest.fixture(scope="module")
def varied():
    return Walk()


@pytest.fixture
def gait():
    return Gait(Policy.load("quad"))


def drive(task, gait, command, seconds):
    """The trunk's mean forward, sideways and turning velocity, and the torques."""
    velocities, torques_nm = [], []
    for _ in range(round(seconds / PERIOD_S)):
        torques_nm.append(gait.torques_nm(*task.readings(), command))
        task.apply(torques_nm[-1])
        assert not task.fallen
        qvel = task.data.qvel
        velocities.append([*(qvel[:3] @ task.data.xmat[1].reshape(3, 3))[:2], qvel[5]])
    return np.mean(velocities, axis=0), np.array(torques_nm)


@pytest.mark.filterwarnings("ignore:.*(infinity|symmetric and normalized)")
def test_it_is_a_gymnasium_task():
    check_env(gymnasium.make(TASK_ID).unwrapped, skip_render_check=True)


def test_the_observation_hides_where_the_robot_is_and_how_fast_it_goes(exact):
    exact.reset(seed=0)
    before = exact.readings()
    exact.data.qpos[:3] += 1
    exact.data.qvel[:3] += 1
    np.testing.assert_equal(exact.readings(), before)


def test_a_robots_gait_acts_as_the_policy_did_in_training(exact, gait):
    policy = Policy.load("quad")
    observation, _ = exact.reset(seed=3)
    for _ in range(200):
        action = policy.act(observation)
        assert (gait.torques_nm(*exact.readings(), exact.command) == action).all()
        observation, *_ = exact.step(action)


def test_episodes_vary_the_body_the_delay_and_the_readings(varied, exact):
    seen = []
    for seed in range(20):
        varied.reset(seed=seed)
        model, noise_rad = varied.model, varied.readings()[0][0] - varied.data.qpos[7]
        seen.append(
            (
                model.body_mass.sum(),
                model.geom_friction[0, 0],
                model.dof_armature[6],
                noise_rad,
                varied._variety.delay_steps,
            )
        )
        assert (model.actuator_forcerange[:, 1] <= exact.robot.stall_nm).all()
    assert np.ptp(seen, axis=0).all()
    assert np.median(seen, axis=0)[0] == pytest.approx(exact.model.body_mass.sum(), rel=0.06)


def test_mirrored_actions_lead_to_the_mirrored_episode(exact):
    def mirrored(names, values):
        found = dict(zip(names, values, strict=True))
        twins = (exact.mirror_twins.get(name, (name, 1)) for name in names)
        return np.array([found[twin] * sign for twin, sign in twins])

    def play(actions, command, tick):
        exact.reset(seed=0, options={"commands": chain([np.zeros(3)], repeat(np.array(command)))})
        exact.observer._tick = tick
        observation, *_, terms = [exact.step(action) for action in actions][-1]
        return observation, [terms[name] for name in exact.reward_terms]

    actions = np.random.default_rng(0).uniform(-0.5, 0.5, (3, 12))
    observation, terms = play(actions, (0.3, 0.1, 1), 0)
    half_stride = round(exact.pace.stride_s / 2 / PERIOD_S)
    actions = [mirrored(exact.robot.joint_names, action) for action in actions]
    image, image_terms = play(actions, (0.3, -0.1, -1), half_stride)
    assert image == pytest.approx(mirrored(exact.observation_names, observation), abs=1e-4)
    assert image_terms == pytest.approx(mirrored(exact.reward_terms, terms), abs=1e-4)


def test_commands_cover_both_ways_and_stops(exact):
    commands = random_commands(exact.pace, np.random.default_rng(0))
    shares = np.array(list(islice(commands, 20_000))) / exact.pace.top
    assert (shares.min(axis=0) == -1).all() and (shares.max(axis=0) == 1).all()
    assert 0.1 < (~shares.any(axis=1)).mean() < 0.4


def test_sinking_ends_an_episode_and_lying_times_it_out(exact):
    for limp_s, ending in ((0, (True, False)), (1, (False, True))):
        exact.reset(seed=0, options={"limp_s": limp_s, "commands": repeat(np.zeros(3))})
        endings = (exact.step(np.zeros(12))[2:4] for _ in range(100))
        assert next(filter(any, endings)) == ending


@pytest.mark.parametrize("shares", [(1, 0, 0), (-1, 0, 0), (0, 1, 0), (0, 0, -1), (-1, 0, 1)])
def test_the_shipped_policy_follows_a_command_smoothly_and_stops(exact, gait, shares):
    exact.reset(seed=FRESH_SEED)
    command = shares * gait.pace.top
    drive(exact, gait, command, 1)
    velocity, torques_nm = drive(exact, gait, command, 3)
    assert velocity[:2] == pytest.approx(command[:2], abs=0.2 * gait.pace.forward_mps)
    assert velocity[2] == pytest.approx(command[2], abs=0.2 * gait.pace.turn_radps)
    # A buzz would make each change of torque undo the one before.
    changes_nm = np.diff(torques_nm, axis=0)
    assert (changes_nm[1:] * changes_nm[:-1]).mean() > 0

    start_m = exact.data.qpos[:2].copy()
    drive(exact, gait, (0, 0, 0), 2)
    assert np.linalg.norm(exact.data.qpos[:2] - start_m) < FIGURES.stopping_m


def test_the_shipped_policy_rises_and_then_stands_still(exact, gait):
    exact.reset(seed=FRESH_SEED, options={"limp_s": 2})
    assert exact.data.qpos[2] < 0.7 * exact.anatomy.height_m
    drive(exact, gait, (0, 0, 0), 3)
    start_m = exact.data.qpos[:2].copy()
    drive(exact, gait, (0, 0, 0), 20)
    assert exact.data.qpos[2] == pytest.approx(exact.anatomy.height_m, rel=0.1)
    assert np.linalg.norm(exact.data.qpos[:2] - start_m) < 0.002


def test_the_shipped_policy_stays_up_when_varied_and_pushed(varied, gait):
    for seed in range(4):
        varied.reset(seed=FRESH_SEED + seed)
        gait.reset()
        for command in islice(random_commands(gait.pace, varied.np_random), 400):
            drive(varied, gait, command, PERIOD_S)
