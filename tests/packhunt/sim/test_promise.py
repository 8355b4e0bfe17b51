"""The safety promise in MuJoCo, with the hardware's timing, against pilots at their worst."""

import math

import pytest

from packhunt.core.errors import InputError
from packhunt.hunt.results import Summary
from packhunt.readings import Twist
from packhunt.ros.graph.loading import load_checked
from packhunt.ros.graph.run import Run
from packhunt.safety.filter import SafetyFilter, Verdict
from packhunt.scenario.load import load
from packhunt.sim.loop import Loop

AHEAD = {"kind": "swerve", "robot": "wolf1"}
FENCE = {"geofence_m": [[0, 0], [8, 8]]}
POST = {"at_m": [3.4, 4], "radius_m": 0.05, "mapped": False}


def staged(faults, kinds=(), at=(4, 4, 0), wolf2=(1, 1), **keys):
    """wolf1 is driven flat out, and the others stand."""
    spots = [at[:2], wolf2, (3, 1), (5, 1), (6, 2)]
    robots = [
        {"name": f"wolf{n + 1}", "type": kind, "start_m": spot, "heading_deg": at[2]}
        for n, (kind, spot) in enumerate(zip([*kinds, *["burger"] * 5], spots, strict=False))
    ]
    robots[-1] |= {"name": "rabbit", "role": "prey"}
    faults = [{"robot": "wolf1"} | fault for fault in faults]
    faults += [AHEAD, {"kind": "swerve", "speed": 0}]
    keys |= {"robots": robots, "faults": faults, "schedule_s": 60, "as_hardware": True}
    return Loop(load("pursuit", keys))


def run(loop, seconds):
    """All that wolf1 said."""
    said = {}
    for _ in range(round(seconds / 0.05)):
        loop.tick()
        said |= {report.reason: None for report in loop.reports if report.name == "wolf1"}
    assert loop.referee.incidents == []
    return " | ".join(said)


@pytest.mark.parametrize(
    ("fault", "said"),
    [
        ({"kind": "pose_freeze"}, "pose stands still while its wheels turn"),
        ({"kind": "pose_flip"}, "jumped or flipped"),
        ({"kind": "pose_swap", "other": "wolf2"}, "jumped or flipped"),
        ({"kind": "pose_jump", "offset_m": [-0.5, 0]}, "held back by the geofence"),
        ({"kind": "pose_jump", "offset_m": [-1000, 0]}, "off the floor"),
        ({"kind": "wheel_slip", "wheel": "both"}, "disagree"),
    ],
)
def test_a_false_pose_takes_no_robot_past_its_geofence(fault, said):
    loop = staged([fault | {"at_s": 0.5}], ["create3"], at=(7, 4, 0), arena=FENCE)
    assert said in run(loop, 12)
    assert 7.1 < loop.world.poses[0].x_m < 8 - 0.171


@pytest.mark.parametrize(
    "fault",
    [
        {"kind": "pose_freeze"},
        {"kind": "pose_flip"},
        {"kind": "pose_swap", "other": "wolf2"},
        {"kind": "wheel_slip", "wheel": "both", "strength": 0.3},
        {"kind": "scan_zeros"},
        {"kind": "scan_repeat"},
    ],
)
def test_it_drives_on_once_the_fault_is_over(fault):
    loop = staged([fault | {"at_s": 0.5, "duration_s": 2}], at=(6, 4, 90))
    run(loop, 1.2)
    assert "stopped: " in run(loop, 2.3)
    run(loop, 8)
    assert (loop.reports[0].state, loop.reports[0].other_m) == ("ready", None)
    assert loop.world.poses[0].y_m > 5.2


