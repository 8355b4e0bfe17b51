"""From the command to the first motion of `pursuit`, beside release 1 from this clone's history."""

import io
import os
import re
import shutil
import signal
import statistics
import subprocess
import tarfile
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import rclpy
from geometry_msgs.msg import TwistStamped
from rclpy.executors import SingleThreadedExecutor
from table import PACKHUNT, Row

ROOT = Path(__file__).parents[1]
RELEASE = "1939cce"
PACKAGES = ("ros2_ws/src/packhunt", "falcon_pkg", "bsac_pkg", "hardware")
GIVE_UP_S = 180


def first_motion_s(command: list, tree: Path, cache: Path) -> float:
    """`cache` is where numba keeps compiled code."""
    paths = [*(str(tree / package) for package in PACKAGES), os.environ.get("PYTHONPATH", "")]
    environment = os.environ | {"PYTHONPATH": ":".join(paths), "NUMBA_CACHE_DIR": str(cache)}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    began_s, moved = time.perf_counter(), []
    with subprocess.Popen(command, env=environment, cwd=tree, **pipes) as process:
        found = next(filter(None, (re.search(r"DOMAIN_ID=(\d+)", line) for line in process.stdout)))
        context = rclpy.Context()
        context.init(domain_id=int(found[1]))
        node, executor = rclpy.create_node("_stopwatch", context=context), None
        try:
            node.create_subscription(
                TwistStamped, "/wolf1/cmd_vel", lambda m: moved.append(m.twist.linear.x), 10
            )
            executor = SingleThreadedExecutor(context=context)
            executor.add_node(node)
            while not any(moved) and time.perf_counter() < began_s + GIVE_UP_S:
                executor.spin_once(0.1)
            return time.perf_counter() - began_s
        finally:
            process.send_signal(signal.SIGINT)
            process.communicate()
            node.destroy_node()
            context.shutdown()


def rows(quick: bool) -> Iterator[Row]:
    os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
    commands = {"`packhunt run`": [PACKHUNT, "run", "--speed", "1"]}
    if shutil.which("ros2"):
        commands["`ros2 launch`"] = ["ros2", "launch", "launch/pursuit.launch.py"]
    with tempfile.TemporaryDirectory() as folder:
        archive = subprocess.check_output(["git", "archive", RELEASE], cwd=ROOT)
        with tarfile.open(fileobj=io.BytesIO(archive)) as files:
            files.extractall(released := Path(folder, "released"))
        subprocess.run([PACKHUNT.with_name("python"), "-m", "compileall", "-q", released])
        for name, command in commands.items():
            caches = [(tree, Path(tempfile.mkdtemp(dir=folder))) for tree in (ROOT, released)]
            for state, tries in (("cold", 1), ("warm", 1 if quick else 3)):
                times_s = (
                    statistics.median(first_motion_s(command, *cache) for _ in range(tries))
                    for cache in caches
                )
                yield Row(f"{name} to first motion, {state}", *times_s, "s", "Release 1", 2)
