"""Chooses among several sources of commands: the highest that has spoken lately."""

import math
from collections.abc import Sequence

from packhunt.scenario.supervision import Source


class Mux:
    def __init__(self, sources: Sequence[Source]) -> None:
        self.chosen = sources[0]
        self._until_s = dict.fromkeys(sources, -math.inf)

    def offer(self, source: Source, now_s: float) -> bool:
        """Whether a command that has just come from it is the one to follow."""
        self._until_s[source] = now_s + source.timeout_s
        if any(
            s.priority > source.priority and now_s < end_s for s, end_s in self._until_s.items()
        ):
            return False
        self.chosen = source
        return True
