"""Other people's recordings, against the figures in their README."""

import numpy as np
import pytest
from pytest import approx
from rosbags import rosbag2

from packhunt.bags.analysis import analyse
from packhunt.bags.reader import Bag

SPLIT = dict(AAA=804, BBB=742, CCC=742, DDD=753, EEE=804, FFF=772, GGG=731, HHH=726)  # noqa: C408
TALKER = {"/topic": 10, "/rosout": 10, "/parameter_events": 0}
BAGEL = {"/rosout": 6, "/events/write_split": 0}
TURTLEBOT = {"/odom": 1254, "/cmd_vel": 634, "/scan": 549, "/sensor_state": 1256, "/tf": 1890}


@pytest.mark.parametrize(
    ("name", "messages", "span_s", "topics"),
    [
        ("turtlebot3-real", 10627, approx(62.804, abs=5e-4), TURTLEBOT),
        ("nav2-moving-obstacle", 693, approx(11.501, abs=5e-4), {"/cmd_vel_smoothed": 231}),
        ("bagel-mcap-zstd", 6, approx(0.601e-3, abs=5e-7), BAGEL),
        ("bagel-db3-zstd", 6, approx(0.723e-3, abs=5e-7), BAGEL),
        ("talker-db3", 20, approx(4.531, abs=5e-4), TALKER),
        ("talker-mcap", 20, approx(4.531, abs=5e-4), TALKER),
        ("split-db3", 6074, 1998e-9, SPLIT),
        ("split-mcap", 6074, 1998e-9, SPLIT),
        ("no-metadata-db3", 3177, approx(6.352, abs=5e-4), {"/chatter": 3177}),
        ("no-metadata-mcap", 3177, approx(6.352, abs=5e-4), {"/chatter": 3177}),
        ("empty", 0, 0, {"/rosout": 0, "/parameter_events": 0}),
    ],
)
def test_counts_and_spans_are_the_true_ones(samples, name, messages, span_s, topics):
    figures = analyse(samples / name).summary.as_dict()
    assert (figures["messages"], figures["duration_s"]) == (messages, span_s)
    assert {topic: figures["topics"][topic]["messages"] for topic in topics} == topics
    assert not figures["partial"]


def test_the_real_turtlebot_gives_its_reference_figures(samples):
    summary = analyse(samples / "turtlebot3-real").summary
    (robot,) = summary.robots.values()
    battery, commands = robot.battery, robot.commands
    assert robot.path_m == approx(4.459, abs=5e-4)
    assert robot.max_speed_mps == approx(0.12, abs=0.005)  # Single readings reach 0.19.
    assert (*robot.start_m, *robot.end_m) == approx((-0.643, -0.570, -0.493, -0.255), abs=5e-4)
    assert summary.topics["/odom"].longest_gap_s == approx(0.168, abs=5e-4)
    assert (commands.top_sent_mps, commands.top_sent_radps) == approx((0.12, 0.3))
    assert (battery.min_charge, battery.max_charge) == approx((0.9444, 0.9777))
    assert (battery.min_voltage_v, battery.max_voltage_v) == approx((12.20, 12.26))
    assert battery.charge_used < 0.9777 - 0.9444 and battery.energy_wh is None
    # Its stamps are 0.77 s ahead, and one reading claims 144 rad/s. Neither may show.
    assert commands.response_s < 0.3 and commands.turn_error_radps < 0.1


def rewritten(messages, folder, storage):
    """Sorted by time, as by `ros2 bag convert`, and with no definitions, as by Humble."""
    with rosbag2.Writer(folder, version=8, storage_plugin=rosbag2.StoragePlugin[storage]) as bag:
        ends = {}
        for message in messages:
            if message.topic not in ends:
                more = {"msgdef": " ", "rihs01": "RIHS01_" + "0" * 64}
                ends[message.topic] = bag.add_connection(*message.channel[:2], **more)
            bag.write(ends[message.topic], message.time_ns, message.data)
    return folder


@pytest.mark.parametrize("storage", [None, "MCAP", "SQLITE3"])
@pytest.mark.parametrize(
    ("name", "paths_m", "told"),
    [
        ("clock_steps_back", [6], "clock was set back 5.0 s"),
        ("two_odometry_publishers", [None], "/odom goes to and fro"),
        ("one_robot_two_odometries", [3], ""),
        ("lost_body_at_origin", [3, 3], "closest approach: 2.000 m"),
        ("only_tf", [3], ""),
        ("turtlesim_without_definitions", [4], ""),
    ],
)
def test_each_case_gives_what_happened(samples, tmp_path, storage, name, paths_m, told):
    bag = samples.parent / "cases/bags" / name
    bag = rewritten(Bag(bag).messages(), tmp_path / "bag", storage) if storage else bag
    summary = analyse(bag).summary
    assert [robot.path_m for robot in summary.robots.values()] == approx(paths_m, abs=1e-4)
    said = " ".join(finding.text for finding in summary.findings)
    assert (told in said if told else not said) and not summary.partial


def test_the_real_turtlebots_tf_alone_gives_the_path_of_its_odometry(samples, tmp_path):
    messages = Bag(samples / "turtlebot3-real").messages({"/tf", "/tf_static"})
    (robot,) = analyse(rewritten(messages, tmp_path / "tf", "MCAP")).summary.robots.values()
    assert robot.path_m == approx(4.459, abs=5e-4)
    assert robot.max_speed_mps == approx(0.12, abs=0.01)
    assert np.allclose(robot.end_m, (-0.493, -0.255), atol=5e-4)


def test_a_log_that_cannot_be_decoded_is_counted_and_named(samples):
    summary = analyse(samples / "talker-db3").summary
    assert summary.topics["/rosout"].undecodable == 10
    assert "/rosout" in summary.findings[0].text
