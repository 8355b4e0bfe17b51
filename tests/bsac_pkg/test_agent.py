"""The hand-written update against torch.distributions, autograd and torch.optim."""

import math

import numpy as np
import pytest
import torch
from torch.distributions import Normal, TanhTransform, TransformedDistribution
from torch.nn import functional

from bsac_pkg import InputError, StrategyNetwork
from bsac_pkg.training import kernels
from bsac_pkg.training.agent import Agent
from bsac_pkg.training.nets import ActorPass
from bsac_pkg.training.replay import Layout
from bsac_pkg.training.tape import Tape, choose_bf16, choose_device

ROWS = Layout(observations=5, joints=7, terms=2, earlier_action=True)
CPU = torch.device("cpu")


@pytest.fixture(params=["numba", "torch"])
def either_kernels(request, monkeypatch):
    """Without fused kernels, a tape runs the torch operations that a GPU would."""
    if request.param == "torch":
        monkeypatch.setattr("bsac_pkg.training.tape.FUSED", {})


def make_agent(network, settings):
    rng = np.random.default_rng(0)
    agent = Agent(network, ROWS, settings, rng)
    agent.batch[:] = rng.normal(size=agent.batch.shape)
    agent.batch[[ROWS.state.start, ROWS.next_state.start]] = 1
    agent.batch[ROWS.discount] = rng.choice([0, 0.97], settings.batch_size)
    agent.noise[:] = rng.normal(size=agent.noise.shape)
    for target in agent.critics.trailing.values():
        target.add_(torch.tensor(rng.normal(0, 0.05, target.shape)))
    return agent


def leaves(matrices):
    return {name: matrix.double().requires_grad_() for name, matrix in matrices.items()}


def mlp(weights, prefix, x, layer_norm=False, squared=False, linear_output=True):
    layers = [matrix for name, matrix in weights.items() if name.startswith(prefix + ".")]
    for matrix in layers:
        x = functional.linear(x, matrix[:, 1:], matrix[:, 0])
        if not (linear_output and matrix is layers[-1]):
            x = functional.relu(functional.layer_norm(x, x.shape[1:]) if layer_norm else x)
            x = x.square() / 2 if squared else x
    return x


def sample(weights, network, observation, noise):
    features = mlp(weights, "trunk", observation, linear_output=False)
    actions, log_prob = {}, 0
    for name, span in network.spans().items():
        inputs = torch.cat([features, *(actions[p] for p in network.nodes[name].parents)], dim=1)
        mean, unbounded = mlp(weights, f"node.{name}", inputs).chunk(2, dim=1)
        std = (-5 + 7 * unbounded.sigmoid()).exp()
        tanh = TanhTransform(cache_size=1)
        actions[name] = tanh(mean + std * noise[:, span])
        distribution = TransformedDistribution(Normal(mean, std), tanh)
        log_prob = log_prob + distribution.log_prob(actions[name]).sum(dim=1)
    return torch.cat(list(actions.values()), dim=1), log_prob


def q_values(weights, observation, action, settings):
    """By critic, sample and output: the return, then that of each term."""
    inputs = torch.cat([observation, action], dim=1)
    options = settings.layer_norm, settings.squared_relu
    return torch.stack([mlp(weights, q, inputs, *options) for q in ("q1", "q2")])


def inputs_of(agent):
    return torch.tensor(agent.batch.T).double(), torch.tensor(agent.noise.T).double()


def critic_gradients(agent, network, settings):
    (batch, noise), critics = inputs_of(agent), leaves(agent.critics.weights)
    following = batch[:, ROWS.next_observation]
    with torch.no_grad():
        action, log_prob = sample(leaves(agent.actor.weights), network, following, noise)
        value = q_values(leaves(agent.critics.trailing), following, action, settings).amin(dim=0)
        value[:, 0] -= settings.alpha / len(network.nodes) * log_prob
        target = batch[:, ROWS.rewards] + batch[:, ROWS.discount, None] * value
    q = q_values(critics, batch[:, ROWS.observation], batch[:, ROWS.action], settings)
    ((q - target).square().sum() / 2).backward()
    return {name: leaf.grad for name, leaf in critics.items()}


