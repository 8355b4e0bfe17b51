"""The supervisor's safety level, handed readings directly."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import minimize

from packhunt.core.messages import Report
from packhunt.description import robot_type
from packhunt.hunt.mission import Hunt, negotiation_for
from packhunt.messages import HuntState
from packhunt.readings import ORIGIN, STOP, Battery, Fix, Odometry, Pose, Scan, Twist
from packhunt.safety.barrier import TURN_WEIGHT, within_wheels

BURGER = robot_type("burger")
AHEAD, BACK = Twist(0.2, 0.0), Twist(-0.2, 0.0)
NOW_S, MIDDLE = 10.0, Pose(4.0, 4.0, 0.0)


def scan_with(beams=None, fill=np.inf):
    ranges = np.full(360, fill, np.float32)
    for beam, range_m in (beams or {}).items():
        ranges[beam] = range_m
    return Scan(ranges, 0.0, math.tau / 360, 0.12, 3.5)


@pytest.fixture(scope="module")
def wolf_at(scenario_with):
    """wolf1's supervisor with fresh readings, having heard the others at `peers` or far away."""
    plain = scenario_with()

    def make(x, y, yaw=0.0, beams=None, peers=None, silent=(), scenario=plain):
        negotiation = negotiation_for(scenario, scenario.fleet())
        for robot in scenario.robots:
            if robot.name not in silent:
                pose = Pose(*(peers or {}).get(robot.name, (100.0, 100.0)), 0.0)
                negotiation.neighbours.hear(Report(robot.name, NOW_S - 0.05, "ready", pose), NOW_S)
        supervisor = Hunt(scenario, "wolf1", negotiation).supervisor
        feed(supervisor, NOW_S, Pose(x, y, yaw), scan_with(beams))
        return supervisor

    return make


def feed(supervisor, now_s, pose=MIDDLE, scan=None, but=""):
    """One tick's inputs. Returns the command that then stands."""
    senses = supervisor.senses
    senses.on_battery(Battery(1.0, False), now_s)
    supervisor.inputs["/team"](Report("wolf4", now_s, "ready", Pose(100.0, 100.0, 0.0)), now_s)
    supervisor.inputs["/hunt"](HuntState(now_s, 0, "running"), now_s)
    if but != "watchdog":
        supervisor.inputs["watchdog"](True, now_s)
    if but != "odometry":
        senses.on_odometry(Odometry(ORIGIN, AHEAD), now_s)
    if but != "pose":
        senses.on_fix(Fix(pose, now_s), now_s)
    if but != "scan":
        senses.on_scan(scan or scan_with(), now_s)
    if but != "command":
        supervisor.on_wanted(AHEAD, now_s)
    command = supervisor.tick(now_s)[1]
    return command if but == "command" else supervisor.on_wanted(AHEAD, now_s)


def why(supervisor, now_s=NOW_S):
    return supervisor.tick(now_s)[0].reason


def test_a_safe_command_passes_untouched(wolf_at):
    assert wolf_at(4, 4).on_wanted(Twist(0.1, 1.0), NOW_S) == Twist(0.1, 1.0)


def test_a_robot_stops_at_a_wall_and_may_back_away(wolf_at):
    wolf = wolf_at(8.33, 4)
    assert wolf.on_wanted(AHEAD, NOW_S) == STOP
    assert "held back by a wall" in why(wolf)
    assert wolf.on_wanted(BACK, NOW_S) == BACK


def test_the_allowed_speed_is_the_one_that_can_stop_in_the_room_left(wolf_at):
    # Body 0.1237, clearance 0.04, and three sigma of pose noise.
    room_m = 0.25 - (0.1237 + 0.04 + 0.015)
    speed = wolf_at(8.5 - 0.25, 4).on_wanted(Twist(0.21, 0), NOW_S).speed_mps
    assert speed * 0.25 + speed**2 / (2 * 1.0) == pytest.approx(room_m, abs=1e-4)


def test_another_robot_is_not_counted_on_to_yield(wolf_at):
    wolf = wolf_at(4, 4, peers={"rabbit": (4.32, 4.0)})
    assert wolf.on_wanted(AHEAD, NOW_S) == STOP
    assert "held back by rabbit" in why(wolf)


def test_a_side_point_can_be_reached_at_full_speed(wolf_at):
    assert wolf_at(4, 4, peers={"rabbit": (4.5, 4.0)}).on_wanted(AHEAD, NOW_S) == AHEAD


