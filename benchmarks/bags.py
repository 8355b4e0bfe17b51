"""`packhunt bag` against a plain `rosbags` loop that decodes the same topics, on large bags.

    python benchmarks/bags.py --hunt runs/first --megabytes 100 1000

It writes each bag in the temporary folder, times both in fresh processes, and deletes the bag.
"""

import argparse
import itertools
import json
import math
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from rosbags.highlevel import AnyReader
from rosbags.rosbag2 import CompressionFormat, CompressionMode, StoragePlugin, Writer
from rosbags.typesys import Stores, get_typestore

from packhunt.bags.analysis import analyse
from packhunt.bags.kinds import kind_of
from packhunt.bags.page import page
from packhunt.bags.reader import Bag
from packhunt.bags.storage.base import Channel

EPOCH_NS = 1_700_000_000 * 10**9
Stream = Iterator[tuple[str, str, int, bytes]]
"""Topic, type, time and bytes, without end."""


def hunts(recording: Path) -> Stream:
    """A recorded hunt, over and over."""
    messages = list(Bag(recording).messages())
    period_ns = messages[-1].time_ns - messages[0].time_ns + 50_000_000
    for lap in itertools.count():
        for m in messages:
            yield m.topic, m.channel.type, m.time_ns + lap * period_ns, m.data


def circling(periods_ticks: dict[str, int]) -> Stream:
    """A robot that drives in a circle once a minute, with each topic every so many 10 ms."""
    store, rng = get_typestore(Stores.ROS2_JAZZY), np.random.default_rng(0)

    def new(kind: str, *fields: Any) -> Any:
        package, name = kind.split("/")
        return store.types[f"{package}/msg/{name}"](*fields)

    def packed(message: Any) -> tuple[str, bytes]:
        return message.__msgtype__, bytes(store.serialize_cdr(message, message.__msgtype__))

    header = new("std_msgs/Header", new("builtin_interfaces/Time", 0, 0), "map")
    ahead, left = (new("geometry_msgs/Vector3", *v) for v in ((0.1, 0, 0), (0, 0, 0.1)))
    twist, pixels = new("geometry_msgs/Twist", ahead, left), rng.integers(0, 256, 921_600, "u1")
    ranges_m, none = rng.uniform(0.5, 9, 1080).astype("f4"), np.zeros(0, "f4")
    laps = {
        "/image": [packed(new("sensor_msgs/Image", header, 480, 640, "rgb8", 0, 1920, pixels))],
        "/scan": [
            packed(new("sensor_msgs/LaserScan", header, 0, 6, 0, 0, 0, 0.1, 9, ranges_m, none))
        ],
        "/cmd_vel": [packed(twist)],
        "/pose": [],
        "/odom": [],
    }
    for angle in np.linspace(0, math.tau, 6000, endpoint=False):
        at = new("geometry_msgs/Point", math.sin(angle), -math.cos(angle), 0)
        facing = new("geometry_msgs/Quaternion", 0, 0, math.sin(angle / 2), math.cos(angle / 2))
        pose = new("geometry_msgs/Pose", at, facing)
        laps["/pose"].append(packed(new("geometry_msgs/PoseStamped", header, pose)))
        placed = new("geometry_msgs/PoseWithCovariance", pose, np.zeros(36))
        moving = new("geometry_msgs/TwistWithCovariance", twist, np.zeros(36))
        laps["/odom"].append(packed(new("nav_msgs/Odometry", header, "base", placed, moving)))
    for tick in itertools.count():
        for topic, period_ticks in periods_ticks.items():
            if tick % period_ticks == 0:
                kind, data = laps[topic][tick % len(laps[topic])]
                yield topic, kind, EPOCH_NS + tick * 10_000_000, data


def write(folder: Path, stream: Stream, megabytes: int, storage: str) -> None:
    """Megabytes are before compression."""
    store, connections, size = get_typestore(Stores.ROS2_JAZZY), {}, 0
    plugin = StoragePlugin.SQLITE3 if storage == "sqlite3" else StoragePlugin.MCAP
    writer = Writer(folder, version=8, storage_plugin=plugin)
    if storage == "mcap-zstd":
        writer.set_compression(CompressionMode.STORAGE, CompressionFormat.ZSTD)
    with writer:
        for topic, kind, time_ns, data in stream:
            if topic not in connections:
                connections[topic] = writer.add_connection(topic, kind, typestore=store)
            writer.write(connections[topic], time_ns, data)
            size += len(data) + 47  # What MCAP adds to each message, with its index.
            if size > megabytes * 1e6:
                break


def plain_loop(folder: Path) -> dict[str, float]:
    with AnyReader([folder]) as reader:
        used = [c for c in reader.connections if kind_of(Channel(c.topic, c.msgtype, "cdr"))]
        for connection, _, data in reader.messages(used):
            reader.deserialize(data, connection.msgtype)
    return {}


def summary(folder: Path) -> dict[str, float]:
    return {"messages": analyse(folder).summary.as_dict()["messages"]}


def with_page(folder: Path) -> dict[str, float]:
    html = folder.with_suffix(".html")
    return {"page_mb": html.write_text(page([analyse(folder)]), "utf-8") / 1e6}


JOBS: dict[str, Callable[[Path], dict[str, float]]] = {
    job.__name__: job for job in (plain_loop, summary, with_page)
}


def measure(job: str, folder: Path) -> dict[str, float]:
    """After the imports, which are the same for all."""
    wall_s, cpu_s = time.perf_counter(), time.process_time()
    figures = JOBS[job](folder)
    figures |= {"wall_s": time.perf_counter() - wall_s, "cpu_s": time.process_time() - cpu_s}
    peak_kb = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]
    return figures | {"peak_mb": int(peak_kb) * 1024 / 1e6}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hunt", type=Path, help="a recording from `packhunt run --record`")
    parser.add_argument("--kinds", nargs="+", default=["hunt", "tiny", "lidar", "camera"])
    parser.add_argument("--megabytes", type=int, nargs="+", default=[100, 1000])
    parser.add_argument("--storage", choices=["mcap", "mcap-zstd", "sqlite3"], default="mcap")
    parser.add_argument("--pages", type=Path, help="keep the pages in this folder")
    parser.add_argument("--job", nargs=2, help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.job:
        print(json.dumps(measure(args.job[0], Path(args.job[1]))))
        return
    if "hunt" in args.kinds and args.hunt is None:
        parser.error("give --hunt, or --kinds without it")
    streams = {
        "hunt": lambda: hunts(args.hunt),
        "tiny": lambda: circling({"/pose": 1, "/cmd_vel": 1}),
        "lidar": lambda: circling({"/scan": 3, "/odom": 2, "/cmd_vel": 5}),
        "camera": lambda: circling({"/image": 3, "/scan": 10, "/odom": 2, "/cmd_vel": 5}),
    }
    for kind, megabytes in itertools.product(args.kinds, args.megabytes):
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch, f"{kind}-{megabytes}")
            write(folder, streams[kind](), megabytes, args.storage)
            for job in JOBS:
                out = subprocess.check_output([sys.executable, __file__, "--job", job, folder])
                figures = {name: round(value, 3) for name, value in json.loads(out).items()}
                print(folder.name, job, figures, flush=True)
            if args.pages:
                html = folder.with_suffix(".html")
                (args.pages / html.name).write_bytes(html.read_bytes())


if __name__ == "__main__":
    main()
