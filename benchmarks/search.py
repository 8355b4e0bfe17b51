"""Hunts with only lidars on Nav2 maps, in MuJoCo: python benchmarks/search.py --help"""

import math
import time

import numpy as np
import typer
from maps import scenario_on

from packhunt.sim.loop import Loop

LIDARS = {"pose.source": "lidar", "prey_sensing": "lidar"}


def boxes_on(name, count, side_m, seed):
    """Unmapped, on places that leave a robot room to pass."""
    ground, found = scenario_on(name).ground, []
    roomy = ground.nodes[ground.routes.rooms_m[ground.nodes] > side_m + 0.4]
    for at_m in ground.routes.places_m[np.random.default_rng(seed).permutation(roomy)].tolist():
        if len(found) < count and all(math.dist(at_m, other_m) > 1 for other_m in found):
            found.append(at_m)
    assert len(found) == count, "there is no room for so many"
    return [{"at_m": at_m, "size_m": [side_m] * 2, "mapped": False} for at_m in found]


def main(
    name: str,
    hunts: int = 100,
    search: str = "belief",
    boxes: int = 0,
    side_m: float = 0.3,
    seed: int = 0,
):
    """Four Burgers against `evade` at their own speed. A miss counts as the time allowed."""
    keys = {"search": search, "arena.obstacles": boxes_on(name, boxes, side_m, seed)}
    loop = Loop(scenario_on(name, **LIDARS | keys), seed)
    began_s, results = time.process_time(), list(loop.results(hunts))
    print(
        f"{name}, {search}, {boxes} boxes: {sum(r.outcome == 'captured' for r in results)} of "
        f"{hunts} in {np.mean([r.duration_s for r in results]):.1f} s, "
        f"{sum(r.contacts for r in results)} contacts; all five robots and MuJoCo took "
        f"{(time.process_time() - began_s) / loop.time_s:.1%} of a core"
    )


if __name__ == "__main__":
    typer.run(main)
