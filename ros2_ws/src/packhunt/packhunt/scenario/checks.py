"""Whether the parts of a pursuit scenario, each well-formed, fit together."""

import math
from itertools import product

import numpy as np

from packhunt.core import shapes
from packhunt.core.sections import KeyProblem
from packhunt.description.sight import plane_m
from packhunt.hunt.capture import WithinReach
from packhunt.readings import CONTROL_PERIOD_S, Point
from packhunt.scenario.floor_checks import check_room, check_way, place
from packhunt.scenario.hardware import is_tf
from packhunt.scenario.lidar_checks import check_lidars
from packhunt.scenario.pursuit import START_GAP_M, PursuitScenario, Robot

REACH_SPARE_M = 0.03


def check_pursuit(scenario: PursuitScenario) -> None:
    for check in (_robots, _sizes, check_lidars, _sight, _starts, _docks, _wiring):
        check(scenario)


def _robots(scenario: PursuitScenario) -> None:
    names = [robot.name for robot in scenario.robots]
    for index, name in enumerate(names):
        if (first := names.index(name)) < index:
            advice = f"robots[{first}] is already called '{name}'; rename one of them"
            raise KeyProblem(f"robots[{index}].name", advice)
    pack_size = scenario.rule.pack_size
    if not scenario.prey or len(scenario.predators) < pack_size:
        raise KeyProblem(
            "robots",
            f"found {len(scenario.predators)} predators and {len(scenario.prey)} prey; "
            f"list at least {pack_size} predators and one robot with `role: prey`",
        )
    for index, fault in enumerate(scenario.faults):
        for key, named in (("robot", fault.robot), ("other", fault.other)):
            if named not in (None, *names):
                advice = f"there is no robot '{named}'; use a name from `robots`"
                raise KeyProblem(f"faults[{index}].{key}", advice)
        has_legs = {bool(r.body.legs) for r in scenario.robots if fault.robot in (None, r.name)}
        if (
            fault.kind in ("topple", "weak_motor", "wheel_slip")
            and (fault.kind == "topple") not in has_legs
        ):
            advice = "only a legged robot can topple, and only a wheeled one has wheels"
            raise KeyProblem(f"faults[{index}].kind", advice)


def _sizes(scenario: PursuitScenario) -> None:
    doubt_m = 3 * scenario.pose.noise_m + 2 * CONTROL_PERIOD_S * scenario.predator_speed_mps
    keep_out_m = 2 * (scenario.widest_m + doubt_m) + scenario.safety.clearance_m
    keep_out_m += max(scenario.safety.stray_m(robot.body) for robot in scenario.robots)
    # A side point's circle reaches 1.5 cells from the prey; a predator must get well inside.
    least_m = max(keep_out_m / 1.25, 2 * scenario.widest_m + START_GAP_M)
    if isinstance(rule := scenario.rule, WithinReach):
        _reach(rule, keep_out_m - 2 * scenario.widest_m, scenario.widest_m)
    elif scenario.arena.cell_m < least_m:
        raise KeyProblem(
            "arena.cell_m",
            f"the robots keep {keep_out_m:.2f} m between their centres, too far to capture; "
            f"use cells of at least {math.ceil(least_m * 100) / 100} m",
        )
    for index, obstacle in enumerate(scenario.arena.obstacles):
        _inside_walls(scenario, f"arena.obstacles[{index}].at_m", obstacle.at_m, 0.0)
    if not scenario.is_paper_game:
        check_room(scenario)


def _reach(rule: WithinReach, gap_m: float, radius_m: float) -> None:
    """`gap_m` is what the filter keeps between two robots."""
    ring_m = (radius_m + gap_m / 2) / math.sin(math.pi / max(rule.pack_size, 2)) - 2 * radius_m
    if rule.within_m < (least_m := max(gap_m, ring_m) + REACH_SPARE_M):
        raise KeyProblem(
            "capture.within_m",
            f"robots keep {gap_m:.2f} m apart, so {rule.pack_size} cannot all come that near; "
            f"use at least {math.ceil(least_m * 100) / 100} m",
        )


