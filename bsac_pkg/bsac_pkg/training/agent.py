"""The BSAC update (Yang and Parasuraman, arXiv 2303.04193), in SAC's form without a value net.

`_learn_critics` and `_learn_actor` are all of it, on every device. Each runs once, under autograd,
and is then replayed from a tape.
"""

import math

import numpy as np
import torch
from torch import Tensor

from bsac_pkg.errors import InputError
from bsac_pkg.network import StrategyNetwork
from bsac_pkg.settings import Settings
from bsac_pkg.storage import Array
from bsac_pkg.training.nets import Nets, Parameters, actor_shapes, layer_shapes
from bsac_pkg.training.replay import Layout
from bsac_pkg.training.tape import Tape

# Below so many multiplications in a layer, launching kernels takes a GPU longer than a CPU needs.
LEAST_GPU_PRODUCT = 256**3


class Agent:
    """Actions are in [-1, 1], in the network's joint order. Matrices are [feature, sample]."""

    def __init__(
        self, network: StrategyNetwork, layout: Layout, settings: Settings, rng: np.random.Generator
    ) -> None:
        self._network, self._rows, self._settings, self._rng = network, layout, settings, rng
        device = self.device = choose_device(settings)
        self._nets = Nets(network, settings, choose_bf16(settings, device))

        shapes = actor_shapes(network, layout.observations, settings) | {"log_alpha": (1, 1)}
        self.actor = Parameters(shapes, rng, device)
        self.actor.matrices["log_alpha"].fill_(math.log(settings.alpha))
        widths = (*settings.critic, 1 + layout.terms + layout.changes)
        shapes = layer_shapes("q", layout.observations + layout.joints, widths)
        self.critics = Parameters(shapes, rng, device, twins=True)
        self._bounded = list(shapes)[:-1] * settings.bounded_weights

        self.batch = _Input(layout.size, settings.batch_size, device)
        self.noise = _Input(layout.joints, settings.batch_size, device)
        self._state = _Input(layout.observations, settings.envs, device)
        self._act_noise = _Input(layout.joints, settings.envs, device)
        self._rate, self._target_entropy = torch.zeros(2, 1, device=device)
        self.retune(settings)
        self._seen = dict.fromkeys(("errors", "target", "log_pi"), torch.zeros(1, device=device))
        self._act = Tape(self._choose, device)
        self.critic_step = Tape(self._learn_critics, device)
        self.actor_step = Tape(self._learn_actor, device)

    def _learn_critics(self) -> None:
        nets, rows, batch, settings = self._nets, self._rows, self.batch.tensor, self._settings
        s, a, s_next = batch[rows.observation], batch[rows.action], batch[rows.next_observation]

        # a' ~ pi(.|s')
        a_next, log_pi = nets.policy(self.actor.fixed, s_next, self.noise.tensor)
        # V(s') = min_k Q'_k(s', a') - alpha / m * log pi(a'|s')
        value = nets.critics(self.critics.target, s_next, a_next, 1 + rows.terms).amin(0)
        value[0].sub_(self._temperature() * log_pi)
        # y = r + discount * V(s'), where r sums n steps, and the discount is 0 after a fall
        y = batch[rows.rewards] + batch[rows.discount] * value
        # Each critic minimises (Q_k(s, a) - y)^2 / 2, and Q'_k then moves tau of the way to it.
        # Its other outputs learn the returns of the reward's terms, and how the state changes. The
        # actor never sees those: they teach the hidden layers what each joint does.
        q = nets.critics(self.critics.learning, s, a)
        errors = q - torch.cat([y, batch[rows.change]])
        self.critics.descend(errors.square().sum() / 2, self._rate, settings.tau, self._bounded)
        self._seen |= {"errors": errors.detach()[:, 0], "target": y[0]}

    def _learn_actor(self) -> None:
        nets, rows, batch, settings = self._nets, self._rows, self.batch.tensor, self._settings
        s = batch[rows.observation]

        # a ~ pi(.|s), so that the gradient passes through children into their parents
        a, log_pi = nets.policy(self.actor.learning, s, self.noise.tensor)
        # The actor minimises alpha / m * log pi(a|s) - min_k Q_k(s, a).
        q = nets.critics(self.critics.fixed, s, a, 1)
        loss = (self._temperature() * log_pi - q.amin(0)).sum()
        if settings.smoothness:
            loss += settings.smoothness / 2 * (a - batch[rows.earlier_action]).square().sum()
        if settings.learn_alpha:  # It minimises -log alpha * (log pi(a|s) + target entropy).
            excess = log_pi.detach() + self._target_entropy
            loss -= (self.actor.learning["log_alpha"].bias * excess).sum()
        self.actor.descend(loss, self._rate, settings.policy_tau)
        self._seen["log_pi"] = log_pi.detach()

    def _temperature(self) -> Tensor:
        """alpha / m, with m nodes: the paper takes the mean of their entropies."""
        return self.actor.matrices["log_alpha"][0].exp() / len(self._network.nodes)

    def _choose(self) -> None:
        self._action, _ = self._nets.policy(
            self.actor.fixed, self._state.tensor, self._act_noise.tensor
        )

    def retune(self, settings: Settings) -> None:
        """Take up the settings that anneal."""
        self._rate.fill_(settings.learning_rate)
        self._target_entropy.fill_(settings.target_entropy * self._rows.joints)

    def act(self, observations: Array, noise: Array) -> Array:
        """An action for each row of normalised observations."""
        for given, home in ((observations, self._state), (noise, self._act_noise)):
            home.array[:] = given.T
            home.upload()
        self._act()
        return self._action.numpy(force=True).T.copy()

    def update(self, with_actor: bool) -> None:
        """Learn from the transitions in `batch`."""
        self.batch.upload()
        for step in (self.critic_step, self.actor_step)[: 1 + with_actor]:
            self._rng.standard_normal(dtype=np.float32, out=self.noise.array)
            self.noise.upload()
            step()

    def metrics(self) -> dict[str, float]:
        return {
            "critic_loss": float(self._seen["errors"].square().mean()),
            "target_value": float(self._seen["target"].mean()),
            "entropy_per_joint": -float(self._seen["log_pi"].mean()) / self._rows.joints,
            "alpha": float(self.actor.matrices["log_alpha"].exp()),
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


class _Input:
    """An array that numpy fills, and its tensor on the device. On a CPU they are one."""

    def __init__(self, rows: int, columns: int, device: torch.device) -> None:
        self._host = torch.zeros((rows, columns), dtype=torch.float32)
        self.array, self.tensor = self._host.numpy(), self._host.to(device)

    def upload(self) -> None:
        if self.tensor is not self._host:
            self.tensor.copy_(self._host)


def choose_device(settings: Settings) -> torch.device:
    small = settings.batch_size * max(settings.critic, default=0) ** 2 < LEAST_GPU_PRODUCT
    if settings.device == "cpu" or (settings.device == "auto" and small):
        return torch.device("cpu")
    if settings.device == "cuda" and not torch.cuda.is_available():
        raise InputError("setting device: torch finds no CUDA device; use auto or cpu")
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def choose_bf16(settings: Settings, device: torch.device) -> bool:
    if settings.precision != "auto":
        return settings.precision == "bf16"
    # torch emulates bf16 on other CPUs, many times slower than fp32.
    return device.type == "cpu" and bool(torch.cpu.get_capabilities().get("avx512_bf16"))
