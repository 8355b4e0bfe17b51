"""`BatchEnv` for Stable-Baselines3. Each agent of each world is a slot, so all share one policy."""

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray
from stable_baselines3.common.vec_env import VecEnv

if TYPE_CHECKING:
    from packhunt.env.batch import BatchEnv


class SlotsEnv(VecEnv):
    def __init__(self, batch: "BatchEnv") -> None:
        self.batch, self.render_mode, self._shape = batch, None, (batch.worlds, len(batch.agents))
        super().__init__(
            batch.worlds * len(batch.agents), batch.observation_space, batch.action_space
        )

    def reset(self) -> NDArray[np.float32]:
        seen, _ = self.batch.reset(self._seeds[0])
        self._reset_seeds()
        return seen.reshape(self.num_envs, -1)

    def step_async(self, actions: NDArray[Any]) -> None:
        self._actions = actions.reshape(*self._shape, *actions.shape[1:])

    def step_wait(self) -> Any:
        seen, rewards, ended, timed_out, found = self.batch.step(self._actions)
        over, infos = ended | timed_out, [dict[str, Any]() for _ in range(self.num_envs)]
        for world, agent in np.argwhere(over).tolist():
            infos[world * self._shape[1] + agent] = {
                "terminal_observation": found["final_observation"][world, agent],
                "TimeLimit.truncated": bool(timed_out[world, agent]),
                "outcome": str(found["outcome"][world]),
            }
        return seen.reshape(self.num_envs, -1), rewards.ravel(), over.ravel(), infos

    def close(self) -> None:
        """It holds nothing."""

    def get_attr(self, attr_name: str, indices: Any = None) -> list[Any]:
        return [getattr(self, attr_name) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: Any = None) -> None:
        setattr(self, attr_name, value)

    def env_method(
        self, method_name: str, *args: Any, indices: Any = None, **keys: Any
    ) -> list[Any]:
        return [getattr(self.batch, method_name)(*args, **keys)] * len(
            [*self._get_indices(indices)]
        )

    def env_is_wrapped(self, wrapper_class: Any, indices: Any = None) -> list[bool]:
        return [False for _ in self._get_indices(indices)]
