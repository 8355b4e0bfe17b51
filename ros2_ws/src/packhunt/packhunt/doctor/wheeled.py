"""The checks for a hunt's robots."""

import math
from collections.abc import Iterator
from functools import partial
from itertools import combinations

import numpy as np

from packhunt.core import from_ros, shapes
from packhunt.core.timing import HARDWARE
from packhunt.doctor.findings import Finding, Sight
from packhunt.doctor.ports import check_port
from packhunt.doctor.topics import check_input, check_output
from packhunt.readings import ORIGIN, STOP, Fix, Odometry, Pose, Scan
from packhunt.ros.graph.devices import open_base, open_servos
from packhunt.scenario.hardware import resolved
from packhunt.scenario.pursuit import PursuitScenario, Robot
from packhunt.senses.frames import on_field, pose_fault
from packhunt.senses.gauge import Gauge
from packhunt.senses.senses import BATTERY_TIMEOUT_S, Senses

POSE_TYPES = [name.rpartition("/")[2] for name in from_ros.POSE_TYPES]
# diff_drive_controller drops a command that is stamped 0.5 s in its past.
SKEW_S = 0.4
MANY_BEAMS, MANY_BAD_BEAMS = 3, 0.2
IMU_TIMEOUT_S = 0.1


def check_wheeled(scenario: PursuitScenario, sight: Sight, only: str | None) -> Iterator[Finding]:
    robots = [r for r in scenario.robots if r.presence != "virtual" and only in (None, r.name)]
    places: dict[str, Pose] = {}
    for robot in robots:
        if robot.presence == "robot":
            yield from _base(scenario, robot, sight, only is not None)
            if robot.lidar:
                yield from _lidar(scenario, robot, sight)
        if scenario.pose.source in ("tracker", "amcl") and scenario.has_node(robot):
            yield from _pose(scenario, robot, sight, places)
    frames = {sight.topics[scenario.robot(name).topic("pose")].frame for name in places}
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
        fix = 'give its type <battery reads_empty="..." reads_full="..."/>, or gauge="none"'
        return Finding(name, "battery", f"{found}, on a scale of {empty:g} to {full:g}", fix)
    fix = "charge it: the robot would park at once" if charge <= scenario.energy.reserve else ""
    return Finding(name, "battery", f"{found}, which is {charge:.0%} of what can be used", fix)


def _lidar(scenario: PursuitScenario, robot: Robot, sight: Sight) -> Iterator[Finding]:
    assert robot.lidar
    name, topic, link = robot.name, robot.topic("scan"), robot.lidar.link
    yield check_input(sight, name, "scan", topic, ["LaserScan"], scenario.safety.scan_timeout_s)
    if not isinstance(scan := sight.topics[topic].value, Scan):
        return
    if (frame := sight.topics[topic].frame).rpartition("/")[2] != link.rpartition("/")[2]:
        advice = "make the two agree: the description says which way the lidar faces"
        yield Finding(name, "scan", f"it is in '{frame}', but the type's lidar is '{link}'", advice)
    fleet = scenario.fleet(HARDWARE)
    senses = Senses(fleet, fleet.member(name))
    senses.on_odometry(Odometry(ORIGIN, STOP), 0.0)
    if isinstance(fix := sight.topics[robot.topic("pose")].value, Fix):
        senses.on_fix(fix, 0.0)
    senses.on_scan(scan, 0.0)
    returns, advice = senses.returns, "clean or uncover it, or put up walls that it can see"
    if fault := returns.fault(0.0):
        yield Finding(name, "scan", fault, advice)
    elif returns.bad_beams >= MANY_BAD_BEAMS:
        yield Finding(name, "scan", f"{returns.bad_beams:.0%} of its beams drop out", advice)
    ranges_m = np.hypot(*returns.value[:, :2].T)
    if (inside := int(np.sum(ranges_m < robot.body.radius_m))) >= MANY_BEAMS:
        advice = "stand it clear; if the lidar sees the robot itself, mask that with laser_filters"
        yield Finding(name, "scan", f"{inside} beams end within the robot's own outline", advice)


def _pose(
    scenario: PursuitScenario, robot: Robot, sight: Sight, places: dict[str, Pose]
) -> Iterator[Finding]:
    name, topic, source = robot.name, robot.topic("pose"), scenario.pose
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
        found = (
            f"at ({pose.x_m:.2f}, {pose.y_m:.2f}) m, facing {math.degrees(pose.yaw_rad):.0f} deg"
        )
        if shapes.distance(scenario.no_go, *pose[:2]) < 0:
            fix = "put it on the field, or correct pose.origin_m and pose.origin_deg"
            yield Finding(name, "frame", f"{found}: off the floor, or in an obstacle", fix)
        else:
            yield Finding(name, "frame", f"{found} on the field")
