"""`packhunt bag`: what happened in a recording."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from packhunt.cli.output import (
    JsonFlag,
    Setbacks,
    exit_on,
    note_hidden_file,
    report,
    stderr,
)
from packhunt.cli.quick_bag import for_stdout, reading, uncollected
from packhunt.core.errors import InputError
from packhunt.core.files import write_text
from packhunt.scenario.shipped import SHIPPED

if TYPE_CHECKING:
    from packhunt.bags.analysis import Analysis

MAX_BAGS = 200


def bag(
    bags: Annotated[
        list[Path], typer.Argument(help="rosbag2 folders, or .mcap, .db3 or .bag files.")
    ],
    at: Annotated[
        float | None, typer.Option(help="Say what each robot was doing at this second, and why.")
    ] = None,
    topics: Annotated[bool, typer.Option("--topics", help="List every topic.")] = False,
    html: Annotated[
        Path | None, typer.Option(help="Write a page with a replay, which works offline.")
    ] = None,
    csv: Annotated[
        Path | None,
        typer.Option(help="Write every table in this folder, or the robots' in this .csv file."),
    ] = None,
    tum: Annotated[
        Path | None,
        typer.Option(help="Write every track in this folder, or one in this .tum file, for evo."),
    ] = None,
    replay: Annotated[
        str | None,
        typer.Option(help="A scenario whose predators and supervisors hear the bag's readings."),
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Explain a recording, or compare several. Needs no ROS.

    Example: packhunt bag runs/first --at 41 --html first.html
    """
    with exit_on(InputError), uncollected():
        from packhunt.bags import export, text
        from packhunt.bags.tum import SUFFIXES, tum_files, write_tum

        if len(bags) > (MAX_BAGS if at is None and replay is None else 1):
            raise InputError(f"give at most {MAX_BAGS} bags, and only one with --at or --replay")
        if replay is not None:
            if html or csv or tum or at is not None:
                raise InputError("--replay goes with --json alone")
            note_hidden_file(replay, SHIPPED)
            return _replay(bags[0], replay, as_json)
        for target in [*filter(None, [html]), *(export.csv_paths(csv).values() if csv else ())]:
            export.check_target(target, bags)
        if tum:
            export.check_target(tum if tum.suffix.lower() in SUFFIXES else tum / "robot.tum", bags)
        analyses = _analyse(bags)
        tracks = tum_files(analyses, tum) if tum else {}
        for target in tracks:
            export.check_target(target, bags)
        summaries = [analysis.summary for analysis in analyses]
        figures = export.as_json(summaries) if as_json else {}
        if at is not None:
            figures["at"] = analyses[0].at(at)
            words = text.moment_text(at, figures["at"], summaries[0])
        elif len(bags) > 1:
            words = text.comparison_text(summaries)
        else:
            words = text.summary_text(summaries[0], topics)
        setbacks = Setbacks()
        with setbacks.held():
            if html:
                from packhunt.bags.page import page

                write_text(html, page(analyses, at))
            if csv:
                export.write_csv(summaries, csv)
            for target, rows in tracks.items():
                write_tum(target, rows)
    setbacks.report(figures, for_stdout(words), as_json)
    for written in filter(None, (html, csv, tum)):
        stderr.print(f"Wrote {written}")


def _analyse(bags: Sequence[Path]) -> list["Analysis"]:
    from packhunt.bags.analysis import analyse

    with reading() as on_progress:
        return [analyse(path, on_progress) for path in bags]


def _replay(path: Path, scenario: str, as_json: bool) -> None:
    from packhunt.bags.replay import replay
    from packhunt.bags.text import printable

    result = replay(path, scenario)
    report(asdict(result), "\n".join(map(printable, str(result).split("\n"))), as_json)