def _sight(scenario: PursuitScenario) -> None:
    """What is on no map must reach every robot's lidar."""
    unmapped = [(n, one) for n, one in enumerate(scenario.arena.obstacles) if not one.mapped]
    for (index, obstacle), robot in product(unmapped, scenario.robots):
        if robot.presence != "robot":
            continue
        if not (robot.lidar and robot.lidar.sees_all_round):
            advice = f"{robot.name} has no lidar that sees all round, and would drive into it"
            raise KeyProblem(f"arena.obstacles[{index}].mapped", f"{advice}; set `mapped: true`")
        if (obstacle.height_m or math.inf) <= (beams_m := plane_m(robot.body)[1]):
            advice = f"{robot.name}'s lidar looks over anything below {beams_m:.2f} m"
            raise KeyProblem(f"arena.obstacles[{index}].height_m", f"{advice}; set `mapped: true`")
        start_m = scenario.fixed_starts_m.get(robot.name)
        if start_m and shapes.distance(np.array([obstacle.shape]), *start_m) < robot.lidar.blind_m:
            advice = f"{robot.name} starts too near to see it; keep {robot.lidar.blind_m:.2f} m"
            raise KeyProblem(f"arena.obstacles[{index}].at_m", advice)


def _starts(scenario: PursuitScenario) -> None:
    placed: dict[str, Point] = {}
    # A legged robot staggers as it finds its feet, whatever it is told.
    stagger_m = [scenario.safety.stray_m(robot.body) for robot in scenario.robots]
    apart_m = 2 * scenario.widest_m + START_GAP_M + sum(sorted(stagger_m)[-2:])
    for index, robot in enumerate(scenario.robots):
        key, spot = f"robots[{index}].start_m", scenario.fixed_starts_m.get(robot.name)
        if spot is None:
            if robot.role == "prey" and scenario.is_paper_game:
                raise KeyProblem(key, "only the first prey starts in the centre; add a start")
            if scenario.schedule_s:
                raise KeyProblem(key, "with schedule_s, robots wait at their starts; add one")
            continue
        _has_room(scenario, key, spot, robot.body.radius_m + START_GAP_M + stagger_m[index])
        _apart(key, robot.name, spot, placed, apart_m)
        if robot.role == "prey" and scenario.rule.has_escaped(*spot):
            raise KeyProblem(key, "the prey would have escaped already; start it further in")
    for index, robot in enumerate(scenario.robots):
        if robot.start_m and not scenario.is_paper_game:
            check_way(scenario, f"robots[{index}].start_m", robot.start_m, [robot])
    try:
        scenario.starts(seed=0, hunt=0)
    except ValueError as error:
        key = "arena.map" if scenario.arena.map else "arena.cells"
        raise KeyProblem(key, f"{error}; make it larger") from None


def _docks(scenario: PursuitScenario) -> None:
    if scenario.arena.docks_m and not scenario.schedule_s:
        raise KeyProblem("arena.docks_m", "each hunt starts with fresh batteries; add schedule_s")
    room_m = 2 * scenario.widest_m + scenario.safety.clearance_m + 0.06
    placed = dict(scenario.fixed_starts_m)
    for index, spot in enumerate(scenario.arena.docks_m):
        _has_room(scenario, f"arena.docks_m[{index}]", spot, room_m)
        _apart(f"arena.docks_m[{index}]", f"dock {index + 1}", spot, placed, 1.5 * room_m)
        if not scenario.is_paper_game:
            check_way(scenario, f"arena.docks_m[{index}]", spot, scenario.predators)
    for robot in scenario.predators if scenario.arena.docks_m else ():
        if scenario.energy.charge_w <= robot.body.idle_w:
            advice = (
                f"{robot.name} draws {robot.body.idle_w:g} W at rest, and would run flat on a dock"
            )
            raise KeyProblem("energy.charge_w", f"{advice}; give more")
        routes = scenario.arena.floor.routes(scenario.room_m(robot))
        if all(routes.route(placed[robot.name], spot) is None for spot in scenario.arena.docks_m):
            raise KeyProblem("arena.docks_m", f"{robot.name} has no way to any; leave it room")


