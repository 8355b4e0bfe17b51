"""Copies of a task that step together, as a Gymnasium vector environment."""

import multiprocessing
import signal
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import NamedTuple

import numpy as np
from gymnasium.vector import AsyncVectorEnv, AutoresetMode, SyncVectorEnv, VectorEnv

from bsac_pkg.errors import InputError
from bsac_pkg.interface import Interface
from bsac_pkg.storage import Array
from bsac_pkg.training.tasks import Env, Vector, make_env


class Step(NamedTuple):
    copy: int
    observation: Array
    reward: float
    following: Array
    terminated: bool
    truncated: bool
    terms: Sequence[float] = ()


@contextmanager
def copies_of(env: Env | Vector, interface: Interface, count: int) -> Iterator[Vector]:
    """One stays in this process. Several get a process each, and step while the nets learn."""
    if isinstance(env, VectorEnv):
        yield env
    elif count == 1:
        yield SyncVectorEnv([lambda: env], copy=False)
    else:
        envs = AsyncVectorEnv([partial(_copy, interface)] * count, copy=False, context="fork")
        try:
            yield envs
        finally:
            envs.close(terminate=True)


def _copy(interface: Interface) -> Env:
    if multiprocessing.current_process().daemon:  # Ctrl-C is for the trainer to answer.
        signal.signal(signal.SIGINT, signal.SIG_IGN)
    return make_env(interface.task, interface.task_kwargs)


class Workers:
    def __init__(self, envs: Vector, terms: Sequence[str], seed: int) -> None:
        self._envs, self._terms = envs, terms
        self._mode = envs.metadata.get("autoreset_mode", AutoresetMode.NEXT_STEP)
        if self._mode == AutoresetMode.DISABLED:
            raise InputError("the vector environment must reset its copies by itself")
        self.observations = np.array(envs.reset(seed=seed)[0], np.float32)
        self._resetting = [False] * envs.num_envs

    def send(self, actions: Array) -> None:
        if isinstance(self._envs, AsyncVectorEnv):
            self._envs.step_async(actions)
        self._actions = actions

    def receive(self) -> Iterator[Step]:
        envs, before = self._envs, self.observations
        after, rewards, terminated, truncated, info = (
            envs.step_wait() if isinstance(envs, AsyncVectorEnv) else envs.step(self._actions)
        )
        self.observations = np.array(after, np.float32)
        for copy, resetting in enumerate(self._resetting):
            following, facts = self.observations[copy], info
            ends = bool(terminated[copy]), bool(truncated[copy])
            if self._mode == AutoresetMode.NEXT_STEP:  # That step will ignore its action.
                self._resetting[copy] = any(ends)
            elif any(ends):
                following, facts = info["final_obs"][copy].astype(np.float32), info["final_info"]
            if not resetting:
                terms = [facts[name][copy] for name in self._terms]
                yield Step(copy, before[copy], float(rewards[copy]), following, *ends, terms)
