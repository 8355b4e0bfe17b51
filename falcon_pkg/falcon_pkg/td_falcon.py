"""TD-FALCON: Q-learning whose memory is a fusion ART over state, action and value.

From Xiao and Tan, "Cooperative Cognitive Agents and Reinforcement Learning in Pursuit Game".
The action is one-hot and the value is (Q, 1 - Q). `Settings` names our departures.
"""

import math
from collections.abc import Iterator, Sequence

import numpy as np
from numba import njit
from numpy.typing import ArrayLike, NDArray

from falcon_pkg.art import (
    NO_CODE,
    RHO,
    SIZE,
    Channel,
    Floats,
    FusionART,
    check_unit_range,
    imprint,
    search,
)
from falcon_pkg.settings import PRESETS, Settings

PAPER_VIGILANCE = 0.9
STATE, ACTION, VALUE = range(3)
UNKNOWN = 0.5
"""The value of an action that has not been tried."""
Step = tuple[ArrayLike, int, float]
"""A state, the action taken, and the reward."""


@njit(cache=True)
def _queries(channels: Floats, state: Floats) -> Floats:
    """One input per action, with all ones for the value that is asked for."""
    check_unit_range(state)
    size, actions = int(channels[STATE, SIZE]), int(channels[ACTION, SIZE])
    queries = np.zeros((actions, size + actions + 2))
    for action in range(actions):
        for i in range(size):  # Entries past the state's own are its complement.
            queries[action, i] = state[i] if i < len(state) else 1.0 - state[i - len(state)]
        queries[action, size + action] = 1.0
        queries[action, -2] = queries[action, -1] = 1.0
    return queries


@njit(cache=True)
def _recall(store: Floats, count: int, channels: Floats, queries: Floats) -> NDArray[np.int64]:
    asking = channels.copy()
    asking[VALUE, RHO] = 0.0  # No committed value can match all ones.
    return search(store, count, asking, queries)


@njit(cache=True)
def _read(store: Floats, code: int) -> float:
    """Q as w0 / (w0 + w1). An uncommitted code reads 0.5; w0 alone would freeze it at 1."""
    if code == NO_CODE:
        return UNKNOWN
    w0, w1 = store[-5, code], store[-4, code]  # The last three rows are the channels' sums.
    return w0 / (w0 + w1)


@njit(cache=True)
def _values(store: Floats, count: int, channels: Floats, state: Floats) -> Floats:
    codes = _recall(store, count, channels, _queries(channels, state))
    values = np.empty(len(codes))
    for action in range(len(codes)):
        values[action] = _read(store, codes[action])
    return values


@njit(cache=True)
def _update(
    store: Floats,
    count: int,
    channels: Floats,
    state: Floats,
    action: int,
    target: float,
    learning_rate: float,
) -> tuple[int, float]:
    x = _queries(channels, state)[action : action + 1]
    code = _recall(store, count, channels, x)[0]
    q = _read(store, code)
    q += learning_rate * (target - q) * (1.0 - q)  # The bounded Q rule.
    q = min(max(q, 0.0), 1.0)
    x[0, -2], x[0, -1] = q, 1.0 - q
    if channels[VALUE, RHO] > 0.0:
        code = search(store, count, channels, x)[0]
    return imprint(store, count, channels, x[0], code), q


@njit(cache=True)
def _widen(
    store: Floats, count: int, channels: Floats, state: Floats, action: int, fresh: float
) -> int:
    """Have the action's code cover the state, and keep its value. A new code's is `fresh`."""
    x = _queries(channels, state)[action : action + 1]
    code = _recall(store, count, channels, x)[0]
    q = fresh if code == NO_CODE else _read(store, code)
    x[0, -2], x[0, -1] = q, 1.0 - q
    return imprint(store, count, channels, x[0], code)


