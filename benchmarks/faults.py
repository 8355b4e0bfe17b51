"""Seeded hunts over a poor link, each with one more fault that leaves four able hunters.

python benchmarks/faults.py --hunts 400
"""

import argparse
import math
from collections import Counter
from random import Random

from packhunt.scenario.load import load
from packhunt.sim.loop import Loop

# These leave the robot able to hunt. For any other, the pack has a fifth predator.
PASSING = ("pose_dropout", "pose_jump", "weak_motor", "kill", "odometry_reset", "lidar")
DISABLING = ("freeze", "pose_freeze", "pose_flip", "scan_zeros", "nan_policy")


def changes(kind: str, rng: Random) -> dict:
    link = {"kind": "link", "delay_s": rng.uniform(0, 0.2), "loss": rng.uniform(0, 0.2)}
    size_m, way_rad = rng.uniform(0, 0.3), rng.uniform(0, math.tau)
    details = {  # All but the dropout last to the end of the hunt.
        "pose_dropout": {"duration_s": rng.uniform(0.05, 2)},
        "pose_jump": {"offset_m": (size_m * math.cos(way_rad), size_m * math.sin(way_rad))},
        "weak_motor": {"wheel": rng.choice(["left", "right"]), "strength": 0.5},
    }
    fault = {"kind": kind, "robot": f"wolf{rng.randint(1, 4)}", "at_s": rng.uniform(0, 12)}
    wolves = [{"name": f"wolf{n + 1}"} for n in range(4 + (kind in DISABLING))]
    robots = [*wolves, {"name": "rabbit", "role": "prey"}]
    return {"robots": robots, "faults": [link, fault | details.get(kind, {})]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hunts", type=int, default=440)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--as-hardware", action="store_true")
    arguments, kinds = parser.parse_args(), PASSING + DISABLING
    hunts, captures, contacts = Counter(), Counter(), Counter()
    for seed in range(arguments.first_seed, arguments.first_seed + arguments.hunts):
        kind = kinds[seed % len(kinds)]
        keys = changes(kind, Random(seed)) | {"as_hardware": arguments.as_hardware}
        (result,) = Loop(load("pursuit", keys), seed).results(1)
        for row in (kind, "all"):
            hunts[row] += 1
            captures[row] += result.outcome == "captured"
            contacts[row] += result.contacts
    for row in (*kinds, "all"):
        print(f"{row}: {captures[row]} of {hunts[row]} captured, {contacts[row]} contacts")


if __name__ == "__main__":
    main()
