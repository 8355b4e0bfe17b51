"""BSAC beside SBX and Stable-Baselines3, one process at a time on the same cores."""

import json
import math
import os
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Generator, Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

from table import Row

from bsac_pkg import Settings, StrategyNetwork
from bsac_pkg.settings import PLAIN
from bsac_pkg.training.tasks import KNOWN_TASKS, SHORT_NAMES, open_task

GOALS = {"Hopper-v5": 2500, "Walker2d-v5": 3000}
PEERS = {"sbx-sac-our-settings": "SBX with our settings", "sb3-sac": "Stable-Baselines3"}
RATE_STEPS = {"bsac": 4000, "sbx-sac-our-settings": 3200, "sb3-sac": 160}
SEEDS = (21, 22, 23)
CUT_OFF = 2.1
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
STALLED_S = 600

Job = dict[str, Any]


class Runner:
    """Starts each job in a new process. JAX's compile cache lasts as long as it does."""

    def __init__(self) -> None:
        self._caches = tempfile.TemporaryDirectory()

    def lines(self, job: Job, limit_s: float = STALLED_S) -> Generator[Job, None, None]:
        """What the job prints within the limit, each line with the seconds since its launch."""
        ours = job["learner"] == "bsac"
        script = Path(__file__).with_name("bsac_ours.py" if ours else "bsac_peers.py")
        environment = os.environ | {
            "OMP_NUM_THREADS": str(len(os.sched_getaffinity(0))),
            "TMPDIR": self._caches.name,
            "JAX_COMPILATION_CACHE_DIR": f"{self._caches.name}/jax/{job['learner']}",
            "JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS": "0",
        }
        command = [sys.executable, str(script), json.dumps(job)]
        start = time.perf_counter()
        with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE) as process:
            timer = threading.Timer(limit_s, process.kill)
            timer.start()
            try:
                for line in process.stdout or ():
                    yield json.loads(line) | {"seconds": time.perf_counter() - start}
                if process.wait() > 0:
                    raise RuntimeError(f"{job['learner']} failed")
            finally:
                timer.cancel()
                process.kill()

    def figure(self, job: Job, name: str) -> float:
        (line,) = self.lines(job)
        return line[name]


def make_job(measure: str, task: str, settings: Settings, **more: Any) -> Job:
    _, interface = open_task(task, {})
    network = StrategyNetwork.load(KNOWN_TASKS[task].network, interface.joint_names)
    return {
        "measure": measure,
        "task": task,
        "task_kwargs": interface.task_kwargs,
        "actions": len(interface.joints),
        "nodes": len(network.nodes),
        "network": None,
        "settings": settings.for_task(
            interface.control_rate_hz, len(interface.joints)
        ).model_dump(),
        "seed": 0,
        **more,
    }


def time_to_goal(runner: Runner, job: Job, limit_s: float = STALLED_S) -> float:
    """Seconds from launch until an evaluation reaches the goal; infinite if cut off first."""
    label, steps, best = f"{job['learner']} seed {job['seed']}:", 0.0, -math.inf
    with closing(runner.lines(job, limit_s)) as lines:
        for line in lines:
            steps, best = line["steps"], max(best, line["return"])
            if best >= GOALS[job["task"]]:
                print(f"{label} {line['seconds']:.1f} s, {steps} steps", file=sys.stderr)
                return line["seconds"]
    print(f"{label} cut off at {limit_s:.0f} s, {steps} steps, best {best:.0f}", file=sys.stderr)
    return math.inf


def race(runner: Runner, task: str) -> Iterator[Row]:
    """From launch to a return. The quicker peer is cut off at over twice our time."""
    job = make_job("race", task, Settings(), learner="bsac")
    rates = {}
    for name in ("bsac", *PEERS):  # The first run of each also fills its compile cache.
        short = job | {"learner": name, "measure": "rate", "steps": RATE_STEPS[name]}
        rates[name] = runner.figure(short, "steps_per_second")
    best = max(PEERS, key=rates.__getitem__)
    work = f"BSAC, a training step on {task}"
    yield Row(work, 1000 / rates["bsac"], 1000 / rates[best], "ms", PEERS[best], 2)
    ours_s = statistics.median(time_to_goal(runner, job | {"seed": seed}) for seed in SEEDS)
    limit_s, times_s = CUT_OFF * ours_s, []
    # Once most seeds are cut off, the rest cannot move the median.
    while len(times_s) < len(SEEDS) and times_s.count(math.inf) <= len(SEEDS) // 2:
        attempt = job | {"learner": best, "seed": SEEDS[len(times_s)]}
        times_s.append(time_to_goal(runner, attempt, limit_s))
    peer_s = statistics.median(times_s)
    work = f"BSAC, from launch to {GOALS[task]:,} on {task}"
    yield Row(work, ours_s, min(peer_s, limit_s), "s", PEERS[best], 2, peer_s > limit_s)


def rows(quick: bool) -> Iterator[Row]:
    runner = Runner()
    for name in ("hopper",) if quick else ("hopper", "humanoid"):
        job = make_job("act", SHORT_NAMES[name], Settings(), policy=name)
        times_us = (runner.figure(job | {"learner": x}, "act_us") for x in ("bsac", "sb3-sac"))
        yield Row(f"BSAC, one action of `{name}`", *times_us, "µs", "SB3's `predict`", 5)
    if quick:
        return
    job = make_job("rate", "Hopper-v5", EQUAL_WORK, steps=480)
    rates = (runner.figure(job | {"learner": x}, "steps_per_second") for x in ("bsac", "sbx-sac"))
    yield Row("BSAC, a step with 2 x 256 nets", *(1000 / rate for rate in rates), "ms", "SBX", 2)
    for task in GOALS:
        yield from race(runner, task)
