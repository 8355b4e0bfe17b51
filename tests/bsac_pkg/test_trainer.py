import gymnasium
import numpy as np
import pytest
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from bsac_pkg import InputError, Node, NonFiniteError, Policy, Settings, StrategyNetwork
from bsac_pkg.training import BSAC, FRESH_SEED, evaluate

BACKWARDS = StrategyNetwork(
    nodes={"first": Node(joints=["action_1"]), "then": Node(joints=["action_0"], parents=["first"])}
)


class Killed(Exception):
    pass


def returns(model):
    return [evaluation.returns for evaluation in model.history]


@pytest.mark.parametrize("network", [BACKWARDS, "sac"], ids=["bsac", "sac"])
def test_a_toy_task_is_learned(copycat, network):
    settings = Settings(random_steps=200, gamma=0.5, alpha=0.02, eval_every=500)
    model = BSAC(copycat, network, settings).learn(2000)
    # The best constant action loses 0.5 a step, or 5 an episode.
    assert np.mean(evaluate(model.policy, model.env, 20, FRESH_SEED)) > -1


def test_the_defaults_swing_up_a_pendulum():
    model = BSAC("Pendulum-v1", settings=Settings(eval_every=1000)).learn(10_000, stop_at=-200)
    # Hanging still returns about -1,200, and the best controllers about -150.
    assert np.mean(evaluate(model.policy, model.env, 20, FRESH_SEED)) > -300


def test_exploring_noise_has_the_set_size_and_correlation(copycat, tiny):
    noise = BSAC(copycat, None, tiny(noise_gain=2, noise_correlation=0.7))._exploring_noise()
    first, second = np.array([next(noise)[0] for _ in range(20_000)]).T
    assert first.std() == pytest.approx(2, rel=0.03)
    assert np.corrcoef(first[1:], first[:-1])[0, 1] == pytest.approx(0.7, abs=0.03)
    assert np.corrcoef(first, second)[0, 1] == pytest.approx(0, abs=0.03)


def test_equal_seeds_give_equal_runs(tiny):
    runs = [returns(BSAC("hopper", None, tiny(), seed=seed).learn(200)) for seed in (1, 1, 2)]
    assert runs[0] == runs[1] != runs[2]


@pytest.mark.parametrize(
    ("task", "n_step", "gamma"), [("hopper", 4, 0.995), ("HalfCheetah-v5", 1, 0.99)]
)
def test_steps_of_any_length_look_as_far_ahead(task, n_step, gamma):
    settings = BSAC(task).settings
    assert (settings.n_step, settings.gamma) == (n_step, gamma)
    assert BSAC(task, None, Settings(n_step=7)).settings.n_step == 7


@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
def test_a_vector_environment_is_learned_from_true_transitions_only(tiny, mode):
    class Counter(gymnasium.Env):
        observation_space = action_space = gymnasium.spaces.Box(0, 9, (1,))

        def reset(self, *, seed=None, options=None):
            super().reset(seed=seed)
            self.at = self.np_random.integers(5, size=1).astype(np.float32)
            return self.at, {}

        def step(self, action):
            self.at = self.at + 1
            return self.at, 1.0, self.at[0] == 9, False, {}

    mode = gymnasium.vector.AutoresetMode(mode)
    envs = gymnasium.vector.SyncVectorEnv([Counter] * 3, autoreset_mode=mode)
    model = BSAC(gymnasium.vector.VectorWrapper(envs), None, tiny(eval_episodes=4)).learn(100)
    before, _, after, reward, discount, _ = model._replay.arrays()["replay.rows"].T
    assert len(before) == 100 == model._agent.tensors()["critics.count"] + 50
    assert (after == before + 1).all() and (reward == 1).all()
    assert ((discount == 0) == (after == 9)).all()
    assert len(found := model.history[0].returns) == 4 and set(found) <= {5, 6, 7, 8, 9}


def test_copies_in_processes_learn_what_they_would_in_one(tiny):
    apart = BSAC("Pendulum-v1", None, tiny(envs=2)).learn(200)
    together = BSAC(gymnasium.make_vec("Pendulum-v1", 2, "sync"), None, tiny()).learn(200)
    assert returns(apart) == returns(together)
    with pytest.raises(InputError, match="only from a task's id"):
        BSAC(gymnasium.make("Pendulum-v1"), None, tiny(envs=2))


def test_updates_can_be_fewer_than_steps(copycat, tiny):
    tensors = BSAC(copycat, None, tiny(update_every=5, policy_delay=2)).learn(150)._agent.tensors()
    assert (tensors["critics.count"], tensors["actor.count"]) == (20, 10)


@pytest.mark.parametrize("same", [False, True])
def test_evaluations_can_repeat_their_episodes(copycat, tiny, same):
    untrained = tiny(random_steps=200, normalise=False, eval_same_episodes=same)
    first, second = returns(BSAC(copycat, None, untrained).learn(200))
    assert (first == second) == same


