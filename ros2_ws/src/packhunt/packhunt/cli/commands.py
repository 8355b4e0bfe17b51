"""Every command. Each imports what it needs when it is run, so `--help` stays quick."""

import io
import sys

import typer

from packhunt.cli.bag import bag
from packhunt.cli.calibrate import calibrate
from packhunt.cli.describe import describe
from packhunt.cli.emulate import emulate
from packhunt.cli.export import export
from packhunt.cli.hunts import evaluate, run
from packhunt.cli.init import init
from packhunt.cli.lab import arm, disarm, doctor, robot
from packhunt.cli.locate import locate
from packhunt.cli.output import Lossy, drop_stdout, explained, stderr
from packhunt.cli.rules import rules
from packhunt.cli.stress import stress
from packhunt.cli.study import study
from packhunt.cli.supervise import supervise
from packhunt.cli.train_joints import joints
from packhunt.cli.train_pursuit import pursuit
from packhunt.cli.train_tactics import tactics
from packhunt.core.errors import RunError

VIEWS = ("none", "mujoco", "web", "rviz")

app = typer.Typer(help="Teams of robots that learn.", no_args_is_help=True, add_completion=False)
app.command()(run)
app.command("eval")(evaluate)
app.command()(bag)
app.command()(locate)
app.command()(stress)
app.command()(study)
app.command()(rules)
app.command()(init)
app.command()(export)
for command in (describe, supervise, robot, doctor, calibrate, arm, disarm, emulate):
    app.command(rich_help_panel="Real robots")(command)
train = typer.Typer(help="Train a policy.", no_args_is_help=True)
app.add_typer(train, name="train")
train.command()(pursuit)
train.command()(tactics)
train.command()(joints)


def dispatch() -> None:
    if sys.stderr:
        raw, encoding = Lossy(sys.stderr.fileno(), "w", closefd=False), sys.stderr.encoding
        sys.stderr = io.TextIOWrapper(raw, encoding, "backslashreplace", write_through=True)
    try:
        app(_with_view_named(sys.argv[1:]))
    except (RunError, OSError) as error:
        drop_stdout()
        _fail(explained(error))
    except RuntimeError as error:
        if "no locator available" not in str(error):  # numba has no class for it.
            raise
        _fail("cannot cache compiled code; set NUMBA_CACHE_DIR to a folder that can be written")


def _fail(message: str) -> None:
    stderr.print(f"error: {message}")
    sys.exit(1)


def _with_view_named(words: list[str]) -> list[str]:
    """`--view` may stand alone, which typer's options cannot."""
    return [
        "--view=mujoco" if word == "--view" and following not in VIEWS else word
        for word, following in zip(words, [*words[1:], ""], strict=False)
    ]
