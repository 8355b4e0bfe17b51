import subprocess
import sys

import gymnasium
import numpy as np
import onnx
import onnxruntime
import pytest
from gymnasium.spaces import Box
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from safetensors import safe_open
from safetensors.numpy import load_file, save_file

from bsac_pkg import InputError, NonFiniteError, Policy
from bsac_pkg.export import save_onnx
from bsac_pkg.training import BSAC, FRESH_SEED, evaluate

LOW, HIGH = np.float32([-0.4, 0, 1, -3, -1, 0.1, -7]), np.float32([0.4, 1, 5, -2, 1, 0.7, 9])


class Lopsided(gymnasium.Env):
    """Unequal action limits and far from standard observations."""

    observation_space, action_space = Box(-np.inf, np.inf, (4,)), Box(LOW, HIGH)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        return self.np_random.normal([0, 5, -20, 1], [1, 0.1, 8, 2]), {}

    def step(self, action):
        return self.reset()[0], action[0], True, False, {}


@pytest.fixture(scope="module")
def hopper():
    return Policy.load("hopper")


@pytest.mark.parametrize("shape", [{"trunk": (16, 8)}, {"trunk": (), "head": (8, 8)}, {"head": ()}])
def test_the_saved_numpy_policy_agrees_with_torch(diamond, tiny, tmp_path, shape):
    model = BSAC(Lopsided(), diamond, tiny(policy_tau=1, eval_every=200, **shape)).learn(200)
    model.save(tmp_path / "p.safetensors")
    policy = Policy.load(tmp_path / "p.safetensors")
    replay, joints = model._replay, diamond.joint_order()
    for seed in range(10):
        observation = model.env.reset(seed=seed)[0]
        normalised = (observation - replay.observation_mean) * replay.observation_scale
        chosen = dict(
            zip(joints, model._agent.act(normalised[None], np.zeros((1, 7)))[0], strict=True)
        )
        squashed = np.array([chosen[f"action_{i}"] for i in range(7)])
        expected = (LOW + HIGH) / 2 + squashed * (HIGH - LOW) / 2
        np.testing.assert_allclose(policy.act(observation), expected, atol=1e-5)


@pytest.mark.parametrize(
    ("name", "least"), [("hopper", 3300), ("walker", 4900), ("humanoid", 5500)]
)
def test_shipped_policies_reach_their_returns_in_stock_gymnasium(name, least):
    policy = Policy.load(name)
    episodes = 20 if name == "walker" else 4  # Enough to show a fall now and then.
    returns = evaluate(policy, gymnasium.make(policy.interface.task), episodes, FRESH_SEED)
    assert np.mean(returns) >= least


def test_acting_imports_neither_torch_nor_gymnasium():
    script = (
        "import sys, bsac_pkg; bsac_pkg.Policy.load('humanoid').act([0.0] * 348); "
        "print({'torch', 'gymnasium', 'mujoco', 'numba'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"


@settings(max_examples=100, derandomize=True, database=None, deadline=None)
@given(arrays(np.float64, 45, elements=st.floats(allow_nan=False, allow_infinity=False)))
def test_any_finite_observation_gives_an_action_within_limits(observation):
    policy = Policy.load("humanoid")
    assert (np.abs(policy.act(observation)) <= np.float32(0.4)).all()


@pytest.mark.parametrize("name", ["hopper", "humanoid", "quad", "lopsided"])
def test_a_batch_and_onnx_act_as_single_rows_do(name, diamond, tiny, tmp_path):
    policy = BSAC(Lopsided(), diamond, tiny()).policy if name == "lopsided" else Policy.load(name)
    spread = np.random.default_rng(0).normal(0, 3, (40, len(policy.mean))) / policy.scale
    observations = (policy.mean + spread).astype(np.float32)
    expected = np.array([policy.act(row) for row in observations])
    np.testing.assert_allclose(policy.act(observations), expected, atol=2e-4)
    save_onnx(policy, path := tmp_path / "p.onnx")
    onnx.checker.check_model(path, full_check=True)
    (found,) = onnxruntime.InferenceSession(path).run(["action"], {"observation": observations})
    np.testing.assert_allclose(found, expected, atol=2e-4)


def test_velocities_are_clipped_as_in_the_task(hopper):
    at_limit, beyond = ([1.25, 0, 0, 0, 0, 1, 0, 0, 0, 0, speed] for speed in (10, 40))
    assert (hopper.act(at_limit) == hopper.act(beyond)).all()


def test_a_bad_observation_is_refused(hopper):
    with pytest.raises(InputError, match=r"takes 11 values .* shape \(17,\)"):
        hopper.act(np.zeros(17))
    for bad in (np.nan, np.inf):
        with pytest.raises(NonFiniteError, match=r"thigh_joint\.velocity is not finite"):
            hopper.act([0] * 8 + [bad, 0, 0])
        with pytest.raises(NonFiniteError, match=r"thigh_joint\.velocity is not finite"):
            hopper.act([[0] * 11, [0] * 8 + [bad, 0, 0]])


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda arrays, metadata: metadata.update(version="3"), "format version 3"),
        (lambda arrays, metadata: metadata.clear(), "not a BSAC policy"),
        (lambda arrays, metadata: metadata.update(header="{}"), "damaged header: interface"),
        (lambda arrays, metadata: arrays.pop("node.hip.0"), "damaged policy"),
        (lambda arrays, metadata: arrays.pop("trunk.0"), "damaged policy"),
        (lambda arrays, metadata: arrays["trunk.0"].fill(np.nan), "trunk.0 holds a NaN"),
    ],
)
def test_a_damaged_file_is_refused_on_load(hopper, tmp_path, damage, message):
    path = tmp_path / "p.safetensors"
    hopper.save(path)
    with safe_open(path, "numpy") as file:
        arrays, metadata = {k: v.copy() for k, v in load_file(path).items()}, file.metadata()
    damage(arrays, metadata)
    save_file(arrays, path, metadata or None)
    with pytest.raises(InputError, match=message):
        Policy.load(path)


def test_a_cut_or_missing_file_is_refused(hopper, tmp_path):
    path = tmp_path / "p.safetensors"
    with pytest.raises(InputError, match=r"no such file.*hopper, humanoid, .*walker"):
        Policy.load(path)
    hopper.save(path)
    path.write_bytes(path.read_bytes()[:-10])
    with pytest.raises(InputError, match="cannot be read as a BSAC policy"):
        Policy.load(path)


def test_a_failed_save_leaves_the_old_file(hopper, tmp_path, monkeypatch):
    def full_disk(arrays, path, metadata):
        path.write_bytes(b"half")
        raise OSError("no space left")

    path = tmp_path / "p.safetensors"
    hopper.save(path)
    before = path.read_bytes()
    monkeypatch.setattr("bsac_pkg.storage.save_file", full_disk)
    with pytest.raises(OSError, match="no space"):
        hopper.save(path)
    assert list(tmp_path.iterdir()) == [path]
    assert path.read_bytes() == before
