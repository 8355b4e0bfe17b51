"""The live display of `packhunt run`: progress, and a row for each robot."""

from collections.abc import Sequence

from rich import box
from rich.table import Table
from rich.text import Text

from packhunt.core.messages import Report


def needs_table(reports: Sequence[Report]) -> Table:
    levels = list(reports[0].needs) if reports else []
    table = Table("robot", *levels, "ruling", "why", box=box.SIMPLE_HEAD, show_header=bool(reports))
    table.columns[-1].no_wrap = True
    for report in reports:
        values = (
            Text(f"{report.needs.get(level, 0):.2f}", "bold" if level == report.ruling else "dim")
            for level in levels
        )
        table.add_row(Text(report.name), *values, Text(report.ruling), Text(report.reason))
    return table
