"""What all commands share: `--json`, progress on a terminal, and one-message errors."""

import io
import json
import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Annotated, Any

import typer
from rich.console import Console
from rich.progress import Progress, TimeElapsedColumn

from packhunt.core.errors import RunError
from packhunt.core.files import NO_ROOM, WriteError

INTERRUPTED = 130
JsonFlag = Annotated[bool, typer.Option("--json", help="Print one JSON object on stdout.")]
Namespace = Annotated[str, typer.Option(help="Of the whole pack, so that two can share a network.")]
ParamsFile = Annotated[str | None, typer.Option(help="ROS parameters for the supervisors.")]
Seed = Annotated[int, typer.Option(min=0, max=2**31 - 1, help="Equal seeds give equal runs.")]

# Names and paths come from users, so they are never read as markup.
stderr = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)


def progress() -> Progress:
    """A progress bar on stderr that shows only on a terminal."""
    return Progress(
        *Progress.get_default_columns(),
        TimeElapsedColumn(),
        console=stderr,
        transient=True,
        disable=not stderr.is_terminal,
    )


def pairs(option: str, texts: list[str] | None) -> dict[str, Any]:
    """The values of an option that is given as KEY=VALUE, once for each."""
    from ruamel.yaml.error import YAMLError

    from packhunt.core.bounded_yaml import TooLarge, load_yaml

    found = {}
    for text in texts or ():
        key, _, value = text.partition("=")
        try:
            if not value:
                raise YAMLError
            found[key.strip()] = load_yaml(value)
        except TooLarge as error:
            stderr.print(f"error: {option} {key}: {error}")
            raise typer.Exit(2) from None
        except (YAMLError, RecursionError, TypeError, ValueError):
            stderr.print(f"error: {option} {text}: write KEY=VALUE, with a list as [64,64]")
            raise typer.Exit(2) from None
    return found


def note_hidden_file(name: str, shipped: Mapping[str, Path]) -> None:
    """A shipped name wins over the user's file of that name, which may be what they meant."""
    if name in shipped:
        for path in map(Path, (f"{name}.yaml", f"{name}.yml", name)):
            if path.is_file() and not path.samefile(shipped[name]):
                stderr.print(
                    f"note: using the shipped {name}, not {path} in this folder; "
                    f"for that, write ./{path}"
                )


def report(figures: Mapping[str, object], text: str, as_json: bool) -> None:
    """Raises WriteError if stdout cannot take it, having put it on stderr."""
    text = json.dumps(figures, allow_nan=False) if as_json else text
    try:
        print(text, flush=True)
    except BrokenPipeError:  # The reader has seen enough, and typer ends quietly.
        raise
    except OSError as error:
        drop_stdout()
        stderr.print(text)
        raise WriteError("stdout", error) from None


def drop_stdout() -> None:
    """Or Python would try what is left in its buffer again at exit, and complain."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


class Lossy(io.FileIO):
    """For stderr: a log on a full disk must not end the work that it tells of."""

    def write(self, data: Any) -> int:
        with suppress(OSError):
            return super().write(data)
        return len(data)


class Setbacks:
    """Holds back failures and Ctrl-C until the work that was finished has been reported."""

    def __init__(self) -> None:
        self.errors: list[Exception] = []
        self.interrupted = False

    def __bool__(self) -> bool:
        return self.interrupted or bool(self.errors)

    @contextmanager
    def held(self) -> Iterator[None]:
        try:
            yield
        except KeyboardInterrupt:
            self.interrupted = True
        except BrokenPipeError:
            raise
        except (RunError, OSError) as error:
            self.errors.append(error)

    def report(self, figures: Mapping[str, object], text: str, as_json: bool) -> None:
        """Print the figures, and then end the command if anything was held."""
        with self.held():
            report(figures, text, as_json)
        self.exit_if_any()

    def exit_if_any(self) -> None:
        for error in self.errors:
            stderr.print(f"error: {explained(error)}")
        if self:
            raise typer.Exit(1 if self.errors else INTERRUPTED)


def explained(error: Exception) -> str:
    """A library's own write, as to numba's cache, fails without naming a file."""
    if isinstance(error, OSError) and error.errno in NO_ROOM:
        return (
            f"{error.strerror}; free some space, or set TMPDIR and NUMBA_CACHE_DIR "
            "to folders that have some"
        )
    return str(error)


@contextmanager
def exit_on(*errors: type[Exception], status: int = 2) -> Iterator[None]:
    """Turn errors that the user can mend into one message and an exit status."""
    try:
        yield
    except errors as error:
        stderr.print(f"error: {explained(error)}")
        raise typer.Exit(status) from None
