"""packhunt's own recordings, against the referee."""

import json
import math
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from pytest import approx

from packhunt.bags.analysis import analyse
from packhunt.bags.manifest import ArenaFacts, Manifest, RobotFacts, Setting
from packhunt.core.messages import Report
from packhunt.messages import HuntState, Truth
from packhunt.readings import Pose

PACK = [RobotFacts(f"wolf{n}", "predator", 0.1) for n in range(4)]
SETTING = Setting("pursuit", (*PACK, RobotFacts("rabbit", "prey", 0.1)), ArenaFacts((16, 16), 0.5))


def as_on_hardware(script):
    """No /clock, and each sender's own time in what it says."""
    moved = type(script)()
    for topic, kind, time_s, fields in script:
        if "data" in fields:
            said = json.loads(fields["data"])
            said["time_s"] += 1000 * len(said.get("name", topic))
            fields = {"data": json.dumps(said)}
        moved += [(topic, kind, time_s + 0.001 * (topic == "/hunt"), fields)] * (topic != "/clock")
    return moved


@pytest.mark.parametrize("layout", ["simulation", "no manifest", "hardware"])
def test_hunts_agree_with_the_referee(hunted, tmp_path, layout):
    bag = hunted.bag
    if layout == "no manifest":
        bag = hunted.script.save(tmp_path / "bag", "sqlite3", epoch_s=0)
    elif layout == "hardware":
        bag = as_on_hardware(hunted.script).save(tmp_path / "bag", manifest=hunted.manifest)
    summary = analyse(bag).summary
    assert not summary.partial and summary.captured == 2
    for hunt, result in zip(summary.hunts, hunted.results, strict=True):
        assert (hunt.outcome, hunt.contacts) == (result.outcome, result.contacts)
        assert (hunt.duration_s, hunt.min_gap_m) == approx((result.duration_s, result.min_gap_m))
        assert hunt.encirclement[-1] > 0.75
    assert list(summary.robots) == ["wolf2", "wolf1", "wolf3", "wolf4", "rabbit"]
    assert summary.robots["rabbit"].role == "prey"
    if layout != "no manifest":  # Which alone tells of the obstacle.
        least_m = min(robot.closest.distance_m for robot in summary.robots.values())
        assert least_m == approx(min(result.min_gap_m for result in hunted.results))


def test_paths_and_energy_agree_with_the_physics(hunted):
    for index, robot in enumerate(analyse(hunted.bag).summary.robots.values()):
        legs = (pair for result in hunted.results for pair in pairwise(result.track))
        true_m = sum(math.dist(a[1][index][:2], b[1][index][:2]) for a, b in legs)
        assert robot.path_m == approx(true_m, rel=0.02, abs=0.1)  # It also rolls to a halt.
        hours = sum(robot.needs_s.values()) / 3600
        # A predator draws 4 W at rest and about 8 W at speed, and is recharged between hunts.
        assert robot.role == "prey" or 4 < robot.battery.energy_wh / hours < 9


def test_it_says_why_a_robot_stopped(hunted):
    analysis = analyse(hunted.bag)
    summary, hung_s = analysis.summary, analysis.summary.hunts[0].start_s + 2
    (warning,) = [finding for finding in summary.findings if finding.severity != "note"]
    assert (warning.robot, warning.time_s) == ("wolf1", approx(hung_s + 0.3, abs=0.2))
    assert "no command for over 0.12 s" in warning.text
    moments = analysis.at(hung_s + 1)
    override = moments["wolf1"]["override"]
    assert (override["need"], override["sent_mps"]) == ("safety", 0)
    assert override["duration_s"] == approx(2, abs=0.15)
    assert moments["wolf1"]["stop"]["cause"] == "overridden"
    assert moments["wolf2"]["override"] is None and "hunting" in moments["wolf2"]["doing"]
    assert sum(summary.robots["wolf1"].needs_s.values()) == approx(summary.duration_s)