@pytest.mark.parametrize("changes", [{}, {"anneal_steps": 400, "smoothness": 0.1}])
def test_a_killed_run_resumes_as_if_it_had_never_stopped(tiny, tmp_path, changes):
    settings = tiny(checkpoint_every_s=0, buffer_size=150, **changes)
    whole = BSAC("hopper", None, settings).learn(500)

    def kill(model):
        if model.steps == 300:
            raise Killed

    out = tmp_path / "hopper.safetensors"
    with pytest.raises(Killed):
        BSAC("hopper", None, settings, out=out).learn(500, callback=kill)
    resumed = BSAC("hopper", None, settings, out=out, resume=True)
    assert resumed.steps == 200
    assert returns(resumed.learn(300)) == returns(whole)
    np.testing.assert_equal(Policy.load(out).arrays, whole.policy.arrays)


def test_an_earlier_run_is_neither_replaced_nor_resumed_with_other_arguments(
    copycat, tiny, tmp_path
):
    out = tmp_path / "p.safetensors"
    with pytest.raises(InputError, match="no checkpoint"):
        BSAC(copycat, None, tiny(), out=out, resume=True)
    BSAC(copycat, None, tiny(), out=out).learn(100)
    before = out.read_bytes()
    with pytest.raises(InputError, match="exists; resume that run"):
        BSAC(copycat, None, tiny(), out=out)
    with pytest.raises(InputError, match="has seed 0, not 4"):
        BSAC(copycat, None, tiny(), seed=4, out=out, resume=True)
    with pytest.raises(InputError, match="has batch_size 16, not 32"):
        BSAC(copycat, None, tiny(batch_size=32), out=out, resume=True)
    assert out.read_bytes() == before
    assert BSAC(copycat, out=out, resume=True).settings.batch_size == 16


def test_task_arguments_survive_in_the_files(tiny, tmp_path):
    arguments = {"task_kwargs": {"healthy_z_range": (0.5, np.inf)}, "out": tmp_path / "p"}
    BSAC("hopper", None, tiny(), **arguments).learn(10)
    assert Policy.load(tmp_path / "p").interface.task_kwargs == {"healthy_z_range": [0.5, np.inf]}
    assert BSAC("hopper", None, tiny(), resume=True, **arguments).steps == 10


def test_the_best_policy_is_kept_and_its_curve_is_logged(copycat, tiny, tmp_path):
    bonuses, seen = iter([0, 100, 0, 0]), {}
    bonus = next(bonuses)
    env = gymnasium.wrappers.TransformReward(gymnasium.make(copycat), lambda r: r + bonus)

    def after_evaluation(model):
        nonlocal bonus
        if model.history and model.history[-1].steps == model.steps:
            bonus, seen[model.steps] = next(bonuses), model.predict([3, 3])

    model = BSAC(env, None, tiny(), out=tmp_path / "p").learn(300, callback=after_evaluation)
    saved = Policy.load(tmp_path / "p")
    assert saved.origin.steps == 200
    assert (saved.act([3, 3]) == seen[200]).all()
    assert (seen[100] != seen[200]).all()

    curve = EventAccumulator(str(model.run.folder)).Reload().Scalars("eval/return")
    assert [point.step for point in curve] == [100, 200, 300]
    assert [point.value for point in curve] == pytest.approx([e.mean for e in model.history])


def test_training_stops_at_the_wanted_return(copycat, tiny):
    assert BSAC(copycat, None, tiny()).learn(1000, stop_at=-20).steps == 100


@pytest.mark.parametrize("terminates", [False, True])
def test_only_a_true_ending_cuts_the_value_short(copycat, tiny, terminates):
    class OneStep(gymnasium.Wrapper):
        def step(self, action):
            return self.env.step(action)[0], 1.0, terminates, not terminates, {}

    settings = tiny(gamma=0.5, reward_scale=1, normalise=False, alpha=1e-6, tau=0.2)
    model = BSAC(OneStep(gymnasium.make(copycat)), None, settings).learn(600)
    # A reward of 1 for ever is worth 1 / (1 - gamma).
    assert model.metrics()["target_value"] == pytest.approx(1 if terminates else 2, abs=0.1)


@pytest.mark.parametrize("spoiled", ["an observation", "a reward"])
def test_a_non_finite_task_stops_the_run_and_spares_the_saved_policy(
    copycat, tiny, tmp_path, spoiled
):
    class Spoiler(gymnasium.Wrapper):
        def step(self, action):
            result = list(self.env.step(action))
            if model.steps == 150:
                result[spoiled == "a reward"] *= np.nan
            return result

    model = BSAC(Spoiler(gymnasium.make(copycat)), None, tiny(), out=tmp_path / "p")
    with pytest.raises(NonFiniteError, match=f"step 151: Copycat-v0 gave {spoiled}"):
        model.learn(300)
    assert Policy.load(tmp_path / "p").origin.steps == 100


def test_divergence_stops_the_run(copycat, tiny):
    with pytest.raises(NonFiniteError, match=r"diverged.*lower learning_rate"):
        BSAC(copycat, None, tiny(learning_rate=1e6)).learn(300)


def test_the_paper_preset_gives_each_node_a_net_and_holds_alpha():
    model = BSAC("hopper", None, Settings.preset("paper", eval_episodes=1)).learn(260)
    shapes = [matrix.shape for name, matrix in model.policy.arrays.items() if "knee" in name]
    # A bias, 11 observations and the hip's action go in.
    assert shapes == [(256, 13), (256, 257), (1, 257)]
    assert model.metrics()["alpha"] == 1
