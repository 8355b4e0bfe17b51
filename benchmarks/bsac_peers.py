"""One timed run of a peer. benchmarks/bsac.py starts this.

It takes a job as JSON and prints a JSON line for each evaluation, or one with the rate.
"""

import json
import sys
import time
import timeit
from typing import Any

import gymnasium
from stable_baselines3.common.evaluation import evaluate_policy
from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.vec_env import (
    DummyVecEnv,
    VecEnv,
    VecNormalize,
    sync_envs_normalization,
)

# SBX compiles this many updates into one call, which is its fastest setting on a CPU.
UPDATES_A_CALL = 32


def make_env(job: dict[str, Any], training: bool) -> VecEnv:
    env: VecEnv = DummyVecEnv([lambda: Monitor(gymnasium.make(job["task"], **job["task_kwargs"]))])
    env.seed(job["seed"] + (not training) * 1000)
    if job["learner"] in ("sbx-ours", "sbx-tuned"):
        env = VecNormalize(env, training, norm_reward=training, gamma=job["settings"]["gamma"])
    return env


def make_model(job: dict[str, Any], env: VecEnv) -> Any:
    ours = job["settings"]
    common = {"seed": job["seed"], "learning_starts": ours["random_steps"]}
    if job["learner"] == "sb3-sac":
        import stable_baselines3

        return stable_baselines3.SAC("MlpPolicy", env, **common)

    import sbx

    common |= {"train_freq": UPDATES_A_CALL, "gradient_steps": UPDATES_A_CALL}
    if job["learner"] == "sbx-sac":
        return sbx.SAC("MlpPolicy", env, **common)
    if job["learner"] == "sbx-tuned":  # As it has done best on Hopper.
        common |= {"train_freq": 8, "gradient_steps": 8}
        ours = ours | {"n_step": min(ours["n_step"], 3), "gamma": 0.99, "policy_delay": 2}
    return sbx.SAC(
        "MlpPolicy",
        env,
        learning_rate=ours["learning_rate"],
        batch_size=ours["batch_size"],
        tau=ours["tau"],
        gamma=ours["gamma"],
        n_steps=ours["n_step"],
        policy_delay=ours["policy_delay"],
        ent_coef=f"auto_{ours['alpha'] / job['nodes']}",
        target_entropy=ours["target_entropy"] * job["actions"],
        policy_kwargs={
            "net_arch": {"pi": ours["trunk"], "qf": ours["critic"]},
            "layer_norm": ours["layer_norm"],
        },
        **common,
    )


def race(job: dict[str, Any]) -> None:
    env, test_env = make_env(job, training=True), make_env(job, training=False)
    model = make_model(job, env)
    while True:
        model.learn(job["settings"]["eval_every"], reset_num_timesteps=False)
        if isinstance(env, VecNormalize):
            sync_envs_normalization(env, test_env)
        mean, _ = evaluate_policy(model, test_env, job["settings"]["eval_episodes"])
        line = {"steps": model.num_timesteps, "return": float(mean)}
        print(json.dumps(line | {"core_s": time.process_time()}), flush=True)


def rate(job: dict[str, Any]) -> None:
    model = make_model(job, make_env(job, training=True))
    model.learn(job["settings"]["random_steps"] + 2 * UPDATES_A_CALL)
    start = time.perf_counter()
    model.learn(job["steps"], reset_num_timesteps=False)
    print(json.dumps({"steps_per_second": job["steps"] / (time.perf_counter() - start)}))


def act(job: dict[str, Any]) -> None:
    env = make_env(job, training=False)
    model, observation = make_model(job, env), env.reset()[0]
    milliseconds = timeit.repeat(
        lambda: model.predict(observation, deterministic=True), number=1000
    )
    print(json.dumps({"act_us": 1000 * min(milliseconds)}))


if __name__ == "__main__":
    job = json.loads(sys.argv[1])
    {"race": race, "rate": rate, "act": act}[job["measure"]](job)
