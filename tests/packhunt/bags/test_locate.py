"""`packhunt locate`, on real scans with SLAM's poses, and on a recording of our own making."""

import json
import math

import numpy as np
import pytest
from rosbags.rosbag2 import Writer
from rosbags.typesys import Stores, get_typestore
from typer.testing import CliRunner

from packhunt.bags.reader import Bag
from packhunt.cli import app
from packhunt.core import from_ros
from packhunt.readings import Pose, pose_of
from packhunt.scenario.arena import Arena
from packhunt.senses.beams import Beams, Mount
from packhunt.senses.matcher import Matcher
from packhunt.senses.trail import Trail, extend

TYPES = get_typestore(Stores.ROS2_JAZZY)


def locate(bag, map_name, start, out, *more):
    words = ["locate", bag, "--map", map_name, "--start", *start, "--out", out, "--json", *more]
    return CliRunner().invoke(app, list(map(str, words)))


def on_real_scans(folder, start, out):
    figures = json.loads(locate(folder / "bag", folder / "map.yaml", start, out).stdout)
    found, reference = np.loadtxt(out), np.loadtxt(folder / "reference.tum")
    assert found[:, 0] == pytest.approx(reference[:, 0], abs=1e-5)
    return figures, found[:, 0] - found[0, 0], np.hypot(*(found - reference)[:, 1:3].T)


def test_it_follows_a_real_drive_through_offices(shared, tmp_path):
    figures, _, errors_m = on_real_scans(
        shared("scans/offices"), (8.58, -4.57, 95.9), tmp_path / "a.tum"
    )
    assert (figures["scans"], figures["lost_s"]) == (600, 0)
    assert np.median(errors_m) < 0.05 and np.percentile(errors_m, 95) < 0.15


def test_where_the_map_runs_out_it_is_lost_before_it_is_far_wrong(shared, tmp_path):
    figures, times_s, errors_m = on_real_scans(
        shared("scans/off_the_map"), (-2.49, 2.93, -14.5), tmp_path / "a.tum"
    )
    sure = np.ones(len(times_s), bool)
    for span in figures["lost"]:
        sure &= (times_s < span["from_s"] - 1e-3) | (times_s >= span["to_s"])
    assert errors_m[sure].max() < 0.5 and times_s[sure].max() > 30


def test_a_start_in_the_wrong_room_is_lost_at_once(shared, tmp_path):
    folder = shared("scans/offices")
    result = locate(folder / "bag", folder / "map.yaml", (3, -3, 10), tmp_path / "a.tum")
    assert json.loads(result.stdout)["lost"][0]["from_s"] < 1


def message(kind, **fields):
    return TYPES.types[kind.replace("/", "/msg/")](**fields)


def record(path, scan_topics=("/scan",)):
    """A drive along x in a room of 5 x 3 m. The lidar hangs upside down, ahead, facing left."""

    def header(time_s, frame):
        stamp = message("builtin_interfaces/Time", sec=int(time_s), nanosec=int(time_s % 1 * 1e9))
        return message("std_msgs/Header", stamp=stamp, frame_id=frame)

    def xyz(kind, x=0.0):
        return message(f"geometry_msgs/{kind}", x=x, y=0.0, z=0.0)

    def write(topic, time_s, content):
        if topic not in links:
            links[topic] = bag.add_connection(topic, content.__msgtype__, typestore=TYPES)
        bag.write(
            links[topic], int(time_s * 1e9), TYPES.serialize_cdr(content, content.__msgtype__)
        )

    links, half = {}, math.sqrt(0.5)
    with Writer(path, version=9) as bag:
        flipped = message("geometry_msgs/Quaternion", x=half, y=half, z=0.0, w=0.0)
        link = message(
            "geometry_msgs/TransformStamped",
            header=header(0, "base_link"),
            child_frame_id="laser",
            transform=message(
                "geometry_msgs/Transform", translation=xyz("Vector3", 0.2), rotation=flipped
            ),
        )
        write("/tf_static", 1, message("tf2_msgs/TFMessage", transforms=[link]))
        for step in range(40):
            time_s, x_m = 1 + step / 8, 1 + step / 20
            upright = message("geometry_msgs/Quaternion", x=0.0, y=0.0, z=0.0, w=1.0)
            pose = message(
                "geometry_msgs/Pose", position=xyz("Point", 1.1 * x_m), orientation=upright
            )
            twist = message("geometry_msgs/Twist", linear=xyz("Vector3"), angular=xyz("Vector3"))
            odometry = message(
                "nav_msgs/Odometry",
                header=header(time_s, "odom"),
                child_frame_id="base_link",
                pose=message(
                    "geometry_msgs/PoseWithCovariance", pose=pose, covariance=np.zeros(36)
                ),
                twist=message(
                    "geometry_msgs/TwistWithCovariance", twist=twist, covariance=np.zeros(36)
                ),
            )
            ways_rad = math.pi / 2 - np.radians(np.arange(360) + 0.5)
            cos, sin = np.cos(ways_rad), np.sin(ways_rad)
            to_x_m = (np.where(cos > 0, 4.9, 0.1) - x_m - 0.2) / cos
            ranges_m = np.minimum(to_x_m, (np.where(sin > 0, 2.9, 0.1) - 1) / sin)
            scan = message(
                "sensor_msgs/LaserScan",
                header=header(time_s, "laser"),
                angle_min=math.radians(0.5),
                angle_max=math.tau,
                angle_increment=math.radians(1),
                time_increment=0.0,
                scan_time=0.125,
                range_min=0.1,
                range_max=12.0,
                ranges=ranges_m.astype(np.float32),
                intensities=np.zeros(0, np.float32),
            )
            for topic in scan_topics:
                write(topic, time_s, scan)
            write("/odom", time_s + 0.05, odometry)
    return path


