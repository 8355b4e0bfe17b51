"""`packhunt init`."""

import os
import shlex
from pathlib import Path
from typing import Annotated

import typer

from packhunt.cli.hunts import print_notes
from packhunt.cli.output import JsonFlag, exit_on, report
from packhunt.core.errors import InputError
from packhunt.core.files import WriteError, replacing, write_text
from packhunt.scenario.shipped import SHIPPED


def init(
    name: Annotated[
        Path, typer.Argument(help="The file to write. A shipped name copies that scenario.")
    ] = Path("scenario"),
    map_file: Annotated[
        str | None, typer.Option("--map", help="The YAML file of a Nav2 or slam_toolbox map.")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Write a commented scenario to edit.

    Example: packhunt init my_lab --map maps/lab.yaml
    """
    path = name if name.suffix in (".yaml", ".yml") else Path(f"{name}.yaml")
    written = {"path": str(path)}
    with exit_on(InputError, WriteError):
        _check_free(path)
        if map_file is None:
            with replacing(path) as draft:
                draft.write_bytes(SHIPPED.get(path.stem, SHIPPED["pursuit"]).read_bytes())
        else:
            written["picture"] = str(_write_for_map(map_file, path))
    text = f"Wrote {' and '.join(written.values())}. Edit it, then: packhunt run "
    report(written, text + shlex.quote(str(path)), as_json)


def _write_for_map(map_file: str, path: Path) -> Path:
    from packhunt.scenario.starter import starter
    from packhunt.view.pictures import draw_map

    _check_free(picture := path.with_suffix(".png"))  # It might be the map's own image.
    text, scenario = starter(map_file, path, picture)
    print_notes(scenario)
    draw_map(scenario, picture)
    write_text(path, text)
    return picture


def _check_free(path: Path) -> None:
    if os.path.lexists(path):
        raise InputError(f"cannot write {path}: File exists; use another name")
