"""Each time that a robot stood still, and why."""

from bisect import bisect_right
from typing import TypeVar

import numpy as np

from packhunt.bags.analysis.figures import Cause, Override, Stop
from packhunt.bags.analysis.motion import Motion
from packhunt.bags.analysis.needs import Spell
from packhunt.bags.analysis.series import FRESH_S, INSTANT_S, runs

STILL_MPS, STILL_RADPS = 0.015, 0.1
MIN_STOP_S, MAX_PERIOD_S = 0.5, 0.1
# What stops a robot comes a little before it is still, so it is looked for just after.
SETTLED_S = 0.25

Span = TypeVar("Span", Override, Stop)


def stops(
    achieved: Motion, sent: Motion | None, overrides: list[Override], spells: list[Spell]
) -> list[Stop]:
    """A standstill whose cause changes is one stop for each cause."""
    time_s = achieved.speed_mps.time_s
    still = is_still(achieved.speed_mps.values, achieved.turn_radps.values)
    unheard = np.cumsum(np.diff(time_s, prepend=time_s[0]) > FRESH_S, dtype=np.int32)
    firsts, afters = runs(still, unheard)
    # Ten readings at 20 Hz are half a second, though the last is only 0.45 s after the first.
    spans_s = time_s[afters - 1] - time_s[firsts]
    periods_s = np.minimum(spans_s / np.maximum(afters - firsts - 1, 1), MAX_PERIOD_S)
    long = still[firsts] & (spans_s + periods_s >= MIN_STOP_S - INSTANT_S)
    found: list[Stop] = []
    for first, after in zip(firsts[long], afters[long], strict=True):
        start_s, end_s = time_s[[first, after - 1]].tolist()
        checks_s = np.arange(start_s + SETTLED_S, end_s, MIN_STOP_S)
        causes = _causes(checks_s, sent, overrides, spells)
        found.append(Stop(start_s, 0.0, *causes[0]))
        for check_s, cause, then in zip(checks_s.tolist(), causes, causes[1:], strict=False):
            # Once is only the moment between a command and the motion that it asks for.
            if cause == then != (found[-1].cause, found[-1].reason):
                found[-1].duration_s = check_s - SETTLED_S - found[-1].start_s
                found.append(Stop(check_s - SETTLED_S, 0.0, *cause))
        found[-1].duration_s = end_s - found[-1].start_s
    return found


def is_still(speed_mps: np.ndarray, turn_radps: np.ndarray, margin: float = 1.0) -> np.ndarray:
    return (abs(speed_mps) < margin * STILL_MPS) & (abs(turn_radps) < margin * STILL_RADPS)


def spell_at(spells: list[Spell], time_s: float) -> Spell | None:
    index = bisect_right(spells, time_s, key=lambda spell: spell.start_s) - 1
    return spells[index] if index >= 0 and time_s <= spells[index].end_s else None


def in_force(spans: list[Span], time_s: float) -> Span | None:
    index = bisect_right(spans, time_s, key=lambda span: span.start_s) - 1
    found = spans[index] if index >= 0 else None
    return found if found and time_s <= found.start_s + found.duration_s else None


def _causes(
    checks_s: np.ndarray, sent: Motion | None, overrides: list[Override], spells: list[Spell]
) -> list[tuple[Cause, str]]:
    speeds_mps, turns_radps = (s.at(checks_s) for s in sent) if sent else (checks_s, checks_s)
    told_to = is_still(speeds_mps, turns_radps, margin=2)
    causes: list[tuple[Cause, str]] = []
    for check_s, speed_mps, told in zip(checks_s.tolist(), speeds_mps, told_to, strict=True):
        if sent and not (told or np.isnan(speed_mps)):
            causes.append(("stalled", "it was told to move, and did not"))
        elif override := in_force(overrides, check_s):
            causes.append(("overridden", override.reason))
        elif not sent:
            causes.append(("unknown", "the bag holds no commands for it"))
        elif not told:
            causes.append(("no command", "no command was arriving"))
        else:
            spell = spell_at(spells, check_s)
            task = f" ({spell.words.partition(': ')[0]})" if spell else ""
            causes.append(("commanded", f"it was told to stand{task}"))
    return causes
