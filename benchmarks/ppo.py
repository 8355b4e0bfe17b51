"""PPO beside TD-FALCON, on the same floors for as many seconds and for four times that.

python benchmarks/ppo.py tactics|wheels SECONDS MAP...

It runs on one core, so its seconds are those of that core. All predators share one policy.
Each is judged against the `evade` prey in the four hard cases.
"""

import json
import sys
import time
from pathlib import Path
from tempfile import NamedTemporaryFile

import numpy as np
import torch
from stable_baselines3 import PPO
from stable_baselines3.common.vec_env import VecNormalize

from packhunt.env import BatchEnv
from packhunt.env.sb3 import SlotsEnv
from packhunt.hunt.evasion import STYLES
from packhunt.sim.batch.hunts import Match, play
from packhunt.study.tactics.cases import HARD, generated_hunts, plan_named, scenario_of

HUNTS = 10


class Floors(SlotsEnv):
    """Several batches as one."""

    def __init__(self, batches):
        super().__init__(batches[0])
        self.parts = [batch.for_sb3() for batch in batches]
        self.num_envs = sum(part.num_envs for part in self.parts)
        self.cuts = np.cumsum([part.num_envs for part in self.parts])[:-1]

    def reset(self):
        return np.vstack([part.reset() for part in self.parts])

    def step_async(self, actions):
        self.actions = np.split(actions, self.cuts)

    def step_wait(self):
        *arrays, infos = zip(*map(SlotsEnv.step, self.parts, self.actions), strict=True)
        return (*map(np.concatenate, arrays), [info for part in infos for info in part])


def batch_of(scenario, worlds, tactics):
    with NamedTemporaryFile("w", suffix=".yaml") as file:
        json.dump(scenario.model_dump(exclude_defaults=True), file)
        file.flush()
        return BatchEnv(file.name, worlds, tactics=tactics)


def hunts_s(model, scenario, tactics):
    env, found = batch_of(scenario, HUNTS, tactics), np.full(HUNTS, np.nan)
    seen, _ = env.reset(seed=5)
    while np.isnan(found).any():
        actions = model.predict(seen.reshape(-1, seen.shape[-1]), deterministic=True)[0]
        seen, _, ended, timed_out, infos = env.step(actions.reshape(HUNTS, -1, *actions.shape[1:]))
        for world in np.flatnonzero((ended | timed_out)[:, 0] & np.isnan(found)):
            found[world] = infos["hunt_s"][world] if ended[world, 0] else np.inf
    return found


def tell(name, tests, times_s):
    limits_s = np.array([[scenario.limit_s] for scenario in tests])
    missed, mean_s = np.isinf(times_s).mean(), np.minimum(times_s, limits_s).mean()
    print(f"{name}: missed {missed:.1%} of {np.size(times_s)}, {mean_s:.0f} s a hunt", flush=True)


def main(kind, seconds, *maps):
    tactics, began_s = kind == "tactics", time.process_time()
    torch.set_num_threads(1)  # Nets this small are slower on two.
    floors = generated_hunts(np.random.default_rng(0), 24)
    env = VecNormalize(
        Floors([batch_of(one, 8 if tactics else 16, tactics) for one in floors]), norm_obs=False
    )
    model = PPO(
        "MlpPolicy",
        env,
        n_steps=32,
        batch_size=2048,
        n_epochs=4,
        learning_rate=1e-3,
        ent_coef=0.003,
        seed=0,
    )
    tests = [scenario_of(str(Path(name).absolute()), case) for name in maps for case in HARD]
    spent_s = time.process_time() - began_s
    for budget_s in (float(seconds), 4 * float(seconds)):
        while spent_s < budget_s:
            began_s = time.process_time()
            model.learn(1, reset_num_timesteps=False)
            spent_s += time.process_time() - began_s
        name = f"PPO, {kind}, {spent_s:.0f} s, {model.num_timesteps:,} samples"
        tell(name, tests, [hunts_s(model, scenario, tactics) for scenario in tests])
    for policy in ("default", "best-script") * tactics:
        plan = plan_named(policy)
        played = play(Match(scenario, STYLES["evade"], plan, 5, HUNTS) for scenario in tests)
        tell(policy, tests, [one.capture_s for one in played])


if __name__ == "__main__":
    main(*sys.argv[1:])
