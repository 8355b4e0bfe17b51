"""The batched world: against MuJoCo, and under other people's learners."""

import pickle
import runpy

import numpy as np
import pytest

from packhunt.core.errors import InputError
from packhunt.env import BatchEnv, HuntEnv
from packhunt.ros.graph.loading import load_checked
from packhunt.ros.graph.run import Run
from packhunt.sim.loop import Loop

FOLLOW = """
import math
SIDELESS, LIDAR, log = True, True, []

def act(seen):
    log.append(seen)
    forward, left = seen[5:7] if seen[5:7].any() else -seen[1:3]
    way = math.copysign(1, forward)
    turn = math.atan2(way * left, abs(forward))
    return way * math.cos(turn), turn
"""
EXACT = {"pose": {"noise_m": 0, "noise_rad": 0, "delay_s": 0}}


@pytest.fixture
def policy(tmp_path):
    (path := tmp_path / "mine.py").write_text(FOLLOW)
    return str(path)


def acting(policy):
    act = runpy.run_path(policy)["act"]
    return lambda seen: np.array([[act(one) for one in world] for world in seen])


@pytest.mark.parametrize("scenario", ["house", "pursuit"])
def test_a_policy_sees_and_does_in_mujoco_what_it_did_in_the_batch(policy, scenario):
    changes = EXACT | {"prey_behaviour": policy, "policy": policy}
    env, act = BatchEnv(scenario, 1, changes, lidar=True, prey_as_agent=True), acting(policy)
    loop = Loop(load_checked(Run(scenario=scenario), changes), 4)
    while loop.referee.state.phase != "running":
        loop.tick()
    loop.tick(), loop.tick()
    seen, _ = env.reset(seed=4)
    real = np.array([robot.pilot.observe() for robot in loop.robots])
    assert real[:, :19] == pytest.approx(seen[0, :, :19], abs=0.03)
    assert np.percentile(abs(real[:, 19:] - seen[0, :, 19:]), 95) < 0.01 < 1 - real[:, 19:].min()
    for _ in range(30):
        seen, *_ = env.step(act(seen))
        for _ in range(4):
            loop.tick()
    places_m = np.roll(env.state()[0, :-1].reshape(5, 5), -1, axis=0)[:, :2]
    assert places_m == pytest.approx(loop.world.places[:, :2], abs=0.15)
    assert np.linalg.norm(places_m - np.array(loop.referee._placed_at)[:, :2], axis=1).mean() > 0.7


def test_hunts_end_and_begin_again_alike_on_any_number_of_threads(policy):
    act, changes = acting(policy), {"prey_speed_ratio": 0.3, "time_limit_s": 40}
    many, few = (BatchEnv("house", worlds, changes) for worlds in (128, 8))
    (seen, _), outcomes = few.reset(seed=1), []
    assert (many.reset(seed=1)[0][:8] == seen).all() and seen.shape == (8, 4, 19)
    for _ in range(200):
        actions = np.resize(act(seen), (128, 4, 2))
        seen, rewards, ended, timed_out, infos = few.step(actions[:8])
        if not outcomes:
            assert (many.step(actions)[1][:8] == rewards).all()
        for world in np.flatnonzero((ended | timed_out)[:, 0]):
            outcomes.append(infos["outcome"][world])
            assert (rewards[world] > 0.9).all() == ended[world, 0] == (outcomes[-1] == "captured")
            assert few.state()[world, -1] == 0 < infos["final_state"][world, -1]
            assert (infos["final_observation"][world] != seen[world]).any()
    assert set(outcomes) == {"captured", "timeout"}


def test_the_papers_prey_escapes_idle_predators_as_soon_as_in_mujoco():
    env = BatchEnv("pursuit", 20)
    env.reset(seed=0)
    ends = [env.step(np.zeros((20, 4, 2)))[4]["outcome"] for _ in range(170)]
    steps, _ = np.nonzero(np.array(ends) == "escaped")
    assert len(steps) >= 17 and 0.2 * steps.min() == pytest.approx(3.25 / 0.1055, abs=1)


