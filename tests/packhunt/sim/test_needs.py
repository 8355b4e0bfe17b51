"""The five levels at work in MuJoCo."""

import math
from collections import Counter

import pytest

from falcon_pkg import Team, evaluate
from falcon_pkg.team import SHIPPED
from packhunt.ros.graph.loading import load_checked
from packhunt.ros.graph.run import Run
from packhunt.scenario.shipped import SHIPPED as SCENARIOS
from packhunt.sim.loop import Loop

RING = {
    "wolf1": (4.25, 7, 0),
    "wolf2": (7, 4.25, 90),
    "wolf3": (4.25, 1, 0),
    "wolf4": (1, 4.25, 90),
}
RING |= {"rabbit": (4.25, 4.25, 0)}
RESERVE = RING | {"wolf5": (6, 7.5, 0)}
BAD_LINK = {"kind": "link", "delay_s": 0.2, "loss": 0.2}


def watch(scenario, hunts=1):
    """The hunts' results, and each tick's reports by name."""
    loop, results, ticks = Loop(scenario), [], []
    while len(results) < hunts:
        if result := loop.tick():
            results.append(result)
        ticks.append({report.name: report for report in loop.reports})
    return results, ticks


def reasons(ticks, name="wolf1"):
    return " | ".join(dict.fromkeys(tick[name].reason for tick in ticks if name in tick))


@pytest.mark.parametrize(
    ("fault", "said"),
    [
        ({"kind": "pose_dropout", "duration_s": 2}, "stopped: no pose"),
        ({"kind": "scan_dropout"}, "stopped: no scan"),
        ({"kind": "pose_jump", "offset_m": (0.1, 0.1)}, "hunting"),
        ({"kind": "weak_motor", "strength": 0.5}, "a wheel is weak"),
        ({"kind": "weak_motor", "strength": 0.0}, "stopped: a wheel is stuck"),
        ({"kind": "nan_policy"}, "non-finite"),
        ({"kind": "freeze", "node": "pilot"}, "stopped: no command"),
        ({"kind": "freeze", "node": "supervisor"}, "hunting"),
        ({"kind": "kill", "node": "supervisor"}, "hunting"),
    ],
)
def test_a_fault_is_noticed_and_the_pack_still_captures(scenario_with, fault, said):
    faults = [BAD_LINK, fault | {"robot": "wolf1", "at_s": 3}]
    (result,), ticks = watch(scenario_with(RESERVE, faults=faults))
    assert said in reasons(ticks[60:])
    assert (result.outcome, result.contacts) == ("captured", 0)


def test_healthy_robots_report_no_lack_of_capability(scenario_with):
    _, ticks = watch(scenario_with(RING))
    assert min(report.capability for tick in ticks[20:] for report in tick.values()) > 0.99


def test_a_ramming_policy_is_held_off(scenario_with):
    (result,), ticks = watch(scenario_with(RING, faults=[BAD_LINK, {"kind": "ram"}], schedule_s=30))
    assert result.contacts == 0
    assert "held back" in reasons(ticks)


def test_the_watchdog_stops_a_robot_whose_supervisor_has_frozen(scenario_with):
    loop = Loop(scenario_with(RING, faults=[{"kind": "freeze", "robot": "wolf3", "at_s": 3}]))
    while len(loop.reports) != 4:
        loop.tick()
    frozen_at = loop.world.poses[2][:2]
    for _ in range(60):
        loop.tick()
    assert 0.01 < math.dist(frozen_at, loop.world.poses[2][:2]) < 0.211 * 0.25


def test_over_a_bad_link_no_side_has_two_owners_for_long(scenario_with):
    rivals = RING | {"wolf1": (3.75, 7, 0), "wolf5": (4.75, 7, 0), "wolf6": (7, 5, 0)}
    _, ticks = watch(scenario_with(rivals, faults=[BAD_LINK]), hunts=2)
    run, longest = Counter(), 0
    for tick in ticks:
        owners = Counter(r.claim.role for r in tick.values() if not r.claim.covering)
        run = Counter({side: run[side] + 1 for side in range(4) if owners[side] > 1})
        longest = max([longest, *run.values()])
    assert longest * 0.05 <= 1.0


