"""The training loop: act, store, update, and now and then evaluate and save."""

import math
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import ArrayLike
from pydantic import BaseModel

from bsac_pkg import storage
from bsac_pkg.errors import InputError, NonFiniteError
from bsac_pkg.interface import Interface
from bsac_pkg.network import StrategyNetwork
from bsac_pkg.policy import ActionMap, Origin, Policy
from bsac_pkg.settings import Settings
from bsac_pkg.storage import Array
from bsac_pkg.training.agent import Agent
from bsac_pkg.training.replay import Layout, Mirror, Replay
from bsac_pkg.training.run import Evaluation, Run
from bsac_pkg.training.tasks import KNOWN_TASKS, Env, default_preset, evaluate, open_task

KIND = "BSAC checkpoint"
# Training and evaluation draw episode seeds below this, so seeds from here on are fresh.
FRESH_SEED = 2**31
_REPORT_EVERY = 100


class _Checkpoint(BaseModel):
    interface: Interface
    network: StrategyNetwork
    origin: Origin
    history: list[Evaluation]
    rng: dict[str, Any]


class BSAC:
    """Bayesian Soft Actor-Critic for a Gymnasium task with continuous actions.

        model = BSAC("Hopper-v5", seed=1).learn(60_000)
        model.save("hopper.safetensors")

    `task` is an id or an environment. `network` is a shipped name, a YAML file or an object; by
    default it is the task's own, or plain SAC. With `out`, the best policy so far is kept in that
    file, with a checkpoint and curves beside it. The same arguments with `resume=True` take up
    that run from its last checkpoint.
    """

    def __init__(
        self,
        task: str | Env,
        network: str | Path | StrategyNetwork | None = None,
        settings: Settings | None = None,
        *,
        seed: int = 0,
        task_kwargs: Mapping[str, Any] | None = None,
        out: str | Path | None = None,
        resume: bool = False,
    ) -> None:
        self.seed = seed
        self.env, self.interface = open_task(task, task_kwargs or {})
        self.settings = settings or Settings.preset(default_preset(self.interface.task))
        self.network = _choose_network(network, self.env, self.interface)
        self.run = None if out is None else Run(out)
        self.steps = 0
        self.history: list[Evaluation] = []
        self._best: Policy | None = None

        self._rng = np.random.default_rng(seed)
        named: Sequence[str] = getattr(self.env.unwrapped, "reward_terms", ())
        self._terms = named if self.settings.term_weight else ()
        observations, joints = self.interface.observation_names, self.network.joint_order()
        smooth = self.settings.smoothness > 0
        layout = Layout(len(observations), len(joints), len(self._terms), earlier_action=smooth)
        twins = getattr(self.env.unwrapped, "mirror_twins", None) if self.settings.mirror else None
        mirror = Mirror(layout, twins, observations, joints, self._terms) if twins else None
        self._replay = Replay(layout, self.settings, mirror)
        self._agent = Agent(self.network, layout, self.settings, self._rng)
        self._to_action = ActionMap(self.interface, self.network)

        if resume:
            self._restore()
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
        with _torch_threads(self.settings.threads):
            done = steps <= 0
            while not done:
                start = time.perf_counter()
                self._train_until(min(end, (self.steps // every + 1) * every), callback)
                self._evaluate(start)
                done = self.steps >= end or self.history[-1].mean >= stop_at
                if self.run and (done or time.monotonic() >= checkpoint_due):
                    self._save_checkpoint(self.run)
                    checkpoint_due = time.monotonic() + self.settings.checkpoint_every_s
                if callback:
                    callback(self)
        return self

    def _train_until(self, end: int, callback: Callable[["BSAC"], None] | None) -> None:
        """The last episode is cut short as by a time-out, so no simulator state needs saving."""
        env, agent, replay, settings = self.env, self._agent, self._replay, self.settings
        observation, noise = None, self._exploring_noise()
        if settings.anneal_steps:
            agent.retune(settings.annealed(self.steps))
        while self.steps < end:
            if observation is None:
                observation = self._finite(env.reset(seed=self._episode_seed())[0], 0.0)
            action = self._explore(observation, next(noise))
            following, reward, terminated, truncated, info = env.step(self._to_action(action))
            self.steps += 1
            following = self._finite(following, float(reward))
            truncated = truncated or self.steps == end
            terms = [info[name] for name in self._terms]
            replay.add(observation, action, float(reward), following, terminated, truncated, terms)
            observation = None if terminated or truncated else following

            updates, since_update = divmod(self.steps, settings.update_every)
            if self.steps > settings.random_steps and len(replay) and not since_update:
                replay.sample(self._rng, agent.batch)
                agent.update(with_actor=updates % settings.policy_delay == 0)
            if callback and self.steps % _REPORT_EVERY == 0:
                callback(self)

    def _exploring_noise(self) -> Iterator[Array]:
        """Gaussian noise that drifts: a first-order autoregressive process for each joint."""
        gain, kept = self.settings.noise_gain, self.settings.noise_correlation
        noise = self._rng.normal(0, gain, len(self.interface.joints))
        while True:
            yield noise
            noise = kept * noise + self._rng.normal(0, gain * math.sqrt(1 - kept**2), len(noise))

    def _explore(self, observation: Array, noise: Array) -> Array:
        if self.steps < self.settings.random_steps:
            return self._rng.uniform(-1, 1, len(noise)).astype(np.float32)
        replay = self._replay
        action = self._agent.act(
            (observation - replay.observation_mean) * replay.observation_scale, noise
        )
        if not math.isfinite(action.sum()):
            raise self._diverged()
        return action

    def _finite(self, observation: Array, reward: float) -> Array:
        """A copy of the observation, as some tasks write each one into the same array."""
        if not math.isfinite(observation.sum() + reward):
            what = "an observation" if math.isfinite(reward) else "a reward"
            raise NonFiniteError(
                f"step {self.steps}: {self.interface.task} gave {what} that is not finite; "
                "mend the task"
            )
        return observation.astype(np.float32)

    def _diverged(self) -> NonFiniteError:
        return NonFiniteError(
            f"step {self.steps}: training diverged, and the nets are no longer finite; "
            "lower learning_rate or reward_scale"
        )

    def _evaluate(self, start_s: float) -> None:
        if not all(tensor.isfinite().all() for tensor in self._agent.tensors().values()):
            raise self._diverged()
        policy = self._current_policy()
        seed = 0 if self.settings.eval_same_episodes else self._episode_seed()
        returns = evaluate(policy, self.env, self.settings.eval_episodes, seed)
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
        header = _Checkpoint(
            interface=self.interface,
            network=self.network,
            origin=self._origin(self.steps),
            history=self.history,
            rng=dict(self._rng.bit_generator.state),
        )
        arrays = self._replay.arrays()
        arrays |= {name: x.numpy(force=True) for name, x in self._agent.tensors().items()}
        arrays |= {f"best.{name}": array for name, array in self.policy.arrays.items()}
        storage.write(run.checkpoint, KIND, header, arrays)

    def _restore(self) -> None:
        if self.run is None:
            raise InputError("resume needs `out`, the policy file of the run to take up")
        path = self.run.checkpoint
        if not path.is_file():
            raise InputError(f"{path}: no checkpoint to resume from; start a new run")
        self.run.check_writable()
        saved, arrays = storage.read(path, KIND, _Checkpoint)
        then = _identity(saved.interface, saved.network, saved.origin)
        for key, now in _identity(self.interface, self.network, self._origin(0)).items():
            if then[key] != now:
                raise InputError(
                    f"{path}: this run has {key} {then[key]}, not {now}; "
                    "resume it with the arguments that started it"
                )
        self.steps, self.history = saved.origin.steps, saved.history
        self._rng.bit_generator.state = saved.rng
        self._replay.restore(arrays)
        for name, tensor in self._agent.tensors().items():
            tensor.copy_(torch.from_numpy(arrays[name]))
        best = {k.removeprefix("best."): v for k, v in arrays.items() if k.startswith("best.")}
        self._best = self._policy_from(best, self.best_evaluation.steps)


def _identity(interface: Interface, network: StrategyNetwork, origin: Origin) -> dict[str, object]:
    """What a run must keep when it resumes. It may move to other hardware."""
    return {
        "task": interface.task,
        "task arguments": interface.task_kwargs,
        "observations": interface.observation_names,
        "nodes": list(network.nodes.items()),
        "seed": origin.seed,
        **origin.settings.model_dump(
            exclude={"device", "precision", "threads", "checkpoint_every_s"}
        ),
    }


def _choose_network(
    network: str | Path | StrategyNetwork | None, env: Env, interface: Interface
) -> StrategyNetwork:
    if network is None:
        network = getattr(env.unwrapped, "strategy_network", None)
    if isinstance(network, StrategyNetwork):
        network.check_joints(interface.joint_names)
        return network
    if network is None:
        known = KNOWN_TASKS.get(interface.task)
        network = known.network if known else "sac"
    return StrategyNetwork.load(network, interface.joint_names)


@contextmanager
def _torch_threads(threads: int) -> Iterator[None]:
    before = torch.get_num_threads()
    torch.set_num_threads(threads)
    try:
        yield
    finally:
        torch.set_num_threads(before)
