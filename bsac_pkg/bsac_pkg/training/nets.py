"""The actor and the critics. A layer is one matrix, whose first column is the bias."""

import math
from collections.abc import Mapping, Sequence
from itertools import count, takewhile
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from bsac_pkg.network import StrategyNetwork
from bsac_pkg.settings import Settings
from bsac_pkg.training.layers import activation, adam, bound_rows, product, squash

Shapes = dict[str, tuple[int, int]]


class Layer(NamedTuple):
    weight: Tensor
    bias: Tensor


Layers = Mapping[str, Layer]


class Parameters:
    """Named matrices in one flat buffer, with their gradients, Adam's state and a trailing copy.

    With `twins`, each is a stack of two.
    """

    def __init__(
        self, shapes: Shapes, rng: np.random.Generator, device: torch.device, twins: bool = False
    ) -> None:
        stack, sizes = (2,) * twins, [math.prod(shape) for shape in shapes.values()]
        self.state = torch.zeros((5, (1 + twins) * sum(sizes)), dtype=torch.float32, device=device)
        self.count = torch.zeros(1, dtype=torch.float64, device=device)
        self.matrices, self.trailing, self.grads = (
            {
                name: part.unflatten(-1, shapes[name])
                for name, part in zip(shapes, row.view(*stack, -1).split(sizes, -1), strict=True)
            }
            for row in self.state[:3]
        )
        for matrix in self.matrices.values():
            bound = 1 / math.sqrt(matrix.shape[-1])
            matrix.copy_(torch.from_numpy(rng.uniform(-bound, bound, matrix.shape)))
        self.state[1] = self.state[0]
        self.learning = _layers(self.matrices, learning=True)
        self.fixed, self.target = _layers(self.matrices), _layers(self.trailing)
        """The same weights with no gradient, and their trailing copy."""

    def descend(self, loss: Tensor, rate: Tensor, tau: float, bounded: Sequence[str] = ()) -> None:
        leaves = [leaf for layer in self.learning.values() for leaf in layer]
        homes = [home for layer in _layers(self.grads).values() for home in layer]
        grads = torch.autograd.grad(loss, leaves, allow_unused=True)
        for home, grad in zip(homes, grads, strict=True):
            if grad is not None:
                home.copy_(grad)
        adam(self.state, self.count, rate, tau)
        for name in bounded:
            bound_rows(self.matrices[name])


def _layers(matrices: Mapping[str, Tensor], learning: bool = False) -> dict[str, Layer]:
    return {
        name: Layer(*(part.data.requires_grad_(learning) for part in (m[..., 1:], m[..., :1])))
        for name, m in matrices.items()
    }


def layer_shapes(prefix: str, inputs: int, widths: Sequence[int]) -> Shapes:
    fan_ins = [inputs, *widths]
    return {f"{prefix}.{i}": (width, 1 + fan_ins[i]) for i, width in enumerate(widths)}


def actor_shapes(network: StrategyNetwork, observations: int, settings: Settings) -> Shapes:
    shapes = layer_shapes("trunk", observations, settings.trunk)
    features = (observations, *settings.trunk)[-1]
    for name in network.order():
        node = network.nodes[name]
        inputs = features + sum(len(network.nodes[parent].joints) for parent in node.parents)
        # A root reads the trunk directly, which makes a one-node network exactly SAC's actor.
        hidden = settings.head if node.parents or not settings.trunk else ()
        shapes |= layer_shapes(f"node.{name}", inputs, (*hidden, 2 * len(node.joints)))
    return shapes


class Nets:
    def __init__(self, network: StrategyNetwork, settings: Settings, bf16: bool) -> None:
        self._network, self._settings, self._bf16 = network, settings, bf16

    def policy(self, layers: Layers, state: Tensor, noise: Tensor) -> tuple[Tensor, Tensor]:
        """a ~ pi(a|s) = prod_i pi_i(a_i | s, a_parents(i)), and log pi(a|s).

        `noise` and the action follow the network's joint order.
        """
        features = self._hidden(_named(layers, "trunk"), state)
        actions: dict[str, Tensor] = {}
        log_probs = []
        for name, span in self._network.spans().items():
            parents = [actions[parent] for parent in self._network.nodes[name].parents]
            *hidden, last = _named(layers, f"node.{name}")
            x = self._hidden(hidden, torch.cat([features, *parents]) if parents else features)
            actions[name], log_prob = squash(torch.addmm(last.bias, last.weight, x), noise[span])
            log_probs.append(log_prob)
        return torch.cat(list(actions.values())), torch.stack(log_probs).sum(0)

    def critics(self, layers: Layers, state: Tensor, action: Tensor, outputs: int = 0) -> Tensor:
        """Q_k(s, a), by critic, output and sample. With `outputs`, only the first so many."""
        *hidden, last = _named(layers, "q")
        x = torch.cat([state, action]).expand(2, -1, -1)
        x = self._hidden(hidden, x, self._settings.layer_norm, self._settings.squared_relu)
        weight, bias = (part[:, :outputs] for part in last) if outputs else last
        return weight @ x + bias

    def _hidden(
        self, layers: Sequence[Layer], x: Tensor, layer_norm: bool = False, squared: bool = False
    ) -> Tensor:
        for weight, bias in layers:
            x = activation(product(weight, x, self._bf16), bias, layer_norm, squared)
        return x


def _named(layers: Layers, prefix: str) -> list[Layer]:
    return [layers[n] for n in takewhile(layers.__contains__, (f"{prefix}.{i}" for i in count()))]
