"""`packhunt study`."""

import os
import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from packhunt.cli.output import JsonFlag, Setbacks, exit_on, note_hidden_file, progress, stderr
from packhunt.core.errors import InputError

if TYPE_CHECKING:
    from packhunt.study.summary import Summary


def study(
    name: Annotated[
        str,
        typer.Argument(
            help="A study file, or pursuit-paper, bsac-paper, hunters or tactics.",
            metavar="NAME_OR_FILE",
        ),
    ],
    only: Annotated[
        list[str] | None, typer.Option(help="Run this experiment alone. Give it once for each.")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(help="The folder for its results.", show_default="runs/NAME")
    ] = None,
    workers: Annotated[
        int | None, typer.Option(min=1, max=1024, help="Runs at once.", show_default="one a core")
    ] = None,
    ray: Annotated[
        str | None, typer.Option(help="Run on the Ray cluster at this address.", metavar="ADDRESS")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Run settings over seeds, into tables and plots. Repeat the command to resume.

    Example: packhunt study pursuit-paper --only sides
    """
    from packhunt.core.reading import locate
    from packhunt.study import file
    from packhunt.study import report as reports
    from packhunt.study.folder import Folder
    from packhunt.study.summary import summarise
    from packhunt.study.workers import locally, on_ray

    note_hidden_file(name, file.SHIPPED)
    setbacks, written = Setbacks(), None
    with exit_on(InputError, OSError):
        path = locate(name, file.SHIPPED, "study")
        tables, names = file.load(path, only or ()), file.names(path)
        folder = Folder(out or Path("runs", path.stem))
        jobs = dict.fromkeys(job for table in tables for row in table.rows for job in row.jobs)
        records = {job: record for job in jobs if (record := folder.finished(job))}
        left = [job for job in jobs if job not in records]
        stderr.print(f"{len(jobs)} runs, of which {len(records)} are already in {folder.path}")
        cores = workers or len(os.sched_getaffinity(0))
        # Ray prints its notices.
        with setbacks.held(), progress() as bar, redirect_stdout(sys.stderr):
            task = bar.add_task("running", total=len(jobs), completed=len(records))
            for record in on_ray(left, ray) if ray and left else locally(left, cores):
                records[record.job] = record
                folder.keep(record)
                bar.advance(task)
        if setbacks.interrupted:
            stderr.print(f"interrupted with {len(records)} runs kept; repeat the command to go on")
            setbacks.exit_if_any()
        tables = [table.among(records) for table in tables]
        summaries = [summarise(table, records) for table in tables]
        if not setbacks:
            with setbacks.held():
                written = reports.write(folder, names, tables, summaries, records)
    failures = [line for table in tables for line in reports.failures(table, records, folder)]
    run_s = sum(record.seconds for record in records.values())
    figures = {
        "runs": len(jobs),
        "resumed": len(jobs) - len(left),
        "failures": failures,
        "run_seconds": round(run_s, 1),
        "report": str(written) if written else None,
        "experiments": {summary.name: _plain(summary) for summary in summaries},
    }
    text = [f"{s.name}\n{_aligned(reports.cells(s))}\n" for s in summaries] + failures
    where = f" Tables and plots: {written}" if written else ""
    text.append(f"The runs took {run_s / 60:.1f} minutes in all.{where}")
    setbacks.report(figures, "\n".join(text), as_json)
    raise typer.Exit(1 if failures else 0)


def _plain(summary: "Summary") -> list[dict[str, object]]:
    return [
        {
            "labels": line.labels,
            "runs": line.runs,
            "failed": line.failed,
            "figures": {name: figure._asdict() for name, figure in line.figures.items()},
            "difference": line.difference and line.difference._asdict(),
        }
        for line in summary.lines
    ]


def _aligned(rows: list[list[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  " + "  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
