"""One HTML file that holds its own data, style and script, and asks the network for nothing."""

import base64
import hashlib
import json
import math
from collections.abc import Sequence
from importlib.resources import files
from string import Template
from typing import Any

import numpy as np

from packhunt.bags import tables
from packhunt.bags.analysis import Analysis
from packhunt.bags.analysis.figures import plain
from packhunt.bags.analysis.robots import Trace
from packhunt.bags.analysis.search import SearchTrace
from packhunt.bags.analysis.series import FRESH_S, Series
from packhunt.readings import Floats

# A longer bag is sampled more coarsely, so that its page is no slower to open.
MAX_NUMBERS = 500_000
MIN_FRAMES, MAX_FRAMES = 50, 12_000
MIN_STEP_S, MAX_STEP_S = 0.005, 0.05
MAX_SPELLS = 20_000
MAX_ROWS, MAX_BELIEFS = 300, 1500
# However coarse the sampling, a close call must show.
KEEP_LEAST = ("gap_m", "lidar_m", "height_m")
SCRIPTS = ("canvas.js", "map.js", "plots.js", "page.js")


def page(analyses: Sequence[Analysis]) -> str:
    summaries = [analysis.summary for analysis in analyses]
    data = {
        "comparison": tables.comparison(summaries)._asdict() if len(analyses) > 1 else None,
        "bags": [_bag(analysis, 1 / len(analyses)) for analysis in analyses],
    }
    folder = files(__name__)
    script = "".join((folder / name).read_text("utf-8") for name in SCRIPTS)
    return Template((folder / "page.html").read_text("utf-8")).substitute(
        style=(folder / "page.css").read_text("utf-8"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        # With no "<" in it, no name can end the element that holds it.
        data=json.dumps(data, separators=(",", ":"), allow_nan=False).replace("<", "\\u003c"),
    )


def _bag(analysis: Analysis, share: float) -> dict[str, Any]:
    """`share` is of the page's size."""
    summary, traces = analysis.summary, analysis.traces
    lines = sum(len(trace.series) + len(trace.efforts_nm) + 3 for trace in traces.values()) + 1
    frames = np.clip(share * MAX_NUMBERS / lines, MIN_FRAMES, MAX_FRAMES)
    periods_s = [_period_s(one) for trace in traces.values() for one in trace.series.values()]
    finest_s = round(min(filter(None, periods_s), default=MAX_STEP_S), 3)
    step_s = max(summary.duration_s / frames, min(max(finest_s, MIN_STEP_S), MAX_STEP_S))
    grid_s = np.arange(math.ceil(summary.duration_s / step_s) + 1) * step_s
    findings = tables.weightiest(summary.findings, MAX_ROWS)
    all_tables = tables.tables(summary, MAX_ROWS)
    all_tables.insert(-1, tables.overrides(summary, MAX_ROWS))
    most_spells = math.ceil(share * MAX_SPELLS / max(len(traces), 1))
    ring = analysis.encirclement
    return {
        "name": summary.bag,
        "duration_s": summary.duration_s,
        "step_s": step_s,
        "problems": summary.problems,
        "provenance": tables.provenance(summary),
        "headline": tables.headline(summary),
        "findings": plain(findings),
        "omitted_findings": len(summary.findings) - len(findings),
        "tables": [table._asdict() for table in all_tables if table.rows],
        "rounds": [
            [f"{label} {one.number}: {one.outcome}", one.start_s, one.start_s + one.duration_s]
            for label, rounds in (("Hunt", summary.hunts), ("Episode", summary.episodes))
            for one in rounds
        ],
        "arena": plain(analysis.arena),
        "encirclement": ring and _sampled(ring, grid_s, step_s),
        "search": analysis.search and _search(analysis.search, grid_s, step_s, share),
        "robots": [
            {"name": name, "role": summary.robots[name].role}
            | _robot(trace, grid_s, step_s, most_spells)
            for name, trace in traces.items()
        ],
    }


def _search(search: SearchTrace, grid_s: Floats, step_s: float, share: float) -> dict[str, Any]:
    return {
        "beliefs": search.beliefs[:: math.ceil(len(search.beliefs) / (share * MAX_BELIEFS))],
        "seen_m": {
            name: [_sampled(series, grid_s, step_s) for series in pair]
            for name, pair in search.seen_m.items()
        },
    }


def _robot(trace: Trace, grid_s: Floats, step_s: float, most_spells: int) -> dict[str, Any]:
    series, track = dict(trace.series), trace.track
    if track:
        series |= {n: Series(track.time_s, getattr(track, n)) for n in ("x_m", "y_m", "yaw_rad")}
    weightiest = sorted(trace.spells, key=lambda s: (not s.halted, s.start_s - s.end_s))
    return {
        "frame": track and track.frame,
        "radius_m": trace.radius_m,
        "series": {n: _sampled(s, grid_s, step_s, n in KEEP_LEAST) for n, s in series.items()},
        "efforts_nm": {n: _sampled(s, grid_s, step_s) for n, s in trace.efforts_nm.items()},
        "spells": [
            [round(spell.start_s, 3), round(spell.end_s, 3), spell.need, spell.words]
            for spell in sorted(weightiest[:most_spells])
        ],
    }


def _period_s(series: Series) -> float:
    return float(np.median(np.diff(series.time_s[:1000]))) if len(series.time_s) > 1 else 0.0


def _sampled(series: Series, grid_s: Floats, step_s: float, least: bool = False) -> list[Any]:
    # A slow topic is drawn as a line too, and only a real dropout as a break.
    values = series.at(grid_s, max(FRESH_S, step_s, 2 * _period_s(series))).astype(float)
    if least:
        frames = grid_s.searchsorted(series.time_s).clip(max=len(grid_s) - 1)
        np.fmin.at(values, frames, series.values)
    return [round(value, 4) if math.isfinite(value) else None for value in values.tolist()]