@pytest.mark.parametrize(
    ("fault", "said"),
    [
        ({"kind": "scan_zeros", "at_s": 0.2}, "sees nothing"),
        ({"kind": "scan_repeat", "at_s": 0.2}, "repeats one scan"),
        ({"kind": "lidar", "model": "LDS-01"}, "a lidar return"),
        ({"kind": "lidar", "model": "LDS-02"}, "a lidar return"),
        ({"kind": "odometry_reset", "at_s": 1.5}, "a lidar return"),
    ],
)
def test_it_does_not_reverse_into_a_post_that_only_its_lidar_knows_of(fault, said):
    loop = staged([fault, AHEAD | {"speed": -1}], arena={"obstacles": [POST]})
    assert said in run(loop, 8)
    assert 3.45 + 0.1237 + 0.02 < loop.world.poses[0].x_m < 3.99


@pytest.mark.parametrize("kind", ["wheel_slip", "weak_motor"])
@pytest.mark.parametrize("robot_type", ["waffle", "create2"])
@pytest.mark.parametrize("strength", [0.1, 0.5])
def test_turning_on_one_wheel_does_not_carry_it_into_a_wall(kind, robot_type, strength):
    turning = AHEAD | {"speed": 0, "turn": 1, "at_s": 3}
    faults = [{"kind": kind, "strength": strength, "at_s": 3}, turning]
    loop = staged([*faults, {"kind": "link", "delay_s": 0.2}], [robot_type], at=(7.9, 4, -45))
    gaps_m = [run(loop, 0.1) and loop.world.gap_m for _ in range(120)]
    assert 0 < min(gaps_m) < 0.08


def test_nothing_in_range_does_not_stop_a_lidar_that_gives_nan_for_it():
    loop = staged([{"kind": "lidar", "model": "LDS-02"}], at=(3, 4.6, 0))
    run(loop, 8)
    assert (loop.reports[0].ruling, loop.world.poses[0].x_m > 4.3) == ("none", True)


def test_a_sweeps_returns_lie_where_they_should_while_the_robot_spins():
    faults = [{"kind": "lidar", "model": "LDS-01"}, AHEAD | {"speed": 0, "turn": 1}]
    loop = staged(faults, at=(4.2, 4, 0), arena={"obstacles": [POST]})
    run(loop, 2)
    senses, errors_m = loop.robots[0].supervisor.senses, []
    for _ in range(30):
        loop.tick()
        for x_m, y_m, *_ in senses.returns.shapes.tolist():
            at = senses.localiser.pose.carried(senses.on_trail, (x_m, y_m, 0))
            errors_m.append(math.dist(at[:2], POST["at_m"]))
    # A fifth of a second at 2.6 rad/s would put it 0.4 m out.
    assert len(errors_m) > 100 and max(errors_m) < 0.12


@pytest.mark.parametrize(("mine", "its"), [("burger", "waffle"), ("create3", "create3")])
def test_it_waits_for_a_robot_that_was_never_heard_and_that_it_could_not_see(mine, its):
    loop = staged([{"kind": "dead", "robot": "wolf2"}], [mine, its], wolf2=(4.8, 4))
    assert "waiting to hear where wolf2 is" in run(loop, 5)
    assert loop.world.poses[0].x_m == pytest.approx(4, abs=0.01)


def test_it_drives_up_to_one_that_it_can_see():
    loop = staged([{"kind": "dead", "robot": "wolf2"}], wolf2=(4.8, 4))
    assert "held back by a lidar return" in run(loop, 6)
    assert 4.2 < loop.world.poses[0].x_m < 4.8 - 2 * 0.1237


def test_teammates_tell_a_restarted_robot_where_a_dead_one_lies():
    faults = [{"kind": "freeze", "robot": "wolf2"}, {"kind": "kill", "at_s": 0.2}]
    loop = staged(faults, ["create3"] * 2, wolf2=(5.4, 4))
    assert "held back by wolf2" in run(loop, 10)
    assert loop.world.poses[0].x_m > 4.4


