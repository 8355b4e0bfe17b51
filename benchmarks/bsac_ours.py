"""One timed run of BSAC, with the same jobs and output as bsac_peers.py."""

import json
import sys
import tempfile
import time
import timeit
from pathlib import Path
from typing import Any

from bsac_pkg import Policy, Settings
from bsac_pkg.training import BSAC


def make_model(job: dict[str, Any], out: Path | None = None, **changes: Any) -> BSAC:
    settings = Settings(**job["settings"] | changes)
    return BSAC(job["task"], None, settings, seed=job["seed"], out=out)


def race(job: dict[str, Any]) -> None:
    def show(model: BSAC) -> None:
        if model.history and model.history[-1].steps == model.steps:
            line = {"steps": model.steps, "return": model.history[-1].mean}
            print(json.dumps(line | {"core_s": time.process_time()}), flush=True)

    # With its files written, as from the command line.
    make_model(job, Path(tempfile.mkdtemp()) / "policy").learn(sys.maxsize, callback=show)


def rate(job: dict[str, Any]) -> None:
    model = make_model(job, eval_episodes=1)
    model.learn(job["settings"]["random_steps"] + 64)
    start = time.perf_counter()
    model.learn(job["steps"])
    print(json.dumps({"steps_per_second": job["steps"] / (time.perf_counter() - start)}))


def act(job: dict[str, Any]) -> None:
    policy, (observation, _) = Policy.load(job["policy"]), make_model(job).env.reset(seed=0)
    milliseconds = timeit.repeat(lambda: policy.act(observation), number=1000)
    print(json.dumps({"act_us": 1000 * min(milliseconds)}))


if __name__ == "__main__":
    job = json.loads(sys.argv[1])
    {"race": race, "rate": rate, "act": act}[job["measure"]](job)
