"""`BatchEnv` beside VMAS: five robots, all driven at random, on the same cores."""

import time
from collections.abc import Iterator

import numpy as np
from table import Row

from packhunt.env import BatchEnv

TAG = {"num_good_agents": 1, "num_adversaries": 4}
NAVIGATION = {"n_agents": 5, "n_lidar_rays": 36}


def step_us(step, worlds: int, seconds: float) -> float:
    """For one world: the best of three spells, after one to warm up."""
    found = []
    for _ in range(4):
        began_s, steps = time.perf_counter(), 0
        while (spent_s := time.perf_counter() - began_s) < seconds:
            step()
            steps += 1
        found.append(1e6 * spent_s / steps / worlds)
    return min(found[1:])


def ours(scenario: str, worlds: int, seconds: float, **options: bool) -> float:
    env, rng = BatchEnv(scenario, worlds, **options), np.random.default_rng(0)
    env.reset(seed=0)
    shape = worlds, len(env.agents), 2
    return step_us(lambda: env.step(rng.uniform(-1, 1, shape)), worlds, seconds)


def theirs(scenario: str, worlds: int, seconds: float, **options: int) -> float:
    import vmas

    env = vmas.make_env(scenario, num_envs=worlds, seed=0, **options)
    return step_us(lambda: env.step(env.get_random_actions()), worlds, seconds)


def rows(quick: bool) -> Iterator[Row]:
    seconds, batches = 0.3 if quick else 0.7, (1024, 8192, 32768)
    tag_us = min(theirs("simple_tag", worlds, seconds, **TAG) for worlds in batches)
    for name, prey_as_agent in (("house", True), ("pursuit", True), ("house", False)):
        ours_us = ours(name, 4096, seconds, prey_as_agent=prey_as_agent)
        work = f"A world step, `{name}`" + ", with `evade` thinking" * (not prey_as_agent)
        yield Row(work, ours_us, tag_us, "us", "VMAS `simple_tag`", 5)
    lone_us = ours("house", 1, seconds, prey_as_agent=True), theirs("simple_tag", 1, seconds, **TAG)
    yield Row("A step of one world", *lone_us, "us", "VMAS `simple_tag`", 100)
    rays_us = min(theirs("navigation", worlds, seconds, **NAVIGATION) for worlds in batches[:2])
    ours_us = ours("house", 4096, seconds, prey_as_agent=True, lidar=True)
    yield Row("A world step with 36 rays each", ours_us, rays_us, "us", "VMAS `navigation`", 5)
