"""An experiment as one picture: its curves if it has any, and else its figures."""

from pathlib import Path

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from packhunt.core.files import replacing
from packhunt.study.intervals import Interval
from packhunt.study.summary import Summary

MAX_CURVES = 10
MAX_ROWS = 100
MAX_PANELS = 5


def draw(summary: Summary, path: Path) -> None:
    curves = summary.curve_names if len(summary.lines) <= MAX_CURVES else []
    names = (curves or summary.figure_names)[:MAX_PANELS]
    height = 3.8 if curves else 1.2 + 0.25 * min(len(summary.lines), MAX_ROWS)
    with matplotlib.rc_context({"text.parse_math": False}):  # Labels are the user's text.
        figure = Figure(figsize=(2.5 + 3.4 * len(names), height), layout="constrained")
        panels = figure.subplots(1, len(names), squeeze=False, sharey=not curves)[0]
        for panel, name in zip(panels, names, strict=True):
            (_curves if curves else _points)(panel, summary, name)
            panel.spines[["top", "right"]].set_visible(False)
            panel.grid(alpha=0.25)
        if curves and len(summary.lines) > 1:
            labels = [line.name[:60] for line in summary.lines]
            figure.legend(panels[0].lines, labels, loc="outside right center", frameon=False)
        cut = f", first {MAX_ROWS} rows" * (len(summary.lines) > MAX_ROWS)
        figure.suptitle(f"{summary.name}: means and 95% intervals over seeds{cut}")
        with replacing(path) as draft:
            figure.savefig(draft, dpi=100)


def _curves(panel: Axes, summary: Summary, name: str) -> None:
    for line in summary.lines:
        curve = line.curves.get(name, {})
        (drawn,) = panel.plot(list(curve), [point.mean for point in curve.values()])
        lows, highs = ([_ends(point)[end] for point in curve.values()] for end in (0, 1))
        panel.fill_between(list(curve), lows, highs, color=drawn.get_color(), alpha=0.15, lw=0)
    panel.set(xlabel=summary.x_name, ylabel=name.replace("_", " "))
    means = [p.mean for line in summary.lines for p in line.curves.get(name, {}).values()]
    if name in summary.shares:
        panel.set_ylim(-0.02, 1.02)
        panel.yaxis.set_major_formatter(PercentFormatter(1))
    elif means and min(means) > 0 and max(means) > 100 * min(means):
        panel.set_yscale("log")
        panel.yaxis.set_major_formatter("{x:,g}")
    elif means and min(means) > 0:
        panel.set_ylim(bottom=max(0.0, panel.get_ylim()[0]))


def _points(panel: Axes, summary: Summary, name: str) -> None:
    lines = summary.lines[:MAX_ROWS]
    for row, line in enumerate(lines):
        if figure := line.figures.get(name):
            panel.plot(_ends(figure), [row, row], "C0-", figure.mean, row, "C0o")
    panel.set_yticks(range(len(lines)), [line.name[:60] for line in lines])
    panel.set(xlabel=name.replace("_", " "), ylim=(len(lines) - 0.5, -0.5))
    if name in summary.shares:
        panel.xaxis.set_major_formatter(PercentFormatter(1))


def _ends(interval: Interval) -> tuple[float, float]:
    mean, low, high = interval
    return mean if low is None else low, mean if high is None else high