def test_a_silent_robot_is_given_room_for_where_it_may_have_got_to(wolf_at):
    wolf = wolf_at(4, 4, peers={"wolf2": (4.44, 4.0)})
    assert wolf.on_wanted(AHEAD, NOW_S).speed_mps > 0.1
    feed(wolf, NOW_S + 5)
    assert wolf.on_wanted(AHEAD, NOW_S + 5) == STOP


@pytest.mark.parametrize("range_m", [0.19, -np.inf])
def test_a_lidar_return_stops_the_robot(wolf_at, range_m):
    wolf = wolf_at(4, 4, beams={0: range_m})
    assert wolf.on_wanted(AHEAD, NOW_S) == STOP
    assert "held back by a lidar return" in why(wolf)
    assert wolf.on_wanted(BACK, NOW_S) == BACK


def test_returns_stay_put_while_the_robot_turns_between_scans(wolf_at):
    wolf = wolf_at(4, 4, beams={90: 0.155})
    for yaw_rad in np.linspace(0, math.pi / 2, 8).tolist():
        wolf.senses.on_odometry(Odometry(Pose(0.0, 0.0, yaw_rad), STOP), NOW_S)
    assert wolf.on_wanted(AHEAD, NOW_S) == STOP
    assert wolf.on_wanted(BACK, NOW_S) == BACK


def test_gaps_in_a_scan_are_not_obstacles(wolf_at):
    assert wolf_at(4, 4, beams={0: np.nan, 1: 0.0, 2: 9.0}).on_wanted(AHEAD, NOW_S) == AHEAD


@pytest.mark.parametrize(
    ("lost", "within_s"),
    [("pose", 0.3), ("odometry", 0.3), ("watchdog", 0.1), ("scan", 0.55), ("command", 0.15)],
)
def test_a_stale_input_stops_the_robot_until_it_returns(wolf_at, lost, within_s):
    wolf = wolf_at(4, 4)
    ticks = range(1, round(within_s / 0.05) + 1)
    *before, last = (feed(wolf, NOW_S + tick * 0.05, but=lost) for tick in ticks)
    assert set(before) <= {AHEAD, None}
    assert last == STOP
    assert lost in why(wolf, NOW_S + within_s)
    assert feed(wolf, NOW_S + within_s) == AHEAD


@pytest.mark.parametrize("bad", [math.nan, math.inf])
def test_a_non_finite_input_stops_the_robot_at_once(wolf_at, bad):
    for spoil in (
        lambda senses: senses.on_fix(Fix(Pose(4.0, 4.0, bad), NOW_S), NOW_S),
        lambda senses: senses.on_odometry(Odometry(Pose(0, 0, 0), Twist(bad, 0.0)), NOW_S),
        lambda senses: senses.on_scan(scan_with()._replace(step_rad=bad), NOW_S),
    ):
        spoil((wolf := wolf_at(4, 4)).senses)
        assert wolf.on_wanted(AHEAD, NOW_S) == STOP
        assert "non-finite" in why(wolf)
    assert wolf_at(4, 4).on_wanted(Twist(0.1, bad), NOW_S) == STOP


def test_an_emergency_stop_or_a_base_fault_stops_the_robot_and_says_so(wolf_at):
    wolf = wolf_at(4, 4)
    wolf.emergency_stop = True
    assert wolf.on_wanted(BACK, NOW_S) == STOP
    assert why(wolf) == "stopped: emergency stop"
    wolf.emergency_stop, wolf.senses.base_fault = False, "motor too hot"
    assert feed(wolf, NOW_S) == STOP
    assert "motor too hot" in why(wolf)


def test_a_pressed_bumper_allows_only_retreat(wolf_at):
    (wolf := wolf_at(4, 4)).senses.on_bumper(True, NOW_S)
    assert (wolf.on_wanted(AHEAD, NOW_S), wolf.on_wanted(BACK, NOW_S)) == (STOP, BACK)


@pytest.mark.parametrize("x_m", [6.85, 7.5])
def test_at_or_beyond_the_geofence_a_robot_may_only_come_back(wolf_at, scenario_with, x_m):
    wolf = wolf_at(x_m, 4, scenario=scenario_with(arena={"geofence_m": [(7, 7), (0, 0)]}))
    assert wolf.on_wanted(AHEAD, NOW_S) == STOP
    assert "geofence" in why(wolf)
    assert wolf.on_wanted(BACK, NOW_S) == BACK


