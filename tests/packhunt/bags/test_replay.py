"""Replay and learning, on a hunt of the in-process loop, recorded as the graph would be."""

import json
import math
import shutil
from dataclasses import asdict, replace
from functools import cache
from itertools import takewhile

import numpy as np
import pytest
from rosbags.interfaces import Nodetype
from typer.testing import CliRunner

from packhunt.bags.reader import Bag
from packhunt.bags.replay import replay
from packhunt.bags.writer import BagWriter, describe
from packhunt.cli import app
from packhunt.core.errors import InputError
from packhunt.core.messages import Arming, decode, encode
from packhunt.messages import HuntState
from packhunt.readings import CONTROL_PERIOD_S, STOP
from packhunt.ros.graph.loading import load_checked
from packhunt.ros.graph.run import Run
from packhunt.sim.loop import Loop

ROBOTS = """
robots:
  - {name: wolf1, start_m: [4.25, 6.25]}
  - {name: wolf2, start_m: [6.25, 3.25]}
  - {name: wolf3, start_m: [3.25, 1.75]}
  - {name: wolf4, start_m: [1.75, 5.25]}
  - {name: rabbit, role: prey}
"""


class Tape:
    """Writes ROS messages from the few fields that matter, given by their dotted paths."""

    def __init__(self, writer):
        self._writer, self._types, self._channels, self._blanks = writer, writer.types, {}, {}

    def write(self, topic, type_name, time_s, fields):
        if topic not in self._channels:
            self._channels[topic] = self._writer.add_topic(topic, type_name)
            self._blanks[topic] = self._blank(Nodetype.NAME, type_name)
        message = self._blanks[topic]
        for path, value in fields.items():
            *parents, name = path.split(".")
            holder = message
            for parent in parents:
                holder = getattr(holder, parent)
            setattr(holder, name, value)
        cdr = bytes(self._types.serialize_cdr(message, type_name))
        self._writer.write(self._channels[topic], round(max(time_s, 0) * 1e9), cdr)

    def json(self, topic, time_s, message):
        self.write(topic, "std_msgs/msg/String", time_s, {"data": encode(message)})

    def _blank(self, kind, detail):
        if kind == Nodetype.NAME:
            fields = self._types.fielddefs[detail][1]
            return self._types.types[detail](*(self._blank(*field) for _, field in fields))
        if kind == Nodetype.BASE:
            return "" if detail[0] == "string" else 0
        (_, (element, _)), length = detail
        return np.zeros(length, element)


def stamped(time_s, prefix="header.stamp"):
    sec, nanosec = divmod(round(max(time_s, 0) * 1e9), 10**9)
    return {f"{prefix}.sec": sec, f"{prefix}.nanosec": nanosec}


def placed(prefix, pose):
    values = pose.x_m, pose.y_m, math.sin(pose.yaw_rad / 2), math.cos(pose.yaw_rad / 2)
    paths = "position.x", "position.y", "orientation.z", "orientation.w"
    return {f"{prefix}.{path}": value for path, value in zip(paths, values, strict=True)}


def moving(prefix, twist):
    return {f"{prefix}.linear.x": twist.speed_mps, f"{prefix}.angular.z": twist.turn_radps}


