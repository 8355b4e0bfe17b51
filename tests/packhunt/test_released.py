"""What users stored and wrote with release 1 (commit 1939cce) still opens and works."""

import json
import shutil

import gymnasium
import pytest
from typer.testing import CliRunner

from bsac_pkg import Policy
from falcon_pkg import Team, evaluate
from falcon_pkg.task import TaskLearner
from packhunt.cli import app


@pytest.fixture(autouse=True)
def released(shared, tmp_path, monkeypatch):
    shutil.copytree(shared("released-1"), tmp_path / "copy", copy_function=shutil.copyfile)
    for path in (tmp_path / "copy", *tmp_path.glob("copy/*/")):
        path.chmod(0o700)
    monkeypatch.chdir(tmp_path / "copy")


def packhunt(line):
    result = CliRunner().invoke(app, [*line.split(), "--json"], catch_exceptions=False)
    assert result.exit_code == 0, result.stderr
    return json.loads(result.stdout)


@pytest.mark.parametrize(("name", "capture_rate"), [("team", 0.95), ("cat", 0.5)])
def test_a_team_loads_prints_its_rules_and_hunts(name, capture_rate):
    assert evaluate(Team.load(f"{name}.safetensors"), 200).capture_rate > capture_rate
    assert len(packhunt(f"rules {name}.safetensors")["rules"]) > 5
    figures = packhunt(f"eval --policy {name}.safetensors --hunts 1")
    assert figures["contacts"] == 0 and figures["captured"] >= (name == "team")


def test_a_task_learner_loads_and_balances():
    assert (
        sum(TaskLearner.load("pole.safetensors", "CartPole-v1").evaluate(3)) > 3 * 30
    )  # Chance is 22.


def test_a_bsac_policy_acts_as_it_did_and_its_run_goes_on():
    policy, task, total = Policy.load("pendulum.safetensors"), gymnasium.make("Pendulum-v1"), 0
    for seed in range(10):
        observation, _ = task.reset(seed=seed)
        for _ in range(200):
            observation, reward, *_ = task.step(policy.act(observation))
            total += reward
    assert total / 10 == pytest.approx(-150, abs=60)
    settings = "--seed 5 --set eval_every=1000 --set buffer_size=10000"
    line = f"train joints Pendulum-v1 {settings} --out pendulum.safetensors --steps 4040 --resume"
    assert packhunt(line)["steps"] == 4040


@pytest.mark.parametrize(
    "line", ["scenario.yaml", "patrol.yaml", "cold.yaml", "mine.yaml", "--policy my_policy.py"]
)
def test_scenarios_and_the_manuals_examples_hunt(line):
    figures = packhunt(f"eval {line} --hunts 1")
    assert (figures["hunts"], figures["timed_out"], figures["contacts"]) == (1, 0, 0)


def test_a_strategy_and_a_study_of_the_manuals_run():
    assert packhunt("train pursuit --strategy chase.py --trials 5 --games 5")["codes"] > 0
    assert packhunt("study rates.yaml --workers 1")["failures"] == []


def test_a_bag_shows_its_hunt_replays_and_teaches():
    figures = packhunt("bag hunt")
    assert (figures["captured"], figures["contacts"], figures["partial"]) == (1, 0, False)
    assert figures["mean_capture_s"] == pytest.approx(20.9, abs=0.06)
    replayed = packhunt("bag hunt --replay pursuit")
    assert replayed["differences"] == []
    assert all(tally["ticks"] > 400 for tally in replayed["robots"].values())
    taught = packhunt("train pursuit --from-bag hunt --games 10")
    assert (taught["recorded_moves"], taught["codes"]) == (34, 15)  # As release 1 taught.
