"""The `packhunt` command. Commands import what they need when run, so `--help` stays quick."""

import os
import sys

import typer

from packhunt.cli.bag import bag
from packhunt.cli.emulate import emulate
from packhunt.cli.hunts import evaluate, run
from packhunt.cli.init import init
from packhunt.cli.lab import arm, disarm, doctor, robot
from packhunt.cli.rules import rules
from packhunt.cli.stress import stress
from packhunt.cli.study import study
from packhunt.cli.supervise import supervise
from packhunt.cli.train_joints import joints
from packhunt.cli.train_pursuit import pursuit

VIEWS = ("none", "mujoco", "web", "rviz")

app = typer.Typer(help="Teams of robots that learn.", no_args_is_help=True, add_completion=False)
app.command()(run)
app.command("eval")(evaluate)
app.command()(bag)
app.command()(stress)
app.command()(study)
app.command()(rules)
app.command()(init)
for command in (supervise, robot, doctor, arm, disarm, emulate):
    app.command(rich_help_panel="Real robots")(command)
train = typer.Typer(help="Train a policy.", no_args_is_help=True)
app.add_typer(train, name="train")
train.command()(pursuit)
train.command()(joints)


def main() -> None:
    # Our matrices are small, and a thread pool in each of a dozen nodes would fight for the cores.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    app(_with_view_named(sys.argv[1:]))


def _with_view_named(words: list[str]) -> list[str]:
    """`--view` may stand alone, which typer's options cannot."""
    return [
        "--view=mujoco" if word == "--view" and following not in VIEWS else word
        for word, following in zip(words, [*words[1:], ""], strict=False)
    ]
