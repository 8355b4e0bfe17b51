"""`pose.source: lidar` in MuJoCo, judged by the truth, and the scan's opinion of a tracker."""

import math

import numpy as np
import pytest

from packhunt.core.errors import InputError
from packhunt.readings import Fix, Pose
from packhunt.scenario.pursuit import PursuitScenario
from packhunt.sim.loop import Loop
from packhunt.sim.sensors import Sensors

LIDAR = {"pose": {"source": "lidar"}}
ROOM = [(0, 0, 6, 0.1), (0, 3.9, 6, 4), (0, 0, 0.1, 4), (5.9, 0, 6, 4), (2, 0, 2.1, 1.2)]
ROOM += [(4, 2.5, 4.6, 3), (0, 2.8, 0.8, 4)]


def facing(x_m, y_m, heading_deg=0):
    return {"start_m": (x_m, y_m), "heading_deg": heading_deg}


def run(loop, seconds):
    """Yields the first robot's report, and how far that is from the truth."""
    for _ in range(round(20 * seconds)):
        truth_m = loop.world.places[0, :2].copy()
        loop.tick()
        if (report := loop.reports[0]).name == "wolf1" and report.pose:
            yield report, math.dist(report.pose[:2], truth_m)


@pytest.fixture
def in_room(map_of, hunt_on):
    robots = facing(1.2, 1.8), facing(5.2, 0.6), facing(5.3, 3.4)
    return lambda **keys: hunt_on(map_of((6, 4), ROOM), robots, **keys)


def test_no_reading_holds_the_true_pose(in_room):
    scenario = in_room(**LIDAR)
    loop = Loop(scenario)
    sensors = Sensors(scenario, scenario.fleet(), loop.world, 0)
    topics = {topic for _ in range(12) for readings in sensors.read() for topic in readings}
    assert topics == {"odom", "scan", "battery_state", "bumper"}
    assert "pose" not in loop.robots[0].supervisor.inputs


@pytest.mark.parametrize(
    "fault",
    [
        {"kind": "lidar", "model": "LDS-02"},
        {"kind": "wheel_slip", "wheel": "both", "strength": 0.3, "at_s": 1},
        {"kind": "wheel_slip", "wheel": "left", "strength": 0.5, "at_s": 1},
        {"kind": "odometry_reset", "at_s": 2},
    ],
    ids=lambda fault: fault["kind"],
)
def test_it_keeps_its_pose_through(in_room, fault):
    loop = Loop(in_room(**LIDAR, faults=[fault | {"robot": "wolf1"}], time_limit_s=60))
    reports, errors_m = zip(*run(loop, 9), strict=True)
    assert np.median(errors_m) < 0.04 and max(errors_m) < 0.1
    assert math.dist(reports[0].pose[:2], reports[-1].pose[:2]) > 0.3


@pytest.mark.parametrize("to", [Pose(3.2, 1.0, 2.0), Pose(1.5, 3.2, 0.0), Pose(3.0, 3.3, -1.2)])
def test_a_robot_that_is_carried_off_says_so_and_stops_until_it_is_told_where(in_room, to):
    loop = Loop(in_room(**LIDAR))
    list(run(loop, 1.5))
    loop.world.put(0, to)
    *_, (report, _) = run(loop, 1.5)
    assert report.state == "stopped" and "it is lost" in report.reason and report.doubt_m > 100
    x_m, y_m, yaw_rad = loop.world.poses[0]
    rough = Fix(Pose(x_m + 0.2, y_m - 0.15, yaw_rad + 0.25), 0.0)
    loop.robots[0].supervisor.inputs["initialpose"](rough, loop.time_s)
    *_, (report, error_m) = run(loop, 1)
    assert report.state == "ready" and error_m < 0.05


@pytest.mark.parametrize(
    ("fix", "why"),
    [(Fix(Pose(1, 1, 0), 0, "wolf1/odom"), "its own alone"), (Fix(Pose(40, 1, 0), 0), "off the")],
)
def test_an_initial_pose_that_cannot_be_is_refused_in_words(in_room, fix, why):
    loop = Loop(in_room(**LIDAR))
    list(run(loop, 1))
    loop.robots[0].supervisor.inputs["initialpose"](fix, loop.time_s)
    *_, (report, _) = run(loop, 0.5)
    assert report.state == "stopped" and why in report.reason


def test_a_start_that_the_robot_is_not_on_is_not_believed(in_room):
    loop = Loop(in_room(**LIDAR).model_copy(update={"as_hardware": True, "drive_back": True}))
    loop.world.put(0, Pose(3.2, 1.0, 2.0))
    loop._operator = None  # Nobody vouches for the marks.
    assert {report.state for report, _ in run(loop, 3)} == {"stopped"}
    assert "lost" in loop.robots[0].supervisor.senses.fault(loop.time_s)


def test_doubt_grows_along_a_bare_corridor_and_covers_the_error(map_of, hunt_on):
    walls = [(0, 0, 40, 0.1), (0, 1.5, 40, 1.6)]
    slip = {"kind": "wheel_slip", "robot": "wolf1", "wheel": "both", "strength": 0.97}
    robots = facing(8, 0.8), facing(1, 0.8), facing(38, 0.8)
    loop = Loop(hunt_on(map_of((40, 1.6), walls), robots, **LIDAR, policy="chase", faults=[slip]))
    found = list(run(loop, 30))
    assert all(error_m < report.doubt_m + 0.03 for report, error_m in found)
    assert found[-1][0].pose.x_m > 10 and found[-1][0].doubt_m > 0.25


@pytest.mark.parametrize(("offset_m", "stops"), [((0, 0), False), ((0.3, 0.2), True)])
def test_scans_contradict_a_tracker_whose_origin_is_wrong(in_room, offset_m, stops):
    loop = Loop(in_room())
    loop.robots[0].hunt._placed_for = 0  # Or the jump from its start would give it away.
    inputs = loop.robots[0]._inputs
    take = inputs["pose"]
    inputs["pose"] = lambda fix, now_s: take(
        fix._replace(pose=Pose(*np.add(fix.pose, (*offset_m, 0)).tolist())), now_s
    )
    *_, (report, _) = run(loop, 2)
    assert ("tracked pose does not fit" in report.reason) == stops == (report.state == "stopped")
    assert (report.doubt_m > 10) == stops  # Or teammates would avoid only the false place.


@pytest.mark.parametrize(
    ("keys", "why"),
    [
        ({"robots": [{"type": "create3"}, None, None]}, "no lidar to find its pose by"),
        ({"pose": {"source": "lidar", "origin_deg": 90}}, "the map's own frame"),
        ({"map_name": None, "capture": {"predators": 2}}, "give one as arena.map"),
    ],
)
def test_what_cannot_be_located_is_refused(hunt_on, keys, why):
    with pytest.raises(InputError, match=why):
        hunt_on(**{"map_name": "house"} | LIDAR | keys)


def test_the_margins_follow_the_source():
    rooms_m = [
        (s := PursuitScenario(robots=[{"name": "a"}], pose={"source": name})).room_m(s.robots[0])
        for name in ("tracker", "lidar", "amcl")
    ]
    assert rooms_m == sorted(set(rooms_m))
