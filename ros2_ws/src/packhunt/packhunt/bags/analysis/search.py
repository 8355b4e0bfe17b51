"""What a pack that had to find its prey believed, and what each predator saw."""

import json
from typing import Any, NamedTuple

import numpy as np

from packhunt.bags.analysis.series import Series
from packhunt.bags.recording import Recording


class SearchTrace(NamedTuple):
    beliefs: list[tuple[float, Any]]
    """Each with its time, as `Shades` is in JSON."""
    seen_m: dict[str, tuple[Series, Series]]
    """By predator: x and y of the first thing that it had seen move, or NaN."""


def search_of(recording: Recording) -> SearchTrace | None:
    team, words = recording.only("team"), recording.words
    if not team or not len(rows := np.flatnonzero(team["belief"] >= 0)):
        return None
    times_s, texts = team.time_s[rows].round(3).tolist(), team["belief"][rows].tolist()
    found = SearchTrace(
        [(s, json.loads(words[n])) for s, n in zip(times_s, texts, strict=True)], {}
    )
    for name in np.unique(team["name"]).tolist():
        time_s, at_m = team.time_s[own := team["name"] == name], team["seen_m"][own]
        found.seen_m[words[name]] = Series(time_s, at_m.real), Series(time_s, at_m.imag)
    return found
