"""Seeded hunts over a bad link, each with one more fault.

python benchmarks/faults.py --hunts 1000
"""

import argparse
import json
import math
from collections import defaultdict

import numpy as np

from packhunt.scenario.load import load
from packhunt.scenario.pursuit import PursuitScenario
from packhunt.sim.loop import Loop

KINDS = ("pose_dropout", "pose_jump", "weak_motor", "nan_policy", "ram")
BROKEN_POLICY = ("nan_policy", "ram")


def faulty_scenario(base: dict[str, object], seed: int) -> PursuitScenario:
    rng = np.random.default_rng(seed)
    link = {"kind": "link", "delay_s": rng.uniform(0, 0.2), "loss": rng.uniform(0, 0.2)}
    kind, size_m, way_rad = KINDS[seed % len(KINDS)], rng.uniform(0, 0.3), rng.uniform(0, math.tau)
    # All but the dropout last to the end of the hunt.
    details: dict[str, dict[str, object]] = {
        "pose_dropout": {"duration_s": rng.uniform(0.05, 2)},
        "pose_jump": {"offset_m": (size_m * math.cos(way_rad), size_m * math.sin(way_rad))},
        "weak_motor": {"wheel": str(rng.choice(["left", "right"])), "strength": 0.5},
    }
    fault = {"kind": kind, "robot": f"wolf{rng.integers(1, 5)}", "at_s": rng.uniform(0, 12)}
    return PursuitScenario.model_validate(base | {"faults": [link, fault | details.get(kind, {})]})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hunts", type=int, default=1000)
    parser.add_argument("--first-seed", type=int, default=0)
    arguments = parser.parse_args()
    base = load("pursuit").model_dump()
    tally: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(int))
    for seed in range(arguments.first_seed, arguments.first_seed + arguments.hunts):
        scenario = faulty_scenario(base, seed)
        (result,) = Loop(scenario, seed).results(1)
        kind = scenario.faults[1].kind
        if result.contacts:
            print(f"seed {seed}, {kind}: {result}", flush=True)
        for row in (kind, "all", *(() if kind in BROKEN_POLICY else ("sound policy",))):
            tally[row]["hunts"] += 1
            tally[row]["captured"] += result.outcome == "captured"
            tally[row]["contacts"] += result.contacts
            tally[row]["min_gap_m"] = min(
                tally[row].get("min_gap_m", 9), round(result.min_gap_m, 3)
            )
    for name, figures in tally.items():
        print(name, json.dumps(figures))


if __name__ == "__main__":
    main()
