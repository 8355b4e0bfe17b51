"""The checks for a hunt's robots."""

import math
from collections.abc import Iterator
from functools import partial
from itertools import combinations

from packhunt.core import from_ros, shapes
from packhunt.core.timing import HARDWARE
from packhunt.doctor.create3 import check_create3
from packhunt.doctor.findings import Finding, Sight
from packhunt.doctor.lidar import check_lidar, placed
from packhunt.doctor.ports import check_port
from packhunt.doctor.topics import check_input, check_output
from packhunt.readings import Fix, Pose
from packhunt.ros.graph.devices import open_base, open_servos
from packhunt.scenario.hardware import resolved
from packhunt.scenario.pursuit import PursuitScenario, Robot
from packhunt.senses.frames import on_field, pose_fault
from packhunt.senses.gauge import Gauge
from packhunt.senses.senses import BATTERY_TIMEOUT_S

POSE_TYPES = [name.rpartition("/")[2] for name in from_ros.POSE_TYPES]
# diff_drive_controller drops a command that is stamped 0.5 s in its past.
SKEW_S = 0.4
IMU_TIMEOUT_S = 0.1


def check_wheeled(scenario: PursuitScenario, sight: Sight, only: str | None) -> Iterator[Finding]:
    robots = [r for r in scenario.robots if r.presence != "virtual" and only in (None, r.name)]
    places: dict[str, Pose] = {}
    for robot in robots:
        if robot.presence == "robot":
            yield from _base(scenario, robot, sight, only is not None)
            if robot.lidar:
                yield from check_lidar(scenario, robot, sight)
            if create3 := sight.create3s.get(robot.name):
                yield from check_create3(robot.name, *create3)
        if scenario.pose.source in ("tracker", "amcl") and scenario.has_node(robot):
            yield from _pose(scenario, robot, sight, places)
    frames = {
        sight.topics[sight.poses.get(n, scenario.robot(n).topic("pose"))].frame for n in places
    }
    if len(frames) > 1:
        found = f"the poses are in different frames: {', '.join(sorted(frames))}"
        yield Finding("all", "frame", found, "localise every robot in one tracker, or in one map")
    for (a, a_m), (b, b_m) in combinations(places.items(), 2):
        if math.dist(a_m[:2], b_m[:2]) < scenario.robot(a).body.track_m / 2:
            fix = "give each its own tracked body, or its own initial pose"
            yield Finding(b, "frame", f"it is in the same place as {a}", fix)


def _base(scenario: PursuitScenario, robot: Robot, sight: Sight, on_it: bool) -> Iterator[Finding]:
    name, wiring = robot.name, robot.hardware
    if wiring.driver:
        said = sight.topics[resolved("fault", name)]
        start = partial(open_servos if robot.body.legs else open_base, robot)
        yield check_port(name, said, on_it or robot.on_station, start)
        if robot.body.legs:
            yield check_input(sight, name, "imu", robot.topic("imu"), ["Imu"], IMU_TIMEOUT_S)
        if said.value != "":  # Without a working driver there is nothing more to see.
            return
    types = ["Twist", "TwistStamped"] if wiring.command_type == "auto" else [wiring.command_type]
    yield check_output(sight, name, "cmd_vel", robot.topic("cmd_vel"), types)
    timeout_s = scenario.safety.odometry_timeout_s
    yield check_input(sight, name, "odom", robot.topic("odom"), ["Odometry"], timeout_s)
    behind_s = sight.topics[robot.topic("odom")].behind_s
    if on_it and abs(behind_s) > SKEW_S:
        fix = "sync the base's clock with chrony: it may drop commands that seem old"
        yield Finding(name, "clock", f"the base's clock is {-behind_s:+.1f} s from this one", fix)
    yield _battery(scenario, robot, sight)


def _battery(scenario: PursuitScenario, robot: Robot, sight: Sight) -> Finding:
    name, topic = robot.name, robot.topic("battery_state")
    if (scale := scenario.fleet(HARDWARE).member(name).gauge) is None:
        return Finding(name, "battery", "not measured, and taken to be full: watch it yourself")
    finding = check_input(sight, name, "battery_state", topic, ["BatteryState"], BATTERY_TIMEOUT_S)
    if finding.fix:
        return finding
    percentage, (empty, full) = sight.topics[topic].value.charge, scale
    charge, found = Gauge(scale).charge(percentage, 0.0), f"it reads {percentage:.4g}"
    if math.isnan(charge) or percentage <= 1 < empty:
        fix = (
            "write `battery: {reads_empty: ..., reads_full: ...}` in a type file, or `gauge: none`"
        )
        return Finding(name, "battery", f"{found}, on a scale of {empty:g} to {full:g}", fix)
    fix = "charge it: the robot would park at once" if charge <= scenario.energy.reserve else ""
    return Finding(name, "battery", f"{found}, which is {charge:.0%} of what can be used", fix)


def _pose(
    scenario: PursuitScenario, robot: Robot, sight: Sight, places: dict[str, Pose]
) -> Iterator[Finding]:
    name, topic, source = (
        robot.name,
        sight.poses.get(robot.name, robot.topic("pose")),
        scenario.pose,
    )
    timeout_s = scenario.safety.pose_timeout_s if source.source == "tracker" else math.inf
    yield check_input(sight, name, "pose", topic, POSE_TYPES, timeout_s)
    seen = sight.topics[topic]
    if not isinstance(seen.value, Fix):
        return
    member = scenario.fleet(HARDWARE).member(name)
    if fault := pose_fault(seen.value, member, scenario.arena.floor):
        yield Finding(name, "frame", *fault)
    else:
        places[name] = pose = on_field(seen.value.pose, member)
        found = placed(*pose)
        if shapes.distance(scenario.no_go, *pose[:2]) < 0:
            fix = "put it on the field, or correct pose.origin_m and pose.origin_deg"
            yield Finding(name, "frame", f"{found}: off the floor, or in an obstacle", fix)
        else:
            yield Finding(name, "frame", f"{found} on the field")