def actor_gradients(agent, network, settings):
    (batch, noise), actor = inputs_of(agent), leaves(agent.actor.weights)
    observation = batch[:, ROWS.observation]
    action, log_prob = sample(actor, network, observation, noise)
    value = q_values(leaves(agent.critics.weights), observation, action, settings).amin(dim=0)
    loss = settings.alpha / len(network.nodes) * log_prob - value[:, 0]
    loss += settings.smoothness * (action - batch[:, ROWS.earlier_action]).square().sum(dim=1) / 2
    excess = log_prob.detach() + settings.target_entropy * ROWS.joints
    (loss - settings.learn_alpha * actor["log_alpha"] * excess).sum().backward()
    return {name: leaf.grad for name, leaf in actor.items()}


def gradient_errors(agent, network, settings):
    """The relative error of each matrix's gradient, over a critic step and an actor step."""
    expected = critic_gradients(agent, network, settings)
    agent.critic_step()
    expected |= actor_gradients(agent, network, settings)
    agent.actor_step()
    found = agent.critics.grads | agent.actor.grads
    return {k: float((found[k] - v).norm() / (v.norm() + 1e-9)) for k, v in expected.items()}


@pytest.mark.parametrize(
    "changes",
    [
        {"trunk": (16, 12)},
        {"trunk": (), "head": (12, 8), "layer_norm": False, "learn_alpha": False},
        {"head": (), "squared_relu": True, "smoothness": 0.3},
    ],
)
@pytest.mark.parametrize("plain_sac", [False, True])
def test_gradients_agree_with_autograd(either_kernels, diamond, tiny, changes, plain_sac):
    network = StrategyNetwork.load("sac", diamond.joint_order()) if plain_sac else diamond
    settings = tiny(alpha=0.7, **changes)
    agent = make_agent(network, settings)
    assert max(gradient_errors(agent, network, settings).values()) < 1e-4

    # Nothing may linger in the buffers from one update to the next.
    agent.actor.weights["log_alpha"].fill_(math.log(0.7))
    assert max(gradient_errors(agent, network, settings).values()) < 1e-4


def test_retuning_changes_the_size_of_a_step(diamond, tiny):
    settings, steps = tiny(anneal_steps=1000), []
    for done in (0, 500, 5000):
        agent = make_agent(diamond, settings)
        agent.retune(settings.annealed(done))
        before = agent.critics.state[0].clone()
        agent.critic_step()
        steps.append(float((agent.critics.state[0] - before).abs().max()))
    # Adam's first step moves each weight by the learning rate.
    assert steps == pytest.approx(settings.learning_rate * np.array([1, 0.55, 0.1]), rel=1e-3)


def test_bf16_gradients_are_close_to_autograd(diamond, tiny):
    wide = (128, 128)
    settings = tiny(trunk=wide, head=(128,), critic=wide, batch_size=128, precision="bf16")
    errors = gradient_errors(make_agent(diamond, settings), diamond, settings)
    # bf16 keeps 8 bits, so it must differ from fp32, but only by a few parts in a hundred.
    assert 1e-3 < max(errors.values()) < 0.1


def sample_on_tape(agent, network):
    tape, action = Tape(CPU), torch.zeros(agent.noise.shape)
    state, noise = torch.tensor(agent.batch[ROWS.state]), torch.tensor(agent.noise)
    policy = ActorPass(tape, agent.actor.weights, network, state, noise, action)
    tape()
    return action.T, policy.log_prob


