"""Anyone's robots, in bags made up so that the true figures are known."""

import math

import numpy as np
import pytest
from pytest import approx


def ticks(seconds, rate_hz=20):
    return (np.arange(round(seconds * rate_hz) + 1) / rate_hz).tolist()


def texts(summary):
    return " ".join(finding.text for finding in summary.findings)


def test_topics_are_found_by_type_and_grouped_into_robots(script, summarise):
    script.circle("/a/diff_drive_controller/odom", 2).circle("/b/where", 4)
    script.circle("/b/odometry/filtered", 1)
    script.command("/a/mobile_base/commands/velocity", 0, (0.1, 0))
    script.pose("/vrpn/b/pose", 0, (5, 5, 0))
    script.pose("/c/pose", 0, (9, 5, 0))
    script.pose("/goal_pose", 0, (1, 1, 0))
    summary = summarise()
    assert {name: robot.sources for name, robot in summary.robots.items()} == {
        "a": {"odometry": script[0][0], "command": "/a/mobile_base/commands/velocity"},
        "b": {"odometry": "/b/where", "pose": "/vrpn/b/pose"},
        "c": {"pose": "/c/pose"},
    }
    assert summary.topics["/b/odometry/filtered"].path_m == approx(0.1, abs=1e-5)


def test_a_robot_whose_odometry_is_missing_keeps_its_own_commands(script, summarise):
    script.circle("/tb1/odom", 2)
    script.command("/tb2/cmd_vel", 0, (0.1, 0))
    sources = {name: robot.sources for name, robot in summarise().robots.items()}
    assert sources == {"tb1": {"odometry": "/tb1/odom"}, "tb2": {"command": "/tb2/cmd_vel"}}


def test_behind_a_mux_the_last_stage_is_what_was_sent(script, summarise):
    script.circle("/odom", 2)
    for time_s in ticks(2):
        script.command("/cmd_vel", time_s, (0.1, 0))
        script.command("/cmd_vel_out", time_s, (0.1, 0))
    assert summarise().robots["robot"].sources["command"] == "/cmd_vel_out"


def test_robots_are_compared_in_a_shared_frame_and_never_by_odometry(script, summarise):
    for name in "abcd":
        script.circle(f"/{name}/odom", 4)
    for time_s in ticks(4):
        script.pose("/a/pose", time_s, (time_s - 3, 0, 0))
        script.pose("/b/pose", time_s + 0.02, (0, 0.7, 0))
        script.pose("/c/pose", time_s, (0, 0.1, 0), frame="odom")
    robots = summarise().robots
    closest = robots["a"].closest
    assert (closest.distance_m, closest.time_s, closest.to) == (approx(0.7), approx(3), "b")
    assert (closest.between, robots["c"].closest, robots["d"].closest) == ("centres", None, None)


def test_a_reset_of_the_odometry_and_a_lost_reading_are_no_path(script, summarise):
    for time_s in ticks(10):
        script.odom("/odom", time_s, (math.nan if time_s == 2 else 0.2 * (time_s % 6), 0, 0))
    robot = summarise().robots["robot"]
    assert (robot.path_m, robot.jumps_s) == (approx(2, abs=0.011), [6])
    assert robot.max_speed_mps == approx(0.2)  # From the positions, as the twist is empty.


@pytest.mark.parametrize(("rate_hz", "speed_mps", "noise_m"), [(100, 0.2, 0.005), (1, 15, 0)])
def test_neither_a_trackers_noise_nor_long_steps_spoil_a_path(
    script, summarise, rate_hz, speed_mps, noise_m
):
    rng = np.random.default_rng(0)
    for time_s in ticks(30, rate_hz):
        x_m, y_m = rng.normal(0, noise_m, 2)
        script.pose("/pose", time_s, (x_m + speed_mps * time_s, y_m, 0))
    assert summarise().robots["robot"].path_m == approx(30 * speed_mps, rel=0.01)


