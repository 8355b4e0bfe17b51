"""Where a trained team is saved, so that none is ever lost."""

from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from packhunt.cli.output import stderr
from packhunt.core.files import check_folder, replacing

if TYPE_CHECKING:
    from falcon_pkg.storage import Format
    from packhunt.hunt.learning import Savable

Out = Annotated[
    Path | None,
    typer.Option(
        help="Where to save the team. One that is there is renamed.",
        show_default="a new file in runs/",
    ),
]


def check_out(out: Path | None, form: "Format") -> None:
    from falcon_pkg import storage

    check_folder((out or _new_path()).parent)
    if out is not None and out.exists():
        try:
            storage.read(out, form)
        except (OSError, ValueError):
            raise ValueError(f"--out: {out} exists and is no team; name another") from None


def save_team(team: "Savable", out: Path | None) -> Path:
    """A team that is there makes way only once the new one is on the disk."""
    with replacing(out := out or _new_path()) as draft:
        team.save(draft)
        if out.exists():
            names = (out.with_stem(f"{out.stem}.old{number}") for number in count(1))
            kept = out.rename(next(name for name in names if not name.exists()))
            stderr.print(f"note: the team that was in {out} is now {kept}")
    return out


def _new_path() -> Path:
    paths = (Path("runs", f"team{number}.safetensors") for number in count(1))
    return next(path for path in paths if not path.exists())
