"""The replay buffer: n-step transitions, and the running statistics that normalise them."""

from collections import deque
from collections.abc import Mapping, Sequence

import numpy as np
from numba import njit

from bsac_pkg.errors import InputError
from bsac_pkg.settings import Settings
from bsac_pkg.storage import Array

MAX_BYTES = 16 * 2**30
_RESCALE_EVERY = 100
_VARIANCE_FLOOR = 1e-6
_FIRST_HORIZON_STEPS = 10


class Layout:
    """Where each part of a transition lies. A state is a 1, for the bias, then the observation."""

    def __init__(
        self, observations: int, joints: int, terms: int = 0, earlier_action: bool = False
    ) -> None:
        self.observations, self.joints, self.terms = observations, joints, terms
        self.state = slice(0, 1 + observations)
        self.observation = slice(1, self.state.stop)
        self.action = slice(self.state.stop, self.state.stop + joints)
        self.state_action = slice(0, self.action.stop)
        self.next_state = slice(self.action.stop, self.action.stop + 1 + observations)
        self.next_observation = slice(self.next_state.start + 1, self.next_state.stop)
        self.reward = self.next_state.stop
        self.rewards = slice(self.reward, self.reward + 1 + terms)
        """The reward, then those of its terms that the critics also learn."""
        self.discount = self.rewards.stop
        self.size = self.discount + 1 + joints * earlier_action
        self.earlier_action = slice(self.discount + 1, self.size)
        """The action of the step before. Empty unless it was asked for."""


class Mirror:
    """Turns a transition into its mirror image, which a symmetric robot could have lived as well.

    `twins` gives, by name, the entry that each is copied from and the sign. Others stay.
    """

    def __init__(
        self,
        layout: Layout,
        twins: Mapping[str, tuple[str, float]],
        observations: Sequence[str],
        joints: Sequence[str],
        terms: Sequence[str],
    ) -> None:
        self._sources, self._signs = np.arange(layout.size), np.ones(layout.size, np.float32)
        for part, names in (
            (layout.observation, observations),
            (layout.next_observation, observations),
            (layout.action, joints),
            (layout.earlier_action, joints),
            (slice(layout.reward + 1, layout.rewards.stop), terms),
        ):
            for column, name in zip(range(part.start, part.stop), names, strict=False):
                twin, self._signs[column] = twins.get(name, (name, 1))
                if twin not in names:
                    raise InputError(f"the task mirrors {name} in {twin}, which it does not have")
                self._sources[column] = part.start + names.index(twin)

    def __call__(self, row: Array) -> Array:
        return row[self._sources] * self._signs