def test_a_recording_cut_in_its_second_hunt_keeps_the_first(hunted, tmp_path):
    stored = hunted.bag.read_bytes()
    (tmp_path / "cut.mcap").write_bytes(stored[: len(stored) * 3 // 4])
    summary = analyse(tmp_path / "cut.mcap").summary
    assert summary.partial and summary.run["seed"] == 0
    assert [hunt.outcome for hunt in summary.hunts] == ["captured", "unfinished"]


@pytest.mark.parametrize("missed_s", [0, 3])
def test_a_bag_that_starts_in_a_hunt_does_not_claim_to_know_its_length(hunted, tmp_path, missed_s):
    from_s = next(m[2] for m in hunted.script if '"running"' in m[3].get("data", "")) + missed_s
    late = type(hunted.script)(m for m in hunted.script if m[2] >= from_s and m[0] == "/hunt")
    summary = analyse(late.save(tmp_path / "late.mcap", manifest=hunted.manifest)).summary
    assert [hunt.joined_late for hunt in summary.hunts] == [missed_s > 0, False]
    known_s = [result.duration_s for result in hunted.results[missed_s > 0 :]]
    assert summary.mean_capture_s == approx(np.mean(known_s))


def staged(script, tmp_path, moment, setting=SETTING):
    """A bag of 10 s. `moment` gives each tick's state of the hunt, places, gap and contacts."""
    for time_s in (np.arange(201) / 20).tolist():
        state, places_m, gap_m, contacts = moment(time_s)
        script.add("/clock", "rosgraph_msgs/Clock", time_s, {})
        poses = [Pose(*place_m, 0.0) for place_m in places_m]
        script.json("/truth", time_s, Truth(time_s, 0, poses, contacts, gap_m))
        if state:
            script.json("/hunt", time_s, state)
    manifest = Manifest(setting, "staged", "", 0, "sim")
    return analyse(script.save(tmp_path / "bag.mcap", manifest=manifest, epoch_s=0)).summary


def around(x_m, bearings_deg=(0, 90, 180, 270)):
    angles = np.radians(bearings_deg)
    return [*zip(x_m + np.cos(angles), 4 + np.sin(angles), strict=True), (x_m, 4.0)]


@pytest.mark.parametrize(
    ("x_m", "bearings_deg", "outcome", "encirclement"),
    [
        (4.0, (0, 90, 180, 270), "timeout", 1),
        (7.5, (90, 150, 210, 270), "escaped", 2 / 3),
        (0.51, (0, 0, 0, 0), "timeout", 0),
    ],
)
def test_a_miss_is_an_escape_only_at_the_edge(
    script, tmp_path, x_m, bearings_deg, outcome, encirclement
):
    def moment(time_s):
        phase, loose = ("running", ("rabbit",)) if time_s < 8 else ("over", ())
        return HuntState(time_s, 0, phase, loose), around(x_m, bearings_deg), 0.5, 0

    (hunt,) = staged(script, tmp_path, moment).hunts
    assert (hunt.outcome, hunt.duration_s, hunt.prey_captured) == (outcome, 8, 0)
    assert hunt.encirclement == approx([encirclement] * 11)


def test_scheduled_hunts_time_out_without_a_word_and_share_out_the_contacts(script, tmp_path):
    def moment(time_s):
        state = HuntState(time_s, int(time_s // 5), "running", ("rabbit",))
        return time_s < 10 and state, around(4), 1 + abs(time_s - 7), int(time_s >= 7)

    summary = staged(script, tmp_path, moment, replace(SETTING, schedule_s=5.0))
    figures = [(h.outcome, h.duration_s, h.contacts, h.min_gap_m) for h in summary.hunts]
    assert figures == [("timeout", 5, 0, 3), ("timeout", 5, 1, 1)]
    assert [f.time_s for f in summary.findings if f.severity == "alarm"] == [7]


@pytest.mark.parametrize(("starts_m", "gap_m"), [((), 0.5), (((1.0, 1.0),), 0.1)])
def test_gaps_between_hunts_count_only_if_the_robots_drive_back(script, tmp_path, starts_m, gap_m):
    def moment(time_s):
        number, placing = int(time_s >= 4), 4 <= time_s < 6
        phase, loose = ("placing", ()) if placing else ("running", ("rabbit",))
        state = HuntState(time_s, number, phase, loose, epoch_s=0.0, starts_m=starts_m)
        return state, around(4), 0.1 if time_s == 5 else 0.5, 0

    assert [hunt.min_gap_m for hunt in staged(script, tmp_path, moment).hunts] == [0.5, gap_m]


def test_a_silent_supervisor_shows_as_such_with_its_watchdogs_stop(script, tmp_path):
    for time_s in (np.arange(201) / 20).tolist():
        dead = 4 <= time_s < 7 or time_s == 10  # The last zero is the watchdog's farewell.
        script.command("/wolf0/cmd_vel", time_s, (0.2 * (not dead), 0), "watchdog" if dead else "b")
        script.odom("/wolf0/odom", time_s, (0, 0, 0), (0.2 * (not dead), 0))
        if not dead:
            script.json("/team", time_s, Report("wolf0", time_s, "ready"))
    robot = analyse(script.save(tmp_path / "bag.mcap")).summary.robots["wolf0"]
    assert robot.needs_s["silent"] == approx(3)
    assert [(o.need, o.start_s, o.duration_s) for o in robot.overrides] == [
        ("watchdog", 4, approx(3))
    ]
    assert "watchdog" in robot.stops[0].reason


def test_topics_with_outside_names_go_to_their_robot(script, tmp_path):
    wolf = RobotFacts("wolf0", "predator", topics={"odom": "/tb3_7/wheel_odom"})
    manifest = Manifest(Setting("pursuit", (wolf,)), "staged", "", 0, "hardware")
    bag = script.circle("/tb3_7/wheel_odom", 1).save(tmp_path / "bag.mcap", manifest=manifest)
    paths_m = {name: robot.path_m for name, robot in analyse(bag).summary.robots.items()}
    assert paths_m == {"wolf0": approx(0.1, abs=1e-5)}


def test_joint_runs_give_torque_saturation_and_falls(script, tmp_path):
    for tick in range(1421):  # Episodes of 1000 steps, which is all, and of 400.
        time_s, running = tick * 0.008, 10 <= tick < 1010 or 1020 <= tick < 1420
        number = (tick >= 1010) + (tick >= 1420)
        script.add("/clock", "rosgraph_msgs/Clock", time_s, {})
        script.json("/hunt", time_s, HuntState(time_s, number, "running" if running else "placing"))
        wanted_nm = {"hip": 150.0 if tick % 4 == 0 else 0.0, "knee": -30.0 if running else 99.0}
        for topic, limit_nm in (("effort_wanted", 999), ("effort", 100)):
            names = sorted(wanted_nm, reverse=tick % 3 == 0)
            fields = {"name": names, "effort": np.minimum([wanted_nm[n] for n in names], limit_nm)}
            script.add(f"/leg/{topic}", "sensor_msgs/JointState", time_s, fields)
    leg = RobotFacts("leg", "jointed", effort_limits_nm={"hip": 100, "knee": 100})
    manifest = Manifest(Setting("joints", (leg,)), "staged", "", 0, "sim")
    summary = analyse(script.save(tmp_path / "bag.mcap", manifest=manifest, epoch_s=0)).summary
    assert [episode.outcome for episode in summary.episodes] == ["stayed up", "fell"]
    hip, knee = summary.robots["leg"].joints
    assert (hip.peak_nm, hip.rms_nm, hip.saturated_share, hip.held_back_share) == (
        100,
        50,
        0.25,
        0.25,
    )
    assert (knee.peak_nm, knee.saturated_share, summary.falls) == (30, 0, 1)
