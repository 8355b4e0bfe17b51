"""What a supervisor does only on a real robot: arming, its own clock, and real readings."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from packhunt.core.messages import Report
from packhunt.core.timing import HARDWARE
from packhunt.description import robot_type
from packhunt.hunt.mission import Hunt, negotiation_for
from packhunt.hunt.station import Operator
from packhunt.messages import HuntState
from packhunt.readings import ORIGIN, STOP, Battery, Fix, Odometry, Pose, Scan, Twist, wrap
from packhunt.scenario.pursuit import Robot
from packhunt.senses.clock import SenderClock
from packhunt.senses.frames import as_tracked, on_field
from packhunt.senses.gauge import Gauge
from packhunt.senses.senses import Senses
from packhunt.senses.wheels import Wheels

AHEAD, MIDDLE = Twist(0.2, 0.0), Pose(4.0, 4.0, 0.0)
OPEN_FLOOR = Scan(np.full(360, np.inf, np.float32), 0.0, math.tau / 360, 0.12, 3.5)


class Rig:
    """wolf1's supervisor, with a station and good readings, and a pilot that wants to drive."""

    def __init__(self, scenario, operator=None, tracked=MIDDLE):
        negotiation = negotiation_for(scenario, scenario.fleet(HARDWARE))
        self.scenario, self.neighbours = scenario, negotiation.neighbours
        self.supervisor = Hunt(scenario, "wolf1", negotiation).supervisor
        self.operator = operator or Operator(scenario.fingerprint)
        self.now_s, self.odometry, self.sent = 100.0, ORIGIN, STOP
        self.tracked, self.charge, self.starts_m, self.peer_doubted = tracked, 1.0, (), False
        self.askew, self.watched = (0.0, 0.0), True
        self.run(0.2)

    def run(self, seconds=0.15, station=True, buttons=None):
        supervisor, senses = self.supervisor, self.supervisor.senses
        for _ in range(round(seconds / 0.05)):
            self.now_s = now_s = self.now_s + 0.05
            step = Pose(0.05 * self.sent.speed_mps, 0.0, 0.0)
            self.odometry = self.odometry.carried(ORIGIN, step)
            senses.on_odometry(Odometry(self.odometry, self.sent), now_s)
            if self.tracked:
                self.tracked = self.tracked.carried(ORIGIN, step)
                senses.on_fix(Fix(self.tracked, now_s, "map", *self.askew), now_s)
            if "scan" in senses.inputs:
                senses.on_scan(OPEN_FLOOR, now_s)
            empty, full = supervisor.member.gauge or (0, 1)
            senses.on_battery(Battery(empty + self.charge * (full - empty), False), now_s)
            if self.watched:
                supervisor.inputs["watchdog"](True, now_s)
            peer = Report("wolf2", now_s, "ready", Pose(1, 1, 0), self.peer_doubted)
            self.neighbours.hear(peer, now_s)
            for name in ("wolf3", "wolf4", "rabbit"):
                self.neighbours.hear(Report(name, now_s, "ready", Pose(1, 7, 0)), now_s)
            if station:
                state = HuntState(0, 0, "over", starts_m=self.starts_m, arming=self.operator.arming)
                supervisor.inputs["/hunt"](state, now_s)
            if buttons is not None:
                supervisor.arming.on_buttons(buttons, now_s)
            self.report = supervisor.tick(now_s)[0]
            self.sent = supervisor.on_wanted(AHEAD, now_s)
        return self.sent.speed_mps

    def arm(self, share=1.0, on_marks=False):
        self.operator.arm(share, on_marks)
        return self.run()


def test_it_starts_disarmed_and_moves_at_the_share_that_it_is_armed_with(scenario_with):
    rig = Rig(scenario_with())
    assert (rig.run(), rig.report.armed) == (0, False)
    assert "packhunt arm" in rig.report.reason
    assert [rig.arm(share) for share in (0.5, 1.0, 0.0)] == pytest.approx([0.1, 0.2, 0])


@pytest.mark.parametrize("share", [math.nan, math.inf, -0.5, 1.5])
def test_a_senseless_share_disarms(scenario_with, share):
    rig = Rig(scenario_with())
    assert rig.arm() > 0
    assert rig.arm(share) == 0


