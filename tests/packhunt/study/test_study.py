import csv
import json
import os
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from scipy import stats
from typer.testing import CliRunner

from falcon_pkg import Team, evaluate, train
from packhunt.cli import app
from packhunt.core.errors import InputError
from packhunt.study import file, intervals

# Notes each start. The seed named in `hold` waits for as long as that file is there.
IDEA = """
import os, pathlib, time

def run(seed, gain=1, word=""):
    here = pathlib.Path(__file__).parent
    with (here / "starts").open("a") as starts:
        print(seed, os.getpid(), file=starts)
    print("chatter")
    while (here / f"hold{seed}").exists():
        time.sleep(0.02)
    if (here / f"crash{seed}").exists():
        os.abort()
    if (here / f"raise{seed}").exists():
        raise ArithmeticError("no luck")
    return {"score": gain * seed}
"""


@pytest.fixture
def study(tmp_path, monkeypatch):
    """Writes experiments to a file, and runs it."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("os.environ", os.environ.copy())
    Path("idea.py").write_text(IDEA)

    def run(*experiments, options="--workers 1"):
        Path("s.yaml").write_text(json.dumps({"experiments": experiments}))
        result = CliRunner().invoke(app, f"study s.yaml --json {options}".split())
        return result.exit_code, json.loads(result.stdout) if result.stdout else result.stderr

    return run


def starts():
    return [int(line.split()[0]) for line in Path("starts").read_text().splitlines()]


def test_a_study_gives_what_the_library_gives_with_tables_and_plots(study):
    grid = {"name": "g", "run": "grid", "seeds": 3, "settings": {"games": 40}, "against": "few"}
    grid["cases"] = {"few": {"trials": 2}, "many": {"trials": 15, "learning.discount": 0.5}}
    hunts = {"name": "h", "run": "hunts", "seeds": 1, "settings": {"hunts": 1}}
    hunts["vary"] = {"set.prey_speed_ratio": [0.1, 1.0], "policy": "untrained"}
    hunts["settings"]["set"] = {"arena": {"cells": [6, 6]}, "layout": "typical"}
    status, result = study(grid, hunts, options="")
    assert (status, result["runs"]) == (0, 8)
    rates = {2: [], 15: []}
    for trials, seed in ((t, s) for t in rates for s in (1, 2, 3)):
        train(team := Team(seed=seed), trials, seed)
        rates[trials].append(evaluate(team, 40, seed).capture_rate)
    few, many = result["experiments"]["g"]
    assert few["figures"]["capture_rate"]["mean"] == pytest.approx(np.mean(rates[2]))
    assert many["difference"]["mean"] == pytest.approx(np.mean(rates[15]) - np.mean(rates[2]))
    with Path("runs/s/g.runs.csv").open() as runs:
        assert [float(row["capture_rate"]) for row in csv.DictReader(runs)] == rates[2] + rates[15]
    assert [row["labels"]["set.prey_speed_ratio"] for row in result["experiments"]["h"]] == [
        "0.1",
        "1.0",
    ]
    assert all(len(Image.open(f"runs/s/{name}.png").getcolors(10**6)) > 50 for name in "gh")


def test_after_a_kill_finished_runs_are_not_repeated_and_no_worker_is_left(study):
    experiment = {"name": "e", "run": "idea.py", "seeds": 4}
    Path("s.yaml").write_text(json.dumps({"experiments": [experiment]}))
    Path("hold3").touch()
    Path("starts").touch()
    command = [Path(sys.executable).with_name("packhunt"), "study", "s.yaml", "--workers", "1"]
    with subprocess.Popen(command) as process:
        while 3 not in starts():
            assert process.poll() is None
            time.sleep(0.02)
        process.send_signal(signal.SIGKILL)
    status = Path("/proc", Path("starts").read_text().split()[-1], "stat")
    for _ in range(3000):
        if gone := not status.exists() or status.read_text().split()[2] == "Z":
            break
        time.sleep(0.02)
    assert gone
    Path("hold3").unlink()
    _, result = study(experiment)
    assert (starts(), result["resumed"]) == ([1, 2, 3, 3, 4], 2)
    assert result["experiments"]["e"][0]["figures"]["score"]["mean"] == 2.5


def test_runs_that_fail_or_crash_are_reported_and_tried_again_next_time(study):
    experiment = {"name": "e", "run": "idea.py", "seeds": 3}
    for name in ("raise1", "crash2"):
        Path(name).touch()
    status, result = study(experiment)
    (row,), (raised, crashed) = result["experiments"]["e"], result["failures"]
    assert (status, row["runs"], row["failed"]) == (1, 1, 2)
    assert "seed 1, failed: ArithmeticError: no luck" in raised
    assert "seed 2, failed: its process died" in crashed
    assert "no luck" in Path("runs/s/report.md").read_text()
    for name in ("raise1", "crash2"):
        Path(name).unlink()
    status, result = study(experiment)
    assert (status, result["resumed"], result["failures"]) == (0, 1, [])


def test_a_changed_file_is_run_afresh_and_users_text_stays_text(study):
    experiment = {"name": "e", "run": "idea.py", "seeds": 1, "vary": {"word": ["=1+1", "<b>|$x^$"]}}
    study(experiment)
    Path("idea.py").write_text(IDEA.replace("gain * seed", "-7"))
    _, result = study(experiment)
    assert (result["resumed"], result["experiments"]["e"][0]["figures"]["score"]["mean"]) == (0, -7)
    assert Path("runs/s/e.csv").read_text().splitlines()[1] == "'=1+1,1,0,score,-7.0,,"
    assert r"| \<b\>\|\$x^\$ |" in Path("runs/s/report.md").read_text()


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"run": "gird"}, "did you mean 'grid'"),
        ({"seeds": [1, 1]}, "repeated seed"),
        ({"seeds": 0}, "count from 1"),
        ({"name": "../up"}, "names a file"),
        ({"against": "none"}, "one of `cases`"),
        ({"vary": {"trails": [1]}}, "e, 1: trails: unknown key; did you mean 'trials'"),
        ({"vary": {"trials": [1, 1]}}, "twice"),
        ({"vary": {key: list(range(99)) for key in "abcde"}}, "rows"),
        ({"settings": {"learning": {"discount": 2}}}, "discount must lie in"),
        ({"settings": {"learning.discuont": 0}}, "did you mean 'discount'"),
        ({"settings": {"policy": "nowhere"}}, "no team at"),
        ({"run": "idea.py", "settings": {"gian": 1}}, "unexpected keyword argument 'gian'"),
        ({"run": "hunts", "settings": {"set.layuot": 1}}, "did you mean 'layout'"),
        ({"run": "joints", "settings": {"task": "hopper", "set.tau": 9}}, "tau"),
    ],
)
def test_a_mistake_is_named_before_anything_runs(study, keys, cause):
    status, message = study({"name": "e", "run": "grid"} | keys)
    assert (status, message.count("\n")) == (2, 1)
    assert cause in message
    assert not Path("runs").exists()


def test_a_file_that_holds_itself_is_refused(tmp_path):
    (path := tmp_path / "s.yaml").write_text(
        "experiments: [{name: e, run: grid, settings: &a {b: *a}}]"
    )
    with pytest.raises(InputError, match="aliases"):
        file.load(path)


def test_a_folder_of_other_files_is_left_alone(study):
    assert study({"name": "e", "run": "idea.py"}, options="--out .")[0] == 2


@pytest.mark.parametrize("name", file.SHIPPED)
def test_the_shipped_studies_are_sound(name):
    assert all(len(set(row.jobs)) >= 3 for t in file.load(file.SHIPPED[name]) for row in t.rows)


def test_intervals_agree_with_scipy():
    a, b = np.random.default_rng(0).normal([[0], [1]], [[1], [3]], (2, 7)).tolist()
    assert intervals.of_mean(a)[1:] == pytest.approx(stats.ttest_1samp(a, 0).confidence_interval())
    welch = stats.ttest_ind(a, b[:4], equal_var=False).confidence_interval()
    assert intervals.of_difference(a, b[:4])[1:] == pytest.approx(welch)
    wilson = stats.binomtest(40, 40).proportion_ci(method="wilson")
    assert intervals.of_share([1.0] * 4, 40)[1:] == pytest.approx(wilson)
    assert intervals.of_share([0.2, 0.8], 10**6)[1:] == (0, 1)


def test_an_address_with_no_cluster_is_refused_at_once(study):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{deaf.getsockname()[1]}"
        status, message = study({"name": "e", "run": "idea.py"}, options=f"--ray {address}")
    assert status == 2
    assert f"no cluster answers at {address}" in message
