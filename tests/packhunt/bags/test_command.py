"""`packhunt bag`, as a user runs it."""

import csv
import json
import math
import subprocess
import sys

import numpy as np
import pytest
from typer.testing import CliRunner

from packhunt.bags.analysis import analyse
from packhunt.cli import app


@pytest.fixture
def bag(tmp_path, monkeypatch, script):
    """Runs the command in a folder that holds `one.mcap` and the folder `two`."""
    monkeypatch.chdir(tmp_path)
    script.circle(seconds=2).save(tmp_path / "one.mcap")
    script.save(tmp_path / "two", "sqlite3")
    return lambda line: CliRunner().invoke(app, ["bag", *line.split()])


def rows_of(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def test_json_csv_and_the_python_call_agree(bag, tmp_path):
    figures = json.loads(bag("one.mcap --json --csv out").stdout)
    assert figures == analyse("one.mcap").summary.as_dict()
    (row,) = rows_of(tmp_path / "out/robots.csv")
    assert float(row["path_m"]) == figures["robots"]["robot"]["path_m"] == 0.2
    assert rows_of(tmp_path / "out/topics.csv")[0]["messages"] == "41"


def test_several_bags_are_compared_and_a_partial_one_is_marked(bag, tmp_path):
    (tmp_path / "cut.mcap").write_bytes((tmp_path / "one.mcap").read_bytes()[:20_000])
    lines = bag("two cut.mcap --csv robots.csv").stdout.splitlines()
    assert "0.200 m" in lines[1] and "partial" not in lines[1] and "partial" in lines[2]
    assert [row["partial"] for row in rows_of(tmp_path / "robots.csv")] == ["False", "True"]
    figures = json.loads(bag("two cut.mcap --json").stdout)
    assert figures["partial"] and [one["bag"] for one in figures["bags"]] == ["two", "cut.mcap"]


def test_the_summary_and_at_answer_in_words(bag, hunted):
    first = hunted.results[0]
    assert f"the prey was captured after {first.duration_s:.1f} s" in bag(str(hunted.bag)).stdout
    assert "no command for over 0.12 s" in bag(f"{hunted.bag} --at 4").stdout


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ("nothing", "no such file"),
        ("notes.mcap", "is not a bag"),
        ("blank.db3", "is not a bag"),
        ("two/metadata.yaml one.mcap --at 1", "only one"),
        ("one.mcap --at 99", "runs from 0 to 2 s"),
        ("one.mcap --html one.mcap", "would change a bag"),
        ("two --csv two", "would change a bag"),
        ("two --html link.html", "is a bag's file"),
        ("one.mcap --html two/metadata.yaml", "is a bag's file"),
        ("one.mcap --html two", "not a plain file"),
        ("one.mcap --csv notes.mcap", "cannot write"),
        ("one.mcap --replay pursuit --html a.html", "--json alone"),
        ("two --tum two", "would change a bag"),
        ("two one.mcap --tum a.tum", "give a folder"),
        ("one.mcap --replay pursuit", "one.mcap"),
    ],
)
def test_bad_input_gets_one_message_and_changes_nothing(bag, tmp_path, line, advice):
    (tmp_path / "notes.mcap").write_text("Not a recording.")
    (tmp_path / "blank.db3").touch()
    (tmp_path / "link.html").symlink_to("one.mcap")
    before = {file: file.read_bytes() for file in tmp_path.rglob("*.*")}
    result = bag(line)
    assert (result.exit_code, result.stdout, len(result.stderr.splitlines())) == (2, "", 1)
    assert advice in result.stderr
    assert {file: file.read_bytes() for file in tmp_path.rglob("*.*")} == before


def test_tracks_are_written_for_evo_under_safe_names(bag, script, tmp_path):
    script.pose("/../up/pose", 1, (1, 2, 1))
    script.save(tmp_path / "odd.mcap")
    bag("odd.mcap --tum out")
    names = {"robot.tum", "robot.odom.tum", "up.tum", "up.up_pose.tum"}
    assert {file.name for file in (tmp_path / "out").iterdir()} == names
    bag("one.mcap --tum one.tum")
    last = 2, math.sin(0.2), 1 - math.cos(0.2), 0, 0, 0, math.sin(0.1), math.cos(0.1)
    assert np.loadtxt(tmp_path / "one.tum")[-1] == pytest.approx(last, abs=1e-6)


def test_a_plain_summary_is_the_same_without_the_slow_imports(bag):
    slow = "typer=None, rich=None, pydantic=None, numba=None, rosbags=None"
    program = f"import sys; sys.modules.update({slow}); from packhunt.cli import main; main()"
    said = subprocess.check_output([sys.executable, "-c", program, "bag", "two"], text=True)
    assert said == bag("two").stdout


def test_what_a_summary_takes_for_granted_is_true_without_its_slow_imports():
    from falcon_pkg import game
    from packhunt import messages
    from packhunt.bags.analysis.members import BURGER_RADIUS_M
    from packhunt.description import robot_type

    assert robot_type("burger").radius_m == pytest.approx(BURGER_RADIUS_M, abs=1e-5)
    assert messages.Outcome == game.Outcome
    program = "import sys; sys.modules.update(numba=None); import packhunt.bags.kinds.own"
    subprocess.run([sys.executable, "-c", program], check=True)


def test_names_like_formulas_markup_and_escapes_stay_text(bag, script, tmp_path):
    script.circle("/=SUM(A1)/odom", 1).circle("/[bold]\x1b[2J\nx/odom", 1).save(
        tmp_path / "odd.mcap"
    )
    shown = bag("odd.mcap --csv out").stdout
    assert "\x1b" not in shown and r"[bold]\x1b[2J\nx" in shown
    robots = [row["robot"] for row in rows_of(tmp_path / "out/robots.csv")]
    assert robots == ["robot", "'=SUM(A1)", r"[bold]\x1b[2J\nx"]


def test_it_needs_no_ros_and_no_simulator(hunted, tmp_path):
    absent = "import sys; sys.modules.update(rclpy=None, std_msgs=None, mujoco=None, torch=None)"
    program = f"{absent}; from packhunt.cli import main; main()"
    words = "bag", hunted.bag, "--json", "--html", tmp_path / "page.html"
    assert json.loads(subprocess.check_output([sys.executable, "-c", program, *words]))["captured"]
