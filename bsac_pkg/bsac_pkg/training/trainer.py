"""The training loop: act, store, update, and now and then evaluate and save."""

import math
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import torch
from gymnasium.vector import VectorEnv
from numpy.typing import ArrayLike

from bsac_pkg.errors import InputError, NonFiniteError
from bsac_pkg.network import StrategyNetwork
from bsac_pkg.policy import ActionMap, Origin, Policy
from bsac_pkg.settings import Settings
from bsac_pkg.storage import Array
from bsac_pkg.training.agent import Agent
from bsac_pkg.training.checkpoint import Checkpoint
from bsac_pkg.training.replay import Layout, Mirror, Replay
from bsac_pkg.training.run import Evaluation, Run
from bsac_pkg.training.tasks import Env, Vector, default_network, evaluate, open_task
from bsac_pkg.training.workers import Step, Workers, copies_of

# Training and evaluation draw episode seeds below this, so seeds from here on are fresh.
FRESH_SEED = 2**31
MOST_PROCESSES = 64
_REPORT_EVERY = 100


class BSAC:
    """Bayesian Soft Actor-Critic for a Gymnasium task with continuous actions.

        model = BSAC("Hopper-v5", seed=1).learn(60_000)
        model.save("hopper.safetensors")

    `task` is an id, an environment or a vector environment. `network` is a shipped name, a YAML
    file or an object; by default it is the task's own, or follows its body. With `out`, the best
    policy so far is kept in that file, with a checkpoint and curves beside it. The same arguments
    with `resume=True` take up that run from its last checkpoint.
    """

    def __init__(
        self,
        task: str | Env | Vector,
        network: str | Path | StrategyNetwork | None = None,
        settings: Settings | None = None,
        *,
        seed: int = 0,
        task_kwargs: Mapping[str, Any] | None = None,
        out: str | Path | None = None,
        resume: bool = False,
    ) -> None:
        self.seed, self.run = seed, None if out is None else Run(out)
        asked, task_kwargs = settings or Settings.preset(), task_kwargs or {}
        saved, arrays = self._checkpoint() if resume else (None, {})
        measurable = not saved or saved.interface.task_kwargs.keys() != task_kwargs.keys()
        self.env, self.interface = open_task(task, task_kwargs, measurable)
        self._task = task if isinstance(task, VectorEnv) else self.env
        if isinstance(task, VectorEnv):
            asked = asked.model_copy(update={"envs": task.num_envs})
        elif asked.envs > MOST_PROCESSES or (asked.envs > 1 and not isinstance(task, str)):
            raise InputError(
                f"setting envs: up to {MOST_PROCESSES} copies are made, and only from a task's "
                "id; give a gymnasium.vector environment as the task"
            )
        network = network or (saved.network if saved else default_network(self.env, self.interface))
        if not isinstance(network, StrategyNetwork):
            network = StrategyNetwork.load(network, self.interface.joint_names)
        network.check_joints(self.interface.joint_names)
        if saved:
            saved.check(self.interface, network, seed, asked)
        self.network = network
        self.settings = (saved.settings(asked) if saved else asked).for_task(
            self.interface.control_rate_hz,
            len(self.interface.joints),
            len(self.interface.observations),
        )
        self.steps, self._random_steps = 0, self.settings.random_steps or 0
        self.history: list[Evaluation] = []
        self._best: Policy | None = None

        self._rng = np.random.default_rng(seed)
        named: Sequence[str] = getattr(self.env.unwrapped, "reward_terms", ())
        self._terms = named if self.settings.term_weight else ()
        observations, joints = self.interface.observation_names, self.network.joint_order()
        smooth = self.settings.smoothness > 0
        layout = Layout(
            len(observations),
            len(joints),
            len(self._terms),
            smooth,
            bool(self.settings.change_weight),
        )
        twins = getattr(self.env.unwrapped, "mirror_twins", None) if self.settings.mirror else None
        mirror = Mirror(layout, twins, observations, joints, self._terms) if twins else None
        self._replay = Replay(layout, self.settings, mirror)
        self._agent = Agent(self.network, layout, self.settings, self._rng)
        self._to_action = ActionMap(self.interface, self.network)

        if saved:
            self._restore(saved, arrays)
        elif self.run:
            self.run.claim()

    @property
    def policy(self) -> Policy:
        """The policy that did best in evaluation, or the untrained one."""
        return self._best or self._current_policy()

    @property
    def best_evaluation(self) -> Evaluation:
        return max(self.history, key=lambda evaluation: evaluation.mean)

    def metrics(self) -> dict[str, float]:
        """The critics' loss and target, the entropy and alpha, from the latest batch."""
        return self._agent.metrics()

    def predict(self, observation: ArrayLike) -> Array:
        return self.policy.act(observation)

    def save(self, path: str | Path) -> None:
        """Write the best policy, for `Policy.load`."""
        self.policy.save(path)

    def learn(
        self,
        steps: int,
        *,
        stop_at: float = math.inf,
        callback: Callable[["BSAC"], None] | None = None,
    ) -> "BSAC":
        """Train for `steps` more steps, or until an evaluation's mean return reaches `stop_at`.

        `callback` is called every hundred steps and after each evaluation.
        """
        end, every = self.steps + steps, self.settings.eval_every
        checkpoint_due = -math.inf
        with (
            _torch_threads(self.settings.threads),
            copies_of(self._task, self.interface, self.settings.envs) as envs,
        ):
            done = steps <= 0
            while not done:
                start = time.perf_counter()
                self._train_until(envs, min(end, (self.steps // every + 1) * every), callback)
                self._evaluate(envs if self.settings.envs > 1 else self._task, start)
                done = self.steps >= end or self.history[-1].mean >= stop_at
                if self.run and (done or time.monotonic() >= checkpoint_due):
                    self._save_checkpoint(self.run)
                    checkpoint_due = time.monotonic() + self.settings.checkpoint_every_s
                if callback:
                    callback(self)
        return self

    def _train_until(
        self, envs: Vector, end: int, callback: Callable[["BSAC"], None] | None
    ) -> None:
        """The last episodes are cut short as by a time-out, so no simulator state needs saving."""
        replay, noise = self._replay, self._exploring_noise()
        workers = Workers(envs, self._terms, self._episode_seed())
        self._agent.retune(self.settings.annealed(self.steps))
        learned = self.steps
        while self.steps < end:
            actions = self._explore(workers.observations, next(noise))
            workers.send(self._to_action(actions))
            learned = self._update_since(learned)  # While other processes step.
            for step in workers.receive():
                if self.steps < end:
                    self.steps += 1
                    replay.add(self._finite(step), actions[step.copy])
                    if callback and self.steps % _REPORT_EVERY == 0:
                        callback(self)
        for copy in range(self.settings.envs):
            replay.cut(copy)
        self._update_since(learned)

    def _update_since(self, learned: int) -> int:
        """Make the updates that are due for the steps after that one."""
        agent, settings = self._agent, self.settings
        for step in range(max(learned, self._random_steps) + 1, self.steps + 1):
            updates, since_update = divmod(step, settings.update_every)
            if len(self._replay) and not since_update:
                self._replay.sample(self._rng, agent.batch.array)
                agent.update(with_actor=updates % settings.policy_delay == 0)
        return self.steps

    def _exploring_noise(self) -> Iterator[Array]:
        """Gaussian noise that drifts: a first-order autoregressive process for each joint."""
        gain, kept = self.settings.noise_gain, self.settings.noise_correlation or 0.0
        noise = self._rng.normal(0, gain, (self.settings.envs, len(self.interface.joints)))
        while True:
            yield noise
            noise = kept * noise + self._rng.normal(0, gain * math.sqrt(1 - kept**2), noise.shape)

    def _explore(self, observations: Array, noise: Array) -> Array:
        if self.steps < self._random_steps:
            return self._rng.uniform(-1, 1, noise.shape).astype(np.float32)
        replay = self._replay
        actions = self._agent.act(
            (observations - replay.observation_mean) * replay.observation_scale, noise
        )
        if not math.isfinite(actions.sum()):
            raise self._diverged() if np.isfinite(observations).all() else self._spoiled(0.0)
        return actions

    def _finite(self, step: Step) -> Step:
        if not math.isfinite(step.observation.sum() + step.following.sum() + step.reward):
            raise self._spoiled(step.reward)
        return step

    def _spoiled(self, reward: float) -> NonFiniteError:
        what = "an observation" if math.isfinite(reward) else "a reward"
        return NonFiniteError(
            f"step {self.steps}: {self.interface.task} gave {what} that is not finite; "
            "mend the task"
        )

    def _diverged(self) -> NonFiniteError:
        return NonFiniteError(
            f"step {self.steps}: training diverged, and the nets are no longer finite; "
            "lower learning_rate or reward_scale"
        )

    def _evaluate(self, env: Env | Vector, start_s: float) -> None:
        if not all(tensor.isfinite().all() for tensor in self._agent.tensors().values()):
            raise self._diverged()
        policy = self._current_policy()
        seed = 0 if self.settings.eval_same_episodes else self._episode_seed()
        returns = evaluate(policy, env, self.settings.eval_episodes, seed)
        earlier_s = self.history[-1].seconds if self.history else 0.0
        evaluation = Evaluation(
            steps=self.steps, seconds=earlier_s + time.perf_counter() - start_s, returns=returns
        )
        self.history.append(evaluation)
        if self.best_evaluation is evaluation:
            self._best = policy
        if self.run:
            self.save(self.run.policy)
            self.run.log(evaluation, self.metrics())

    def _episode_seed(self) -> int:
        return int(self._rng.integers(FRESH_SEED - self.settings.eval_episodes))

    def _current_policy(self) -> Policy:
        arrays = self._agent.policy_arrays() | {
            "observation.mean": self._replay.observation_mean,
            "observation.scale": self._replay.observation_scale,
        }
        return self._policy_from(arrays, self.steps)

    def _policy_from(self, arrays: Mapping[str, Array], steps: int) -> Policy:
        return Policy(self.interface, self.network, self._origin(steps), arrays)

    def _origin(self, steps: int) -> Origin:
        return Origin(seed=self.seed, steps=steps, settings=self.settings)

    def _save_checkpoint(self, run: Run) -> None:
        header = Checkpoint(
            interface=self.interface,
            network=self.network,
            origin=self._origin(self.steps),
            history=self.history,
            rng=dict(self._rng.bit_generator.state),
        )
        arrays = self._replay.arrays()
        arrays |= {name: x.numpy(force=True) for name, x in self._agent.tensors().items()}
        arrays |= {f"best.{name}": array for name, array in self.policy.arrays.items()}
        header.save(run.checkpoint, arrays)

    def _checkpoint(self) -> tuple[Checkpoint, dict[str, Array]]:
        if self.run is None:
            raise InputError("resume needs `out`, the policy file of the run to take up")
        self.run.check_writable()
        return Checkpoint.load(self.run.checkpoint)

    def _restore(self, saved: Checkpoint, arrays: dict[str, Array]) -> None:
        self.steps, self.history = saved.origin.steps, saved.history
        self._rng.bit_generator.state = saved.rng
        self._replay.restore(arrays)
        for name, tensor in self._agent.tensors().items():
            tensor.copy_(torch.from_numpy(arrays[name]))
        best = {k.removeprefix("best."): v for k, v in arrays.items() if k.startswith("best.")}
        self._best = self._policy_from(best, self.best_evaluation.steps)


@contextmanager
def _torch_threads(threads: int) -> Iterator[None]:
    before = torch.get_num_threads()
    torch.set_num_threads(threads)
    try:
        yield
    finally:
        torch.set_num_threads(before)
