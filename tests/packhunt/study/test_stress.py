import json
from itertools import chain, count
from pathlib import Path

import pytest
from typer.testing import CliRunner

from packhunt.cli import app
from packhunt.core.bounded_yaml import load_yaml
from packhunt.safety.filter import SafetyFilter, Verdict
from packhunt.study.stress.search import as_file, search, shrunk
from packhunt.study.stress.trial import Trial, carry_out


def packhunt(line):
    result = CliRunner().invoke(app, [*line.split(), "--json"], catch_exceptions=False)
    return result.exit_code, json.loads(result.stdout)


def test_trials_over_mixed_fleets_keep_the_promise(tmp_path):
    status, figures = packhunt(f"stress --trials 100 --seed 1 --workers 1 --out {tmp_path}")
    assert (status, figures["trials"], figures["failures"]) == (0, 100, [])
    assert (figures["contacts"], figures["stranded"], figures["fence_breaches"]) == (0, 0, 0)
    assert figures["driven_m"] > 66 and 0 < figures["min_gap_m"] < 0.08


def pack_of(tmp_path, request, *changes, **safety):
    urdf = request.config.rootpath / "urdf"
    text = (urdf / "create2.urdf.xacro").read_text().replace("parts.xacro", f"{urdf}/parts.xacro")
    for old, new in changes:
        text = text.replace(old, new)
    (tmp_path / "own.urdf.xacro").write_text(text)
    robots = [{"name": f"w{n}", "type": "own.urdf.xacro"} for n in range(4)]
    scenario = {"arena": {"cells": [6, 6], "cell_m": 0.6}, "robots": robots}
    robots.append({"name": "r", "role": "prey"})
    scenario["safety"] = safety
    (path := tmp_path / "own.yaml").write_text(json.dumps(scenario))
    return path


def test_sluggish_motors_are_allowed_for(tmp_path, request):
    path = pack_of(tmp_path, request, ('response_s="0.1"', 'response_s="1.5"'))
    status, figures = packhunt(f"stress {path} --trials 50 --workers 1 --out {tmp_path}/out")
    assert status == 0 and figures["driven_m"] > 20


def test_a_robot_that_brakes_worse_than_it_says_is_found_out_and_eval_replays_it(tmp_path, request):
    path = pack_of(
        tmp_path, request, ('nm="1.0"', 'nm="0.04"'), ('mps2="1.0"', 'mps2="20"'), reaction_s=0.1
    )
    status, figures = packhunt(f"stress {path} --trials 25 --workers 1 --out {tmp_path}/out")
    assert (status, figures["contacts"] > 0) == (1, True)
    status, replayed = packhunt(f"eval {figures['failures'][0]} --hunts 1")
    first_line = (tmp_path / figures["failures"][0]).read_text().partition("\n")[0]
    assert (status, replayed["incidents"][0]) == (1, f"in hunt 1, {first_line[2:]}")


def test_a_failure_is_shrunk_to_what_causes_it(monkeypatch):
    monkeypatch.setattr(SafetyFilter, "filter", lambda _, wanted, *__: Verdict(wanted))
    trials = chain.from_iterable(search(str(seed), None, 10) for seed in count())
    trial, verdict = next((t, v) for t, v in trials if v.incident and len(t.data["faults"]) > 4)
    small, found = shrunk(trial, verdict)
    assert len(small.data["faults"]) <= 2 and found.incident.kind == verdict.incident.kind
    assert as_file(small, found).startswith(f"# {found.incident.robot} ")


@pytest.mark.parametrize(
    "path", sorted(Path(__file__).parent.glob("errands/*.yaml")), ids=lambda p: p.stem
)
def test_a_low_robot_reaches_a_dock_where_stress_once_stranded_it(path):
    trial = Trial(load_yaml(path.read_text()), seconds=100, until_docked=1)
    verdict = carry_out(trial, trial.scenario())
    assert verdict.incident is None and verdict.seconds < 100
