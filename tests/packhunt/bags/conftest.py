"""Bags for tests, written by `rosbags` and `mcap`, which share no code with our reader."""

import math
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from mcap.writer import CompressionType
from mcap.writer import Writer as McapWriter
from rosbags import rosbag1, rosbag2
from rosbags.interfaces import Nodetype
from rosbags.typesys import Stores, get_typestore

from packhunt.bags.manifest import RECORD_NAME
from packhunt.core.messages import encode

SAMPLES = Path(__file__).parents[4] / "shared" / "bags"
EPOCH_S = 1_700_000_000
HUNTERS = """
robots:
  - {name: wolf2, start_m: [4.25, 5.75]}
  - {name: wolf1, start_m: [5.75, 4.25]}
  - {name: wolf3, start_m: [4.25, 2.75]}
  - {name: wolf4, start_m: [2.75, 4.25]}
  - {name: rabbit, role: prey}
arena: {obstacles: [{at_m: [2.3, 4.25], size_m: [0.3, 1.0]}]}
faults: [{kind: freeze, node: pilot, robot: wolf1, at_s: 2, duration_s: 2}]
"""


@cache
def store_for(form):
    return get_typestore(Stores.ROS1_NOETIC if form.startswith("ros1") else Stores.ROS2_JAZZY)


def build(store, type_name, fields):
    """A message that is blank but for the fields at the given dotted paths."""

    def make(node, path):
        kind, detail = node
        if path in fields:
            return fields[path]
        if kind == Nodetype.NAME:
            parts = store.fielddefs[detail][1]
            return store.types[detail](*(make(n, f"{path}.{f}".lstrip(".")) for f, n in parts))
        if kind == Nodetype.BASE:
            return "" if detail[0] == "string" else 0
        (item, element), length = detail
        numeric = item == Nodetype.BASE and element[0] != "string"
        return np.zeros(length, element[0]) if numeric else []

    return make((Nodetype.NAME, type_name), "")


def part(kind, fields):
    return build(store_for("mcap"), kind.replace("/", "/msg/"), fields)


class Script(list):
    """Messages to be, as topic, type, seconds and fields."""

    def add(self, topic, kind, time_s, fields, stamp_s=None):
        sec, nanosec = divmod(round((time_s if stamp_s is None else stamp_s) * 1e9), 10**9)
        stamp = {"header.stamp.sec": sec, "header.stamp.nanosec": nanosec}
        self.append((topic, kind.replace("/", "/msg/"), time_s, stamp | fields))

    def json(self, topic, time_s, message):
        self.add(topic, "std_msgs/String", time_s, {"data": encode(message)})

    def odom(self, topic, time_s, pose, twist=(0, 0), child="", **more):
        fields = _posed("pose.pose", pose) | _moving("twist.twist.", twist)
        frames = {"header.frame_id": "odom", "child_frame_id": child}
        self.add(topic, "nav_msgs/Odometry", time_s, fields | frames, **more)

    def pose(self, topic, time_s, pose, frame="map"):
        fields = _posed("pose", pose) | {"header.frame_id": frame}
        self.add(topic, "geometry_msgs/PoseStamped", time_s, fields)

    def tf(self, time_s, *links, topic="/tf"):
        """Each link is a parent, a child and a pose."""
        sec, nanosec = divmod(round(time_s * 1e9), 10**9)
        transforms = [
            part(
                "geometry_msgs/TransformStamped",
                {"header.frame_id": parent, "child_frame_id": child}
                | {"header.stamp.sec": sec, "header.stamp.nanosec": nanosec}
                | _posed("transform", pose, "translation", "rotation"),
            )
            for parent, child, pose in links
        ]
        self.add(topic, "tf2_msgs/TFMessage", time_s, {"transforms": transforms})

    def plan(self, time_s, points_m):
        poses = [part("geometry_msgs/PoseStamped", _posed("pose", (*at_m, 0))) for at_m in points_m]
        self.add("/plan", "nav_msgs/Path", time_s, {"header.frame_id": "map", "poses": poses})

    def command(self, topic, time_s, twist, frame=None):
        """Stamped only if it has a frame."""
        if frame is None:
            return self.add(topic, "geometry_msgs/Twist", time_s, _moving("", twist))
        fields = _moving("twist.", twist) | {"header.frame_id": frame}
        self.add(topic, "geometry_msgs/TwistStamped", time_s, fields)

    def circle(self, topic="/odom", seconds=20.0):
        """At 0.1 m/s and 20 Hz, on a radius of 1 m."""
        for time_s in np.linspace(0, seconds, round(20 * seconds) + 1):
            angle = 0.1 * time_s
            self.odom(topic, time_s, (math.sin(angle), 1 - math.cos(angle), angle), (0.1, 0.1))
        return self

    def save(self, path, form="mcap", manifest=None, epoch_s=EPOCH_S, **options):
        """`form` is mcap, sqlite3 or ros1, and perhaps a dash and a compression."""
        store, channels = store_for(form), {}
        serialize = store.serialize_ros1 if form.startswith("ros1") else store.serialize_cdr
        with _writer(path, form, manifest, options) as (connect, write):
            for topic, kind, time_s, fields in self:
                if (topic, kind) not in channels:
                    channels[topic, kind] = connect(topic, kind, typestore=store)
                data = fields.get("bytes") or bytes(serialize(build(store, kind, fields), kind))
                write(channels[topic, kind], epoch_s * 10**9 + round(time_s * 1e9), data)
        return path