def test_each_stop_has_its_cause(script, summarise):
    for time_s in ticks(30):
        moving = time_s % 10 < 6
        x_m = 0.2 * (time_s // 10 * 6 + min(time_s % 10, 6))
        script.odom("/odom", time_s, (x_m, 0, 0), (0.2 * moving, 0))
        if time_s < 25:
            script.command("/cmd_vel", time_s, (0.2 * (moving or time_s > 10), 0))
    summary = summarise()
    stops = [(s.start_s, round(s.duration_s), s.cause) for s in summary.robots["robot"].stops]
    assert stops == [(6, 4, "commanded"), (16, 4, "stalled"), (26, 4, "no command")]
    assert [f.time_s for f in summary.findings if f.severity == "warning"] == [16]


def test_wanted_sent_and_achieved_and_the_delays_between_them(script, summarise):
    def wanted_mps(time_s):
        return 0.3 + 0.1 * math.sin(time_s)

    for time_s in ticks(8 * math.pi, 50):
        script.command("/cmd_vel_wanted", time_s, (wanted_mps(time_s), 0), "base")
        script.command("/cmd_vel", time_s + 0.008, (min(wanted_mps(time_s), 0.35), 0))
        achieved = min(wanted_mps(time_s - 0.2), 0.35), 0
        script.odom("/odom", time_s + 0.008, (0, 0, 0), achieved, stamp_s=time_s + 0.77)
    figures = summarise().robots["robot"].commands
    assert (figures.wanted_mps, figures.top_sent_mps) == approx((0.3, 0.35), abs=1e-3)
    assert figures.achieved_mps == approx(figures.sent_mps, abs=1e-3)
    assert (figures.latency_s, figures.response_s) == approx((0.008, 0.2))
    # Over 0.355 m/s for that share of each cycle.
    assert figures.changed_s == approx(8 * math.acos(0.55), abs=0.1)


@pytest.mark.parametrize("says", [True, False])  # A Create 3 leaves its status unknown.
def test_energy_is_metered_and_a_charge_does_not_cancel_it(script, summarise, says):
    for time_s in range(0, 10_801, 60):
        hour, part = divmod(time_s / 3600, 1) if time_s < 10_800 else (2, 1)
        charging = hour == 1
        fields = {
            "percentage": 0.1 + 0.8 * part if charging else 0.9 - 0.8 * part,
            "voltage": 12,
            "current": 2 if charging else -2,
            "power_supply_status": (1 if charging else 2) * says,
        }
        script.add("/power", "sensor_msgs/BatteryState", time_s, fields)
    summary = summarise()
    battery = summary.robots["robot"].battery
    assert (battery.energy_wh, battery.charge_used) == approx((48, 1.6), rel=0.02)
    assert "battery was under 15%" in texts(summary)


def test_the_nearest_return_ignores_beams_that_are_none_and_dropouts_are_found(script, summarise):
    for time_s in [*ticks(3, 10), *(5 + t for t in ticks(3, 10))]:
        ranges_m = (
            [] if time_s == 1 else [math.nan, 0, 0.05, math.inf, -math.inf, 1 + abs(time_s - 6)]
        )
        fields = {"ranges": np.array(ranges_m, "f4"), "range_min": 0.1, "range_max": 3.5}
        script.add("/front/laser", "sensor_msgs/LaserScan", time_s, fields)
    script.add("/rosout", "rcl_interfaces/Log", 3, {"level": 40, "name": "lidar", "msg": "lost"})
    script.add("/rosout", "rcl_interfaces/Log", 4, {"level": 20, "name": "lidar", "msg": "chat"})
    summary = summarise()
    seen, topic = summary.robots["front"].nearest_return, summary.topics["/front/laser"]
    assert (seen.distance_m, seen.time_s) == (1, 6)
    assert (topic.longest_gap_s, topic.longest_gap_at_s) == (2, 3)
    assert "silent for 2.0 s" in texts(summary)
    assert "lidar: lost" in texts(summary) and "chat" not in texts(summary)