class Replay:
    def __init__(self, layout: Layout, settings: Settings, mirror: Mirror | None = None) -> None:
        needed = settings.buffer_size * layout.size * 4
        if needed > MAX_BYTES:
            raise InputError(
                f"setting buffer_size: needs {needed / 2**30:.0f} GiB for this task, and the limit "
                f"is {MAX_BYTES // 2**30} GiB; use at most {MAX_BYTES // (layout.size * 4)}"
            )
        self._layout, self._settings, self._mirror = layout, settings, mirror
        self._rows = np.zeros((settings.buffer_size, layout.size), np.float32)
        self._added = 0
        # Steps that wait for their later rewards: observation, action, reward and its terms.
        self._waiting: deque[tuple[Array, Array, Array]] = deque()
        self._earlier_action = self._rows[0, layout.earlier_action].copy()
        # The count, sum and sum of squares of each column.
        self._moments = np.zeros((3, layout.size))
        self._shift = np.zeros(layout.size, np.float32)
        self._scale = np.ones(layout.size, np.float32)
        self._scale_rewards(settings.reward_scale)
        self.observation_mean = self._shift[layout.observation]
        self.observation_scale = self._scale[layout.observation]

    def __len__(self) -> int:
        return min(self._added, len(self._rows))

    def add(
        self,
        observation: Array,
        action: Array,
        reward: float,
        next_observation: Array,
        terminated: bool,
        truncated: bool,
        terms: Sequence[float] = (),
    ) -> None:
        rewards = np.array([reward + self._settings.reward_offset, *terms])
        self._waiting.append((observation.copy(), action.copy(), rewards))
        keep = 0 if terminated or truncated else self._settings.n_step - 1
        while len(self._waiting) > keep:
            self._store_oldest(next_observation, terminated)
        if terminated or truncated:
            self._earlier_action[:] = 0

    def sample(self, rng: np.random.Generator, batch: Array) -> None:
        """Fill the columns of `batch` with normalised transitions."""
        uniform = rng.random(len(batch.T))
        _gather(self._rows[: len(self)], uniform, self._shift, self._scale, batch)

    def arrays(self) -> dict[str, Array]:
        """All that a checkpoint taken between episodes must hold."""
        return {
            "replay.rows": self._rows[: len(self)],
            "replay.added": np.array([self._added]),
            "replay.moments": self._moments,
            "replay.shift": self._shift,
            "replay.scale": self._scale,
        }

    def restore(self, arrays: dict[str, Array]) -> None:
        self._added = int(arrays["replay.added"][0])
        for name, array in self.arrays().items():
            array[...] = arrays[name]

    def _store_oldest(self, next_observation: Array, terminated: bool) -> None:
        layout, gamma = self._layout, self._settings.gamma
        row = self._rows[self._added % len(self._rows)]
        row[layout.rewards] = sum(gamma**i * step[2] for i, step in enumerate(self._waiting))
        # A time-out is no end of the task, so only termination stops the bootstrap.
        row[layout.discount] = 0.0 if terminated else gamma ** len(self._waiting)
        row[layout.observation], row[layout.action], _ = self._waiting.popleft()
        row[layout.next_observation] = next_observation
        row[layout.earlier_action] = self._earlier_action
        self._earlier_action[:] = row[layout.action][: len(self._earlier_action)]
        row[layout.state.start] = row[layout.next_state.start] = 1
        self._count(row)
        if self._mirror:
            image = self._rows[self._added % len(self._rows)]
            image[:] = self._mirror(row)
            self._count(image)

    def _count(self, row: Array) -> None:
        self._added += 1
        _accumulate(self._moments, row)
        if self._added % _RESCALE_EVERY == 0:
            if self._settings.normalise:
                self._renormalise()
            if self._settings.gamma_ramp_steps:
                self._ramp_discount()

    def _ramp_discount(self) -> None:
        """Shorten the horizon by scaling the stored discounts as they are sampled."""
        settings = self._settings
        steps = self._added // 2 if self._mirror else self._added
        share = max(steps - settings.random_steps, 0) / settings.gamma_ramp_steps
        full = 1 / (1 - settings.gamma)
        horizon = _FIRST_HORIZON_STEPS + min(share, 1) * (full - _FIRST_HORIZON_STEPS)
        ratio = (1 - 1 / horizon) / settings.gamma if horizon < full else 1.0
        self._scale[self._layout.discount] = ratio**settings.n_step

    def _renormalise(self) -> None:
        layout, settings = self._layout, self._settings
        mean, square = self._moments[1:] / self._moments[0]
        variance = np.maximum(square - mean**2, 0) + _VARIANCE_FLOOR
        for part in (layout.observation, layout.next_observation):
            self._shift[part] = mean[layout.observation]
            self._scale[part] = variance[layout.observation] ** -0.5
        if square[layout.reward] > 0:
            reward_a_step = np.sqrt(square[layout.reward]) / settings.n_step
            self._scale_rewards(settings.reward_scale / reward_a_step)

    def _scale_rewards(self, scale: float) -> None:
        self._scale[self._layout.rewards] = scale * self._settings.term_weight
        self._scale[self._layout.reward] = scale


@njit(cache=True)
def _accumulate(moments: Array, row: Array) -> None:
    for i in range(len(row)):
        value = np.float64(row[i])
        moments[0, i] += 1
        moments[1, i] += value
        moments[2, i] += value * value


@njit(cache=True)
def _gather(rows: Array, uniform: Array, shift: Array, scale: Array, out: Array) -> None:
    picks = (uniform * len(rows)).astype(np.uint64)
    # Column by column, so that the cache misses of different rows overlap.
    for i in range(len(out)):
        for j in range(len(picks)):
            out[i, j] = (rows[picks[j], i] - shift[i]) * scale[i]
