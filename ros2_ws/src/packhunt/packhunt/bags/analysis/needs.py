"""Which need ruled a robot when, and each time that one overrode its pilot."""

from collections import defaultdict
from itertools import groupby
from typing import NamedTuple

import numpy as np

from packhunt.bags.analysis.figures import Override
from packhunt.bags.analysis.motion import Motion
from packhunt.bags.analysis.series import mean, runs, stretches
from packhunt.bags.recording import Recording, Topic

# The higher levels only choose among tasks.
OVERRIDING = ("safety", "basic", "capability")
SILENT = "silent"
# Supervisors report every 50 ms.
REPORT_S, SILENCE_S = 0.05, 0.25
# `needs` comes at every change, and twice a second besides.
NEEDS_SILENCE_S = 1.0


class Spell(NamedTuple):
    """A stretch in which a supervisor's report did not change."""

    start_s: float
    end_s: float
    need: str
    words: str
    """Its task, and after a colon the need's reason."""
    override: str = ""
    """Why the pilot did not get its way, if it did not."""
    halted: bool = False


def spells_of(name: str, own: Topic | None, recording: Recording) -> list[Spell]:
    """From /team, which tells of every tick, or else from the robot's own `needs`."""
    words, silence_s = recording.words, SILENCE_S
    word = words.index(name) if name in words else -1
    topics = recording.of_kind("team") + recording.of_kind("team_prey")
    if team := next((topic for topic in topics if word in topic["name"]), None):
        rows = np.flatnonzero(team["name"] == word)
    elif own:
        team, rows, silence_s = own, np.arange(len(own.time_s)), NEEDS_SILENCE_S
    else:
        return []
    time_s, end_s = team.time_s[rows], recording.duration_s
    columns = [team[column][rows] for column in ("ruling", "reason", "halted", "slowed")]
    next_s = np.append(
        time_s[1:],
        end_s if team is own else max(team.time_s[-1], min(time_s[-1] + REPORT_S, end_s)),
    )
    silent = next_s - time_s > silence_s
    spells = []
    for first, after in zip(*runs(*columns, np.cumsum(silent) - silent), strict=True):
        ruling, reason, halted, slowed = (column[first] for column in columns)
        need, said, override = words[ruling], words[reason], ""
        if halted or (need in OVERRIDING and (need == "safety" or team is not own)):
            override = said.partition(": ")[2] or said
        elif slowed:  # A need that is met gives no reason.
            override = "slowed by the safety filter"
        until_s = float(next_s[after - 1])
        last_s = float(time_s[after - 1]) + REPORT_S if silent[after - 1] else until_s
        spells.append(Spell(float(time_s[first]), last_s, need, said, override, bool(halted)))
        if last_s < until_s:
            spells.append(Spell(last_s, until_s, SILENT, "no report from its supervisor"))
    return spells


def seconds_under(spells: list[Spell]) -> dict[str, float]:
    totals_s: dict[str, float] = defaultdict(float)
    for spell in spells:
        totals_s[spell.need] += spell.end_s - spell.start_s
    return dict(totals_s)


def watchdog_stops(sent: Topic, until_s: float) -> list[Override]:
    """Its zeros from `until_s` on are only its farewell."""
    if "watchdog" not in sent.columns:
        return []
    reason = "its supervisor fell silent, and the watchdog sent zero"
    return [
        Override(start_s, end_s - start_s + REPORT_S, "watchdog", reason)
        for start_s, end_s in stretches(sent.time_s, sent["watchdog"])
        if start_s < until_s
    ]


def overrides(spells: list[Spell], wanted: Motion | None, sent: Motion | None) -> list[Override]:
    found = []
    for reason, alike in groupby(spells, key=lambda spell: spell.override):
        if reason:
            first, *rest = alike
            duration_s = [first, *rest][-1].end_s - first.start_s
            need = first.need if first.need in OVERRIDING else "safety"
            # A halt is reported as it is made, but the filter's verdict only at the next tick.
            from_s = first.start_s - REPORT_S * (not first.halted)
            window_s = from_s, from_s + duration_s - REPORT_S / 2
            speeds_mps = (
                m and mean(abs(m.speed_mps.between(*window_s).values)) for m in (wanted, sent)
            )
            found.append(Override(first.start_s, duration_s, need, reason, *speeds_mps))
    return found
