"""The faults of real recordings, in bags made up so that the true figures are known."""

import math

import numpy as np
import pytest
from pytest import approx

from packhunt.bags import clock
from packhunt.bags.analysis.publishers import rivalry
from packhunt.bags.analysis.series import Track


def ticks(seconds, rate_hz=10):
    return (np.arange(round(seconds * rate_hz) + 1) / rate_hz).tolist()


def texts(summary):
    return " ".join(finding.text for finding in summary.findings)


def arc(time_s):
    """At 0.2 m/s."""
    return 2 * math.sin(time_s / 10), 2 - 2 * math.cos(time_s / 10), time_s / 10


@pytest.mark.parametrize(
    ("step_s", "is_sorted"),
    [(-0.73, False), (-3600, False), (-4.03, True), (-0.83, True), (40, False), (9e7, False)],
)
@pytest.mark.parametrize("stamps_step", [False, True])
def test_a_step_of_the_clock_changes_no_figure(script, summarise, step_s, is_sorted, stamps_step):
    for time_s in ticks(12):
        logged_s = time_s + step_s * (time_s > 6)
        stamp_s = 5000 + (logged_s if stamps_step else time_s)
        script.odom("/odom", logged_s, arc(time_s), (0.2, 0.1), stamp_s=stamp_s)
        script.command("/cmd_vel", logged_s + 0.01, (0.2, 0.1))
    script.sort(key=lambda message: message[2] * is_sorted)
    summary = summarise()
    robot = summary.robots["robot"]
    assert (robot.path_m, robot.mean_speed_mps) == approx((2.4, 0.2), abs=2e-3)
    assert (summary.duration_s, summary.topics["/cmd_vel"].rate_hz) == approx((12, 10), abs=0.05)
    (finding,) = summary.findings
    assert "clock" in finding.text and finding.time_s == approx(6, abs=0.11)


@pytest.mark.parametrize(("unset_s", "then_s"), [(0.05, 1.7e9), (2, 900), (99, 0)])
def test_a_clock_that_starts_at_zero_adds_no_time(script, summarise, unset_s, then_s):
    script.command("/cmd_vel", 0, (0, 0))
    for time_s in ticks(10):
        logged_s = (then_s + time_s) * (time_s >= unset_s)
        script.odom("/odom", logged_s, arc(time_s), stamp_s=then_s + time_s)
    summary = summarise(epoch_s=0)
    robot = summary.robots["robot"]
    assert (summary.duration_s, robot.path_m, robot.mean_speed_mps) == approx((10, 2, 0.2), 1e-3)


@pytest.mark.parametrize("noise_m", [0.003, 0.01, 0.03])
def test_noise_is_taken_for_no_step_of_the_clock_and_no_second_publisher(noise_m):
    time_s, rng = np.arange(20_000) / 20, np.random.default_rng(0)
    for _ in range(20):
        x_m, y_m = rng.normal([0.17 * time_s, 0 * time_s], noise_m)
        times_ns, places = (time_s * 1e9).astype(np.int64), np.arange(len(time_s))
        assert clock.mend([{"logged_ns": times_ns, "place": places, "x_m": x_m, "y_m": y_m}]) == []
        assert rivalry(Track("map", time_s, x_m, y_m, 0 * x_m)) is None


def test_a_pause_of_the_recorder_and_a_step_of_the_robots_clock_move_nothing(script, summarise):
    for time_s in [*ticks(4), *(8 + t for t in ticks(4))]:
        script.odom("/odom", time_s, (0.2 * time_s, 0, 0), stamp_s=time_s + 60 * (time_s < 2))
    summary = summarise()
    assert (summary.duration_s, summary.robots["robot"].path_m) == approx((12, 2.4))
    assert "stamps /odom stepped -60.0 s" in texts(summary) and "recorder" not in texts(summary)


def test_a_simulator_faster_than_the_log_gives_speeds_by_its_own_clock(script, summarise):
    for time_s in ticks(12):
        script.odom("/odom", time_s / 3, arc(time_s), (0.2, 0.1), stamp_s=time_s)
    robot = summarise().robots["robot"]
    assert (robot.mean_speed_mps, robot.max_speed_mps) == approx((0.2, 0.2), abs=1e-3)


