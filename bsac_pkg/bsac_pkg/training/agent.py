"""The BSAC update (Yang and Parasuraman, arXiv 2303.04193), in SAC's form without a value net.

With m nodes, and log pi the sum of their log-densities:

    y = r + discount * (min_k Q'_k(s', a') - alpha / m * log pi(a'|s')),  a' ~ pi(.|s')
    each critic minimises (Q_k(s, a) - y)^2 / 2, and its target Q'_k trails it
    the actor minimises alpha / m * log pi(a|s) - min_k Q_k(s, a),  a ~ pi(.|s)
        plus smoothness * |a - the action before|^2 / 2, if that is set
    log alpha minimises -log alpha * (log pi(a|s) + target entropy)

If the task names terms of its reward, each critic also predicts the return of each of them. The
actor never sees those outputs; they teach the hidden layers which joint earned what.

Gradients are written out by hand, and the tests hold them to autograd.
"""

import math

import numpy as np
import torch
from torch import Tensor

from bsac_pkg.network import StrategyNetwork
from bsac_pkg.settings import Settings
from bsac_pkg.storage import Array
from bsac_pkg.training import kernels
from bsac_pkg.training.nets import (
    ActorPass,
    Matrices,
    MlpPass,
    Parameters,
    actor_shapes,
    layer_shapes,
)
from bsac_pkg.training.replay import Layout
from bsac_pkg.training.tape import Tape, choose_bf16, choose_device

CRITICS = ("q1", "q2")


