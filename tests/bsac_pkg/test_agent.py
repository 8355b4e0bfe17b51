"""The taped and fused update against torch.distributions, autograd and torch.optim."""

import math

import numpy as np
import pytest
import torch
from torch.distributions import Normal, TanhTransform, TransformedDistribution
from torch.nn import functional

from bsac_pkg import InputError, StrategyNetwork
from bsac_pkg.training import layers, nets
from bsac_pkg.training.agent import Agent, choose_bf16, choose_device
from bsac_pkg.training.replay import Layout
from bsac_pkg.training.tape import Tape

ROWS = Layout(observations=5, joints=7, terms=2, earlier_action=True, change=True)
CPU = torch.device("cpu")
needs_cuda = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")


@pytest.fixture(params=["numba", "torch"])
def kernels(request):
    """Gives a function of `layers` as a CPU runs it, or as a GPU does."""
    return lambda function: function if request.param == "numba" else function.__wrapped__


def refill(agent, rng):
    batch, noise = agent.batch.array, agent.noise.array
    batch[:], noise[:] = rng.normal(size=batch.shape), rng.normal(size=noise.shape)
    batch[ROWS.discount] = rng.choice([0, 0.97], batch.shape[1])
    agent.batch.upload()
    agent.noise.upload()


def make_agent(network, settings):
    rng = np.random.default_rng(0)
    agent = Agent(network, ROWS, settings, rng)
    refill(agent, rng)
    for target in agent.critics.trailing.values():
        target.add_(torch.tensor(rng.normal(0, 0.05, target.shape), device=agent.device))
    return agent


def leaves(matrices):
    return {name: matrix.cpu().double().requires_grad_() for name, matrix in matrices.items()}


def mlp(weights, prefix, x, layer_norm=False, squared=False, linear_output=True):
    matrices = [matrix for name, matrix in weights.items() if name.startswith(prefix + ".")]
    for matrix in matrices:
        x = functional.linear(x, matrix[:, 1:], matrix[:, 0])
        if not (linear_output and matrix is matrices[-1]):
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
    """By critic, sample and output: the return, that of each term, and the changes."""
    inputs = torch.cat([observation, action], dim=1)
    options = settings.layer_norm, settings.squared_relu
    return torch.stack(
        [mlp({name: m[k] for name, m in weights.items()}, "q", inputs, *options) for k in (0, 1)]
    )


def inputs_of(agent):
    return (torch.tensor(x.array.T).double() for x in (agent.batch, agent.noise))


def critic_gradients(agent, network, settings):
    (batch, noise), critics = inputs_of(agent), leaves(agent.critics.matrices)
    following = batch[:, ROWS.next_observation]
    with torch.no_grad():
        action, log_prob = sample(leaves(agent.actor.matrices), network, following, noise)
        value = q_values(leaves(agent.critics.trailing), following, action, settings).amin(dim=0)
        value = value[:, : 1 + ROWS.terms]
        value[:, 0] -= settings.alpha / len(network.nodes) * log_prob
        target = batch[:, ROWS.rewards] + batch[:, ROWS.discount, None] * value
    q = q_values(critics, batch[:, ROWS.observation], batch[:, ROWS.action], settings)
    ((q - torch.cat([target, batch[:, ROWS.change]], dim=1)).square().sum() / 2).backward()
    return {name: leaf.grad for name, leaf in critics.items()}


def actor_gradients(agent, network, settings):
    (batch, noise), actor = inputs_of(agent), leaves(agent.actor.matrices)
    observation = batch[:, ROWS.observation]
    action, log_prob = sample(actor, network, observation, noise)
    value = q_values(leaves(agent.critics.matrices), observation, action, settings).amin(dim=0)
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
    return {k: float((found[k].cpu() - v).norm() / (v.norm() + 1e-9)) for k, v in expected.items()}


@pytest.mark.parametrize(
    "changes",
    [
        {"trunk": (16, 12)},
        {"trunk": (), "head": (12, 8), "layer_norm": False, "learn_alpha": False},
        {"head": (), "squared_relu": True, "smoothness": 0.3},
    ],
)
@pytest.mark.parametrize("plain_sac", [False, True])
@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=needs_cuda)])
def test_gradients_agree_with_autograd(diamond, tiny, changes, plain_sac, device):
    network = StrategyNetwork.load("sac", diamond.joint_order()) if plain_sac else diamond
    settings = tiny(alpha=0.7, device=device, **changes)
    agent, rng = make_agent(network, settings), np.random.default_rng(1)
    # The first update makes the tapes. The rest replay them, and nothing may linger in between.
    for _ in range(3):
        assert max(gradient_errors(agent, network, settings).values()) < 1e-4
        agent.actor.matrices["log_alpha"].fill_(math.log(0.7))
        refill(agent, rng)


