import numpy as np
import pytest

from bsac_pkg import InputError
from bsac_pkg.training.replay import Layout, Mirror, Replay
from bsac_pkg.training.workers import Step

ROWS = Layout(observations=1, joints=1)


def play(replay, rewards, terminated=False, start=0):
    """One episode whose observation counts the steps."""
    for t, reward in enumerate(rewards, start):
        last = t - start == len(rewards) - 1
        state, following = np.array([[t], [t + 1]], np.float32)
        replay.add(Step(0, state, reward, following, last and terminated, last), np.zeros(1))


def draw(replay, samples=500):
    batch = np.zeros((ROWS.size, samples), np.float32)
    replay.sample(np.random.default_rng(0), batch)
    return batch


def transitions(replay):
    parts = [ROWS.observation.start, ROWS.reward, ROWS.next_observation.start, ROWS.discount]
    return {tuple(column) for column in draw(replay)[parts].T.tolist()}


@pytest.fixture
def raw(tiny):
    return lambda **changes: Replay(
        ROWS, tiny(normalise=False, reward_scale=1, **changes).for_task(None, 1, 1)
    )


def test_a_time_out_still_bootstraps(raw):
    replay = raw(gamma=0.5, n_step=3)
    play(replay, [8, 4, 16, 32])
    assert transitions(replay) == {
        (0, 8 + 2 + 4, 3, 0.125),
        (1, 4 + 8 + 8, 4, 0.125),
        (2, 16 + 16, 4, 0.25),
        (3, 32, 4, 0.5),
    }


def test_a_fall_ends_the_sum_and_episodes_do_not_mix(raw):
    replay = raw(gamma=0.5, n_step=2)
    play(replay, [8, 4, 16], terminated=True)
    play(replay, [100], start=10)
    assert transitions(replay) == {
        (0, 10, 2, 0.25),
        (1, 12, 3, 0),
        (2, 16, 3, 0),
        (10, 100, 11, 0.5),
    }


def test_the_offset_is_added_to_every_reward(raw):
    replay = raw(gamma=0.5, n_step=2, reward_offset=-4)
    play(replay, [8, 6], terminated=True)
    assert transitions(replay) == {(0, 4 + 1, 2, 0), (1, 2, 2, 0)}


def test_a_full_buffer_forgets_the_oldest(raw):
    replay = raw(buffer_size=3, n_step=1)
    play(replay, [0] * 7)
    assert {step[0] for step in transitions(replay)} == {4, 5, 6}


@pytest.mark.parametrize(("steps", "horizon"), [(100, 10), (300, 55), (500, 100), (900, 100)])
def test_the_horizon_grows_evenly_once_learning_starts(raw, steps, horizon):
    replay = raw(gamma=0.99, n_step=2, random_steps=100, gamma_ramp_steps=400)
    play(replay, [0] * steps)
    assert np.median(draw(replay)[ROWS.discount]) == pytest.approx((1 - 1 / horizon) ** 2)


def test_batches_are_standardised(tiny):
    replay = Replay(ROWS, tiny(n_step=1, gamma=0.9, reward_scale=0.5, recency=1))
    play(replay, [-300.0] * 1000)
    batch = draw(replay, 20_000)
    assert batch[ROWS.observation].mean() == pytest.approx(0, abs=0.03)
    assert batch[ROWS.observation].std() == pytest.approx(1, abs=0.03)
    assert batch[ROWS.reward] == pytest.approx(-0.5)


def test_the_chance_of_a_transition_grows_evenly_with_its_newness(raw):
    replay = raw(buffer_size=4, n_step=1)
    play(replay, [0] * 7)
    drawn = draw(replay, 40_000)[ROWS.observation.start].astype(int)
    assert np.bincount(drawn)[3:] / 40_000 == pytest.approx(np.array([1, 3, 5, 7]) / 16, abs=0.01)


def test_copies_of_a_task_do_not_mix_and_the_change_is_of_one_step(tiny):
    rows = Layout(observations=1, joints=1, change=True)
    replay = Replay(rows, tiny(envs=2, n_step=2, gamma=0.5))
    for copy, before, reward, after in (
        (0, 0, 1, 1),
        (1, 50, 8, 52),
        (0, 1, 2, 5),
        (1, 52, 16, 59),
    ):
        replay.add(Step(copy, np.array([before]), reward, np.array([after]), False, False), [0])
    assert replay.arrays()["replay.rows"].tolist() == [
        [0, 0, 5, 1 + 1, 0.25, 1],
        [50, 0, 59, 8 + 8, 0.25, 2],
    ]


def test_a_buffer_too_large_is_refused(tiny):
    with pytest.raises(InputError, match=r"buffer_size: .* use at most"):
        Replay(Layout(observations=348, joints=17), tiny(buffer_size=10**7))


def test_terms_and_the_earlier_action_are_kept_with_their_step(tiny):
    rows = Layout(observations=1, joints=1, terms=1, earlier_action=True)
    replay = Replay(rows, tiny(normalise=False, reward_scale=1, gamma=0.5, n_step=2, term_weight=3))
    for action, term, last in ((1, 2, False), (2, 4, True), (3, 8, True)):
        replay.add(Step(0, np.zeros(1), 0.0, np.zeros(1), False, last, [term]), np.array([action]))
    batch = np.zeros((rows.size, 100), np.float32)
    replay.sample(np.random.default_rng(0), batch)
    found = batch[[rows.action.start, rows.earlier_action.start, rows.reward + 1]].T.tolist()
    assert set(map(tuple, found)) == {(1, 0, 3 * (2 + 2)), (2, 1, 3 * 4), (3, 0, 3 * 8)}


def test_each_transition_is_stored_with_its_mirror_image(tiny):
    rows = Layout(observations=3, joints=1)
    twins = {"left": ("right", 1), "right": ("left", 1), "steer": ("steer", -1)}
    mirror = Mirror(rows, twins, ["left", "right", "ahead"], ["steer"], [])
    replay = Replay(rows, tiny().for_task(None, 1, 1), mirror)
    replay.add(Step(0, np.array([1, 2, 3]), 7.0, np.array([4, 5, 6]), True, False), np.array([0.5]))
    assert replay.arrays()["replay.rows"].tolist() == [
        [1, 2, 3, 0.5, 4, 5, 6, 7, 0],
        [2, 1, 3, -0.5, 5, 4, 6, 7, 0],
    ]