def tap(tape, name, onboard):
    """A tick's readings are logged at the time of the tick before, as the recorder has them."""
    tick, on_goal, wanted = onboard.tick, onboard.pilot.on_goal, []

    def write(topic, type_name, time_s, fields):
        tape.write(f"/{name}/{topic}", type_name, time_s, fields)

    def command(topic, twist, now_s):
        fields = stamped(now_s) | moving("twist", twist)
        write(topic, "geometry_msgs/msg/TwistStamped", now_s, fields)

    def tapped_goal(goal):
        tape.json(f"/{name}/orders", goal.time_s, goal)
        wanted.append(on_goal(goal))
        return wanted[-1]

    def tapped_tick(readings, hunt, now_s):
        before_s, (pose, twist, _) = now_s - CONTROL_PERIOD_S, readings["odom"]
        fields = placed("pose.pose", pose) | moving("twist.twist", twist)
        write("odom", "nav_msgs/msg/Odometry", before_s, fields)
        if fix := readings.get("pose"):
            fields = stamped(fix.stamp_s) | placed("pose", fix.pose)
            write("pose", "geometry_msgs/msg/PoseStamped", before_s, fields)
        if "scan" in readings:
            keys = "ranges", "angle_min", "angle_increment", "range_min", "range_max"
            fields = dict(zip(keys, readings["scan"], strict=False))
            write("scan", "sensor_msgs/msg/LaserScan", before_s, fields)
        if "battery_state" in readings:
            fields = {"percentage": readings["battery_state"].charge}
            write("battery_state", "sensor_msgs/msg/BatteryState", before_s, fields)
        report, sent = tick(readings, hunt, now_s)
        tape.json("/team", now_s, report)
        command("cmd_vel_wanted", wanted.pop(), now_s)
        command("cmd_vel", sent or STOP, now_s)
        write("watchdog", "std_msgs/msg/Header", now_s, stamped(now_s, "stamp"))
        return report, sent

    onboard.tick, onboard.pilot.on_goal = tapped_tick, tapped_goal


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Holds `bag`, of one hunt, and the scenario `same.yaml` that it was made with."""
    folder = tmp_path_factory.mktemp("replay")
    (folder / "same.yaml").write_text(ROBOTS)
    run = Run(scenario=str(folder / "same.yaml"))
    loop = Loop(scenario := load_checked(run))
    with BagWriter(folder / "bag", describe(run)) as writer:
        tape, result = Tape(writer), None
        for robot, onboard in zip(scenario.robots, loop.robots, strict=True):
            tap(tape, robot.name, onboard)
        while result is None:
            result = loop.tick()
            tape.json("/hunt", loop.referee.state.time_s, loop.referee.state)
            writer.flush()
    assert result.outcome == "captured"
    return folder


def replay_with(folder, text):
    (path := folder / "changed.yaml").write_text(text)
    return replay(folder / "bag", path)


def first_half(folder, tmp_path):
    """Leaves in `tmp_path` the bag, cut short."""
    shutil.copytree(folder / "bag", tmp_path / "bag")
    whole = (path := tmp_path / "bag/bag.mcap").read_bytes()
    path.write_bytes(whole[: len(whole) // 2])
    return tmp_path


def test_the_same_scenario_acts_the_same(folder):
    result = replay(folder / "bag", folder / "same.yaml")
    assert (result.differences, result.partial) == ([], False)
    for tally in result.robots.values():
        assert tally.differing_ticks < 0.02 * tally.ticks > 3
    assert json.loads(json.dumps(asdict(result)))["robots"].keys() == result.robots.keys()


def test_another_policy_shows_in_what_predators_want_and_nowhere_else(folder, tmp_path):
    result = replay_with(first_half(folder, tmp_path), ROBOTS + "policy: pure-pursuit\n")
    assert {found.robot for found in result.differences} == {"wolf1", "wolf2", "wolf3", "wolf4"}
    assert {found.aspect for found in result.differences} == {"wanted"}


def test_a_new_need_shows_for_that_robot_and_at_that_time_in_a_bag_cut_short(folder, tmp_path):
    (tmp_path / "nap.py").write_text(
        "from packhunt.needs.hierarchy import Feature\n"
        "NAP = Feature('nap', 'safety', lambda s: s.name == 'wolf2' and 3 <= s.now_s < 5,"
        " 'napping', 'stop')\n"
    )
    result = replay_with(first_half(folder, tmp_path), ROBOTS + "needs: {features: [nap.py]}\n")
    (found,) = result.differences
    assert (found.robot, found.aspect, result.partial) == ("wolf2", "need", True)
    assert (found.start_s, found.end_s) == pytest.approx((3, 5), abs=0.25)
    assert "napping" in found.today and "sends 0.00 m/s" in found.today
    assert "hunting" in found.recorded and "napping" in str(result)


def test_a_real_floor_is_replayed_on_the_robots_own_clocks_and_in_its_own_frame(folder, tmp_path):
    """The same hunt's first 6 s, as if a station had armed it and logged it at wall time."""
    wired = ROBOTS.replace("]}", "], hardware: {driver: opencr, port: /dev/null}}")
    wired = wired.replace("role: prey", "role: prey, presence: virtual")
    (tmp_path / "lab.yaml").write_text(wired)
    manifest = describe(Run(scenario=str(tmp_path / "lab.yaml"), backend="hardware"))
    with BagWriter(tmp_path / "bag", manifest) as writer:
        tape, channel_of = Tape(writer), cache(lambda c: writer.add_topic(c.topic, c.type))
        for message in takewhile(lambda m: m.time_ns < 6e9, Bag(folder / "bag").messages()):
            wall_ns = message.time_ns + 1_800_000_000 * 10**9
            if message.topic == "/hunt":
                state = decode(HuntState, message.decode().data)
                arming = Arming(int(state.time_s > 0.4), 1.0, fingerprint="of an older scenario")
                tape.json("/hunt", wall_ns * 1e-9, replace(state, arming=arming))
            else:
                writer.write(channel_of(message.channel), wall_ns, message.data)
    same = replay_with(tmp_path, wired).robots
    moved = replay_with(tmp_path, wired + "pose: {origin_m: [1, 0]}\n").robots
    for name in ("wolf1", "wolf2", "wolf3", "wolf4"):
        assert same[name].differing_ticks < 0.1 * same[name].ticks < moved[name].differing_ticks


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (ROBOTS.replace("wolf4", "fox"), "give a scenario with those robots"),
        ("{kind: joints, name: hopper, policy: hopper}", "has no predators"),
    ],
)
def test_a_scenario_for_other_robots_is_refused(folder, text, words):
    with pytest.raises(InputError, match=words):
        replay_with(folder, text)


def train(tmp_path, *arguments):
    line = ["train", "pursuit", "--games", "100", "--out", str(tmp_path / "team"), "--json"]
    return CliRunner().invoke(app, [*line, *map(str, arguments)])


def test_a_team_learns_from_one_recorded_hunt(folder, tmp_path):
    untrained = json.loads(train(tmp_path, "--trials", 0).stdout)
    taught = json.loads(train(tmp_path, "--from-bag", folder / "bag").stdout)
    assert (taught["trials"], untrained["recorded_moves"]) == (0, 0)
    assert taught["capture_rate"] > untrained["capture_rate"] + 0.3


def test_a_bag_with_no_moves_teaches_nothing_and_says_so(tmp_path):
    BagWriter(tmp_path / "bag", describe(Run())).close()
    result = train(tmp_path, "--from-bag", tmp_path / "bag")
    assert (result.exit_code, (tmp_path / "team").exists()) == (2, False)
    assert "made a move" in result.stderr
