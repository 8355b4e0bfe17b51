"""A full disk, a folder that cannot be written and Ctrl-C lose no finished work."""

import json
import os
import resource
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest
from typer.testing import CliRunner

from bsac_pkg import Policy
from falcon_pkg import Team
from packhunt.cli import app
from packhunt.scenario.shipped import SHIPPED

PACKHUNT = [sys.executable, "-m", "packhunt"]
JOINTS = "train joints Pendulum-v1 --steps 20 --set eval_episodes=1 --set random_steps=20"
PURSUIT = "train pursuit --trials 3 --games 5"
IDEA = "def run(seed, gain=1):\n    return {'score': gain * seed}\n"
# Each level merges the one before it twice.
MERGES = ", ".join(
    ["a0: &a0 {k: 1}", *(f"a{n + 1}: &a{n + 1} {{<<: [*a{n}, *a{n}]}}" for n in range(40))]
)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("os.environ", os.environ.copy())
    Path("file").touch()
    Path("idea.py").write_text(IDEA)


def packhunt(line):
    return CliRunner().invoke(app, line.split(), catch_exceptions=False)


@contextmanager
def room_for(size):
    """As on a disk that is nearly full, no file can grow past this many bytes."""
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    with pytest.MonkeyPatch.context() as patch:
        # Python would keep a .pyc file that was cut short, and fail on it ever after.
        patch.setattr(sys, "dont_write_bytecode", True)
        resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
        try:
            yield
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, before)


def cramped(size, line):
    with room_for(size):
        return packhunt(line)


def error_of(stderr):
    assert "Traceback" not in stderr
    (line,) = [line for line in stderr.splitlines() if line.startswith("error: ")]
    return line