@pytest.fixture
def room(map_of):
    return map_of((5, 3), [(0, 0, 5, 0.1), (0, 2.9, 5, 3), (0, 0, 0.1, 3), (4.9, 0, 5, 3)])


def test_it_takes_the_lidars_mount_from_tf_static_and_mends_a_rough_start(room, tmp_path):
    result = locate(record(tmp_path / "bag"), room, (1.1, 0.9, 8), out := tmp_path / "a.tum")
    assert (result.exit_code, result.stderr) == (0, "")
    poses = np.loadtxt(out)
    assert poses[:, 1] == pytest.approx(1 + np.arange(40) / 20, abs=0.025)
    assert poses[:, 2] == pytest.approx(1, abs=0.025) and abs(poses[:, 6]).max() < 0.01


def test_bad_input_is_refused_by_name_and_nothing_is_overwritten(room, tmp_path):
    bag, out = record(tmp_path / "bag", ("/a/scan", "/b/scan")), tmp_path / "a.tum"
    for given, why in [
        ((room, (1, 1, 0), out), "/a/scan, /b/scan; name one with --scan"),
        ((room, (9, 1, 0), out), "keep x in 0.1 to 4.9"),
        ((room, (1, 1, "nan"), out), "--start"),
        ((tmp_path / "none.yaml", (1, 1, 0), out), "--map"),
        ((room, (1, 1, 0), room), "--out"),
    ]:
        result = locate(bag, *given)
        assert (result.exit_code, out.exists()) == (2, False) and why in result.stderr
    assert locate(bag, room, (1, 1, 0), out, "--scan", "b/scan").exit_code == 0


@pytest.mark.parametrize("name", ["offices", "off_the_map"])
def test_a_short_lidar_is_not_held_back_by_a_corridors_rough_walls(shared, name):
    folder = shared(f"scans/{name}")
    reference = np.loadtxt(folder / "reference.tum")
    messages = list(Bag(folder / "bag").messages())
    poses = [from_ros.odometry(m.decode()).pose for m in messages if m.topic == "/odom"]
    scans = [from_ros.scan(m.decode()) for m in messages if m.topic == "/scan"]
    matcher = Matcher(Arena(map=str(folder / "map.yaml")).floor.surfaces(0.2))
    trail, errors_m = Trail.array(top_mps=2, top_radps=4), []
    beams = Beams(Mount.array(sweep=1), trail)
    for pose, scan, (time_s, x_m, y_m, *_, z, w) in zip(poses, scans, reference, strict=True):
        at = pose_of(extend(trail, tuple(pose), time_s, time_s))
        if matcher.pose is None:
            matcher.place(Pose(x_m, y_m, 2 * np.arctan2(z, w)), at)
        matcher.on_scan(beams.of(scan._replace(max_m=3.5), time_s), at)
        if matcher.fault:
            break
        errors_m.append(np.hypot(matcher.pose[0] - x_m, matcher.pose[1] - y_m))
    assert max(errors_m) < 0.3 and len(errors_m) > 150