def test_a_robot_that_starts_among_armed_ones_waits_for_its_own_arming(scenario_with):
    operator = Operator(scenario_with().fingerprint)
    operator.arm(1.0)
    rig = Rig(scenario_with(), operator)
    assert rig.run(2) == 0
    assert rig.arm() > 0


def test_it_stops_when_cut_off_and_rejoins_but_obeys_no_arming_that_it_missed(scenario_with):
    rig = Rig(scenario_with())
    rig.arm()
    assert rig.run(1.2, station=False) == 0
    assert "station" in rig.report.reason
    assert rig.run() > 0
    rig.arm(0.0)
    rig.run(1.2, station=False)
    assert rig.arm() == 0


def test_a_robot_that_was_not_ready_does_not_drive_off_once_it_is(scenario_with):
    rig = Rig(scenario_with())
    rig.tracked = None
    rig.run(1)
    assert (rig.arm(), rig.report.armed) == (0, False)
    rig.tracked = MIDDLE
    assert rig.run(1) == 0
    assert rig.arm() > 0


def test_a_robot_armed_without_its_watchdog_does_not_drive_off_when_that_returns(scenario_with):
    rig = Rig(scenario_with())
    rig.watched = False
    rig.run(2)
    rig.arm()
    rig.watched = True
    assert rig.run(1) == 0
    assert rig.arm() > 0


def test_a_restarted_station_disarms(scenario_with):
    rig = Rig(scenario_with())
    rig.arm()
    rig.operator = Operator(rig.scenario.fingerprint)
    assert rig.run() == 0


def test_two_stations_at_once_arm_nothing(scenario_with):
    rig = Rig(scenario_with())
    stations = [rig.operator, Operator(rig.scenario.fingerprint)]
    rig.arm()
    speeds_mps = []
    for rig.operator in stations[::-1] * 10:
        speeds_mps.append(rig.run(0.05))
    assert set(speeds_mps) == {0}
    assert "two at once" in rig.report.reason


def test_a_simulations_referee_cannot_arm_it(scenario_with):
    rig = Rig(scenario_with())
    rig.operator.arming = None
    assert (rig.run(2), rig.report.armed) == (0, False)


def test_it_refuses_a_station_with_another_arena(scenario_with):
    rig = Rig(scenario_with(), Operator(scenario_with(arena={"cells": (20, 20)}).fingerprint))
    assert rig.arm() == 0
    assert "scenario differs" in rig.report.reason


def test_resetting_an_emergency_stop_does_not_set_it_going(scenario_with):
    rig = Rig(scenario_with())
    rig.arm()
    rig.supervisor.emergency_stop = True
    assert rig.arm() == 0
    rig.supervisor.emergency_stop = False
    assert rig.run() == 0
    assert rig.arm() > 0


def test_a_pause_holds_it_without_disarming(scenario_with):
    rig = Rig(scenario_with())
    rig.arm()
    rig.operator.pause(True)
    assert rig.run() == 0
    rig.operator.pause(False)
    assert rig.run() > 0


def test_it_moves_only_while_the_dead_man_is_held_and_heard(scenario_with):
    rig = Rig(scenario_with(gamepad={"deadman_button": 2}))
    assert rig.arm() == 0
    assert rig.run(buttons=[0, 0, 1]) > 0
    assert [rig.run(buttons=buttons) for buttons in ([1, 1, 0], [1])] == [0, 0]
    rig.run(buttons=[0, 0, 1])
    assert rig.run(0.4) == 0


def test_once_parked_for_a_swap_a_fresh_battery_does_not_set_it_going(scenario_with):
    rig = Rig(scenario_with(drive_back=True))
    rig.arm()
    rig.charge, rig.starts_m = 0.05, ((4.1, 4.0),) * 5
    assert rig.run(1) == 0
    assert "swap its battery" in rig.report.reason
    rig.charge = 1.0
    assert rig.run(1) == 0
    assert rig.arm() > 0


def blind(scenario_with, source):
    scenario = scenario_with({"wolf1": (1.0, 4.0, 0.0)}, pose={"source": source, "blind_m": 2})
    return Rig(scenario, tracked=None)


