"""The formats that are new in 0.2.0 open, as that release wrote them. Never write these again."""

import json
import shutil
from pathlib import Path

import pytest
from typer.testing import CliRunner

from bsac_pkg import Policy
from packhunt.cli import app
from packhunt.legs.gait import Gait
from packhunt.readings import Imu
from packhunt.scenario.supervision import load_supervision


@pytest.fixture(autouse=True)
def released(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(Path(__file__).with_name("released-0.2"), tmp_path / "copy"))


def packhunt(line):
    result = CliRunner().invoke(app, [*line.split(), "--json"], catch_exceptions=False)
    assert result.exit_code == 0, result.stderr
    return json.loads(result.stdout)


def test_a_scenario_hunts_with_its_map_type_file_and_team():
    assert len(packhunt("rules tactics.safetensors")["rules"]) == 32
    figures = packhunt("eval hunt.yaml --hunts 1")
    assert (figures["captured"], figures["contacts"]) == (1, 0)


def test_a_bag_on_a_map_shows_its_hunt_and_replays():
    figures = packhunt("bag bag")
    assert (figures["captured"], figures["partial"]) == (1, False)
    assert figures["mean_capture_s"] == pytest.approx(4.25, abs=0.01)
    replayed = packhunt("bag bag --replay hunt.yaml")
    assert all(tally["ticks"] > 80 for tally in replayed["robots"].values())


def test_a_policy_acts_as_it_did_and_its_run_goes_on():
    action = Policy.load("pendulum.safetensors").act([0.6, 0.8, 1.0])
    assert action == pytest.approx([-0.29245], abs=1e-4)
    line = "train joints Pendulum-v1 --seed 5 --out pendulum.safetensors --steps 1240 --resume"
    assert packhunt(line)["steps"] == 1240


def test_a_gait_gives_the_position_targets_that_it_did():
    gait = Gait(Policy.load("targets.safetensors"))
    torques_nm = gait.torques_nm([0] * 12, [0] * 12, Imu((1, 0, 0, 0), (0, 0, 0)), (0.2, 0, 0.5))
    assert gait.targets_rad[:3] == pytest.approx([0.0546, 0.88, -1.3199], abs=1e-4)
    assert torques_nm[:3] == pytest.approx([0.1365, 2.2001, -3.2998], abs=1e-3)


def test_a_config_for_the_supervisor_alone_loads():
    config = load_supervision("guard.yaml", None, "")
    assert {source.priority for source in config.sources} == {10, 100}
    assert config.safety.clearance_m == 0.08