def test_a_tiring_hunter_is_relieved_charges_and_rejoins(scenario_with):
    scenario = scenario_with(
        RESERVE,
        {"wolf1": 0.82},
        schedule_s=60,
        arena={"docks_m": [(2.5, 7.5)]},
        energy={"capacity_wh": 4, "charge_w": 100},
        faults=[{"kind": "battery_sag", "robot": "wolf1", "duration_s": 8, "drain_factor": 80}],
    )
    results, ticks = watch(scenario, hunts=3)
    story = reasons(ticks)
    at = [story.index(words) for words in ("hunting", "covering", "going to dock", "at dock")]
    assert at == sorted(at)
    assert ticks[-1]["wolf1"].charge > 0.85
    assert (ticks[-1]["wolf1"].intent, ticks[-1]["wolf1"].claim.dock) == ("hunt", None)
    assert [(r.outcome, r.contacts, r.stranded) for r in results] == [("captured", 0, 0)] * 3


def test_two_robots_that_meet_in_a_doorway_get_past_each_other(scenario_with):
    walls = [{"at_m": (3, y), "size_m": (0.6, 4.2)} for y in (1.6, 6.4)]
    at = RING | {"wolf1": (3.8, 4, 180), "wolf4": (2.2, 4, 0), "rabbit": (6, 6, 0)}
    scenario = scenario_with(at, schedule_s=60, arena={"obstacles": walls})
    loop = Loop(scenario)
    loop.referee.on_truth = lambda *_: None
    # Their posts are swapped, so each has to get through the door.
    posts = [robot.hunt for robot in (loop.robots[0], loop.robots[3])]
    posts[0]._post_m, posts[1]._post_m = (1.5, 4.0), (4.5, 4.0)
    said = set()
    for _ in range(1500):
        loop.tick()
        said |= {report.reason.split(":")[0] for report in loop.reports}
    assert "making way for wolf1" in said
    assert loop.world.poses[0].x_m < 1.8 < 4.2 < loop.world.poses[3].x_m
    assert loop.world.truth().contacts == 0


def test_each_prey_of_the_swarm_gets_a_pack():
    (result,) = Loop(load_checked(Run(scenario="swarm"))).results(1)
    assert (result.prey, result.contacts) == (4, 0)
    assert result.prey_captured >= 3


def test_a_feature_of_ones_own_is_one_file_and_a_line(tmp_path):
    (tmp_path / "siesta.py").write_text(
        "from packhunt.needs.hierarchy import Feature\n"
        "SIESTA = Feature('siesta', 'basic', lambda s: s.name == 'wolf1', 'asleep', 'hold')\n"
    )
    text = SCENARIOS["pursuit"].read_text().replace("# - my_need.py", "- siesta.py")
    (tmp_path / "lab.yaml").write_text(text)
    loop = Loop(load_checked(Run(scenario=str(tmp_path / "lab.yaml"))))
    for _ in range(40):
        loop.tick()
    sleeper, hunter = loop.reports[:2]
    assert (sleeper.ruling, sleeper.reason, sleeper.claim.role) == (
        "basic",
        "waiting: asleep",
        None,
    )
    assert hunter.claim.role is not None


def test_an_untrained_team_learns_on_the_robots_and_saves_it_in_new_files(tmp_path):
    Team().save(start := tmp_path / "wolf1-1.safetensors")
    learning = {
        "enabled": True,
        "exploration": 0.6,
        "exploration_hunts": 14,
        "folder": str(tmp_path),
    }
    base = load_checked(Run(policy=str(start)))
    scenario = type(base).model_validate(base.model_dump() | {"learning": learning})
    results = list(Loop(scenario).results(16))
    assert sum(result.contacts for result in results) == 0
    assert Team.load(start).codes == 0
    assert evaluate(Team.load(tmp_path / "wolf1-2.safetensors"), 200).capture_rate > 0.3


def test_a_robot_explores_only_while_its_four_lower_needs_are_met(scenario_with, tmp_path):
    learning = {"enabled": True, "exploration": 0.3, "folder": str(tmp_path)}
    faults = [{"kind": "weak_motor", "robot": "wolf1"}]
    loop = Loop(
        scenario_with(RING, learning=learning, faults=faults, policy=str(SHIPPED["default"]))
    )
    for _ in range(80):
        loop.tick()
    (weak, whole), goals = loop.reports[:2], [robot.hunt.goal for robot in loop.robots]
    assert (weak.ruling, goals[0].task, goals[0].exploration) == ("capability", "hunt", 0)
    assert (whole.ruling, goals[1].exploration) == ("learning", 0.3)
