"""A summary for the terminal. Names come from the bag, so every line is made printable."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from packhunt.bags import tables
from packhunt.bags.analysis.figures import Summary

MAX_FINDINGS = 25
MAX_ROWS = 30
MARKS = {"alarm": "!!", "warning": " !", "note": "  "}
SPANS = {"stop": "standing still", "override": "overridden"}
MOMENT_FIGURES = {
    "wanted_mps": "wanted {:.3f} m/s",
    "sent_mps": "sent {:.3f} m/s",
    "achieved_mps": "achieved {:.3f} m/s",
    "gap_m": "nearest {:.3f} m",
    "lidar_m": "lidar {:.3f} m",
    "charge": "charge {:.0%}",
}


def printable(text: str) -> str:
    """With control characters, which a terminal would obey, spelled out."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def summary_text(summary: Summary, all_topics: bool = False) -> str:
    lines = [_title(summary), *_problems(summary), *tables.no_robot(summary)]
    if summary.run:
        lines.append("Recorded with " + ", ".join(tables.provenance(summary)))
    if summary.findings:
        lines += ["", "Findings"]
        for finding in tables.weightiest(summary.findings, MAX_FINDINGS):
            when = "" if finding.time_s is None else f"{finding.time_s:.1f} s"
            lines.append(f"{MARKS[finding.severity]} {when:>9}  {finding.text}")
        lines += _more(len(summary.findings) - MAX_FINDINGS)
    for table in tables.tables(summary, len(summary.topics) + MAX_ROWS if all_topics else MAX_ROWS):
        if table.title == "Topics" and table.omitted:
            lines += ["", f"{len(summary.topics)} topics; --topics lists their rates and gaps."]
        else:
            lines += ["", *_table(table)]
    return _joined(lines)


def comparison_text(summaries: Sequence[Summary]) -> str:
    lines = list(_table(tables.comparison(summaries)))
    for summary in summaries:
        lines += [f"{summary.bag}: {problem}" for problem in _problems(summary)]
    return _joined(lines)


def moment_text(time_s: float, moments: dict[str, dict[str, Any]], summary: Summary) -> str:
    lines = [*_problems(summary), *tables.no_robot(summary), f"At {time_s:g} s"]
    for name, moment in moments.items():
        doing = doing_text(moment["doing"], moment["need"]) if moment["doing"] else ""
        lines.append(f"  {name}: {doing}".rstrip(": "))
        figures = [
            form.format(moment[key])
            for key, form in MOMENT_FIGURES.items()
            if moment.get(key) is not None
        ]
        lines += ["    " + ", ".join(figures)] if figures else []
        lines += [f"    {span_text(kind, moment[kind])}" for kind in SPANS if moment[kind]]
    return _joined(lines)


def doing_text(words: str, need: str) -> str:
    return f"{words} (ruling need: {need})"


def span_text(kind: str, span: dict[str, Any]) -> str:
    when = f"from {span['start_s']:.2f} s, for {span['duration_s']:.2f} s"
    return f"{SPANS[kind]} {when}: {span['reason']}"


def _title(summary: Summary) -> str:
    figures = ", ".join(f"{label} {value}" for label, value in tables.headline(summary))
    return f"{summary.bag}: {figures}"


def _problems(summary: Summary) -> list[str]:
    return [f"PARTIAL: {problem}." for problem in summary.problems]


def _table(table: tables.Table) -> Iterator[str]:
    rows = [
        [printable(cell) for cell in row] for row in ([table.title, *table.heads[1:]], *table.rows)
    ]
    columns = list(zip(*rows, strict=True))
    widths = [max(map(len, column)) for column in columns]
    numeric = [n > 0 and any(c[:1].isdigit() for c in cells) for n, cells in enumerate(columns)]
    for row in rows:
        cells = zip(row, widths, numeric, strict=True)
        yield "  ".join(c.rjust(w) if right else c.ljust(w) for c, w, right in cells).rstrip()
    yield from _more(table.omitted)


def _more(count: int) -> list[str]:
    return [f"... and {count} more, which --json and --csv hold"] if count > 0 else []


def _joined(lines: Iterable[str]) -> str:
    return "\n".join(map(printable, lines))