def test_marks_are_believed_only_when_someone_says_so_and_only_so_far(scenario_with):
    rig = blind(scenario_with, "marks")
    assert rig.arm() == 0
    assert "--on-marks" in rig.report.reason
    assert rig.arm(on_marks=True) > 0
    rig.run(2)
    assert (rig.report.pose.x_m, rig.report.pose_doubted) == (pytest.approx(1.41, abs=0.02), False)
    assert rig.run(4) > 0
    assert rig.report.pose_doubted
    assert rig.run(5) == 0
    assert rig.report.pose.x_m == pytest.approx(3.0, abs=0.03)


def test_amcl_may_be_silent_but_not_outlive_the_odometry_that_carries_it(scenario_with):
    rig = blind(scenario_with, "amcl")
    rig.supervisor.senses.on_fix(Fix(Pose(2, 2, math.pi / 2), rig.now_s), rig.now_s)
    rig.run(30)
    assert rig.arm() > 0
    rig.run(2)
    assert rig.report.pose[:2] == pytest.approx((2, 2.42), abs=0.02)
    rig.odometry = ORIGIN  # The base's driver has been restarted.
    assert (rig.run(), rig.report.pose) == (0, None)


def test_a_robot_with_no_lidar_needs_no_scan_but_stops_for_any_doubt(scenario_with):
    scenario = scenario_with()
    robots = [Robot(name="wolf1", type="create2"), *scenario.robots[1:]]
    rig = Rig(type(scenario)(robots=robots))
    assert rig.arm() > 0
    rig.peer_doubted = True
    assert rig.run() == 0
    assert "wolf2" in rig.report.reason


def test_a_lidar_that_faces_backwards_is_read_that_way(scenario_with):
    scenario = scenario_with()
    robots = [Robot(name="wolf1", type="andino"), *scenario.robots[1:]]
    senses = Rig(type(scenario)(robots=robots)).supervisor.senses
    ranges_m = OPEN_FLOOR.ranges_m.copy()
    ranges_m[[0, 90]] = 0.5, 0.7
    senses.on_scan(OPEN_FLOOR._replace(ranges_m=ranges_m), senses.odometry.arrived_s)
    assert senses.returns.value[:, :2] == pytest.approx(np.array([[-0.5, 0], [0, -0.7]]), abs=1e-6)


