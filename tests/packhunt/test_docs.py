"""Runs what the README and the manual show: each page from top to bottom, in an empty folder."""

import re
import runpy
import shlex
import signal
import subprocess
import sys
import time
import typing
from functools import partial
from pathlib import Path

import pytest
import typer.main
from pydantic import BaseModel
from ruamel.yaml import YAML
from typer.testing import CliRunner

from bsac_pkg import StrategyNetwork
from packhunt.cli import app
from packhunt.scenario.joints import JointsScenario
from packhunt.scenario.load import load
from packhunt.scenario.pursuit import PursuitScenario

ROOT = Path(__file__).parents[2]
PAGES = {
    str(path.relative_to(ROOT)): path
    for path in (ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/**/*.md")))
}
# Of an option that is given twice, the last counts.
BRIEFLY = {
    "run": "--hunts 1 --speed 0",
    "eval": "--hunts 1",
    "train pursuit": "--games 20",
    "train tactics": "--hunts 30 --games 4",
    "train joints": "--steps 40 --set random_steps=20 --set eval_episodes=1",
    "study": "--workers 1",
    "stress": "--trials 2 --workers 1",
}
# These are only parsed here. Other tests bring the robots and the cluster, or load the study.
NEEDS_MORE = re.compile(
    r"^(doctor|robot|arm|supervise|calibrate|locate)\b|--backend hardware|--ray"
    r"|^study (bsac|hunters|tactics)"
)
# These take long, and are stopped once under way. Other tests run hunts to their end.
TAKES_LONG = re.compile(
    r"^run (lab|legged|patrol|house(?! --view)|search|--view web --hunts)\b|^study [\w-]+ "
)
# These install things or belong to a ROS install.
NOT_OURS = ("pip", "python3", "source", "export", "sudo")


def blocks(page):
    fenced = re.findall(r"^( *)```(\w+)\n(.*?)^\1```", page.read_text(), re.MULTILINE | re.DOTALL)
    return [(language, re.sub(f"(?m)^{indent}", "", text)) for indent, language, text in fenced]


def run_packhunt(words):
    line = " ".join(words)
    line += next((f" {more}" for start, more in BRIEFLY.items() if line.startswith(start)), "")
    if NEEDS_MORE.search(line):
        typer.main.get_command(app).commands[words[0]].make_context(words[0], words[1:])
    elif words[0] in ("run", "study"):
        run_apart(line)
    else:
        result = CliRunner().invoke(app, line.split(), catch_exceptions=False)
        assert result.exit_code == 0, f"{line}: {result.stderr}"


def run_apart(line):
    command, long = (
        [Path(sys.executable).with_name("packhunt"), *line.split()],
        TAKES_LONG.search(line),
    )
    # A shell's background job inherits an ignored SIGINT.
    heeding = partial(signal.signal, signal.SIGINT, signal.default_int_handler)
    with subprocess.Popen(
        command, stderr=subprocess.PIPE, text=True, preexec_fn=heeding
    ) as process:
        said = process.stderr.readline()
        if long:
            time.sleep(2)
            process.send_signal(signal.SIGINT)
        said += process.stderr.read()
    assert process.returncode == (130 if long else 0), f"{line}: {said}"
    assert not re.search("Traceback|restarting|error", said), f"{line}: {said}"


def run_shell(line):
    program, *words = shlex.split(re.sub(r"^[A-Z_]+=\w+ ", "", line), comments=True) or [None]
    if program == "packhunt":
        run_packhunt(words)
    elif program == "make":
        subprocess.run(["make", "--dry-run", *words], cwd=ROOT, check=True, capture_output=True)
    elif program == "python" and words[0].endswith(".py"):
        assert (ROOT / words[0]).is_file()
    elif program == "ros2" and words[0] == "launch":
        assert (ROOT / "launch" / words[2]).is_file()
    else:
        assert program in (None, "python", "ros2", *NOT_OURS), f"nothing checks: {line}"


def check_yaml(text):
    data = YAML(typ="safe").load(text)
    if "nodes" in data:
        StrategyNetwork.model_validate(data)
    elif "hardware" in data:
        load("hopper", data)
    else:
        Path("my_robot.urdf.xacro").write_bytes((ROOT / "urdf/andino.urdf.xacro").read_bytes())
        Path("parts.xacro").write_bytes((ROOT / "urdf/parts.xacro").read_bytes())
        CliRunner().invoke(app, ["init", "base"])
        load("base.yaml", data)


@pytest.mark.parametrize("name", [name for name, page in PAGES.items() if blocks(page)])
def test_the_examples_run(name, ros, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("packhunt.study.tactics.training.ROUNDS", 4)
    for language, text in blocks(PAGES[name]):
        if named := re.match(r"# (\w+\.(py|yaml))\n", text):
            Path(named[1]).write_text(text)
        elif language == "python":
            Path("example.py").write_text(re.sub(r"\.learn\([\d_]+", ".learn(20", text))
            runpy.run_path("example.py")
        elif language == "yaml":
            check_yaml(text)
        elif language == "sh":
            for line in text.splitlines():
                run_shell(line)


@pytest.mark.parametrize("name", PAGES)
def test_every_link_leads_somewhere(name):
    page = PAGES[name]
    prose = re.sub(r"(?s)```.*?```", "", page.read_text())
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", path.read_text().lower())
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings], anchor


def defaults_of(model, prefix=""):
    for name, field in model.model_fields.items():
        inner = (typing.get_args(field.annotation) or [field.annotation])[0]
        if (
            isinstance(inner, type)
            and issubclass(inner, BaseModel)
            and name not in ("faults", "servos", "topics", "capture")
        ):
            listed = "[]" * (inner is not field.annotation)
            yield from defaults_of(inner, f"{prefix}{name}{listed}.")
        else:
            plain = not (field.is_required() or isinstance(field.default, BaseModel))
            default = field.default if plain else None
            yield prefix + name, list(default) if isinstance(default, tuple) else default


def test_the_reference_has_every_key_with_its_default():
    _, *sections = re.split(r"## A \w+ scenario", PAGES["docs/reference/keys.md"].read_text())
    pursuit, joints = (
        {
            key: YAML(typ="safe").load(default.strip("` "))
            for key, default in re.findall(r"(?m)^\| `(\S+)` \|[^|]+\|[^|]+\|([^|]+)\|", section)
        }
        for section in sections
    )
    assert pursuit == dict(defaults_of(PursuitScenario))
    elsewhere = ("version", "kind", "gamepad", "hardware")
    assert joints == {k: v for k, v in defaults_of(JointsScenario) if not k.startswith(elsewhere)}