@pytest.mark.parametrize("shape", [(9, 20), (2, 9, 20)])
@pytest.mark.parametrize("options", [(False, False), (True, False), (True, True)])
def test_fused_activations_are_their_definition(shape, options):
    torch.manual_seed(0)
    x, bias, d_y = torch.randn(shape), torch.randn(*shape[:-1], 1), torch.randn(shape)
    inputs, found = (x.requires_grad_(), bias.requires_grad_()), []
    for activation in (layers.activation, layers.activation.__wrapped__):
        y = activation(x.clone(), bias, *options)
        found.append((y, *torch.autograd.grad(y, inputs, d_y)))
    torch.testing.assert_close(*found)


def test_a_tape_lends_memory_again_but_never_what_is_still_read():
    x, found = torch.ones(50), {}

    def function():
        kept = y = x * 2
        for _ in range(30):
            y = y + 1
        found["sum"] = kept + y

    tape = Tape(function, CPU)
    for value in (1, 5, 7):
        x.fill_(value)
        tape()
        assert (found["sum"] == 4 * value + 30).all()
    assert len({call.keywords["out"].data_ptr() for call in tape._calls}) <= 4


@pytest.mark.parametrize("bounded", [False, True])
def test_hidden_units_of_the_critics_keep_a_length_of_one(kernels, diamond, tiny, bounded):
    agent = make_agent(diamond, tiny(bounded_weights=bounded))
    agent.update(with_actor=False)
    *hidden, last = agent.critics.matrices.values()
    if not bounded:
        for matrices in hidden:
            kernels(layers.bound_rows)(matrices)
    torch.testing.assert_close(torch.cat([m.norm(dim=-1) for m in hidden]), torch.ones(4, 16))
    assert (last.norm(dim=-1) < 0.9).all()


def test_retuning_changes_the_size_of_a_step(diamond, tiny):
    settings, steps = tiny(anneal_steps=1000, bounded_weights=False), []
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


def sampled(agent, network):
    state, noise = agent.batch.tensor[ROWS.observation], agent.noise.tensor
    action, log_prob = agent._nets.policy(agent.actor.fixed, state, noise)
    return action.T, log_prob


@pytest.mark.parametrize("noise_scale", [1, 60], ids=["typical", "saturated"])
def test_log_probabilities_agree_with_torch(kernels, monkeypatch, diamond, tiny, noise_scale):
    monkeypatch.setattr(nets, "squash", kernels(layers.squash))
    agent = make_agent(diamond, tiny())
    agent.noise.array *= noise_scale
    batch, noise = inputs_of(agent)
    expected = sample(leaves(agent.actor.matrices), diamond, batch[:, ROWS.observation], noise)
    for found, wanted in zip(sampled(agent, diamond), expected, strict=True):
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
    before, _ = sampled(agent, diamond)
    agent.noise.array[spans[disturbed]] += 1
    after, _ = sampled(agent, diamond)
    moved = {name for name, span in spans.items() if (before[:, span] != after[:, span]).any()}
    assert moved == followers | {disturbed}


def test_adam_and_the_trailing_copy_agree_with_torch(kernels):
    torch.manual_seed(0)
    state, count = torch.zeros(5, 37), torch.zeros(1, dtype=torch.float64)
    weights, trailing = torch.zeros(37, requires_grad=True), torch.zeros(37)
    optimiser = torch.optim.Adam([weights], lr=0.01)
    for _ in range(20):
        weights.grad = state[2] = torch.randn(37)
        kernels(layers.adam)(state, count, torch.tensor([0.01]), 0.1)
        optimiser.step()
        trailing = 0.9 * trailing + 0.1 * weights.detach()
    torch.testing.assert_close(state[:2], torch.stack([weights.detach(), trailing]))


def test_the_update_keeps_every_tensor_on_its_device(diamond, tiny, monkeypatch):
    """torch's meta device stands in for a GPU: it does no sums, and mixes with no other."""
    monkeypatch.setattr("bsac_pkg.training.agent.choose_device", lambda _: torch.device("meta"))
    agent = Agent(diamond, ROWS, tiny(smoothness=0.1), np.random.default_rng(0))
    agent._learn_critics()
    agent._learn_actor()
    assert {x.device.type for x in agent._seen.values()} == {"meta"}


@pytest.mark.parametrize("has_bf16", [False, True])
def test_bf16_is_chosen_by_cpu_feature(tiny, monkeypatch, has_bf16):
    features = {"avx512_f": True, "avx512_bf16": has_bf16}
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: features)
    assert choose_bf16(tiny(), CPU) == has_bf16
    assert not choose_bf16(tiny(precision="fp32"), CPU)


def test_cuda_is_taken_where_there_is_one_and_refused_where_not(tiny, monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    large = tiny(device="auto", critic=(256, 256), batch_size=256)
    assert (choose_device(tiny(device="auto")), choose_device(large).type) == (CPU, "cuda")
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    assert choose_device(large) == CPU
    with pytest.raises(InputError, match="no CUDA device"):
        choose_device(tiny(device="cuda"))