def files():
    return {str(path): path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def write_scenario(**keys):
    robots = [{"name": f"wolf{n}"} for n in range(4)] + [{"name": "rabbit", "role": "prey"}]
    Path("s.yaml").write_text(json.dumps({"robots": robots} | keys))


def write_study(*experiments):
    Path("study.yaml").write_text(json.dumps({"experiments": experiments}))


def idea(name, **keys):
    return {"name": name, "run": "idea.py", "seeds": 1} | keys


@pytest.fixture(scope="module")
def warm(tmp_path_factory):
    """Compiled code is cached before the disk fills."""
    out = tmp_path_factory.mktemp("warm")
    for line in (f"{PURSUIT} --out {out}/team", f"eval --hunts 1 --policy {out}/team"):
        assert packhunt(line).exit_code == 0


@pytest.mark.parametrize("full", [False, True])
@pytest.mark.parametrize(
    "line",
    [
        "init {}/mine",
        "eval --hunts 1 --pictures {}/pictures",
        "eval s.yaml --hunts 1",
        "run s.yaml",
        "run --record {}/bag",
        "bag hunt --html {}/page.html",
        "bag hunt --csv {}/tables",
        PURSUIT + " --out {}/team",
        JOINTS + " --out {}/policy",
        "study study.yaml --out {}/study",
    ],
)
def test_an_output_that_cannot_be_written_is_refused_at_the_start(warm, ros, line, full):
    place = "disk" if full else "file"
    write_scenario(learning={"enabled": True, "folder": f"{place}/learned"})
    write_study(idea("one"))
    before = files()
    result = cramped(0, line.format(place)) if full else packhunt(line.format(place))
    assert (result.exit_code, result.stdout, result.stderr.count("\n")) == (2, "", 1)
    assert "cannot write" in result.stderr and place in result.stderr
    assert files() == before


def test_pictures_that_do_not_fit_cost_neither_the_figures_nor_the_old_pictures(warm):
    Path("tracks.png").write_text("old")
    before = files()
    result = cramped(1000, "eval --hunts 1 --pictures . --json")
    assert (result.exit_code, json.loads(result.stdout)["captured"]) == (1, 1)
    assert "tracks.png" in error_of(result.stderr)
    assert files() == before


def test_an_eval_that_gives_up_prints_the_hunts_that_it_finished(monkeypatch):
    monkeypatch.setattr("packhunt.sim.loop.PATIENCE_S", 5.0)  # Too short for the drive back.
    write_scenario(drive_back=True, layout="typical")
    result = packhunt("eval s.yaml --hunts 3")
    assert result.exit_code == 1 and " of 1" in result.stdout
    assert "gave up" in error_of(result.stderr)


def test_learning_that_cannot_be_saved_fails_the_eval(warm):
    write_scenario(learning={"enabled": True})
    before = files()
    result = cramped(1000, "eval s.yaml --hunts 1 --json")
    assert (result.exit_code, json.loads(result.stdout)["hunts"]) == (1, 1)
    assert "runs/learned" in error_of(result.stderr)
    assert files() == before


def test_a_team_that_does_not_fit_is_still_tested_and_the_old_one_stays(warm):
    Team().save("team")
    before = files()
    result = cramped(1000, f"{PURSUIT} --out team --json")
    figures = json.loads(result.stdout)
    assert (result.exit_code, figures["games"], figures["out"]) == (1, 5, None)
    assert "team" in error_of(result.stderr)
    assert files() == before


def test_a_team_that_is_replaced_is_kept_under_another_name():
    for seed in range(3):
        result = packhunt(f"{PURSUIT} --seed {seed} --out team.safetensors")
    assert result.exit_code == 0 and "team.old2.safetensors" in result.stderr
    names = "team.old1", "team.old2", "team"
    assert [Team.load(f"{n}.safetensors").provenance["seed"] for n in names] == [0, 1, 2]


def test_a_checkpoint_that_does_not_fit_costs_neither_the_policy_nor_the_figures():
    result = cramped(100_000, f"{JOINTS} --out p --json")
    assert (result.exit_code, json.loads(result.stdout)["steps"]) == (1, 20)
    assert "checkpoint" in error_of(result.stderr)
    assert Policy.load("p").origin.steps == 20
    assert not [name for name in files() if "checkpoint" in name or "/." in name]


def test_a_page_that_does_not_fit_costs_neither_the_summary_nor_the_old_page(shared):
    Path("page.html").write_text("old")
    before = files()
    result = cramped(1000, f"bag {shared('released-1')}/hunt --html page.html --json")
    assert (result.exit_code, json.loads(result.stdout)["captured"]) == (1, 1)
    assert "page.html" in error_of(result.stderr)
    assert files() == before


def test_figures_that_stdout_cannot_take_go_to_stderr():
    with Path("/dev/full").open("w") as full:
        ended = subprocess.run(
            [*PACKHUNT, "init", "--json"], stdout=full, stderr=subprocess.PIPE, text=True
        )
    figures, error = ended.stderr.splitlines()
    assert (ended.returncode, json.loads(figures)) == (1, {"path": "scenario.yaml"})
    assert "stdout" in error_of(error)


def test_a_full_stderr_does_not_change_how_a_command_ends():
    with Path("/dev/full").open("w") as full:
        assert subprocess.run([*PACKHUNT, "init", "file/x"], stderr=full).returncode == 2


def test_only_keeps_the_rest_of_the_report_and_a_full_disk_all_of_it():
    write_study(idea("one"), idea("two", settings={"gain": 7}))
    assert packhunt("study study.yaml --workers 1").exit_code == 0
    whole = Path("runs/study/report.md").read_text()
    assert packhunt("study study.yaml --only one").exit_code == 0
    assert Path("runs/study/report.md").read_text() == whole
    before = files()
    result = cramped(1000, "study study.yaml --json")
    (line,) = json.loads(result.stdout)["experiments"]["two"]
    assert (result.exit_code, line["figures"]["score"]["mean"]) == (1, 7)
    assert "one.png" in error_of(result.stderr)
    assert files() == before


def test_a_study_that_cannot_keep_a_run_stops_and_prints_it():
    write_study(idea("one", seeds=3))
    result = cramped(100, "study study.yaml --workers 1 --json")
    (line,) = json.loads(result.stdout)["experiments"]["one"]
    assert (result.exit_code, line["runs"], line["figures"]["score"]["mean"]) == (1, 1, 1)
    assert "records" in error_of(result.stderr)
    assert not list(Path("runs/study/records").iterdir())


def test_a_study_of_hunts_counts_stranded_robots():
    from packhunt.study.kinds.hunts import Hunts

    robots = [{"name": f"wolf{n}"} for n in range(4)] + [{"name": "rabbit", "role": "prey"}]
    robots[0]["start_charge"] = 1e-6
    assert Hunts(hunts=1, set={"robots": robots}).run(0).figures["stranded"] == 1


@pytest.mark.parametrize(
    ("line", "name"),
    [
        ("eval lab --policy nowhere", "lab.yaml"),
        ("run --policy nowhere", "pursuit.yml"),
        ("bag file --replay lab", "lab.yaml"),
        ("study hunters --only nothing", "hunters.yaml"),
        ("train joints nothing --network hopper-3p", "hopper-3p.yaml"),
    ],
)
def test_a_shipped_name_that_hides_a_file_is_pointed_out(line, name):
    assert "note:" not in packhunt(line).stderr
    Path(name).write_bytes(SHIPPED["lab"].read_bytes())
    note = packhunt(line).stderr.splitlines()[0]
    assert f"using the shipped {Path(name).stem}" in note and name in note


@pytest.mark.parametrize(
    "line",
    [
        ["eval", "vast.yaml"],
        ["study", "vast.yaml"],
        ["supervise", "vast.yaml"],
        ["train", "joints", "Pendulum-v1", "--network", "vast.yaml"],
        ["train", "joints", "Pendulum-v1", "--set", f"trunk={{{MERGES}}}"],
    ],
)
def test_yaml_that_expands_without_bound_is_refused(line):
    Path("vast.yaml").write_text(f"{{{MERGES}}}")
    result = CliRunner().invoke(app, line, catch_exceptions=False)
    assert result.exit_code == 2 and "aliases" in error_of(result.stderr)


def test_ordinary_anchors_and_merges_work():
    from bsac_pkg import StrategyNetwork
    from packhunt.scenario.load import load

    wolves = "".join(f"  - {{<<: *wolf, name: wolf{n}}}\n" for n in (2, 3, 4))
    Path("s.yaml").write_text(
        f"robots:\n  - &wolf {{name: wolf1, start_charge: 0.7}}\n{wolves}"
        "  - {name: rabbit, role: prey}\n"
    )
    assert [robot.start_charge for robot in load("s.yaml").predators] == [0.7] * 4
    Path("n.yaml").write_text(
        "nodes: {a: {joints: x}, b: &b {joints: y, parents: a}, c: {<<: *b, joints: z}}"
    )
    assert StrategyNetwork.load("n.yaml", "xyz").nodes["c"].parents == ("a",)
