"""A summary's figures in words and units, the same for the terminal and the page."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any, NamedTuple

from packhunt.bags.analysis.figures import Finding, Robot, Summary

SEVERITIES = ("alarm", "warning", "note")
BARS = "▁▂▃▄▅▆▇█"


class Table(NamedTuple):
    title: str
    heads: list[str]
    rows: list[list[str]]
    omitted: int = 0


# A heading, the dotted path of its figure or a function that gives it, and the figure's format.
Column = tuple[str, str | Callable[[Any], Any], str]


def headline(summary: Summary) -> list[tuple[str, str]]:
    """The answers that most people came for."""
    robots = summary.robots.values()
    paths_m = [robot.path_m for robot in robots if robot.path_m is not None]
    ranges_m = [robot.nearest_return.distance_m for robot in robots if robot.nearest_return]
    hunts, episodes, gap_m = len(summary.hunts), len(summary.episodes), summary.min_gap_m
    figures = [
        ("captured", f"{summary.captured} of {hunts}" if hunts else None, "{}"),
        ("mean capture", summary.mean_capture_s, "{:.1f} s"),
        ("falls", f"{summary.falls} of {episodes}" if episodes else None, "{}"),
        ("contacts", summary.contacts, "{}"),
        ("closest gap", gap_m, "{:.3f} m"),
        ("nearest return", min(ranges_m) if ranges_m and gap_m is None else None, "{:.3f} m"),
        ("path" + " in all" * (len(paths_m) > 1), sum(paths_m) if paths_m else None, "{:.3f} m"),
        ("duration", summary.duration_s, "{:.3f} s" if summary.duration_s >= 1 else "{:.3g} s"),
        ("messages", summary.messages, "{:,}"),
    ]
    return [(label, form.format(value)) for label, value, form in figures if value is not None]


def provenance(summary: Summary) -> list[str]:
    if (run := summary.run) is None:
        return []
    digest = f" ({run['hashes']['policy'][:8]})" if "policy" in run["hashes"] else ""
    return [
        f"scenario {run['scenario_name']}",
        f"seed {run['seed']}",
        run["backend"],
        f"policy {run['policy']}{digest}",
        f"packhunt {run['versions'].get('packhunt', '')}",
        run["started"],
    ]


def no_robot(summary: Summary) -> list[str]:
    return [f"No robot was found: {summary.why_no_robot}."] if summary.why_no_robot else []


def weightiest(findings: list[Finding], most: int) -> list[Finding]:
    """Still in order of time."""
    ranked = sorted(range(len(findings)), key=lambda n: SEVERITIES.index(findings[n].severity))
    return [findings[n] for n in sorted(ranked[:most])]


def tables(summary: Summary, most_rows: int) -> list[Table]:
    robots = summary.robots.items()
    levels = dict.fromkeys(need for _, robot in robots for need in robot.needs_s)
    needs: list[Column] = [(need, f"needs_s.{need}", "{:.2f} s") for need in levels]
    joints = [(f"{name} {joint.name}", joint) for name, robot in robots for joint in robot.joints]
    goals = [(f"{name} {goal.number}", goal) for name, robot in robots for goal in robot.goals]
    stages = dict.fromkeys(stage for _, robot in robots for stage in robot.held_back_s)
    held: list[Column] = [(stage, partial(_held_back_s, stage), "{:.2f} s") for stage in stages]
    found = [
        _table("Hunts", [(str(hunt.number), hunt) for hunt in summary.hunts], HUNTS, most_rows),
        _table("Episodes", [(str(e.number), e) for e in summary.episodes], EPISODES, most_rows),
        _table("Robots", robots, ROBOTS, most_rows),
        _table("Goals", goals, GOALS, most_rows),
        _table("Held back by", robots, held, most_rows),
        _table("Commands", [(name, r.commands) for name, r in robots], COMMANDS, most_rows),
        _table("Ruling need", robots, needs, most_rows),
        _table("Joints", joints, JOINTS, most_rows),
        _table("Topics", summary.topics.items(), TOPICS, most_rows),
    ]
    return [table for table in found if table.rows]


def overrides(summary: Summary, most_rows: int) -> Table:
    rows = [(name, one) for name, robot in summary.robots.items() for one in robot.overrides]
    return _table("Overrides", sorted(rows, key=lambda row: row[1].start_s), OVERRIDES, most_rows)


def comparison(summaries: Sequence[Summary]) -> Table:
    rows = [(summary.bag, summary) for summary in summaries]
    return _table("Comparison", rows, COMPARISON, len(rows))


def _table(title: str, items: Iterable[tuple[str, Any]], columns: list[Column], most: int) -> Table:
    """Rows and columns with nothing in them are left out."""
    items = list(items)
    rows = [
        [name, *(_cell(item, figure, form) for _, figure, form in columns)]
        for name, item in items[:most]
    ]
    rows = [row for row in rows if any(row[1:])]
    heads = ["", *(head for head, _, _ in columns)]
    kept = [n for n in range(len(heads)) if any(row[n] for row in rows)]
    rows = [[row[n] for n in kept] for row in rows]
    return Table(title, [heads[n] for n in kept], rows, max(len(items) - most, 0))


def _cell(item: Any, figure: str | Callable[[Any], Any], form: str) -> str:
    if callable(figure):
        item = figure(item)
    for name in [] if callable(figure) else figure.split("."):
        item = item.get(name) if isinstance(item, dict) else getattr(item, name, None)
    return "" if item is None else form.format(item)


def _held_back_s(stage: str, robot: Robot) -> float | None:
    return robot.held_back_s.get(stage)


def _sparkline(shares: list[float]) -> str:
    return "".join(BARS[round(s * (len(BARS) - 1))] if 0 <= s <= 1 else " " for s in shares)


def _total(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return sum(known) if known else None


HUNTS: list[Column] = [
    ("outcome", "outcome", "{}"),
    ("prey caught", lambda h: f"{h.prey_captured} of {h.prey}" if h.prey > 1 else None, "{}"),
    ("start", "start_s", "{:.1f} s"),
    ("took", lambda hunt: f"{hunt.duration_s:.1f} s" + " or more" * hunt.joined_late, "{}"),
    ("contacts", "contacts", "{}"),
    ("closest gap", "min_gap_m", "{:.3f} m"),
    ("at", "min_gap_at_s", "{:.1f} s"),
    ("encircled after", "encircled_after_s", "{:.1f} s"),
    ("encirclement", lambda hunt: _sparkline(hunt.encirclement), "{}"),
]
EPISODES: list[Column] = [
    ("outcome", "outcome", "{}"),
    ("start", "start_s", "{:.1f} s"),
    ("took", "duration_s", "{:.1f} s"),
    ("distance", "distance_m", "{:.2f} m"),
]
ROBOTS: list[Column] = [
    ("path", "path_m", "{:.3f} m"),
    (
        "in the map",
        lambda r: r.map_path_m if not r.role and "odometry" in r.sources else None,
        "{:.3f} m",
    ),
    ("lost", lambda robot: robot.lost_share or None, "{:.1%}"),
    ("mean speed", "mean_speed_mps", "{:.3f} m/s"),
    ("top speed", "max_speed_mps", "{:.3f} m/s"),
    ("closest", "closest", "{0.distance_m:.3f} m to {0.to}"),
    ("lidar", "nearest_return.distance_m", "{:.3f} m"),
    ("charge used", "battery.charge_used", "{:.2%}"),
    ("energy", "battery.energy_wh", "{:.3f} Wh"),
    ("overrides", lambda robot: len(robot.overrides) if robot.needs_s else None, "{}"),
]
GOALS: list[Column] = [
    ("outcome", "outcome", "{}"),
    ("at", "at_m", "({0[0]:.2f}, {0[1]:.2f})"),
    ("start", "start_s", "{:.1f} s"),
    ("took", "duration_s", "{:.1f} s"),
    ("plans", "plans", "{}"),
    ("planned", "planned_m", "{:.2f} m"),
    ("driven", "driven_m", "{:.2f} m"),
    ("off plan", "off_plan_m", "{:.2f} m"),
    ("left", "left_m", "{:.2f} m"),
]
COMMANDS: list[Column] = [
    ("wanted", "wanted_mps", "{:.3f} m/s"),
    ("sent", "sent_mps", "{:.3f} m/s"),
    ("achieved", "achieved_mps", "{:.3f} m/s"),
    ("changed for", "changed_s", "{:.2f} s"),
    ("RMS error", "speed_error_mps", "{:.3f} m/s"),
    ("latency", "latency_s", "{:.3f} s"),
    ("at worst", "max_latency_s", "{:.3f} s"),
    ("response", "response_s", "{:.2f} s"),
]
JOINTS: list[Column] = [
    ("peak", "peak_nm", "{:.1f} N m"),
    ("RMS", "rms_nm", "{:.1f} N m"),
    ("limit", "limit_nm", "{:.0f} N m"),
    ("saturated", "saturated_share", "{:.1%}"),
    ("held back", "held_back_share", "{:.1%}"),
]
OVERRIDES: list[Column] = [
    ("at", "start_s", "{:.2f} s"),
    ("for", "duration_s", "{:.2f} s"),
    ("need", "need", "{}"),
    ("wanted", "wanted_mps", "{:.3f} m/s"),
    ("sent", "sent_mps", "{:.3f} m/s"),
    ("reason", "reason", "{}"),
]
TOPICS: list[Column] = [
    ("type", "type", "{}"),
    ("messages", "messages", "{:,}"),
    ("rate", "rate_hz", "{:,.1f} Hz"),
    ("longest gap", "longest_gap_s", "{:.3f} s"),
    ("at", "longest_gap_at_s", "{:.1f} s"),
    ("path", "path_m", "{:.3f} m"),
    ("undecodable", lambda topic: topic.undecodable or None, "{:,}"),
]
COMPARISON: list[Column] = [
    ("policy", "run.policy", "{}"),
    ("seed", "run.seed", "{}"),
    ("duration", "duration_s", "{:.1f} s"),
    ("messages", "messages", "{:,}"),
    ("captured", lambda s: f"{s.captured} of {len(s.hunts)}" if s.hunts else None, "{}"),
    ("mean capture", "mean_capture_s", "{:.1f} s"),
    ("falls", lambda s: f"{s.falls} of {len(s.episodes)}" if s.episodes else None, "{}"),
    ("contacts", "contacts", "{}"),
    ("closest gap", "min_gap_m", "{:.3f} m"),
    ("path", lambda s: _total(r.path_m for r in s.robots.values()), "{:.3f} m"),
    (
        "energy",
        lambda s: _total(r.battery and r.battery.energy_wh for r in s.robots.values()),
        "{:.3f} Wh",
    ),
    ("warnings", lambda s: sum(f.severity != "note" for f in s.findings), "{}"),
    ("", lambda s: "partial" if s.partial else None, "{}"),
]