@pytest.mark.parametrize(
    ("rates_hz", "apart_m"),
    [
        ((20, 20), lambda _: 0.03),
        ((30, 11), lambda time_s: 0.03 * time_s),
        ((10, 10, 10), lambda _: 0.5),
        ((40, 1), lambda _: 0.2),
    ],
)
def test_several_publishers_give_no_path(script, summarise, rates_hz, apart_m):
    rng = np.random.default_rng(0)
    for n, rate_hz in enumerate(rates_hz):
        for time_s in ticks(8, rate_hz):
            x_m, y_m, _ = arc(time_s) + rng.normal(0, 0.001, 3)
            script.odom("/odom", time_s + rng.uniform(0, 0.01), (x_m, y_m + n * apart_m(time_s), 0))
    script.sort(key=lambda message: message[2])
    summary = summarise()
    assert summary.robots["robot"].path_m is summary.topics["/odom"].path_m is None
    assert "/odom goes to and fro" in texts(summary)


def test_robots_on_one_topic_are_told_apart_by_their_frames(script, summarise):
    for time_s in ticks(5):
        for name, speed_mps in (("a", 0.1), ("b", 0.3)):
            script.odom("/odom", time_s, (speed_mps * time_s, 0, 0), child=f"{name}/base_link")
    assert {n: r.path_m for n, r in summarise().robots.items()} == approx({"a": 0.5, "b": 1.5})


@pytest.mark.parametrize("noise_m", [0.001, 0.03])
def test_a_parked_robots_noise_is_neither_a_path_nor_a_publisher(script, summarise, noise_m):
    rng = np.random.default_rng(1)
    for time_s in ticks(40):
        script.pose("/pose", time_s, (*rng.normal(2, noise_m, 2), 0))
    summary = summarise()
    assert summary.robots["robot"].path_m < 6 * noise_m and "publishers" not in texts(summary)


@pytest.mark.parametrize("form", ["origin", "far", "nan", "frozen", "no quaternion"])
def test_a_trackers_placeholders_are_left_out(script, summarise, form):
    for time_s in ticks(9.9):
        hidden = 3 < time_s <= 4
        stand_in = {"origin": (0, 0, 0), "far": (9999, 9999, 0), "nan": (math.nan, 0, 0)}
        script.pose(
            "/a/pose", time_s, stand_in.get(form, (1.6, 1, 0)) if hidden else (1 + time_s / 5, 1, 0)
        )
        if hidden and form == "no quaternion":
            script[-1][3]["pose.orientation.w"] = 0
        script.pose("/b/pose", time_s, (1 + time_s / 5, -1, 0))
    a = summarise().robots["a"]
    assert (a.path_m, a.closest.distance_m, a.lost_share) == approx((1.98, 2, 0.1))


def test_a_robot_may_really_stand_at_the_origin_and_have_no_heading(script, summarise):
    for time_s in ticks(10):
        script.pose("/uwb", time_s, (0.2 * (max(time_s - 6, 0) + min(time_s - 4, 0)), 0, 0))
        script[-1][3]["pose.orientation.w"] = 0
    summary = summarise()
    assert (summary.robots["robot"].path_m, summary.robots["robot"].lost_share) == approx((1.6, 0))


def test_a_glitch_and_messages_that_overtook_each_other_add_no_path(script, summarise):
    for n, time_s in enumerate(ticks(10)):
        stamp_s = time_s + {20: 0.1, 21: -0.1}.get(n, 0)
        script.odom("/odom", time_s, (0.2 * stamp_s, 0.2 * (n == 50), 0), stamp_s=stamp_s)
    assert summarise().robots["robot"].path_m == approx(2)


@pytest.mark.parametrize(
    ("topics", "names"),
    [
        (["/odom", "/lidar_odometry/odom", "/mocap/rigid/pose"], ["robot"]),
        (["/tb/odom", "/tb/zed/zed_node/odom"], ["tb"]),
        (["/base/odom", "/vio/estimate"], ["base"]),
        (["/alice/odom", "/bob/odom"], ["alice", "bob"]),
        (["/odom", "/tb2/odom"], ["robot", "tb2"]),
    ],
)
def test_estimates_of_one_robot_are_joined_and_a_formation_is_not(script, summarise, topics, names):
    for time_s in ticks(5):
        for n, topic in enumerate(topics):
            if topic.endswith("pose"):
                script.pose(topic, time_s, (3, 0.2 * time_s, 0))
            else:
                script.odom(topic, time_s, (0.2 * (1 + n / 50) * time_s, 0, 0), child="base_link")
    assert list(summarise().robots) == names


def test_speeds_that_contradict_each_other_are_withheld(script, summarise):
    for time_s in ticks(10):
        script.odom("/odom", time_s, arc(time_s), (0.02, 0))
    summary = summarise()
    robot = summary.robots["robot"]
    assert (robot.mean_speed_mps, robot.max_speed_mps) == (None, None)
    assert robot.path_m == approx(2, abs=1e-3) and "above its top speed" in texts(summary)
