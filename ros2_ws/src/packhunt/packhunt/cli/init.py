"""`packhunt init`."""

import os
import shlex
from pathlib import Path
from typing import Annotated

import typer

from packhunt.cli.output import JsonFlag, exit_on, report
from packhunt.core.errors import InputError
from packhunt.core.files import WriteError, replacing
from packhunt.scenario.shipped import SHIPPED


def init(
    name: Annotated[
        Path, typer.Argument(help="The file to write. A shipped name copies that scenario.")
    ] = Path("scenario"),
    as_json: JsonFlag = False,
) -> None:
    """Write a commented scenario to edit.

    Example: packhunt init my_lab
    """
    path = name if name.suffix in (".yaml", ".yml") else Path(f"{name}.yaml")
    with exit_on(InputError, WriteError):
        if os.path.lexists(path):
            raise InputError(f"cannot write {path}: File exists; use another name")
        with replacing(path) as draft:
            draft.write_bytes(SHIPPED.get(path.stem, SHIPPED["pursuit"]).read_bytes())
    text = f"Wrote {path}. Edit it, then: packhunt run {shlex.quote(str(path))}"
    report({"path": str(path)}, text, as_json)