@pytest.mark.parametrize("strength", [1.0, 0.5, 0.0])
def test_a_weak_wheel_is_told_from_a_base_that_answers_late(strength):
    body = robot_type("burger")
    wheels, on_the_way, seen = Wheels(body, HARDWARE), [STOP] * 6, []
    for tick in range(100):
        on_the_way.append(wheels.match(Twist(0.2 * (-1) ** (tick // 30), 0.0)))
        left, right = body.wheel_speeds_radps(on_the_way.pop(0))
        wheels.on_odometry(body.twist(strength * left, right), 0.05 * tick)
        seen.append(wheels.strength)
    assert min(seen) == pytest.approx(strength, abs=0.2 if strength < 1 else 0.02)


@pytest.mark.parametrize("true_delay_s", [0.0, 0.2])
def test_a_tracker_with_another_delay_raises_no_doubt_but_a_jump_does(scenario_with, true_delay_s):
    def spun(time_s):
        return Pose(0.0, 0.0, wrap(2.6 * max(0.0, min(time_s - 1, 2))))

    fleet = scenario_with().fleet(HARDWARE)
    senses = Senses(fleet, fleet.members[0])
    for step in range(400):
        now_s = 0.01 * step
        if step % 5 == 0:
            senses.on_odometry(Odometry(spun(now_s), STOP), now_s)
        if step % 14 == 0:  # An overhead camera.
            senses.on_fix(Fix(spun(now_s - true_delay_s), now_s), now_s)
        assert step < 14 or not (senses.localiser.doubted or senses.localiser.fault)
    senses.on_fix(Fix(spun(now_s)._replace(x_m=0.2), now_s), now_s)
    assert senses.localiser.doubted


@pytest.mark.parametrize(
    ("pose", "askew", "said"),
    [
        (Pose(1000.0, 4.0, 0.0), (0.0, 0.0), "off the floor"),
        (Pose(4.0, 0.1, 0.0), (-0.8, 0.0), "above the floor"),  # y is up, and it faces along x.
        (Pose(4.0, 0.1, 0.0), (0.0, 1.2), "tilted by 69 deg"),
    ],
)
def test_a_pose_that_is_no_robots_on_this_floor_does_not_arm(scenario_with, pose, askew, said):
    rig = Rig(scenario_with(), tracked=pose)
    rig.askew = askew
    rig.run()
    assert (rig.arm(), rig.report.armed) == (0, False)
    assert said in rig.report.reason


def test_arming_again_does_not_vouch_for_a_frozen_pose(scenario_with):
    rig = Rig(scenario_with())
    rig.arm()
    for _ in range(40):
        rig.tracked = MIDDLE
        rig.run(0.05)
    assert (rig.arm(0.0), rig.arm(), rig.report.armed) == (0, 0, False)


def test_a_slow_arming_makes_no_deadlock(scenario_with):
    rig = Rig(scenario_with(drive_back=True))
    rig.starts_m, post_m = ((7.0, 4.0),) * 5, np.array([4.2, 4.4])
    rig.supervisor.senses.returns.on_bump(Pose(*post_m - 4, math.pi / 2), 1, rig.now_s)
    rig.arm(0.1)
    assert not any(rig.run(1) and rig.report.stuck for _ in range(12))


@pytest.mark.parametrize(
    "keys", [{"energy": {"reserve": 0.2}}, {"needs": {"weights": {"link": 2}}}]
)
def test_robots_with_other_energy_or_weights_do_not_arm_together(scenario_with, keys):
    assert Rig(scenario_with(), Operator(scenario_with(**keys).fingerprint)).arm() == 0


def test_a_scale_that_has_passed_1_stays_in_doubt():
    gauge = Gauge((0.0, 1.0))
    assert np.isnan([gauge.charge(percentage, 0.0) for percentage in (3.0, 1.0, 0.9)]).all()
    assert "reads_full" in gauge.fault


def wired(scenario_with, robot_keys, **keys):
    scenario = scenario_with(**keys)
    robots = [Robot(name="wolf1", **robot_keys), *scenario.robots[1:]]
    return type(scenario)(robots=robots, **keys).fleet(HARDWARE).members[0]


def test_a_marker_in_the_trackers_frame_becomes_the_axle_on_the_field(scenario_with):
    wiring = {"hardware": {"marker_m": (-0.1, 0), "marker_deg": 180}}
    member = wired(scenario_with, wiring, pose={"origin_m": (10, 0), "origin_deg": 90})
    # The axle is at (2, 1) on the field and faces along it, which is the tracker's +y.
    marker, axle = Pose(9.0, 1.9, -math.pi / 2), (2, 1, 0)
    assert on_field(marker, member) == pytest.approx(axle)
    assert as_tracked(Pose(*axle), member) == pytest.approx(marker)


@settings(derandomize=True, max_examples=50)
@given(st.floats(-2e9, 2e9), st.lists(st.floats(0, 0.04), min_size=1, max_size=30))
def test_lateness_is_found_whatever_the_senders_clock_says(offset_s, delays_s):
    clock = SenderClock(agrees=False)
    for count, delay_s in enumerate([0.0, *delays_s]):
        late_s = clock.age_s(offset_s + 0.05 * count, 500 + 0.05 * count + delay_s)
        assert late_s == pytest.approx(delay_s, abs=0.002)


def test_a_stamp_that_stands_still_makes_nothing_late():
    clock = SenderClock(agrees=False)
    assert {clock.age_s(0.0, 0.05 * count) for count in range(50)} == {0}


@pytest.mark.parametrize(
    ("keys", "percentage", "charge"),
    [
        ({}, (11.0 - 10.5) / 1.8 * 100, 0),  # Where OpenCR cuts the motors.
        ({}, (11.8 - 10.5) / 1.8 * 100, 0.5),
        ({}, 117, 1),
        ({"type": "create3"}, 0.9, 0.9),
        ({"type": "create3"}, 90, math.nan),
        ({"hardware": {"driver": "opencr", "port": "p"}}, 0.9, 0.9),
    ],
)
def test_a_battery_is_read_on_its_makers_scale(scenario_with, keys, percentage, charge):
    found = Gauge(wired(scenario_with, keys).gauge).charge(percentage, 0.0)
    assert found == pytest.approx(charge, abs=0.002, nan_ok=True)