class Agent:
    """The nets and their update. Actions are in [-1, 1], in the network's joint order."""

    def __init__(
        self, network: StrategyNetwork, layout: Layout, settings: Settings, rng: np.random.Generator
    ) -> None:
        self._network, self._layout, self._settings, self._rng = network, layout, settings, rng
        self.device = choose_device(settings)
        self.bf16 = choose_bf16(settings, self.device)

        shapes = actor_shapes(network, layout.observations, settings) | {"log_alpha": (1, 1)}
        self.actor = Parameters(shapes, rng, self.device)
        self._log_alpha = self.actor.weights["log_alpha"][0].fill_(math.log(settings.alpha))
        shapes, widths = {}, (*settings.critic, 1 + layout.terms)
        for name in CRITICS:
            shapes |= layer_shapes(name, layout.observations + layout.joints, widths)
        self.critics = Parameters(shapes, rng, self.device)

        # Inputs live on the host, where numpy fills them.
        self.batch = np.ones((layout.size, settings.batch_size), np.float32)
        self.noise = np.zeros((layout.joints, settings.batch_size), np.float32)
        self._state = np.ones((1 + layout.observations, 1), np.float32)
        self._act_noise = np.zeros((layout.joints, 1), np.float32)

        self._act = self._record_act()
        self.retune(settings)

    def retune(self, settings: Settings) -> None:
        """Record the update anew, for settings that leave the nets' shapes as they are."""
        self._settings = settings
        self.critic_step = self._record_critic_step()
        self.actor_step = self._record_actor_step()

    def act(self, observation: Array, noise: Array) -> Array:
        """The action for a normalised observation. The next call may overwrite it."""
        self._state[1:, 0] = observation
        self._act_noise[:, 0] = noise
        self._act()
        return self._action.numpy(force=True)[:, 0]

    def update(self, with_actor: bool) -> None:
        """Learn from the transitions in `batch`."""
        self._rng.standard_normal(dtype=np.float32, out=self.noise)
        self.critic_step()
        if with_actor:
            self._rng.standard_normal(dtype=np.float32, out=self.noise)
            self.actor_step()

    def metrics(self) -> dict[str, float]:
        return {
            "critic_loss": float(self._errors[:, 0].square().mean()),
            "target_value": float(self._target[0].mean()),
            "entropy_per_joint": -float(self._log_prob.mean()) / self._layout.joints,
            "alpha": float(self._log_alpha.exp()),
        }

    def policy_arrays(self) -> dict[str, Array]:
        """The trailing actor's layers, without the rows that give the deviations."""
        layers = {name: matrix.numpy(force=True) for name, matrix in self.actor.trailing.items()}
        del layers["log_alpha"]
        for name, node in self._network.nodes.items():
            last = [key for key in layers if key.rpartition(".")[0] == f"node.{name}"][-1]
            layers[last] = layers[last][: len(node.joints)]
        return layers

    def tensors(self) -> dict[str, Tensor]:
        """All that a checkpoint must hold."""
        return {
            "actor.state": self.actor.state,
            "actor.count": self.actor.count,
            "critics.state": self.critics.state,
            "critics.count": self.critics.count,
        }

    def _record_act(self) -> Tape:
        tape = Tape(self.device)
        state, noise = (tape.upload(torch.from_numpy(x)) for x in (self._state, self._act_noise))
        self._action = torch.zeros_like(noise)
        ActorPass(tape, self.actor.weights, self._network, state, noise, self._action)
        return tape

    def _record_critic_step(self) -> Tape:
        tape, rows, settings = Tape(self.device, self.bf16), self._layout, self._settings
        batch, noise = (tape.upload(torch.from_numpy(x)) for x in (self.batch, self.noise))

        next_input, policy = self._record_sample(tape, batch[rows.next_state], noise)
        q1, q2 = self._record_critics(tape, self.critics.trailing, next_input)
        target = self._target = torch.zeros_like(q1.output)
        tape.add(torch.minimum, q1.output, q2.output, out=target)
        temperature = self._record_temperature(tape)
        tape.add(target[0].addcmul_, temperature, policy.log_prob, value=-1)
        tape.add(torch.addcmul, batch[rows.rewards], batch[rows.discount], target, out=target)

        # Adam ignores the gradient's scale, so losses are sums over the batch, not means.
        self._errors = tape.zeros(len(CRITICS), *target.shape)
        critics = self._record_critics(tape, self.critics.weights, batch[rows.state_action])
        for q, error in zip(critics, self._errors, strict=True):
            tape.add(torch.sub, q.output, target, out=error)
            q.backward(error, self.critics.grads)
        self._record_adam(tape, self.critics, settings.tau)
        return tape

    def _record_actor_step(self) -> Tape:
        tape, rows, settings = Tape(self.device, self.bf16), self._layout, self._settings
        batch, noise = (tape.upload(torch.from_numpy(x)) for x in (self.batch, self.noise))

        critic_input, policy = self._record_sample(tape, batch[rows.state], noise)
        self._log_prob = policy.log_prob
        q1, q2 = self._record_critics(tape, self.critics.weights, critic_input)
        # The gradient of -min(q1, q2) is -1 at the smaller of the two.
        d_q1, d_q2 = tape.zeros(2, *q1.output.shape)
        minus_one = tape.zeros(1).fill_(-1)
        tape.add(torch.gt, q1.output[0], q2.output[0], out=d_q1[0])
        tape.add(d_q1[0].add_, minus_one)
        tape.add(torch.sub, minus_one, d_q1[0], out=d_q2[0])
        d_action = torch.zeros_like(noise)
        if settings.smoothness:
            action = critic_input[rows.action]
            tape.add(torch.sub, action, batch[rows.earlier_action], out=d_action)
            tape.add(d_action.mul_, tape.zeros(1).fill_(settings.smoothness))
        else:
            tape.add(d_action.zero_)
        for q, d_q in ((q1, d_q1), (q2, d_q2)):
            q.backward(d_q, None, {1 + rows.observations: d_action})
        policy.backward(d_action, self._record_temperature(tape), self.actor.grads)

        if settings.learn_alpha:
            d_log_alpha = self.actor.grads["log_alpha"][0]
            wanted = tape.zeros(1).fill_(-settings.target_entropy * rows.joints * len(q1.output.T))
            tape.add(torch.sum, policy.log_prob, 0, True, out=d_log_alpha)
            tape.add(torch.sub, wanted, d_log_alpha, out=d_log_alpha)
        self._record_adam(tape, self.actor, settings.policy_tau)
        return tape

    def _record_sample(self, tape: Tape, state: Tensor, noise: Tensor) -> tuple[Tensor, ActorPass]:
        """Sample actions below a copy of `state`, which together are the critics' input."""
        stacked = tape.zeros(len(state) + len(noise), state.shape[1])
        tape.add(stacked[: len(state)].copy_, state)
        action = stacked[len(state) :]
        return stacked, ActorPass(tape, self.actor.weights, self._network, state, noise, action)

    def _record_critics(self, tape: Tape, matrices: Matrices, inputs: Tensor) -> list[MlpPass]:
        layer_norm, squared = self._settings.layer_norm, self._settings.squared_relu
        return [MlpPass(tape, matrices, q, [inputs], layer_norm, squared) for q in CRITICS]

    def _record_temperature(self, tape: Tape) -> Tensor:
        """alpha / m."""
        temperature = tape.zeros(1)
        tape.add(torch.exp, self._log_alpha, out=temperature)
        tape.add(temperature.div_, tape.zeros(1).fill_(len(self._network.nodes)))
        return temperature

    def _record_adam(self, tape: Tape, net: Parameters, tau: float) -> None:
        tape.add(kernels.adam, net.state, net.count, self._settings.learning_rate, tau)
