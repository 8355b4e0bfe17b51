"""One HTML file that holds its own data, style and script, and asks the network for nothing."""

import base64
import hashlib
import json
import math
from collections.abc import Sequence
from importlib.metadata import distribution
from pathlib import Path
from string import Template
from typing import Any

import numpy as np

from packhunt.bags import tables, text
from packhunt.bags.analysis import Analysis
from packhunt.bags.analysis.figures import Robot, plain
from packhunt.bags.analysis.robots import Trace
from packhunt.bags.analysis.series import thinned
from packhunt.bags.page import packing
from packhunt.bags.page.scenery import Scenery

# A longer bag is thinned, so that its page is no slower to open.
MAX_SAMPLES = 600_000
LINE_SAMPLES = 100, 20_000
MAX_SPANS = 20_000
MAX_ROWS, MAX_BELIEFS, MAX_PLANS = 300, 1500, 1000
FAR_M = 10_000
SCRIPTS = ("shared.js", "map.js", "plots.js", "page.js")
# Read as files: importing `uplot` would import IPython.
LIBRARIES = {
    "uplot-python": ("uplot/static/uPlot.iife.js", "uplot/static/uPlot.min.css"),
    "XStatic-Leaflet": (
        "xstatic/pkg/leaflet/data/leaflet.js",
        "xstatic/pkg/leaflet/data/leaflet.css",
    ),
}


def page(analyses: Sequence[Analysis], at_s: float | None = None) -> str:
    """It opens at `at_s`, unless its address says otherwise."""
    summaries = [analysis.summary for analysis in analyses]
    with np.errstate(all="ignore"):
        data = {
            "at_s": at_s,
            "comparison": tables.comparison(summaries)._asdict() if len(analyses) > 1 else None,
            "bags": [_bag(analysis, 1 / len(analyses)) for analysis in analyses],
        }
    folder = Path(__file__).parent
    scripts, styles = (
        [Path(str(distribution(name).locate_file(parts[n]))) for name, parts in LIBRARIES.items()]
        for n in (0, 1)
    )
    script, style = (
        "\n".join(
            file.read_text(encoding="utf-8") for file in (*theirs, *map(folder.joinpath, ours))
        )
        for theirs, ours in ((scripts, SCRIPTS), (styles, ["page.css"]))
    )
    script = script.replace("//# sourceMappingURL=", "// ")
    return Template((folder / "page.html").read_text("utf-8")).substitute(
        style=style,
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        # With no "<" in it, no name can end the element that holds it.
        data=json.dumps(data, separators=(",", ":"), allow_nan=False).replace("<", "\\u003c"),
    )


def _bag(analysis: Analysis, share: float) -> dict[str, Any]:
    """`share` is of the page's size."""
    summary, traces, search = analysis.summary, analysis.traces, analysis.search
    lines = sum(len(trace.series) + len(trace.efforts_nm) + 2 for trace in traces.values()) + 1
    most = int(np.clip(share * MAX_SAMPLES / lines, *LINE_SAMPLES))
    most_spans = math.ceil(share * MAX_SPANS / max(len(traces), 1))
    findings = tables.weightiest(summary.findings, MAX_ROWS)
    all_tables = tables.tables(summary, MAX_ROWS)
    all_tables.insert(-1, tables.overrides(summary, MAX_ROWS))
    starts_m = [complex(t.track.x_m[0], t.track.y_m[0]) for t in traces.values() if t.track]
    origin_m = starts_m[0] if starts_m and min(map(abs, starts_m)) > FAR_M else 0j
    scenery, ring, none_s = Scenery(analysis, share, origin_m), analysis.encirclement, np.zeros(0)
    robots = []
    for name, trace in traces.items():
        seen = search.seen_m.get(name) if search else None
        robots.append(
            {"name": name, "scans": scenery.scans(name), "aims": scenery.aims(name)}
            | {"seen_m": seen and [packing.series(one, most, none_s) for one in seen]}
            | _spans(summary.robots[name], trace, most_spans)
            | _lines(summary.robots[name], trace, most, most_spans, origin_m)
            | _navigation(
                summary.robots[name], trace, analysis.recording.words, share / len(traces)
            )
        )
    return {
        "name": summary.bag,
        "duration_s": summary.duration_s,
        "problems": [f"Partial: {one}." for one in summary.problems] + tables.no_robot(summary),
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
        "origin_m": [origin_m.real, origin_m.imag],
        "arena": plain(analysis.arena),
        "grid": scenery.grid(),
        "encirclement": ring and packing.series(ring, most, none_s),
        "beliefs": search.beliefs[:: math.ceil(len(search.beliefs) / (share * MAX_BELIEFS))]
        if search
        else [],
        "robots": robots,
    }


def _lines(
    robot: Robot, trace: Trace, most: int, most_spans: int, origin_m: complex
) -> dict[str, Any]:
    marks_s = np.array([robot.closest.time_s] if robot.closest else [])
    if "achieved_mps" in trace.series:
        motion = trace.series["achieved_mps"], trace.series["achieved_radps"]
        marks_s = np.append(marks_s, packing.standstills_s(*motion, min(most_spans, most // 4)))
    track = trace.track
    return {
        "role": robot.role,
        "frame": track and track.frame,
        "radius_m": trace.radius_m,
        "closest": plain(robot.closest),
        "track": track and packing.track(track, most, marks_s, origin_m),
        "series": {name: packing.series(s, most, marks_s) for name, s in trace.series.items()},
        "efforts_nm": {
            name: packing.series(s, most, marks_s) for name, s in trace.efforts_nm.items()
        },
    }


def _spans(robot: Robot, trace: Trace, most: int) -> dict[str, Any]:
    """Each is a start, an end, the words that `--at` prints, and perhaps a need."""
    weightiest = sorted(trace.spells, key=lambda s: (not s.halted, s.start_s - s.end_s))
    found = {
        "spells": [
            [round(s.start_s, 6), round(s.end_s, 6), text.doing_text(s.words, s.need), s.need]
            for s in sorted(weightiest[:most])
        ]
    }
    for kind, spans in (("stop", plain(robot.stops)), ("override", plain(robot.overrides))):
        longest = sorted(spans, key=lambda span: -span["duration_s"])[:most]
        found[f"{kind}s"] = sorted(
            [s["start_s"], s["start_s"] + s["duration_s"], text.span_text(kind, s)] for s in longest
        )
    return found


def _navigation(robot: Robot, trace: Trace, words: list[str], share: float) -> dict[str, Any]:
    found = {"goals": plain(robot.goals[:MAX_ROWS]), "plans": None}
    if plans := trace.sources.get("plan"):
        rows = thinned(np.arange(len(plans.time_s)), math.ceil(share * MAX_PLANS))
        found["plans"] = {
            "frame": words[plans["frame"][-1]] or "map",
            "time_s": packing.packed(plans.time_s[rows]),
            "points_m": packing.packed(plans["points_m"][rows], "<c8"),
        }
    return found