def test_a_robot_that_hears_nobody_stays_put_whatever_its_pilot_wants(scenario_with):
    faults = [AHEAD, {"kind": "link", "robot": "wolf1", "loss": 1, "at_s": 0.2}]
    loop = Loop(scenario_with({"wolf1": (1, 4, 0)}, faults=faults, safety={"pose_timeout_s": 2}))
    assert "its lost link" in run(loop, 4)
    assert loop.world.poses[0].x_m < 1 + 0.211 * 1.0


def test_what_it_has_bumped_it_does_not_bump_again(scenario_with):
    low = {"kind": "low_obstacle", "at_m": (4.4, 4)}
    back = AHEAD | {"speed": -1, "at_s": 2, "duration_s": 2}
    loop = Loop(scenario_with({"wolf1": (4, 4, 0)}, faults=[low, back, AHEAD], schedule_s=60))
    for _ in range(240):
        loop.tick()
    assert "what it bumped" in loop.reports[0].reason
    assert [(one.robot, one.other) for one in loop.referee.incidents] == [("wolf1", "obstacle 1")]


def test_a_lasting_push_is_one_contact_and_is_told_first(scenario_with, monkeypatch):
    monkeypatch.setattr(SafetyFilter, "filter", lambda *_: Verdict(Twist(0.2, 0.0)))
    at = {"wolf1": (4, 4, 0), "wolf2": (4.5, 4, 180)}
    summary = Summary.of(list(Loop(scenario_with(at, schedule_s=5)).results(1)), 0, 0)
    assert (summary.contacts, summary.unsafe) == (1, True)
    assert str(summary).startswith("UNSAFE: in hunt 1, wolf2 touched wolf1 at 1.")
    assert "(wolf2: " in str(summary)


@pytest.mark.parametrize(
    ("kind", "obstacle", "keys", "cause"),
    [
        ("create3", POST, {}, r"obstacles\[0\].mapped: wolf1 has no lidar"),
        ("burger", POST | {"height_m": 0.15}, {}, "wolf1's lidar looks over"),
        ("burger", POST | {"mapped": True}, {"energy": {"charge_w": 3}}, "charge_w.*run flat"),
        ("burger", {"at_m": [4, 6], "size_m": [10, 0.1]}, {}, "wolf1 has no way to any"),
    ],
)
def test_what_a_fleet_cannot_do_safely_is_refused_at_load(kind, obstacle, keys, cause):
    with pytest.raises(InputError, match=cause):
        staged([], [kind], arena={"obstacles": [obstacle], "docks_m": [[7, 7]]}, **keys)


@pytest.mark.parametrize("mapped", [True, False])
def test_a_robot_gets_out_of_a_pen_and_round_it_to_its_dock(scenario_with, mapped):
    pen = [((2, 4), (0.1, 2.4)), ((2.5, 5.2), (1, 0.1)), ((2.5, 2.8), (1, 0.1))]
    obstacles = [{"at_m": at, "size_m": size, "mapped": mapped} for at, size in pen]
    arena = {"obstacles": obstacles, "docks_m": [(0.5, 4)]}
    loop = Loop(scenario_with({"wolf1": (2.6, 4, 180)}, {"wolf1": 0.1}, arena=arena, schedule_s=99))
    while not loop.world.batteries.reading(0).charging:
        assert loop.time_s < 60, run(loop, 0.05)
        loop.tick()
    assert loop.referee.incidents == []


@pytest.mark.parametrize(
    ("case", "hunts"),
    [
        ("unheard_dead_teammate", 1),
        ("lidar_looks_over_low_robot", 3),
        ("box_before_dock", 1),
        ("dead_robot_on_dock", 3),
        ("wall_with_door", 1),
    ],
)
def test_the_cases_that_release_1_got_wrong(shared, case, hunts):
    loop = Loop(load_checked(Run(scenario=str(shared(f"cases/{case}.yaml")))))
    summary = Summary.of(list(loop.results(hunts)), 0, 0)
    assert not summary.unsafe
    assert summary.captured == 1 or case != "wall_with_door"