def _posed(prefix, pose, at="position", turn="orientation"):
    x_m, y_m, yaw_rad = pose
    paths = f"{at}.x", f"{at}.y", f"{turn}.z", f"{turn}.w"
    values = x_m, y_m, math.sin(yaw_rad / 2), math.cos(yaw_rad / 2)
    return {f"{prefix}.{path}": value for path, value in zip(paths, values, strict=True)}


def _moving(prefix, twist):
    return {f"{prefix}linear.x": twist[0], f"{prefix}angular.z": twist[1]}


@contextmanager
def _writer(path, form, manifest, options):
    storage, _, compression = form.upper().partition("-")
    if storage == "MCAP" and compression not in ("FILE", "MESSAGE"):
        with path.open("wb") as file:
            mcap = McapWriter(file, compression=CompressionType[compression or "NONE"], **options)
            mcap.start("ros2")
            if manifest:
                mcap.add_metadata(RECORD_NAME, manifest.to_record())

            def connect(topic, kind, typestore):
                text = typestore.generate_msgdef(kind, ros_version=2)[0].encode()
                return mcap.register_channel(
                    topic, "cdr", mcap.register_schema(kind, "ros2msg", text)
                )

            yield connect, lambda channel, ns, data: mcap.add_message(channel, ns, data, ns)
            mcap.finish()
        return
    if storage == "ROS1":
        writer = rosbag1.Writer(path)
        writer.chunk_threshold = 20_000
        if compression:
            writer.set_compression(writer.CompressionFormat[compression])
    else:
        writer = rosbag2.Writer(path, version=8, storage_plugin=rosbag2.StoragePlugin[storage])
        if compression:
            writer.set_compression(
                rosbag2.CompressionMode[compression], rosbag2.CompressionFormat.ZSTD
            )
    with writer:
        yield writer.add_connection, writer.write


@pytest.fixture
def script():
    return Script()


@pytest.fixture
def summarise(script, tmp_path):
    from packhunt.bags.analysis import analyse

    return lambda **options: analyse(script.save(tmp_path / "bag.mcap", **options)).summary


