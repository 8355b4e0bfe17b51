"""What all commands share: `--json`, progress on a terminal, and one-message errors."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Annotated, Any

import typer
from rich.console import Console
from rich.progress import Progress, TimeElapsedColumn

INTERRUPTED = 130
JsonFlag = Annotated[bool, typer.Option("--json", help="Print one JSON object on stdout.")]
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


def report(figures: Mapping[str, object], text: str, as_json: bool) -> None:
    print(json.dumps(figures, allow_nan=False) if as_json else text)


@contextmanager
def exit_on(*errors: type[Exception], status: int = 2) -> Iterator[None]:
    """Turn errors that the user can mend into one message and an exit status."""
    try:
        yield
    except errors as error:
        stderr.print(f"error: {error}")
        raise typer.Exit(status) from None
