"""Hunts on Nav2 maps in MuJoCo, and what a map costs: python benchmarks/maps.py --help"""

import math
import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import typer

from packhunt.hunt.results import Summary
from packhunt.needs.progress import Progress
from packhunt.scenario.load import load
from packhunt.sim.loop import Loop

app = typer.Typer()


def scenario_on(name, predators=4, **keys):
    robots = [{"name": f"wolf{n}"} for n in range(predators)] + [{"name": "prey", "role": "prey"}]
    name = str(Path(name).absolute()) if name.endswith(".yaml") else name
    return load("house", {"arena.map": name, "robots": robots, "prey_speed_ratio": 1.0} | keys)


@app.command()
def hunts(
    maps: list[str],
    hunts: int = 100,
    predators: int = 4,
    ratio: float = 1.0,
    policy: str = "default",
    seed: int = 0,
):
    """Stuck is staying within 0.2 m, while the point that it steers for is further than that."""
    for name in maps:
        scenario = scenario_on(name, predators, prey_speed_ratio=ratio, policy=policy)
        loop, results, stuck = Loop(scenario, seed), [], (0.0, 0)
        progress = [Progress(0.2) for _ in range(predators)]
        while len(results) < hunts:
            results += filter(None, [loop.tick()])
            for robot, pose, moved in zip(loop.robots, loop.world.poses, progress, strict=False):
                goal = robot.hunt.goal
                aim_m = goal.target_m if goal.task == "go" else goal.via_m or pose[:2]
                content = math.dist(aim_m, pose[:2]) < 0.2
                stuck = max(stuck, (moved.waited_s(pose[:2], loop.time_s, content), len(results)))
        summary, missed = Summary.of(results, 0, 0), [r for r in results if not r.prey_captured]
        print(
            f"{name}, {policy}: {summary.captured} of {hunts} in {summary.mean_capture_s} s, "
            f"{summary.contacts} contacts, least gap {summary.min_gap_m} m, stuck for at most "
            f"{stuck[0]:.1f} s (hunt {stuck[1]}), missed {[r.number for r in missed]}",
            flush=True,
        )


@app.command()
def costs(maps: list[str]):
    """Beside the open field of `pursuit`, with five Burgers."""
    field_s, field_us = start_up("pursuit")[0], tick_us(load("pursuit"))
    print(f"open field: first tick after {field_s:.2f} s, a tick {field_us:.0f} us")
    for name in maps:
        scenario = scenario_on(name)
        (first_s, peak_mb), routes = start_up(scenario.arena.map), scenario.ground.routes
        ends = np.random.default_rng(0).choice(scenario.ground.nodes, (1000, 2))
        routes_ms = [seconds(routes.route, *routes.places_m[pair]) * 1e3 for pair in ends]
        print(
            f"{name}: {len(scenario.arena.solids)} boxes, first tick {first_s - field_s:+.2f} s, "
            f"{peak_mb:.0f} MB for all five, a tick {tick_us(scenario) / field_us:.2f} times, "
            "a route {:.2f} ms (99%: {:.2f})".format(*np.percentile(routes_ms, [50, 99]))
        )


def seconds(function, *arguments):
    began_s = time.perf_counter()
    function(*arguments)
    return time.perf_counter() - began_s


def tick_us(scenario):
    loop = Loop(scenario)
    return 1e6 * min(seconds(lambda: [loop.tick() for _ in range(2000)]) for _ in range(3)) / 2000


def start_up(name):
    """Of `packhunt eval`, for a hunt of one second: the least time of three, and the memory."""
    arena = "{}" if name == "pursuit" else f"{{map: '{name}'}}"
    robots = "[{name: a}, {name: b}, {name: c}, {name: d}, {name: e, role: prey}]"
    with TemporaryDirectory() as folder:
        (path := Path(folder, "one.yaml")).write_text(
            f"arena: {arena}\nrobots: {robots}\ntime_limit_s: 1\n"
        )
        command, found = [sys.executable, "-m", "packhunt", "eval", path, "--hunts", "1"], []
        for _ in range(3):
            began_s = time.perf_counter()
            _, status, usage = os.wait4(subprocess.Popen(command, stdout=subprocess.DEVNULL).pid, 0)
            assert status == 0
            found.append((time.perf_counter() - began_s, usage.ru_maxrss / 1000))
    return min(found)


if __name__ == "__main__":
    app()
