"""Many hunts at once as arrays, in the compiled world. Each action passes the safety filter."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from gymnasium.spaces import Box, Discrete
from gymnasium.utils import EzPickle
from numpy.typing import ArrayLike, NDArray

from packhunt.core.errors import InputError
from packhunt.env.shared import END_REWARDS, PROGRESS_REWARD, global_state, loaded_hunt, state_space
from packhunt.hunt.features import TACTICS, one_hot

if TYPE_CHECKING:
    from packhunt.env.sb3 import SlotsEnv
    from packhunt.env.torchrl import TeamEnv

MAX_WORLDS = 1_000_000
Array = NDArray[np.float32]
Flags = NDArray[np.bool_]


class BatchEnv(EzPickle):
    """Arrays are shaped (worlds, agents, ...). A world whose hunt has ended begins another."""

    def __init__(
        self,
        scenario: str | Path = "house",
        worlds: int = 1,
        changes: Mapping[str, Any] | None = None,
        lidar: bool = False,
        prey_as_agent: bool = False,
        tactics: bool = False,
    ) -> None:
        from packhunt.sim.batch.worlds import Batch  # Only now is it compiled.

        super().__init__(scenario, worlds, changes, lidar, prey_as_agent, tactics)
        if not 1 <= worlds <= MAX_WORLDS:
            raise InputError(f"worlds: use 1 to {MAX_WORLDS:,}")
        loaded = loaded_hunt(scenario, changes)
        try:
            self._batch = Batch(loaded, worlds, lidar, prey_as_agent, tactics)
        except ValueError as error:
            raise InputError(f"{scenario}: {error}") from None
        self.worlds, self._tactics, self._limit_s = worlds, tactics, loaded.limit_s
        self.agents = [robot.name for robot in loaded.predators + loaded.prey * prey_as_agent]
        self._rows = np.roll(np.arange(len(loaded.robots)), -1)[: len(self.agents)]
        self._prizes = np.array([END_REWARDS[outcome] for outcome in self._batch.OUTCOMES])
        self.state_space = state_space(len(loaded.robots))
        self.observation_space = Box(-np.inf, np.inf, self._observe().shape[2:])
        self.action_space = Discrete(len(TACTICS)) if tactics else Box(-1.0, 1.0, (2,))
        """These two are one agent's."""
        self._started = False

    def reset(self, seed: int | None = None) -> tuple[Array, dict[str, Any]]:
        """With a seed, world n starts as hunt n of `packhunt eval` with that seed does."""
        self._batch.reset(int(np.random.default_rng().integers(2**31)) if seed is None else seed)
        self._started = True
        return self._observe(), {}

    def step(self, actions: ArrayLike) -> tuple[Array, Array, Flags, Flags, dict[str, Any]]:
        """Where a hunt ends, the observation is the next one's first; `infos` has its last."""
        batch, given = self._batch, np.asarray(actions)
        if not self._started:
            raise RuntimeError("no hunt is on; call reset")
        if given.shape != (
            shape := (self.worlds, len(self.agents), *(self.action_space.shape or ()))
        ):
            raise ValueError(f"actions are shaped {shape}, not {given.shape}")
        if self._tactics and not np.isin(given, range(len(TACTICS))).all():
            raise ValueError(f"a tactic is a whole number from 0 to {len(TACTICS) - 1}")
        batch.actions[:, self._rows] = given[..., None] if self._tactics else given
        ended = batch.step()
        outcomes, seen = batch.outcomes.copy(), self._observe()
        rewards = PROGRESS_REWARD * batch.gains_m[:, self._rows] + self._prizes[outcomes, None]
        if not self._rows[-1]:
            rewards[:, -1] = -rewards[:, :-1].mean(axis=1)
        infos: dict[str, Any] = {"outcome": batch.WORDS[outcomes], "final_observation": seen}
        if ended:
            infos |= {"final_state": self.state(), "hunt_s": batch.times_s}
            batch.restart(np.flatnonzero(outcomes))
            seen = self._observe()
        each = outcomes.repeat(len(self.agents)).reshape(rewards.shape)
        timed_out = each == batch.OUTCOMES.index("timeout")
        return seen, rewards.astype(np.float32), (each > 0) ^ timed_out, timed_out, infos

    def state(self) -> Array:
        """For each world: the prey and then each predator, and the share of its time that is up."""
        bodies = self._batch.bodies
        columns = (bodies[name] for name in ("x_m", "y_m", "yaw_rad", "speed_mps"))
        return global_state(columns, self._batch.times_s / self._limit_s)

    def for_sb3(self) -> "SlotsEnv":
        from packhunt.env.sb3 import SlotsEnv

        return SlotsEnv(self)

    def for_torchrl(self) -> "TeamEnv":
        from packhunt.env.torchrl import TeamEnv

        return TeamEnv(self)

    def _observe(self) -> Array:
        seen = self._batch.observations.take(self._rows, axis=1)
        return one_hot(seen[..., 0]).astype(np.float32) if self._tactics else seen