class TDFalcon:
    """Learns a task with a state vector in [0, 1], rewards in [0, 1] and discrete actions.

    Values are bounded by 1, so scale rewards by `1 - discount` where they come at every step.
    `complement_code` appends `1 - state`, which real-valued states need. One-hot states are
    quicker without it.
    """

    def __init__(
        self,
        state_size: int,
        actions: int,
        settings: Settings = PRESETS["default"],
        *,
        complement_code: bool = True,
        seed: int | np.random.Generator | None = None,
    ) -> None:
        if state_size < 1 or actions < 1:
            raise ValueError("state_size and actions must be at least 1")
        self.state_size, self.actions, self.settings = state_size, actions, settings
        self._rng = np.random.default_rng(seed)
        vigilance = settings.vigilance
        if vigilance is None:
            vigilance = max(PAPER_VIGILANCE, 1 - 0.5 / state_size)
        if settings.literal_value:
            value = Channel(2, gamma=1 / 3, rho=PAPER_VIGILANCE)
        else:
            value = Channel(2, gamma=0.0, rho=0.0, averaged=True)
        gamma = (1 - value.gamma) / 2
        state = Channel(state_size * (2 if complement_code else 1), gamma, vigilance)
        self.memory = FusionART([state, Channel(actions, gamma, PAPER_VIGILANCE), value])

    def values(self, state: ArrayLike, vigilance: float | None = None) -> Floats:
        """Q for every action; 0.5 where no code resonates. At a vigilance of 0, the likest does."""
        memory, channels = self.memory, self.memory.channels
        if vigilance is not None:
            channels = channels.copy()
            channels[STATE, RHO] = vigilance
        return _values(memory.store, memory.count, channels, self._vector(state))

    def act(
        self, state: ArrayLike, exploration: float = 0.0, allowed: Sequence[int] | None = None
    ) -> int:
        """The best allowed action, the first among equals; with chance `exploration`, any."""
        values = self.values(state).tolist()
        choices = range(self.actions) if allowed is None else allowed
        if exploration and self._rng.random() < exploration:
            return choices[int(self._rng.random() * len(choices))]
        return max(choices, key=values.__getitem__)

    def learn(
        self, state: ArrayLike, action: int, reward: float, next_state: ArrayLike | None
    ) -> None:
        """Learn one step. `next_state` is None where the task ended; a time-out is no end."""
        self._check(action, reward)
        future = 0.0 if next_state is None else max(self.values(next_state).tolist())
        self.teach(state, action, reward + self.settings.discount * future)

    def learn_episode(self, steps: Sequence[Step], end_value: float) -> None:
        """Learn each step's lambda-return, from the last. `end_value` is what the end is worth.

        A rare reward may lie outside [0, 1]. Values are kept within it.
        """
        for _, action, reward in steps:
            self._check(action, reward, bounded=False)
        discount, trace, future = self.settings.discount, self.settings.trace or 0.0, end_value
        for state, action, reward in reversed(steps):
            target = reward + discount * future
            future = (1 - trace) * self.teach(state, action, target) + trace * target

    def codes(self) -> Iterator[tuple[Floats, Floats, int, float]]:
        """For each: the least and the greatest state that it covers, its action, and its value."""
        size = self.state_size
        for weights in sorted(self.memory.weights, key=lambda w: (-w[:size]).tolist()):
            state, action, (w0, w1) = np.split(weights, [-2 - self.actions, -2])
            high = 1 - state[size:] if len(state) > size else state
            yield state[:size], high, int(action.argmax()), float(w0 / (w0 + w1))

    def restore(self, weights: Floats) -> None:
        """Take in the codes that another learner's `memory.weights` gave."""
        for code in weights:
            if not np.sum(code[-2:]) > 0:
                raise ValueError("a code has no value")
            self.memory.commit(code)

    def _check(self, action: int, reward: float, bounded: bool = True) -> None:
        if not 0 <= action < self.actions:
            raise ValueError(f"action must lie in 0..{self.actions - 1}, not {action}")
        if not (0 <= reward <= 1 if bounded else math.isfinite(reward)):
            raise ValueError(f"reward must lie in [0, 1], not {reward}; scale it first")

    def teach(
        self, state: ArrayLike, action: int, target: float, rate: float | None = None
    ) -> float:
        """Move a value towards a target, by default at the settings' rate. Returns the new one."""
        self._check(action, target, bounded=False)
        memory, vector = self.memory, self._vector(state)
        rate = self.settings.learning_rate if rate is None else rate
        for other in range(self.actions if self.settings.aligned else 0):
            fresh = min(max(target, 0.0), 1.0)
            memory.note_learned(
                _widen(memory.store, memory.count, memory.channels, vector, other, fresh)
            )
        code, q = _update(memory.store, memory.count, memory.channels, vector, action, target, rate)
        memory.note_learned(code)
        return q

    def _vector(self, state: ArrayLike) -> Floats:
        vector = np.ascontiguousarray(state, dtype=np.float64)
        if vector.shape != (self.state_size,):
            raise ValueError(f"expected a state of {self.state_size} values, not {vector.shape}")
        return vector
