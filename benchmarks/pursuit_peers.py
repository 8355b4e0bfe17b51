"""Trials and seconds to 95% capture: TD-FALCON beside Stable-Baselines3's DQN and PPO.

    python benchmarks/pursuit_peers.py [--seeds 1 2 3]

The peers share one network among the four predators, and get the `sides` state and reward from
`GridEnv`. Like ours, they take the game's end for a time-out, and are tested on their best legal
move. Only training is timed. Each is tested at the same trial counts, on the same fresh games.
"""

import argparse
import time
from collections.abc import Callable, Iterator
from functools import partial
from statistics import median

import numpy as np
import torch
from stable_baselines3 import DQN, PPO
from stable_baselines3.common.vec_env import VecEnv

from falcon_pkg import Pack, Team, evaluate, train
from falcon_pkg.env import GridEnv

MARK = 0.95
TRIALS = sorted({round(2 * 1.25**n) for n in range(32)})
# The defaults suit long tasks. These are the best that we found, on seeds from 901.
PEERS = {
    "DQN, tuned": partial(
        DQN,
        gamma=0.0,
        learning_rate=1e-2,
        learning_starts=32,
        train_freq=1,
        target_update_interval=100,
        exploration_initial_eps=0.6,
        exploration_fraction=2e-4,
    ),
    "PPO, tuned": partial(
        PPO,
        gamma=0.5,
        learning_rate=5e-3,
        n_steps=32,
        batch_size=128,
        gae_lambda=0.0,
        clip_range=0.5,
    ),
    "DQN, defaults": partial(DQN, gamma=0.5),
    "PPO, defaults": partial(PPO, gamma=0.5),
}
MAX_STEPS = 2_000_000


class Shared(VecEnv):
    """Each predator as one of four environments, which is how parameters are shared."""

    def __init__(self, seed: int) -> None:
        self.env, self.trials, self.first_seed = GridEnv(), 0, seed
        self.names = self.env.possible_agents
        spaces = self.env.observation_space(self.names[0]), self.env.action_space(self.names[0])
        super().__init__(len(self.names), *spaces)

    def reset(self):
        return np.stack(list(self.env.reset(None if self.trials else self.first_seed)[0].values()))

    def step_async(self, actions):
        self.actions = dict(zip(self.names, actions.tolist(), strict=True))

    def step_wait(self):
        seen, rewards, *_ = self.env.step(self.actions)
        over, states = not self.env.agents, np.stack(list(seen.values()))
        infos = [{"terminal_observation": s, "TimeLimit.truncated": over} for s in states]
        self.trials += over
        rewards = np.array(list(rewards.values()), np.float32)
        return self.reset() if over else states, rewards, np.full(self.num_envs, over), infos

    def get_attr(self, attr_name, indices=None):
        return [getattr(self.env, attr_name)] * self.num_envs

    def env_is_wrapped(self, wrapper_class, indices=None):
        return [False] * self.num_envs

    close = set_attr = env_method = lambda *_: None


class Frozen(Pack):
    """A network's preferences in each of the one-hot states."""

    def __init__(self, model, env: GridEnv) -> None:
        self.encoder, states = env.encoder, torch.eye(env.strategy.state_size)
        with torch.no_grad():
            if isinstance(model, DQN):
                self.scores = model.q_net(states).tolist()
            else:
                self.scores = model.policy.get_distribution(states).distribution.logits.tolist()

    def choose(self, view):
        state, moves = self.encoder.look(view)
        ranked = sorted(zip(self.scores[state.argmax()], moves, strict=True), reverse=True)
        return next(move for _, move in ranked if view.allows(move))


def is_good(pack: Pack, seed: int) -> bool:
    """A few games weed out the hopeless."""
    tests = ((10, 0.7), (60, 0.85), (500, MARK))
    return all(evaluate(pack, games, seed).capture_rate >= least for games, least in tests)


def ours(seed: int) -> tuple[float, float]:
    """Its exploration is spread over the trials, so each count is a run of its own."""
    for trials in TRIALS:
        began_s = time.perf_counter()
        train(team := Team(seed=seed), trials, seed)
        seconds = time.perf_counter() - began_s
        if is_good(team, seed):
            return trials, seconds
    return np.inf, np.inf


def peer(make: Callable, seed: int) -> tuple[float, float]:
    env = Shared(seed)
    model = make("MlpPolicy", env, seed=seed, device="cpu")
    found, due, spent_s = (np.inf, np.inf), iter(TRIALS), 0.0
    next_test, resumed_s = next(due), time.perf_counter()

    def go_on(*_) -> bool:
        nonlocal found, next_test, spent_s, resumed_s
        if env.trials < next_test:
            return True
        spent_s += time.perf_counter() - resumed_s
        if is_good(Frozen(model, env.env), seed):
            found = env.trials, spent_s
            return False
        next_test, resumed_s = next(due, 0), time.perf_counter()
        return bool(next_test)

    model.learn(MAX_STEPS, callback=go_on)
    return found


def race(seeds: list[int], names: list[str]) -> Iterator[tuple[str, list[float], list[float]]]:
    torch.set_num_threads(1)
    train(Team(), 1)  # Compiled code is loaded outside the timing, as torch is.
    for name in ("TD-FALCON", *names):
        learner = partial(peer, PEERS[name]) if name in PEERS else ours
        yield name, *map(list, zip(*map(learner, seeds), strict=True))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3, 4, 5, 6, 7])
    parser.add_argument("--peers", nargs="*", choices=PEERS, default=list(PEERS))
    arguments = parser.parse_args()
    for name, trials, seconds in race(arguments.seeds, arguments.peers):
        spread = f"{min(trials)} to {max(trials)}"
        print(f"{name}: {median(trials)} trials ({spread}), {median(seconds):.3f} s", flush=True)
