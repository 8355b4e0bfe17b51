"""A study's tables: in Markdown for people, and in CSV for programs."""

import csv
import io
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from packhunt.core.files import write_text
from packhunt.core.spreadsheet import inert
from packhunt.study import plots
from packhunt.study.file import Table
from packhunt.study.folder import Folder
from packhunt.study.intervals import Interval
from packhunt.study.jobs import Job, Record
from packhunt.study.summary import Summary


def cells(summary: Summary) -> list[list[str]]:
    """The heading, and then each row."""
    names = summary.figure_names
    compared = [f"{names[0]} less {summary.against}"] if summary.against and names else []
    rows = [[*summary.lines[0].labels, "runs", *names, *compared]]
    for line in summary.lines:
        runs = f"{line.runs}, and {line.failed} failed" if line.failed else str(line.runs)
        figures = [_shown(line.figures.get(name), name in summary.shares) for name in names]
        figures += [_shown(line.difference, names[0] in summary.shares, "+") for _ in compared]
        rows.append([*line.labels.values(), runs, *figures])
    return rows


def write(
    folder: Folder,
    names: Sequence[str],
    tables: list[Table],
    summaries: list[Summary],
    records: Mapping[Job, Record],
) -> Path:
    """Of the experiments in `names`, those that have no table here keep their old sections."""
    path = folder.path / "report.md"
    old = path.read_text("utf-8", "replace") if path.is_file() else ""
    sections = dict(re.findall(r"(?ms)^## (\S+)\n(.*?)(?=^## |\Z)", old))
    for table, summary in zip(tables, summaries, strict=True):
        heading, *rows = (f"| {' | '.join(map(_escaped, row))} |" for row in cells(summary))
        text = [heading, "|---" * len(cells(summary)[0]) + "|", *rows, ""]
        if summary.figure_names:
            plots.draw(summary, folder.path / f"{summary.name}.png")
            text += [f"![]({summary.name}.png)", ""]
        text += [f"- {_escaped(failure)}" for failure in failures(table, records, folder)]
        sections[summary.name] = "\n".join(text)
        _write_csv(folder.path / f"{summary.name}.csv", _summary_rows(summary))
        _write_csv(folder.path / f"{summary.name}.runs.csv", _run_rows(table, summary, records))
    parts = ["# Results", "Each figure is the mean over seeds, with its 95% interval."]
    parts += [f"## {name}\n\n{sections[name].strip()}" for name in names if name in sections]
    write_text(path, "\n\n".join(parts) + "\n")
    return path


def failures(table: Table, records: Mapping[Job, Record], folder: Folder) -> list[str]:
    return [
        f"{', '.join([table.experiment.name, *row.labels.values()])}, seed {job.seed}, failed: "
        f"{error.strip().splitlines()[-1][:300]} (records/{folder.record_path(job).name})"
        for row in table.rows
        for job in row.jobs
        if (error := records[job].error)
    ]


def _summary_rows(summary: Summary) -> Iterable[Sequence[object]]:
    yield [*summary.lines[0].labels, "runs", "failed", "figure", "mean", "low", "high"]
    for line in summary.lines:
        compared = {"difference": line.difference} if line.difference else {}
        for name, interval in (line.figures | compared).items():
            yield [*line.labels.values(), line.runs, line.failed, name, *interval]


def _run_rows(
    table: Table, summary: Summary, records: Mapping[Job, Record]
) -> Iterable[Sequence[object]]:
    names = summary.figure_names
    yield [*table.rows[0].labels, "seed", *names, "failed"]
    for row in table.rows:
        for job in row.jobs:
            figures = outcome.figures if (outcome := records[job].outcome) else {}
            yield [*row.labels.values(), job.seed, *map(figures.get, names), int(not outcome)]


def _write_csv(path: Path, rows: Iterable[Sequence[object]]) -> None:
    text = io.StringIO()
    csv.writer(text).writerows(map(inert, row) for row in rows)
    write_text(path, text.getvalue())


def _shown(interval: Interval | None, is_share: bool, sign: str = "") -> str:
    if interval is None:
        return ""
    size = max(abs(value or 0) for value in interval)
    decimals = max(0, 2 - math.floor(math.log10(size))) if size else 0
    form = ".1%" if is_share else f",.{decimals}f" if decimals < 7 else ".2e"
    mean, low, high = (value if value is None else f"{value:{sign}{form}}" for value in interval)
    return f"{mean}" if low is None or low == high else f"{mean} ({low} to {high})"


def _escaped(text: str) -> str:
    return re.sub(r"[\\`*<>\[\]|&~$]|\b_|_\b", r"\\\g<0>", " ".join(text.split()))