def _wiring(scenario: PursuitScenario) -> None:
    if scenario.drive_back and scenario.schedule_s:
        raise KeyProblem("drive_back", "on a schedule robots drive back anyway; remove one of them")
    steered = [robot.name for robot in scenario.prey if robot.presence != "tracked"]
    if scenario.gamepad.drives not in (None, *steered):
        raise KeyProblem("gamepad.drives", "name a prey that is a robot, or virtual")
    owners: dict[str, str] = {}
    for index, robot in enumerate(scenario.robots):
        key, wiring = f"robots[{index}]", robot.hardware
        if robot.presence != "robot" and (robot.role != "prey" or wiring.driver):
            raise KeyProblem(f"{key}.presence", f"only a prey with no driver is {robot.presence}")
        if wiring.driver and (wiring.driver == "dynamixel") != bool(robot.body.legs):
            raise KeyProblem(f"{key}.hardware.driver", "legs take dynamixel, and wheels any other")
        if wiring.driver and robot.body.drive == "mecanum":
            advice = (
                "our drivers have two channels, and mecanum wheels need four; run its own stack"
            )
            raise KeyProblem(f"{key}.hardware.driver", advice)
        if robot.body.legs:
            _legs(key, robot)
        if wiring.driver == "arduino" and robot.body.ticks_per_turn is None:
            advice = "the arduino driver needs `drive: {ticks_per_turn: ...}` in a type file"
            raise KeyProblem(f"{key}.type", advice)
        unmarked = robot.start_m is None or robot.heading_deg is None
        if scenario.pose.source == "marks" and robot.presence == "robot" and unmarked:
            raise KeyProblem(key, "with `source: marks`, give each robot start_m and heading_deg")
        if not (scenario.has_node(robot) or scenario.prey_is_hidden):
            advice = "a tracked prey needs `pose: {source: tracker}`, or `prey_sensing: lidar`"
            raise KeyProblem(f"{key}.presence", advice)
        # Two robots on one topic would obey each other's commands, or take each other's readings.
        used = {f"topics.{name}": robot.topic(name) for name, t in wiring.topics if not is_tf(t)}
        if wiring.pose_frame and not is_tf(wiring.topics.pose):
            raise KeyProblem(
                f"{key}.hardware.pose_frame", "add `topics: {pose: /tf}`, or remove it"
            )
        if wiring.pose_frame and wiring.topics.pose.startswith("/"):
            used["pose_frame"] = f"the frame {wiring.pose_frame}"
        if wiring.port and robot.on_station:
            used["port"] = wiring.port
        for name, value in used.items():
            if value in owners:
                advice = f"{value} is already {owners[value]}; give each its own"
                raise KeyProblem(f"{key}.hardware.{name}", advice)
            owners[value] = f"{robot.name}'s {name}"


def _legs(key: str, robot: Robot) -> None:
    assert robot.body.legs
    joints, wiring = robot.body.legs.joints, robot.hardware
    if robot.presence != "robot":
        raise KeyProblem(f"{key}.type", f"a {robot.presence} prey takes a wheeled type")
    if stray := {servo.joint for servo in wiring.servos} - {joint.name for joint in joints}:
        raise KeyProblem(f"{key}.hardware.servos", f"its type has no joint '{min(stray)}'")
    if wiring.driver and len({servo.id for servo in robot.servos}) < len(joints):
        advice = "give each joint an id of its own, here or with <servo> in the description"
        raise KeyProblem(f"{key}.hardware.servos", advice)


def _inside_walls(scenario: PursuitScenario, key: str, spot: Point, room_m: float) -> None:
    arena = scenario.arena
    if not arena.floor.holds(*spot, -room_m * (not arena.map)):
        (x0_m, y0_m), (x1_m, y1_m) = arena.corners_m if arena.map else ((0, 0), arena.size_m)
        span = f"keep x in {x0_m:g} to {x1_m:g} and y in {y0_m:g} to {y1_m:g}"
        raise KeyProblem(key, f"{spot} is off the {'map' if arena.map else 'field'}; {span}")


def _has_room(scenario: PursuitScenario, key: str, spot: Point, room_m: float) -> None:
    _inside_walls(scenario, key, spot, room_m)
    if (found_m := shapes.distance(scenario.no_go, *spot)) >= room_m:
        return
    if scenario.is_paper_game:
        advice = f"keep {spot} at least {room_m:.2f} m from any obstacle, and inside the geofence"
        raise KeyProblem(key, advice)
    ground, floor = scenario.ground, scenario.arena.floor
    row = min(range(len(floor.shapes)), key=lambda row: shapes.nearest(floor.shapes, row, *spot))
    what = floor.names[row] if ground.routes.clearance_m(spot) <= found_m else "an obstacle"
    where = f"{found_m:.2f} m from {what}" if found_m > 0 else f"inside {what}"
    roomy_m = ground.routes.places_m[ground.nodes[ground.routes.rooms_m[ground.nodes] > room_m]]
    near_m = min(roomy_m.tolist(), key=lambda at_m: math.dist(at_m, spot), default=None)
    raise KeyProblem(
        key,
        f"{place(spot)} is {where}; keep {room_m:.2f} m clear"
        + (f", as at {place(near_m)}" if near_m else ""),
    )


def _apart(key: str, name: str, spot: Point, placed: dict[str, Point], apart_m: float) -> None:
    for other, other_spot in placed.items():
        if math.dist(spot, other_spot) < apart_m:
            advice = f"put them at least {apart_m:.2f} m apart"
            raise KeyProblem(key, f"{name} and {other} are on one spot, {spot}; {advice}")
    placed[name] = spot
