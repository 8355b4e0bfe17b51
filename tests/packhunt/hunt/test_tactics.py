"""Tactics and the prey against plain geometry, and the team that learns to choose among them."""

import json
import math
from types import SimpleNamespace

import numpy as np
import pytest
from typer.testing import CliRunner

from packhunt.cli import app
from packhunt.core.errors import InputError
from packhunt.core.messages import Claim, Report
from packhunt.hunt.evasion import STYLES, flee
from packhunt.hunt.features import AMBUSH, CHASE, COVER, INTERCEPT, STATES, in_words
from packhunt.hunt.outlook import outlook
from packhunt.hunt.races import Races
from packhunt.hunt.tacticians import learned
from packhunt.hunt.tactics import aim
from packhunt.hunt.tactics_learning import TacticsLearner
from packhunt.hunt.tactics_team import TacticsTeam, team_named
from packhunt.messages import HuntState
from packhunt.readings import Pose, Twist
from packhunt.scenario.pursuit import Learning
from packhunt.sim.batch.hunts import Match, Plan, play
from packhunt.sim.loop import Loop
from packhunt.study.tactics import cases, training

# A corridor round a block: the only ways are clockwise and back.
RING = (8, 8), [(1, 1, 7, 7)]


def race_of(scenario, prey_m, predators_m, course_rad=None):
    twist = Twist(0.0 if course_rad is None else 0.2, 0.0)
    prey = Report("rabbit", 0.0, "ready", Pose(*prey_m, course_rad or 0.0), twist=twist)
    pack = [Report(f"wolf{n}", 0.0, "ready", Pose(*m, 0.0)) for n, m in enumerate(predators_m, 1)]
    (races := Races(scenario)).enter(prey, pack)
    return races


def test_intercept_leads_by_the_triangle_of_equal_speeds(map_of, hunt_on):
    scenario = hunt_on(map_of((12, 8)), prey_speed_ratio=1.0)
    races = race_of(scenario, (2.0, 2.0), [(6.0, 5.0)], course_rad=0.0)
    assert races.call(aim, 1, INTERCEPT) == pytest.approx((2 + 25 / 8, 2.0), abs=0.45)
    assert races.call(aim, 1, CHASE) == (2.0, 2.0)


def test_an_ambush_lies_the_other_way_round_a_loop_from_the_chaser(map_of, hunt_on):
    races = race_of(
        hunt_on(map_of(*RING), prey_speed_ratio=1.0), (4.0, 0.5), [(2.5, 0.5), (0.5, 6.0)]
    )
    x_m, y_m = races.call(aim, 2, AMBUSH)
    assert x_m > 5 and y_m > 5
    assert "on a way of my own" not in in_words(races.call(outlook, 2))


def test_cover_takes_the_side_that_a_teammate_leaves_open(map_of, hunt_on):
    scenario = hunt_on(map_of((12, 8)), prey_speed_ratio=1.0)
    for side in (1, -1):
        races = race_of(scenario, (8.0, 4.0), [(6.5, 4 + 0.6 * side), (5.0, 4.0)])
        x_m, y_m = races.call(aim, 2, COVER)
        assert x_m > 5.3 and side * (y_m - 4) < 0


def test_the_prey_keeps_to_a_loop_and_out_of_a_dead_end(map_of, hunt_on):
    plan = map_of((11, 8), [(1, 1, 7, 7), (8, 1, 11, 8)])
    races = race_of(hunt_on(plan, prey_speed_ratio=1.0), (7.5, 0.5), [(5.5, 0.5), (5.0, 0.5)])
    assert races.call(flee, STYLES["evade"], -1)[0][1] > 1


def test_a_hunt_in_the_batch_takes_about_as_long_as_in_mujoco(hunt_on):
    scenario = hunt_on("house", policy="cover", prey_speed_ratio=0.5)
    (batch,) = play([Match(scenario, STYLES["evade"], cases.plan_named("cover"), 0, 5)])
    real_s = [result.duration_s for result in Loop(scenario).results(5)]
    assert np.median(abs(batch.capture_s / real_s - 1)) < 0.2


def misses(scenarios, plan):
    played = play(Match(one, STYLES["evade"], plan, 9, 40) for one in scenarios)
    return np.mean([np.isinf(one.capture_s) for one in played])


def test_training_beats_where_it_began_and_repeats_from_a_seed(monkeypatch):
    scenarios = [cases.scenario_of(f"generated-{n}", cases.Case(3, 1.0)) for n in (4, 7)]
    short = [one.model_copy(update={"time_limit_s": 60.0}) for one in scenarios]
    teams = [TacticsTeam(), TacticsTeam(), TacticsTeam()]
    training.train(teams[0], short, 700, np.random.default_rng(0))
    monkeypatch.setattr(training, "ROUNDS", 3)
    for team in teams[1:]:
        training.train(team, short, 60, np.random.default_rng(0))
    assert teams[1].codes and (teams[1].table() == teams[2].table()).all()
    chance = misses(short, cases.plan_named("random-tactics"))
    assert misses(short, Plan.patient(teams[0].table())) < chance - 0.1


