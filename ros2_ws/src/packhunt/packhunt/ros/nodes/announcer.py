"""How the node that judges a run tells the user, or `packhunt run`, how it is going."""

import time
from collections.abc import Callable
from typing import Any

from packhunt.core.errors import RunError
from packhunt.core.messages import Report, encode
from packhunt.hunt.results import HuntResult
from packhunt.legs.results import EpisodeResult
from packhunt.ros.graph.events import Event
from packhunt.ros.graph.run import Run
from packhunt.ros.nodes import topics
from packhunt.ros.nodes.base import BaseNode

STATUS_PERIOD_S = 0.2
PATIENCE_S = 120.0
REAL_ADVICE = "; start `packhunt robot` on each robot, then try `packhunt doctor`"


class Announcer:
    """`status` gives a few words, and whether the run is held up by a node that is not ready."""

    def __init__(
        self,
        node: BaseNode,
        run: Run,
        summarise: Callable[[list[Any], float, float], object],
        status: Callable[[], tuple[str, bool]],
        reports: Callable[[], list[Report]],
    ) -> None:
        self.may_start = not run.record
        """False until the recorder, if one was asked for, is listening."""
        self._node, self._run = node, run
        self._summarise, self._status, self._reports = summarise, status, reports
        self._results: list[HuntResult | EpisodeResult] = []
        self._began_s: tuple[float, float] | None = None
        self._moving_s = time.monotonic()
        self._paused, self._said = False, ""
        node.listen(topics.RECORDING, lambda _: setattr(self, "may_start", True))
        node.listen(topics.PAUSE, lambda m: setattr(self, "_paused", m.data), 10, lossless=True)
        node.every(STATUS_PERIOD_S, self._watch)

    def started(self) -> None:
        self._began_s = self._began_s or (self._node.now_s, time.monotonic())

    def finished(self, result: HuntResult | EpisodeResult) -> None:
        self._results.append(result)
        self._node.done = len(self._results) == self._run.hunts
        self._moving_s = time.monotonic()
        event = Event(str(result), *self._elapsed_s(), result)
        print(encode(event) if self._run.events else result, flush=True)

    def close(self) -> None:
        if self._results and not self._run.events:
            print(self._summarise(self._results, *self._elapsed_s()), flush=True)

    def _watch(self) -> None:
        status, held_up = self._status() if self.may_start else ("waiting for the recorder", True)
        if not held_up or self._paused:
            self._moving_s = time.monotonic()
        elif time.monotonic() - self._moving_s > PATIENCE_S:
            raise RunError(f"gave up {status}" + (REAL_ADVICE if self._run.real else ""))
        if self._run.events:
            print(encode(Event(status, *self._elapsed_s(), reports=self._reports())), flush=True)
        elif self._run.real and status.startswith("waiting") and status != self._said:
            self._said = status
            print(status, flush=True)

    def _elapsed_s(self) -> tuple[float, float]:
        sim_s, wall_s = self._began_s or (self._node.now_s, time.monotonic())
        return self._node.now_s - sim_s, time.monotonic() - wall_s