@pytest.mark.parametrize("noise_scale", [1, 60], ids=["typical", "saturated"])
def test_log_probabilities_agree_with_torch(either_kernels, diamond, tiny, noise_scale):
    agent = make_agent(diamond, tiny())
    agent.noise *= noise_scale
    batch, noise = inputs_of(agent)
    expected = sample(leaves(agent.actor.weights), diamond, batch[:, ROWS.observation], noise)
    for found, wanted in zip(sample_on_tape(agent, diamond), expected, strict=True):
        torch.testing.assert_close(found, wanted.float(), rtol=1e-4, atol=1e-4)


@pytest.mark.parametrize(
    ("disturbed", "followers"),
    [
        ("base", {"left", "right", "tip"}),
        ("left", {"tip"}),
        ("right", {"tip"}),
        ("tip", set()),
        ("loner", set()),
    ],
)
def test_an_action_moves_its_descendants_and_no_other_node(diamond, tiny, disturbed, followers):
    agent, spans = make_agent(diamond, tiny()), diamond.spans()
    before, _ = sample_on_tape(agent, diamond)
    agent.noise[spans[disturbed]] += 1
    after, _ = sample_on_tape(agent, diamond)
    moved = {name for name, span in spans.items() if (before[:, span] != after[:, span]).any()}
    assert moved == followers | {disturbed}


def test_adam_and_the_trailing_copy_agree_with_torch(either_kernels):
    torch.manual_seed(0)
    state, count, tape = torch.zeros(5, 37), torch.zeros(1, dtype=torch.float64), Tape(CPU)
    tape.add(kernels.adam, state, count, 0.01, 0.1)
    weights, trailing = torch.zeros(37, requires_grad=True), torch.zeros(37)
    optimiser = torch.optim.Adam([weights], lr=0.01)
    for _ in range(20):
        weights.grad = state[2] = torch.randn(37)
        tape()
        optimiser.step()
        trailing = 0.9 * trailing + 0.1 * weights.detach()
    torch.testing.assert_close(state[:2], torch.stack([weights.detach(), trailing]))


def test_the_update_keeps_every_tensor_on_its_device(diamond, tiny, monkeypatch):
    """torch's meta device stands in for a GPU: it does no sums, but is not the host."""
    monkeypatch.setattr("bsac_pkg.training.agent.choose_device", lambda _: torch.device("meta"))
    agent = Agent(diamond, ROWS, tiny(), np.random.default_rng(0))
    for tape in (agent.critic_step, agent.actor_step):
        tensors = [
            x
            for call in tape._calls
            for x in (getattr(call.func, "__self__", None), *call.args, *call.keywords.values())
            if isinstance(x, torch.Tensor)
        ]
        on_host = {x.data_ptr() for x in tensors if x.device == CPU}
        assert on_host == {agent.batch.ctypes.data, agent.noise.ctypes.data}


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")
def test_cuda_updates_as_the_cpu_does(diamond, tiny):
    states = []
    for device in ("cpu", "cuda"):
        agent = Agent(diamond, ROWS, tiny(device=device), np.random.default_rng(0))
        agent.update(with_actor=True)
        states.append([net.state[2].cpu() for net in (agent.critics, agent.actor)])
    torch.testing.assert_close(*states, rtol=1e-3, atol=1e-3)


@pytest.mark.parametrize("has_bf16", [False, True])
def test_bf16_is_chosen_by_cpu_feature(tiny, monkeypatch, has_bf16):
    features = {"avx512_f": True, "avx512_bf16": has_bf16}
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: features)
    assert choose_bf16(tiny(), CPU) == has_bf16
    assert not choose_bf16(tiny(precision="fp32"), CPU)


def test_cuda_is_taken_where_there_is_one_and_refused_where_not(tiny, monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    assert choose_device(tiny(device="auto")).type == "cuda"
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    assert choose_device(tiny(device="auto")) == CPU
    with pytest.raises(InputError, match="no CUDA device"):
        choose_device(tiny(device="cuda"))
