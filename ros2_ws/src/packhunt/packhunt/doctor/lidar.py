"""A robot's scans: whether they come, are sound, lie as its type says, and fit the map."""

import math
from collections.abc import Iterator

import numpy as np

from packhunt.core.timing import HARDWARE
from packhunt.description import RobotType
from packhunt.doctor.findings import Finding, Sight
from packhunt.doctor.topics import check_input
from packhunt.readings import ORIGIN, STOP, Fix, Floats, Odometry, Scan, wrap
from packhunt.scenario.pursuit import PursuitScenario, Robot
from packhunt.senses.senses import Senses

MANY_BEAMS, MANY_BAD_BEAMS = 3, 0.2
ASKEW_M, ASKEW_RAD = 0.05, math.radians(5)


def check_lidar(scenario: PursuitScenario, robot: Robot, sight: Sight) -> Iterator[Finding]:
    name, topic, lidar = robot.name, robot.topic("scan"), robot.lidar
    assert lidar
    yield check_input(sight, name, "scan", topic, ["LaserScan"], scenario.safety.scan_timeout_s)
    if not isinstance(scan := sight.topics[topic].value, Scan):
        return
    frame, base = sight.topics[topic].frame, sight.topics[robot.topic("odom")].child
    if (mount := sight.statics[name].between(base, frame)) is not None and base != frame:
        yield _mount(name, robot.body, frame, mount)
    elif frame.rpartition("/")[2] != lidar.link.rpartition("/")[2]:
        found = f"'{frame}' is taken to be its type's '{lidar.link}'; no /tf_static says otherwise"
        yield Finding(name, "lidar", found)
    if (arc_rad := abs(scan.step_rad) * len(scan.ranges_m)) < lidar.arc_rad - math.radians(15):
        fix = f"write `lidar: {{arc_deg: {math.degrees(arc_rad):.0f}}}` in a type file"
        yield Finding(name, "scan", "it sees less of the way round than its type says", fix)
    fleet = scenario.fleet(HARDWARE)
    senses = Senses(fleet, fleet.member(name))
    senses.on_odometry(Odometry(ORIGIN, STOP), 0.0)
    pose = sight.topics[sight.poses.get(name, robot.topic("pose"))].value
    if isinstance(pose, Fix) and not senses.matcher:
        senses.on_fix(pose, 0.0)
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
    if matcher := senses.matcher:
        if matcher.pose is None:
            yield Finding(name, "pose", "it has no start, and will wait for an initial pose")
        elif matcher.fault:
            fix = "stand it on its start_m, facing heading_deg, or correct those or the map"
            yield Finding(name, "pose", "its scan does not fit the map at its start", fix)
        else:
            yield Finding(name, "pose", f"by its scan, {placed(*matcher.pose)}")


def placed(x_m: float, y_m: float, yaw_rad: float) -> str:
    return f"at ({x_m:.2f}, {y_m:.2f}) m, facing {math.degrees(yaw_rad):.0f} deg"


def _mount(name: str, body: RobotType, frame: str, mount: Floats) -> Finding:
    assert body.lidar
    lidar, facing_rad = body.lidar, math.atan2(mount[1, 0], mount[0, 0])
    found = f"/tf_static has '{frame}' {placed(mount[0, 3], mount[1, 3], facing_rad)}"
    # Its odometry may be of its root link, and not of the axle.
    places_m = mount[:2, 3], mount[:2, 3] + body.frames.root_m[:2]
    off_m = min(math.dist(at_m, lidar.offset_m[:2]) for at_m in places_m)
    turned = abs(wrap(facing_rad - lidar.facing_rad)) > ASKEW_RAD or mount[2, 2] * lidar.sweep < 0
    if off_m > ASKEW_M or turned:
        found += f", but its type {placed(lidar.offset_m[0], lidar.offset_m[1], lidar.facing_rad)}"
        return Finding(name, "lidar", found, "give the robot's own description as its type")
    return Finding(name, "lidar", found)
