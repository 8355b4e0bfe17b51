"""The replay buffer: n-step transitions, and the running statistics that normalise them."""

from collections import deque
from collections.abc import Mapping, Sequence

import numpy as np
from numba import njit

from bsac_pkg.errors import InputError
from bsac_pkg.settings import Settings
from bsac_pkg.storage import Array
from bsac_pkg.training.workers import Step

MAX_BYTES = 16 * 2**30
_RESCALE_EVERY = 100
_VARIANCE_FLOOR = 1e-6
_FIRST_HORIZON_STEPS = 10


class Layout:
    """Where each part of a transition lies. The last two are empty unless they are asked for."""

    def __init__(
        self,
        observations: int,
        joints: int,
        terms: int = 0,
        earlier_action: bool = False,
        change: bool = False,
    ) -> None:
        self.observations, self.joints, self.terms = observations, joints, terms
        self.changes, self.size = observations * change, 0
        self.observation, self.action = self._next(observations), self._next(joints)
        self.next_observation = self._next(observations)
        self.rewards = self._next(1 + terms)
        """The reward, then those of its terms that the critics also learn."""
        self.reward, self.discount = self.rewards.start, self._next(1).start
        self.earlier_action = self._next(joints * earlier_action)
        self.change = self._next(self.changes)
        """Of the observation, over the first step."""

    def _next(self, width: int) -> slice:
        self.size += width
        return slice(self.size - width, self.size)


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
            (layout.change, observations),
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
        assert settings.gamma is not None and settings.n_step
        self._gamma, self._n_step = settings.gamma, settings.n_step
        self._layout, self._settings, self._mirror = layout, settings, mirror
        self._rows = np.zeros((settings.buffer_size, layout.size), np.float32)
        self._added = 0
        # For each copy of the task, the rows that wait for their later rewards.
        self._waiting = [deque[Array]() for _ in range(settings.envs)]
        self._earlier_actions = np.zeros((settings.envs, layout.size))[:, layout.earlier_action]
        # The count, sum and sum of squares of each column.
        self._moments = np.zeros((3, layout.size))
        self._shift = np.zeros(layout.size, np.float32)
        self._scale = np.ones(layout.size, np.float32)
        self._scale_rewards(settings.reward_scale)
        self.observation_mean = self._shift[layout.observation]
        self.observation_scale = self._scale[layout.observation]

    def __len__(self) -> int:
        return min(self._added, len(self._rows))

    def add(self, step: Step, action: Array) -> None:
        layout, waiting, row = self._layout, self._waiting[step.copy], np.zeros_like(self._shift)
        row[layout.observation], row[layout.action] = step.observation, action
        row[layout.earlier_action] = earlier = self._earlier_actions[step.copy]
        if layout.changes:
            row[layout.change] = step.following - step.observation
        row[layout.discount] = 1
        waiting.append(row)
        rewards = np.array([step.reward + self._settings.reward_offset, *step.terms])
        for row in waiting:
            _extend(row, layout.reward, rewards, self._gamma * (not step.terminated))
            row[layout.next_observation] = step.following
        earlier[:] = action[: len(earlier)]
        if step.terminated or step.truncated:
            self.cut(step.copy)
        elif len(waiting) == self._n_step:
            self._store(waiting.popleft())

    def cut(self, copy: int) -> None:
        """Its episode is over. Unless that was by a fall, the value goes on beyond."""
        self._earlier_actions[copy] = 0
        while self._waiting[copy]:
            self._store(self._waiting[copy].popleft())

    def sample(self, rng: np.random.Generator, batch: Array) -> None:
        """Fill the columns of `batch` with normalised transitions."""
        ages = (1 - rng.random(len(batch.T)) ** (1 / self._settings.recency)) * len(self)
        _gather(self._rows[: len(self)], ages, self._added, self._shift, self._scale, batch)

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

    def _store(self, row: Array) -> None:
        self._count(row)
        if self._mirror:
            self._count(self._mirror(row))

    def _count(self, row: Array) -> None:
        self._rows[self._added % len(self._rows)] = row
        self._added += 1
        _accumulate(self._moments, row)
        if self._added % _RESCALE_EVERY == 0:
            if self._settings.normalise:
                self._renormalise()
            if ramp_steps := self._settings.gamma_ramp_steps:
                self._ramp_discount(ramp_steps)

    def _ramp_discount(self, ramp_steps: int) -> None:
        """Shorten the horizon by scaling the stored discounts as they are sampled."""
        settings = self._settings
        steps = self._added // 2 if self._mirror else self._added
        share = max(steps - (settings.random_steps or 0), 0) / ramp_steps
        full = 1 / (1 - self._gamma)
        horizon = _FIRST_HORIZON_STEPS + min(share, 1) * (full - _FIRST_HORIZON_STEPS)
        ratio = (1 - 1 / horizon) / self._gamma if horizon < full else 1.0
        self._scale[self._layout.discount] = ratio**self._n_step

    def _renormalise(self) -> None:
        layout, settings = self._layout, self._settings
        mean, square = self._moments[1:] / self._moments[0]
        variance = np.maximum(square - mean**2, 0) + _VARIANCE_FLOOR
        for part in (layout.observation, layout.next_observation):
            self._shift[part] = mean[layout.observation]
            self._scale[part] = variance[layout.observation] ** -0.5
        if settings.change_weight:
            per_change = (square[layout.change] + 1e-12) ** -0.5
            self._scale[layout.change] = settings.change_weight * per_change
        if square[layout.reward] > 0:
            reward_a_step = np.sqrt(square[layout.reward]) / self._n_step
            self._scale_rewards(settings.reward_scale / reward_a_step)

    def _scale_rewards(self, scale: float) -> None:
        self._scale[self._layout.rewards] = scale * self._settings.term_weight
        self._scale[self._layout.reward] = scale


@njit(cache=True)
def _extend(row: Array, first: int, rewards: Array, gamma: float) -> None:
    """By one more step. The discount follows the rewards."""
    discount = first + len(rewards)
    row[first:discount] += row[discount] * rewards
    row[discount] *= gamma


@njit(cache=True)
def _accumulate(moments: Array, row: Array) -> None:
    for i in range(len(row)):
        value = np.float64(row[i])
        moments[0, i] += 1
        moments[1, i] += value
        moments[2, i] += value * value


@njit(cache=True)
def _gather(rows: Array, ages: Array, added: int, shift: Array, scale: Array, out: Array) -> None:
    picks = ((added - 1 - ages.astype(np.int64)) % len(rows)).astype(np.uint64)
    # Column by column, so that the cache misses of different rows overlap.
    for i in range(len(out)):
        for j in range(len(picks)):
            out[i, j] = (rows[picks[j], i] - shift[i]) * scale[i]
