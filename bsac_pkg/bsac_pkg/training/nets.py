"""The actor and the critics as passes on a tape, forwards and backwards.

Activations are [feature, sample] and start with a row of ones, so a layer is one matrix whose
first column is the bias, and each node's joints are a block of whole rows.
"""

import math
from collections.abc import Mapping, Sequence
from itertools import count, takewhile
from typing import Any

import numpy as np
import torch
from torch import Tensor

from bsac_pkg.network import StrategyNetwork
from bsac_pkg.settings import Settings
from bsac_pkg.training import kernels
from bsac_pkg.training.tape import Tape

Shapes = dict[str, tuple[int, int]]
Matrices = Mapping[str, Tensor]


class Parameters:
    """Named matrices in one flat buffer, with their gradients, Adam's state and a trailing copy."""

    def __init__(self, shapes: Shapes, rng: np.random.Generator, device: torch.device) -> None:
        sizes = [rows * columns for rows, columns in shapes.values()]
        self.state = torch.zeros((5, sum(sizes)), dtype=torch.float32, device=device)
        self.count = torch.zeros(1, dtype=torch.float64, device=device)
        self.weights, self.trailing, self.grads = (
            {
                name: part.view(shapes[name])
                for name, part in zip(shapes, row.split(sizes), strict=True)
            }
            for row in self.state[:3]
        )
        for name, shape in shapes.items():
            bound = 1 / math.sqrt(shape[1])
            self.weights[name].copy_(torch.from_numpy(rng.uniform(-bound, bound, shape)))
            self.trailing[name].copy_(self.weights[name])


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


def _layers(matrices: Matrices, prefix: str) -> list[Tensor]:
    names = takewhile(matrices.__contains__, (f"{prefix}.{i}" for i in count()))
    return [matrices[name] for name in names]


class MlpPass:
    """Records a ReLU net's forward pass. Its input is `blocks`, as if stacked."""

    def __init__(
        self,
        tape: Tape,
        matrices: Matrices,
        prefix: str,
        blocks: Sequence[Tensor],
        layer_norm: bool = False,
        squared: bool = False,
        linear_output: bool = True,
    ) -> None:
        self._tape, self._prefix = tape, prefix
        self._weights = _layers(matrices, prefix)
        self._inputs: list[Sequence[Tensor]] = []
        self._activations_backward: dict[int, tuple[Any, ...]] = {}
        samples = blocks[0].shape[1]
        self.output = blocks[0]
        for depth, weight in enumerate(self._weights):
            self._inputs.append(blocks)
            if linear_output and weight is self._weights[-1]:
                self.output = tape.zeros(len(weight), samples)
                self._linear(weight, blocks, self.output)
                break
            self.output = tape.zeros(1 + len(weight), samples).fill_(1)
            y = self.output[1:]
            if layer_norm:
                x, inverse_std = torch.zeros_like(y), tape.zeros(samples)
                self._linear(weight, blocks, x)
                tape.add(kernels.norm_relu, x, inverse_std, y, squared)
                backward = (kernels.norm_relu_backward, x, inverse_std, squared)
                self._activations_backward[depth] = backward
            else:
                self._linear(weight, blocks, y)
                tape.add(kernels.relu, y)
                self._activations_backward[depth] = (kernels.relu_backward, y)
            blocks = [self.output]

    def backward(
        self, d_output: Tensor, grads: Matrices | None, d_inputs: Mapping[int, Tensor] | None = None
    ) -> None:
        """Record the backward pass, which uses up `d_output`.

        Weight gradients go to `grads`, if given. `d_inputs` maps a row of the stacked input to
        a tensor, to which the gradient of the rows from there on is added.
        """
        tape, d = self._tape, d_output
        for depth, weight in reversed(list(enumerate(self._weights))):
            if depth in self._activations_backward:
                operation, *saved = self._activations_backward[depth]
                tape.add(operation, d, *saved)
            if grads is not None:
                blocks = self._inputs[depth]
                parts = grads[f"{self._prefix}.{depth}"].split([len(x) for x in blocks], dim=1)
                for x, part in zip(blocks, parts, strict=True):
                    tape.matmul(d, x.T, part)
            if depth > 0:
                d_below = tape.zeros(weight.shape[1] - 1, d.shape[1])
                tape.matmul(weight[:, 1:].T, d, d_below)
                d = d_below
            else:
                for row, d_input in (d_inputs or {}).items():
                    tape.matmul(weight[:, row : row + len(d_input)].T, d, d_input, accumulate=True)

    def _linear(self, weight: Tensor, blocks: Sequence[Tensor], out: Tensor) -> None:
        parts = weight.split([len(x) for x in blocks], dim=1)
        for i, (part, x) in enumerate(zip(parts, blocks, strict=True)):
            self._tape.matmul(part, x, out, accumulate=i > 0)


class ActorPass:
    """Records sampling from pi(a|s) = prod_i pi_i(a_i | s, a_parents(i)) into `action`.

    `state` is a row of ones above the observations. `noise` and `action` follow the network's
    joint order.
    """

    def __init__(
        self,
        tape: Tape,
        matrices: Matrices,
        network: StrategyNetwork,
        state: Tensor,
        noise: Tensor,
        action: Tensor,
    ) -> None:
        self._tape, self._action = tape, action
        self.log_prob = tape.zeros(state.shape[1])
        tape.add(self.log_prob.zero_)
        self._trunk = MlpPass(tape, matrices, "trunk", [state], linear_output=False)
        self._has_trunk = self._trunk.output is not state
        self._nodes: list[tuple[MlpPass, slice, list[slice]]] = []
        spans = network.spans()
        for name, span in spans.items():
            parents = [spans[parent] for parent in network.nodes[name].parents]
            blocks = [self._trunk.output, *(action[parent] for parent in parents)]
            head = MlpPass(tape, matrices, f"node.{name}", blocks)
            tape.add(kernels.squash, head.output, noise[span], action[span], self.log_prob)
            self._nodes.append((head, span, parents))

    def backward(self, d_action: Tensor, d_log_prob: Tensor, grads: Matrices) -> None:
        """Record the backward pass. Children go first, and add to their parents' `d_action`."""
        tape, features = self._tape, self._trunk.output
        d_features = torch.zeros_like(features[1:])
        tape.add(d_features.zero_)
        for head, span, parents in reversed(self._nodes):
            tape.add(
                kernels.squash_backward, head.output, self._action[span], d_action[span], d_log_prob
            )
            d_inputs = {1: d_features} if self._has_trunk else {}
            row = len(features)
            for parent in parents:
                d_inputs[row] = d_action[parent]
                row += parent.stop - parent.start
            head.backward(head.output, grads, d_inputs)
        self._trunk.backward(d_features, grads)