def test_after_a_pose_jump_both_places_are_kept_clear_and_told_until_it_jumps_back(wolf_at):
    for wall_side, far_side in ((8.33, 8.0), (8.0, 8.33)):
        wolf = wolf_at(wall_side, 4)
        assert feed(wolf, NOW_S, Pose(far_side, 4.0, 0.0)) == STOP
        report = wolf.tick(NOW_S)[0]
        assert (report.pose.x_m, report.other_m[0]) == pytest.approx((wall_side, far_side))
    assert feed(wolf, NOW_S, Pose(8.0, 4.0, 0.0)) == AHEAD


@pytest.mark.parametrize("fill", [0.0, np.nan])
def test_an_empty_scan_is_a_failed_lidar_only_where_something_is_in_range(wolf_at, fill):
    assert feed(wolf_at(4, 4), NOW_S, scan=scan_with(fill=fill)) == AHEAD
    assert feed(wolf := wolf_at(7, 4), NOW_S, Pose(7.0, 4.0, 0.0), scan_with(fill=fill)) == STOP
    assert "sees nothing" in why(wolf)
    seen = wolf_at(4, 4, beams=dict.fromkeys(range(90, 95), 1.0))
    assert feed(seen, NOW_S, scan=scan_with(fill=fill)) == STOP


def test_a_robot_that_nobody_hears_stays_put(wolf_at):
    wolf = wolf_at(4, 4)
    for name in ("wolf2", "wolf3", "wolf4", "rabbit"):
        assert wolf.tick(NOW_S) and wolf.on_wanted(AHEAD, NOW_S) == AHEAD
        report = Report(name, NOW_S, "ready", Pose(100.0, 100.0, 0.0), missing=("wolf1",))
        wolf.inputs["/team"](report, NOW_S)
    assert wolf.tick(NOW_S) and wolf.on_wanted(AHEAD, NOW_S) == STOP


def test_a_clock_that_goes_back_stops_the_robot(wolf_at):
    assert wolf_at(4, 4).on_wanted(AHEAD, NOW_S - 5) == STOP


@given(st.floats(-0.21, 0.21), st.floats(-2.6, 2.6), st.floats(0, 0.3))
def test_the_qp_agrees_with_scipy(speed, turn, bound):
    def cost(x):
        return (x[0] - speed) ** 2 + TURN_WEIGHT * (0.08 * (x[1] - turn)) ** 2

    def slack(x):
        wheels = np.array(BURGER.wheel_speeds_radps(Twist(*x)))
        most_radps = 0.21 / 0.033
        return [*(most_radps - wheels), *(most_radps + wheels), bound - x[0], bound + x[0]]

    expected = minimize(cost, [0, 0], constraints={"type": "ineq", "fun": slack}, tol=1e-14).x
    found = within_wheels(abs(speed), 0.08 * abs(turn), bound, BURGER.top_speed_mps)
    assert (found[0], found[1] / 0.08) == pytest.approx(abs(expected), abs=1e-3)


anything = st.floats() | st.floats(-3, 3)
spots = st.floats(-0.6, 8.6) | st.floats(8.2, 8.5)


@settings(max_examples=400)
@given(
    st.tuples(spots | anything, spots | anything, anything),
    st.builds(Twist, anything, anything),
    st.dictionaries(st.integers(0, 359), st.floats(width=32) | st.floats(0, 0.5, width=32)),
)
def test_no_input_gives_a_command_beyond_the_wheels_or_against_the_wanted(
    wolf_at, pose, wanted, beams
):
    command = wolf_at(*pose, beams=beams).on_wanted(wanted, NOW_S)
    assert max(map(abs, BURGER.wheel_speeds_radps(command))) <= 61 * math.tau / 60 + 1e-6
    for given_value, wanted_value in zip(command, wanted, strict=True):
        assert (
            given_value == 0
            or 0 < given_value / wanted_value <= 1 + 1e-6
            or (abs(given_value) < 1e-12)
        )


@given(st.floats(0.01, 0.6), st.floats(-math.pi, math.pi), st.floats(-1.4, 1.4), st.booleans())
def test_moving_away_or_turning_is_never_refused(wolf_at, gap_m, bearing, off_rad, reverse):
    peer = (4 + gap_m * math.cos(bearing), 4 + gap_m * math.sin(bearing))
    wolf = wolf_at(4, 4, bearing + off_rad + (0 if reverse else math.pi), peers={"wolf2": peer})
    for wanted in (BACK if reverse else AHEAD, Twist(0.0, 0.7)):
        assert wolf.on_wanted(wanted, NOW_S) == wanted
