"""A trained policy, run with numpy alone."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from pydantic import BaseModel

from bsac_pkg import storage
from bsac_pkg.errors import InputError, NonFiniteError
from bsac_pkg.interface import Interface
from bsac_pkg.network import StrategyNetwork
from bsac_pkg.settings import PLAIN, Settings
from bsac_pkg.storage import Array

KIND = "BSAC policy"
# No reading is taken as larger than this, which keeps float32 sums from overflowing.
_HUGE = 1e15
# As an array, which numpy takes in less time than a Python number.
_ZERO = np.zeros((), np.float32)

Layers = list[tuple[Array, Array]]
"""Weights, by input and output, and biases."""


class Origin(BaseModel):
    """How a policy was trained, which is enough to train it again."""

    seed: int
    steps: int
    settings: Settings


def upgrade_origin(header: dict[str, Any], arrays: dict[str, Array]) -> None:
    """Version 1 trained without what it had no setting for."""
    header["origin"]["settings"] |= PLAIN


class _Header(BaseModel):
    interface: Interface
    network: StrategyNetwork
    origin: Origin


class Policy:
    """Maps an observation to the most likely action, node by node. It keeps no state.

    `arrays` holds `observation.mean`, `observation.scale`, and a matrix for each layer, named
    `trunk.<depth>` or `node.<name>.<depth>`, whose first column is the bias.
    """

    def __init__(
        self,
        interface: Interface,
        network: StrategyNetwork,
        origin: Origin,
        arrays: Mapping[str, Array],
    ) -> None:
        self.interface = interface
        self.network = network
        self.origin = origin
        self.arrays = {name: np.array(array, np.float32) for name, array in arrays.items()}
        network.check_joints(interface.joint_names)
        for name, array in self.arrays.items():
            if not np.isfinite(array).all():
                raise NonFiniteError(f"the policy's {name} holds a NaN or an infinity")

        self.mean, self.scale = self.arrays["observation.mean"], self.arrays["observation.scale"]
        self.clip = np.array([signal.clip or _HUGE for signal in interface.observations])
        self._minus_clip = -self.clip
        self.trunk, order = self._layers("trunk"), network.order()
        self.nodes = [
            (self._layers(f"node.{name}"), list(map(order.index, network.nodes[name].parents)))
            for name in order
        ]
        """Parents first, each with its layers and the places of its parents."""
        self.to_action = ActionMap(interface, network)

    @classmethod
    def load(cls, path_or_name: str | Path) -> "Policy":
        """Read a policy file, or the shipped "hopper", "walker", "humanoid" or "quad"."""
        path = storage.locate(path_or_name, "policies", ".safetensors")
        header, arrays = storage.read(path, KIND, _Header, upgrade_origin)
        try:
            policy = cls(header.interface, header.network, header.origin, arrays)
            # A file whose layers do not fit must fail now, not in a control loop.
            policy.act(np.zeros(len(header.interface.observations)))
        except (LookupError, ValueError, NonFiniteError) as error:
            raise InputError(f"{path}: damaged policy: {error}") from None
        return policy

    def save(self, path: str | Path) -> None:
        header = _Header(interface=self.interface, network=self.network, origin=self.origin)
        storage.write(Path(path), KIND, header, self.arrays)

    def act(self, observation: ArrayLike) -> Array:
        """The action, in the order of `interface.joints` and within their `action_limits`.

        `observation` follows `interface.observations`, or is the task's stock observation. Given
        a row for each of several robots, it returns a row for each.
        """
        features = self._features(np.asarray(observation, np.float64))
        chosen: list[Array] = []
        for layers, parents in self.nodes:
            inputs = [features, *(chosen[parent] for parent in parents)]
            x, (weight, bias) = np.concatenate(inputs, -1) if parents else features, layers[-1]
            chosen.append(np.tanh(_hidden(layers[:-1], x).dot(weight) + bias))
        return self.to_action(np.concatenate(chosen, -1))

    def _features(self, observation: Array) -> Array:
        size, stock_size = len(self.mean), self.interface.stock_observation_size
        if observation.ndim not in (1, 2) or observation.shape[-1] not in (size, stock_size):
            expected = " or ".join(map(str, sorted({size, stock_size})))
            raise InputError(
                f"a policy for {self.interface.task} takes {expected} values in a row, "
                f"not an array of shape {observation.shape}"
            )
        observation = observation[..., :size]
        if not np.isfinite(observation).all():
            name = self.interface.observation_names[np.isfinite(observation).argmin() % size]
            raise NonFiniteError(f"the observation's {name} is not finite")
        clipped = np.minimum(np.maximum(observation, self._minus_clip), self.clip)
        return _hidden(self.trunk, (clipped.astype(np.float32) - self.mean) * self.scale)

    def _layers(self, prefix: str) -> Layers:
        layers: Layers = []
        while (matrix := self.arrays.get(f"{prefix}.{len(layers)}")) is not None:
            layers.append((matrix[:, 1:].T.copy(), matrix[:, 0].copy()))
        return layers


class ActionMap:
    """Turns what the nodes chose, in [-1, 1] and in their order, into the task's action."""

    def __init__(self, interface: Interface, network: StrategyNetwork) -> None:
        chosen = network.joint_order()
        self.order = np.array([chosen.index(name) for name in interface.joint_names])
        limits = np.array([joint.action_limits for joint in interface.joints], np.float32)
        self.low, self.high = limits.T.copy()
        self.half_range = (self.high - self.low) / 2

    def __call__(self, chosen: Array) -> Array:
        # Rounding must not overstep the limit.
        return np.minimum(self.low + (chosen.take(self.order, -1) + 1) * self.half_range, self.high)


def _hidden(layers: Layers, x: Array) -> Array:
    for weight, bias in layers:
        x = np.maximum(x.dot(weight) + bias, _ZERO)
    return x
