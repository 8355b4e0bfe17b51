"""`BatchEnv` for TorchRL, laid out as its multi-agent learners expect: one group, `agents`."""

from typing import TYPE_CHECKING, Any

import torch
from tensordict import TensorDict
from torchrl.data import Bounded, Categorical, Composite, Unbounded
from torchrl.envs import EnvBase

if TYPE_CHECKING:
    from packhunt.env.batch import BatchEnv

FLAGS = ("done", "terminated", "truncated")


class TeamEnv(EnvBase):
    def __init__(self, batch: "BatchEnv") -> None:
        super().__init__(batch_size=torch.Size([batch.worlds]))
        self.batch, self._next_seed = batch, None
        self._fresh: Any = None
        worlds, team = self.batch_size, torch.Size([batch.worlds, len(batch.agents)])

        def grouped(**specs: Any) -> Any:
            return Composite(agents=Composite(specs, shape=team), shape=worlds)

        seen = grouped(observation=Unbounded((*team, *batch.observation_space.shape)))
        seen["state"] = Unbounded((*worlds, *batch.state_space.shape))
        tactics = getattr(batch.action_space, "n", None)
        action = Categorical(int(tactics), team) if tactics else Bounded(-1.0, 1.0, (*team, 2))
        self.observation_spec, self.action_spec = seen, grouped(action=action)
        self.reward_spec = grouped(reward=Unbounded((*team, 1)))
        flags = {name: Categorical(2, (*worlds, 1), dtype=torch.bool) for name in FLAGS}
        self.done_spec = Composite(flags, shape=worlds)

    def _set_seed(self, seed: Any) -> None:
        self._next_seed = seed

    def _reset(self, tensordict: Any = None, **_: Any) -> Any:
        """Worlds whose hunts ended have begun others already."""
        if self._fresh is None or tensordict is None or "_reset" not in tensordict:
            self._fresh, self._next_seed = self.batch.reset(self._next_seed)[0], None
        return self._packed(self.batch.state(), observation=self._fresh)

    def _step(self, tensordict: Any) -> Any:
        actions = tensordict["agents", "action"].detach().cpu().numpy()
        self._fresh, rewards, ended, timed_out, infos = self.batch.step(actions)
        state = infos["final_state"] if "final_state" in infos else self.batch.state()
        found = self._packed(
            state, observation=infos["final_observation"], reward=rewards[..., None]
        )
        for name, flags in zip(FLAGS, (ended | timed_out, ended, timed_out), strict=True):
            found[name] = torch.tensor(flags[:, :1])
        return found

    def _packed(self, state: Any, **of_agents: Any) -> Any:
        team = TensorDict(of_agents, [*self.batch_size, len(self.batch.agents)])
        return TensorDict({"agents": team, "state": state}, self.batch_size)
