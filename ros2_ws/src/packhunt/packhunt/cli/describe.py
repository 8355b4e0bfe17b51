"""`packhunt describe`."""

import math
from pathlib import Path
from typing import Annotated

import typer

from packhunt.cli.output import JsonFlag, exit_on, report
from packhunt.core.errors import InputError

HEADINGS = {
    "read": "Read from the maker's files",
    "given": "Given",
    "assumed": "Assumed; the filter relies on the drive's, which `packhunt calibrate` measures",
    "note": "To know",
    "missing": "MISSING",
}


def describe(
    type_name: Annotated[
        str, typer.Argument(metavar="TYPE", help="A URDF, a xacro, a type file or a shipped name.")
    ],
    picture: Annotated[Path | None, typer.Option(help="Draw it in this PNG file.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Show what was read of a robot, what was assumed, and what is missing. Exits with 1 if any is.

    Example: packhunt describe burger --picture burger.png
    """
    from packhunt.description.ledger import Ledger
    from packhunt.description.reading import read_type, type_path

    with exit_on(InputError, ValueError):
        if picture and picture.suffix.lower() != ".png":
            raise InputError(f"--picture: {picture} is no .png file")
        body = read_type(type_path(type_name, Path()), ledger := Ledger())
    if picture:
        from packhunt.view.portrait import draw_type

        draw_type(body, Path(type_name).name, picture)
    figures, lines = dict[str, object](), []
    for standing, heading in HEADINGS.items():
        facts = [fact._replace(value=_plain(fact.value)) for fact in ledger if fact[2] == standing]
        figures[standing] = [{"key": f.key, "value": f.value, "source": f.source} for f in facts]
        lines += [f"{heading}:"] * bool(facts)
        for key, value, _, source in facts:
            shown = f"{'none' if value is None else value!s:13} " * (
                standing not in ("note", "missing")
            )
            lines.append(f"  {key:25}{shown}{source}".rstrip())
    if figures["missing"] and not type_name.endswith((".yaml", ".yml")):
        lines.append(f"A type file is YAML that begins with `description: {type_name}`.")
    report(figures, "\n".join(lines + [f"Picture: {picture}"] * bool(picture)), as_json)
    raise typer.Exit(bool(figures["missing"]))


def _plain(value: object) -> object:
    if isinstance(value, float):
        return float(f"{value:.4g}") if math.isfinite(value) else None
    return value
