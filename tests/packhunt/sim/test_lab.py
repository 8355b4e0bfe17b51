"""A day on a small floor, where nobody carries the robots."""

import math

import pytest

from packhunt.core.errors import RunError
from packhunt.core.messages import Report
from packhunt.hunt.bodiless import TrackedPrey, VirtualBase
from packhunt.hunt.station import Survey
from packhunt.hunt.stick import Stick
from packhunt.readings import ORIGIN, STOP, Pose, Twist
from packhunt.ros.graph.loading import load_checked
from packhunt.ros.graph.run import Run
from packhunt.scenario.load import load
from packhunt.sim.loop import Loop
from packhunt.team.neighbours import Neighbours


def lab(**keys):
    scenario = load("lab")
    return type(scenario).model_validate(scenario.model_dump(exclude_unset=True) | keys)


def test_the_lab_fits_its_floor_and_its_robots_drive_back_to_fresh_starts():
    scenario = lab()
    assert [size_m + 2 * scenario.arena.cell_m for size_m in scenario.arena.size_m] == (
        pytest.approx([3, 3.9])
    )
    loop, results, was = Loop(scenario, seed=1), [], None
    while len(results) < 3 and loop.time_s < 200:
        phase, before = loop.referee.state.phase, loop.world.poses
        results += filter(None, [loop.tick()])
        assert (
            max(math.dist(a[:2], b[:2]) for a, b in zip(before, loop.world.poses, strict=True))
            < 0.02
        )
        if (phase, loop.referee.state.phase) == ("placing", "running"):
            starts = scenario.starts(1, len(results))
            assert starts != was
            was = starts
            for start, pose in zip(starts, loop.world.poses, strict=True):
                assert math.dist(start[:2], pose[:2]) < 0.08
    assert [(result.outcome, result.contacts) for result in results] == [("captured", 0)] * 3


def test_with_the_hardwares_timing_robots_wait_to_be_armed_and_then_hunt():
    scenario = load_checked(Run(scenario="lab", as_hardware=True))
    loop = Loop(scenario, seed=1)
    for _ in range(3):
        loop.tick()
    assert {(report.armed, report.state) for report in loop.reports} == {(False, "stopped")}
    assert [(r.outcome, r.contacts) for r in loop.results(2)] == [("captured", 0)] * 2
    # Their poses came in the tracker's frame, whose origin is mid-floor.
    assert loop.reports[0].position_m == pytest.approx(loop.world.poses[0][:2], abs=0.03)


def test_with_no_dock_a_robot_parks_for_a_swap_in_time_and_the_hunts_go_on():
    loop = Loop(lab(energy={"capacity_wh": 0.12}))
    parked = set()
    for _ in range(2000):
        loop.tick()
        parked.update(loop.referee.state.parked)
    assert loop.referee.state.number >= 3
    assert parked == {"wolf1", "wolf2", "wolf3", "wolf4"}
    assert (loop.world.truth().stranded, loop.world.truth().contacts) == (0, 0)


def test_a_robot_that_cannot_get_back_ends_the_run_with_its_reason(monkeypatch):
    monkeypatch.setattr("packhunt.sim.loop.PATIENCE_S", 10)
    loop = Loop(lab(faults=[{"kind": "pose_dropout", "robot": "wolf2", "at_s": 2}]))
    with pytest.raises(RunError, match=r"wolf2.*no pose"):
        list(loop.results(2))


def test_a_virtual_prey_is_seen_by_no_lidar(scenario_with):
    keys = scenario_with({"wolf1": (4, 4, 0), "rabbit": (4.5, 4, 0)}).model_dump()
    counts = []
    for presence in ("robot", "virtual"):
        keys["robots"][-1]["presence"] = presence
        loop = Loop(type(lab()).model_validate(keys))
        loop.tick()
        counts.append(len(loop.robots[0].supervisor.senses.returns.value))
    assert counts[0] > 0 == counts[1]


def test_a_virtual_base_keeps_its_types_limit_and_stops_in_silence():
    base = VirtualBase(lab().prey[0].body, ORIGIN)
    for tick in range(1, 61):
        if tick <= 40:
            base.command(Twist(5.0, 0.0), 0.05 * tick)
        base.step(0.05 * tick)
    assert base.odometry.pose.x_m == pytest.approx(0.211 * 2.2, abs=0.02)
    assert base.odometry.twist == pytest.approx(STOP, abs=1e-3)


def test_a_tracked_thing_reports_its_motion_whichever_way_it_faces():
    prey = TrackedPrey("ball", timeout_s=0.25)
    for tick in range(100):
        prey.on_pose(Pose(1.0, 1 + 0.001 * tick, math.nan), 0.01 * tick)
    report = prey.report(1.0)
    assert (report.pose.yaw_rad, report.twist.speed_mps) == pytest.approx((math.pi / 2, 0.1))
    assert prey.report(1.3).pose is None


def test_a_stick_drives_at_the_preys_own_speed_and_lets_go_in_silence():
    stick = Stick(lab(), lab().prey[0])
    stick.on_axes([0.0, 1.0], 5.0)
    assert stick.wanted(5.1) == pytest.approx((0.211 / 2, 0), abs=1e-3)
    assert stick.wanted(5.4) == STOP
    stick.on_axes([math.nan, 1.0], 6.0)
    assert stick.wanted(6.0) == STOP


def test_the_station_counts_overlapping_circles_once_as_a_contact():
    scenario = lab()
    survey = Survey(scenario, Neighbours(scenario.fleet()))
    for index, robot in enumerate(scenario.robots):
        survey.hear(Report(robot.name, 0, "ready", Pose(1.0, 0.5 * index + 0.5, 0)))
    assert survey.truth(0, True).gap_m == pytest.approx(0.5 - 2 * 0.1237, abs=1e-3)
    survey.hear(Report("wolf1", 0, "ready", Pose(1.0, 0.8, 0)))
    assert [survey.truth(time_s, True).contacts for time_s in (1, 2)] == [1, 1]
