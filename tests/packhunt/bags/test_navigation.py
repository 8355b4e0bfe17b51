"""/tf, and a run of Nav2."""

import math

import numpy as np
import pytest
from pytest import approx

from packhunt.bags.analysis import analyse


@pytest.mark.parametrize("own_topics", [False, True])
def test_tf_gives_paths_in_both_frames_distances_and_jumps(script, summarise, own_topics):
    for time_s in (np.arange(101) / 10).tolist():
        # b's odom is turned, so it drives down the map's y, and a's localisation slips once.
        for name, origin in (("a", (0, 0.6 * (time_s >= 2), 0)), ("b", (2, 4, -math.pi / 2))):
            prefix, topic = ("", f"/{name}/tf") if own_topics else (f"{name}/", "/tf")
            odom, base = f"{prefix}odom", f"{prefix}base_footprint"
            wheel = f"{prefix}base_link", f"{prefix}wheel", (0, 0.1, time_s)
            script.tf(time_s, (odom, base, (0.2 * time_s, 0, 0)), wheel, topic=topic)
            if time_s % 1 == 0:
                script.tf(time_s, ("/map", odom, origin), ("map", "dock", (1, 1, 0)), topic=topic)
    summary = summarise()
    assert list(summary.robots) == ["a", "b"]
    a, b = summary.robots.values()
    assert (a.path_m, a.map_path_m, b.path_m, b.map_path_m) == approx([2] * 4, abs=1e-5)
    assert (a.closest.distance_m, a.closest.time_s) == approx((1.4, 10), abs=1e-5)
    assert [(j.time_s, j.distance_m) for j in a.localisation_jumps] == [approx((2, 0.6))]
    assert not b.localisation_jumps
    assert "a's localisation jumped 0.60 m" in summary.findings[0].text


def test_two_localisers_leave_the_path_in_odom_and_give_none_in_the_map(script, summarise):
    for n in range(101):
        script.tf(n / 10, ("map", "odom", (n % 2, 0, 0)), ("odom", "base_link", (n / 50, 0, 0)))
    summary = summarise()
    robot = summary.robots["robot"]
    assert (robot.path_m, robot.map_path_m, robot.localisation_jumps) == (approx(2), None, [])
    assert "/tf: map to base_link goes to and fro" in summary.findings[0].text


def test_a_nav2_run_has_goals_and_the_stage_that_held_it_back(nav2_run, tmp_path):
    analysis = analyse(nav2_run.save(tmp_path / "bag.mcap"))
    (robot,) = analysis.summary.robots.values()
    first, second = robot.goals
    assert (first.outcome, first.duration_s, second.outcome) == ("succeeded", 18, "aborted")
    figures = *first.at_m, first.planned_m, first.driven_m, first.off_plan_m, second.left_m
    assert figures == approx((4, 0.1, 3, 3, 0.1, 3), abs=0.01)
    assert robot.held_back_s == {"collision monitor": approx(3, abs=0.11)}
    assert "collision monitor" in analysis.at(7)["robot"]["stop"]["reason"]
    assert robot.sources["command"] == "/cmd_vel"


def test_the_monitors_zone_and_the_smoother_are_named(nav2_run, tmp_path):
    from rosbags import rosbag2

    for topic, _, time_s, fields in nav2_run:
        if topic in ("/cmd_vel_smoothed", "/cmd_vel") and 10 <= time_s < 12:
            fields["linear.x"] = 0.1
    bag = nav2_run.save(tmp_path / "bag", "sqlite3")
    with rosbag2.Writer(tmp_path / "more", version=8) as more:
        kind, undefined = "nav2_msgs/msg/CollisionMonitorState", {"msgdef": " ", "rihs01": "-"}
        end = more.add_connection("/collision_monitor_state", kind, **undefined)
        more.write(end, 1_700_000_005 * 10**9, b"\0\1\0\0\1\0\0\0\6\0\0\0Front\0")
    (tmp_path / "more/more.db3").rename(bag / "more.db3")
    (bag / "metadata.yaml").unlink()
    monitor, smoother = analyse(bag).summary.robots["robot"].overrides
    assert "collision monitor, by its stop zone Front" in monitor.reason
    assert (smoother.need, smoother.start_s, smoother.sent_mps) == (
        "velocity smoother",
        10,
        approx(0.1),
    )


@pytest.mark.parametrize(
    ("logged", "outcomes"), [(False, ["reached", "not reached"]), (True, ["succeeded", "canceled"])]
)
def test_without_hidden_topics_goals_come_from_the_log_or_the_plans(
    nav2_run, summarise, logged, outcomes
):
    nav2_run[:] = [message for message in nav2_run if "_action" not in message[0]]
    begin = "Begin navigating from current location (1.00, 0.00) to ({:.2f}, 0.10)".format
    lines = {0: begin(4), 18: "Goal succeeded", 20: begin(1), 21: "Goal canceled"}
    for time_s, line in lines.items() if logged else ():
        fields = {"level": 20, "name": "bt_navigator", "msg": line}
        nav2_run.add("/rosout", "rcl_interfaces/Log", time_s, fields)
    assert [goal.outcome for goal in summarise().robots["robot"].goals] == outcomes