@pytest.fixture
def nav2_run(script):
    """Along x at 0.2 m/s to a goal 3 m off, in a map whose origin is 1 m behind odom's.

    The collision monitor stops it from 5 s to 8 s. A second goal is aborted.
    """

    def status(time_s, *codes):
        goals = [
            part(
                "action_msgs/GoalStatus",
                {"goal_info.goal_id.uuid": np.full(16, n, "u1"), "status": code},
            )
            for n, code in enumerate(codes)
        ]
        topic = "/navigate_to_pose/_action/status"
        script.add(topic, "action_msgs/GoalStatusArray", time_s, {"status_list": goals})

    grid = {"info.resolution": 0.5, "info.width": 12, "info.height": 4, "header.frame_id": "map"}
    grid |= {"info.origin.position.y": -1, "data": np.repeat(np.array([100, 0, 0, -1], "i1"), 12)}
    script.add("/map", "nav_msgs/OccupancyGrid", 0, grid)
    script.tf(0, ("base_link", "laser", (0.1, 0, math.pi / 2)), topic="/tf_static")
    scan = {"ranges": np.array([0.5, math.inf], "f4"), "range_max": 9, "header.frame_id": "laser"}
    for time_s in (np.arange(221) / 10).tolist():
        x_m = 0.2 * (min(time_s, 5) + min(max(time_s - 8, 0), 10))
        wanted_mps, stopped = 0.2 * (time_s < 18), 5 <= time_s < 8
        script.tf(time_s, ("map", "odom", (1, 0, 0)), ("odom", "base_link", (x_m, 0, 0)))
        script.odom("/odom", time_s, (x_m, 0, 0), (wanted_mps * (not stopped), 0), "base_link")
        script.add("/scan", "sensor_msgs/LaserScan", time_s, scan)
        for topic in ("/cmd_vel_nav", "/cmd_vel_smoothed"):
            script.command(topic, time_s, (wanted_mps, 0))
        if not 6 < time_s < 8:  # It falls silent once it has stopped the robot.
            script.command("/cmd_vel", time_s, (wanted_mps * (not stopped), 0))
        if time_s % 2 == 0:
            script.plan(time_s, np.linspace((1 + x_m, 0.1), (4 if time_s < 20 else 1, 0.1), 60))
    for time_s, *codes in ((0, 2), (18, 4), (20, 4, 2), (21, 4, 6)):
        status(time_s, *codes)
    script.sort(key=lambda message: message[2])
    return script


@pytest.fixture(scope="session")
def samples():
    if not SAMPLES.is_dir():
        pytest.skip("the sample recordings are not in ../shared/bags")
    return SAMPLES


@pytest.fixture(scope="session")
def hunted(tmp_path_factory):
    """Two hunts of the in-process loop, in which wolf1's pilot hangs for 2 s, and their bag."""
    from packhunt.bags.writer import describe
    from packhunt.ros.graph.loading import load_checked
    from packhunt.ros.graph.run import Run
    from packhunt.sim.loop import Loop

    folder, script = tmp_path_factory.mktemp("hunted"), Script()
    (folder / "ring.yaml").write_text(HUNTERS)
    run = Run(scenario=str(folder / "ring.yaml"))
    scenario = load_checked(run)
    loop = Loop(scenario, seed=0, keep_tracks=True)

    def tap(holder, method, listener):
        call = getattr(holder, method)

        def tapped(*arguments):
            listener(answer := call(*arguments), *arguments)
            return answer

        setattr(holder, method, tapped)

    def tap_robot(name, onboard):
        def on_goal(wanted, goal):
            script.command(f"/{name}/cmd_vel_wanted", goal.time_s, wanted, "base")

        def on_tick(answer, readings, _hunt, now_s):
            script.odom(f"/{name}/odom", now_s, *readings["odom"][:2])
            script.json("/team", now_s, answer[0])
            if answer[1] is not None:
                script.command(f"/{name}/cmd_vel", now_s, answer[1], "base")
            if battery := readings.get("battery_state"):
                fields = {"percentage": battery.charge}
                script.add(f"/{name}/battery_state", "sensor_msgs/BatteryState", now_s, fields)

        tap(onboard.pilot, "on_goal", on_goal)
        tap(onboard, "tick", on_tick)

    def on_truth(_result, truth, *_):
        script.add("/clock", "rosgraph_msgs/Clock", truth.time_s, {})
        script.json("/truth", truth.time_s, truth)
        script.json("/hunt", truth.time_s, loop.referee.state)

    for robot, onboard in zip(scenario.robots, loop.robots, strict=True):
        tap_robot(robot.name, onboard)
    tap(loop.referee, "on_truth", on_truth)
    results, manifest = list(loop.results(2)), describe(run)
    bag = script.save(folder / "ring.mcap", "mcap-zstd", manifest, epoch_s=0, chunk_size=100_000)
    return SimpleNamespace(bag=bag, script=script, manifest=manifest, results=results)
