"""BSAC beside SBX and Stable-Baselines3, one process at a time on the same cores."""

import json
import math
import os
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from table import Row

from bsac_pkg import Settings
from bsac_pkg.settings import PLAIN
from bsac_pkg.training.tasks import SHORT_NAMES, default_network, open_task

GOALS = {"Hopper-v5": 3000, "Walker2d-v5": 3800, "HalfCheetah-v5": 7000, "Ant-v5": 2500}
PEERS = {"sbx-tuned": "SBX, tuned", "sbx-ours": "SBX with our settings"}
SEEDS = (321, 322, 323)
CUT_OFF, LONGEST_S = 2.1, 600
# What SBX and Stable-Baselines3 do by default: 2x256, batch 256, both nets updated every step.
EQUAL_WORK = Settings(
    trunk=(256, 256),
    critic=(256, 256),
    layer_norm=False,
    **PLAIN,
    batch_size=256,
    policy_delay=1,
    random_steps=256,
    threads=len(os.sched_getaffinity(0)),  # As JAX takes them all.
)

Job = dict[str, Any]


class Runner:
    """Starts each job in a new process. JAX's compile cache lasts as long as it does."""

    def __init__(self) -> None:
        self._caches = tempfile.TemporaryDirectory()

    def lines(self, job: Job) -> Generator[Job, None, None]:
        """What the job prints. A race has one core."""
        cores = sorted(os.sched_getaffinity(0))[-1 if job["measure"] == "race" else 0 :]
        ours = job["learner"] == "bsac"
        script = Path(__file__).with_name("bsac_ours.py" if ours else "bsac_peers.py")
        environment = os.environ | {
            "OMP_NUM_THREADS": str(len(cores)),
            "TMPDIR": self._caches.name,
            "JAX_COMPILATION_CACHE_DIR": f"{self._caches.name}/jax/{job['learner']}",
            "JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS": "0",
        }
        pinned = "taskset", "--cpu-list", ",".join(map(str, cores))
        command = [*pinned, sys.executable, str(script), json.dumps(job)]
        with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE) as process:
            try:
                yield from map(json.loads, process.stdout or ())
                if process.wait() > 0:
                    raise RuntimeError(f"{job['learner']} failed")
            finally:
                process.kill()

    def figure(self, job: Job, name: str) -> float:
        (line,) = self.lines(job)
        return line[name]


def make_job(measure: str, task: str, settings: Settings, **more: Any) -> Job:
    env, interface = open_task(task, {})
    joints, observations = len(interface.joints), len(interface.observations)
    return {
        "measure": measure,
        "task": task,
        "task_kwargs": interface.task_kwargs,
        "actions": joints,
        "nodes": len(default_network(env, interface).nodes),
        "settings": settings.for_task(interface.control_rate_hz, joints, observations).model_dump(),
        "seed": 0,
        **more,
    }


def time_to_goal(runner: Runner, job: Job, limit_s: float) -> float:
    """Seconds of one core until an evaluation reaches the goal; infinite if cut off first."""
    best = -math.inf
    with closing(runner.lines(job)) as lines:
        for line in lines:
            best = max(best, line["return"])
            if best >= GOALS[job["task"]] or line["core_s"] > limit_s:
                break
    label = f"{job['task']}, {job['learner']}, seed {job['seed']}"
    print(f"{label}: {best:.0f} in {line['core_s']:.0f} s, {line['steps']} steps", file=sys.stderr)
    return line["core_s"] if line["core_s"] <= limit_s else math.inf


def race(runner: Runner, task: str, seeds: Sequence[int] = SEEDS) -> Row:
    """From launch to a return, on one core. A peer is cut off at over twice our time."""

    def median_s(learner: str, limit_s: float) -> float:
        job, times_s = make_job("race", task, Settings(), learner=learner), list[float]()
        for seed in seeds:
            decided = times_s.count(math.inf) > len(seeds) // 2
            times_s += [
                math.inf if decided else time_to_goal(runner, job | {"seed": seed}, limit_s)
            ]
        return statistics.median(times_s)

    ours_s = min(median_s("bsac", LONGEST_S), LONGEST_S)
    peer_s, name = CUT_OFF * ours_s, "SBX, with either settings"
    for learner, label in PEERS.items():
        if (time_s := median_s(learner, peer_s)) < peer_s:
            peer_s, name = time_s, label
    work = f"BSAC, from launch to {GOALS[task]:,} on {task}"
    return Row(work, ours_s, peer_s, "s", name, 2, name not in PEERS.values())


def steps(runner: Runner, work: str, ours: Settings, peer: str, count: int) -> Row:
    """With every core on each side."""
    job = make_job("rate", "Hopper-v5", ours, steps=count)
    rates = (runner.figure(job | {"learner": x}, "steps_per_second") for x in ("bsac", peer))
    return Row(work, *(1000 / rate for rate in rates), "ms", PEERS.get(peer, "SBX"), 2)


def rows(quick: bool) -> Iterator[Row]:
    runner = Runner()
    for name in ("hopper",) if quick else ("hopper", "humanoid"):
        job = make_job("act", SHORT_NAMES[name], Settings(), policy=name)
        times_us = (runner.figure(job | {"learner": x}, "act_us") for x in ("bsac", "sb3-sac"))
        yield Row(f"BSAC, one action of `{name}`", *times_us, "µs", "SB3's `predict`", 5)
    if quick:
        return
    yield steps(runner, "BSAC, a step with 2 x 256 nets", EQUAL_WORK, "sbx-sac", 960)
    yield steps(runner, "BSAC, a step with its defaults", Settings(), "sbx-ours", 3200)
    for task in GOALS:
        yield race(runner, task)