def test_no_action_drives_into_anything():
    env, rng = BatchEnv("house", 32, prey_as_agent=True), np.random.default_rng(0)
    routes, least_m = load_checked(Run(scenario="house")).ground.routes, 1.0
    seen, _ = env.reset(seed=0)
    for _ in range(300):
        ram = np.stack([np.full((32, 5), 9.0), np.arctan2(seen[..., 2], seen[..., 1])], -1)
        seen, *_ = env.step(np.where(rng.random(ram.shape) < 0.02, np.nan, ram))
        at_m = env.state()[:, :-1].reshape(32, 5, 5)[..., :2].astype(float)
        apart_m = np.linalg.norm(at_m[:, None] - at_m[:, :, None], axis=-1) + np.eye(5)
        walls_m = min(map(routes.clearance_m, at_m.reshape(-1, 2).tolist()))
        least_m = min(least_m, apart_m.min() - 2 * 0.1237, walls_m - 0.1237)
    assert 0.03 < least_m < 0.07


def test_a_users_prey_is_followed_in_the_batch(tmp_path):
    (path := tmp_path / "prey.py").write_text("goal = lambda view: (9.0, 2.0)")
    env = BatchEnv("house", 3, {"prey_behaviour": str(path), "capture": {"predators": 4}})
    env.reset(seed=2)
    for _ in range(500):
        env.step(np.zeros((3, 4, 2)))
    assert np.median(env.state()[:, :2], axis=0) == pytest.approx((9, 2), abs=0.1)


def test_what_cannot_be_batched_is_refused():
    with pytest.raises(InputError, match="one prey"):
        BatchEnv("swarm")
    env = BatchEnv("house", 2)
    env.reset()
    with pytest.raises(ValueError, match=r"\(2, 4, 2\)"):
        env.step(np.zeros((4, 2)))


@pytest.mark.parametrize("tactics", [False, True])
def test_stable_baselines_trains_on_it(tactics):
    from stable_baselines3 import PPO
    from stable_baselines3.common.vec_env import VecMonitor

    env = VecMonitor(BatchEnv("house", 4, {"time_limit_s": 6}, tactics=tactics).for_sb3())
    model = PPO("MlpPolicy", env, n_steps=32, n_epochs=1, seed=0).learn(512)
    assert {episode["l"] for episode in model.ep_info_buffer} == {2 if tactics else 30}


@pytest.mark.parametrize("tactics", [False, True])
def test_torchrl_accepts_it(tactics):
    from torchrl.envs.utils import check_env_specs

    env = BatchEnv("house", 3, {"time_limit_s": 4}, tactics=tactics).for_torchrl()
    check_env_specs(env, seed=0, break_when_any_done=False)
    found = env.rollout(40, break_when_any_done=False)
    assert found["next", "truncated"].sum() == 3 * (20 if tactics else 2)
    assert (found["state"][..., -1] < 1).all() and found["next", "state"][..., -1].max() == 1


@pytest.mark.parametrize("scenario", ["pursuit", "house"])
def test_the_mujoco_environment_pickles_draws_and_shows_the_team(scenario):
    env = pickle.loads(pickle.dumps(HuntEnv(scenario)))
    seen, _ = env.reset(seed=3)
    assert all(one[7:13].all() for one in seen.values())
    batch = pickle.loads(pickle.dumps(BatchEnv(scenario)))
    first, _ = batch.reset(seed=3)
    if scenario == "house":
        assert np.array([*seen.values()])[:, 5:7] == pytest.approx(first[0, :, 5:7], abs=0.35)
    assert (
        env.state() == pytest.approx(batch.state()[0], abs=0.06) and env.state() in env.state_space
    )
    before = env.render()
    for _ in range(10):
        env.step(dict.fromkeys(env.agents, (1.0, 0.0)))
    assert before.ndim == 3 and (env.render() != before).any()