def test_the_table_is_what_the_memory_answers_and_survives_a_file(tmp_path):
    team = team_named("default")
    team.save(tmp_path / "again.safetensors")
    table = TacticsTeam.load(tmp_path / "again.safetensors").table()
    for seen in [
        *np.random.default_rng(0).integers(STATES, size=50).tolist(),
        *list(team.visits)[:20],
    ]:
        assert team.values(seen) == pytest.approx(table[seen], abs=1e-6)


def test_a_file_that_is_cut_or_of_the_grid_is_refused(hunt_on, tmp_path):
    from falcon_pkg import Team

    Team().save(tmp_path / "grid.safetensors")
    team_named("default").save(path := tmp_path / "cut.safetensors")
    path.write_bytes(path.read_bytes()[:-100])
    for name in ("grid", "cut"):
        with pytest.raises(InputError, match="not a whole team of tactics"):
            hunt_on("house", policy=f"{name}.safetensors")


def lived(team, tactic, captured, number):
    learner = TacticsLearner("wolf1", team, Learning())
    learner.on_hunt(HuntState(0.0, number, "running", ("rabbit",)), 0.0)
    for turn, seen in enumerate((7, 8)):
        choice = turn, seen, tactic
        learner.hear(Report("wolf2", 0.0, "ready", claim=Claim("rabbit", 0), choice=choice), turn)
    learner.on_hunt(HuntState(2.0, number, "over", captured=("rabbit",) * captured), 2.0)
    learner.catch_up()


def test_a_robot_comes_to_prefer_what_a_teammate_captured_with():
    team = TacticsTeam()
    for seen in (7, 8):
        team.meet(seen, np.array([0.2, 0.19, 0.19, 0.19, 0.19]))
    for number in range(10):
        lived(team, AMBUSH, True, number)
        lived(team, CHASE, False, number)
    assert team.values(7).argmax() == team.values(8).argmax() == AMBUSH


def test_predators_pool_and_save_what_they_learn_in_mujoco(hunt_on, tmp_path):
    learning = {"enabled": True, "exploration": 0.3, "folder": str(tmp_path / "learned")}
    loop, said = Loop(hunt_on("house", learning=learning, prey_speed_ratio=0.5)), set()
    while not loop.tick():
        said |= {report.reason for report in loop.reports}
    learners = [robot.learner for robot in loop.robots[:4]]
    for learner in learners:
        learner.save()
    tables = [TacticsTeam.load(learner.path).table() for learner in learners]
    assert all((table == tables[0]).all() for table in tables)
    assert (tables[0] != team_named("default").table()).any()
    assert any("to see what comes of it" in words for words in said)
    assert any("I am nearest" in words and "worth" in words for words in said)


def test_only_one_predator_begins_a_hunt_as_the_nearest(hunt_on):
    loop = Loop(hunt_on("house"))
    while not any(report.choice for report in loop.reports):
        loop.tick()
    assert sum("I am nearest" in report.reason for report in loop.reports) == 1


def test_the_commands_specialise_a_team_and_print_it(tmp_path, monkeypatch):
    monkeypatch.setattr(training, "ROUNDS", 10)

    def packhunt(line):
        result = CliRunner().invoke(app, [*line.split(), "--json"], catch_exceptions=False)
        assert result.exit_code == 0, result.stderr
        return json.loads(result.stdout)

    figures = packhunt(f"train tactics house --hunts 100 --games 20 --out {tmp_path}/t.safetensors")
    assert figures["capture_rate"] >= 0.9 and figures["mean_capture_s"] < 100
    rules = packhunt(f"rules {tmp_path}/t.safetensors")["rules"]
    assert 5 * len(rules) == figures["codes"] and math.isfinite(rules[0]["value"])
    assert packhunt(f"eval house --hunts 1 --policy {tmp_path}/t.safetensors")["captured"] == 1


def test_a_tactic_that_leads_nowhere_is_given_up_until_the_next_hunt():
    team = TacticsTeam()
    team.meet(7, np.array([0.1, 0.2, 0.1, 0.202, 0.1]))
    choose = learned(team)
    choices = [choose(7, SimpleNamespace(time_s=3.0 * turn)) for turn in range(8)]
    assert [choice.tactic for choice in choices] == [AMBUSH] * 6 + [COVER] * 2
    assert "ambush has led nowhere" in choices[-1].words
    assert choose(7, SimpleNamespace(time_s=0.0)).tactic == AMBUSH


def test_a_pack_that_would_hold_for_ever_captures_a_prey_that_sits(hunt_on):
    values = np.tile([0.2, 0.19, 0.1, 0.1, 0.201], (STATES, 1))
    scenario, sitter = hunt_on("house", prey_speed_ratio=0.5), cases.FIRST_PREY[-1]
    fixed, patient = play(
        Match(scenario, sitter, plan(values), 0, 3) for plan in (Plan.greedy, Plan.patient)
    )
    assert np.isinf(fixed.capture_s).all() and np.isfinite(patient.capture_s).all()
