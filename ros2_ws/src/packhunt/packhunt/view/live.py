"""The live page's side of a run: what it is told, and what it may ask for."""

import math
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from packhunt.view.board import Board, Stage
from packhunt.view.controls import COMMANDS, Command, Controls
from packhunt.view.driving import Driving, Push, Take
from packhunt.view.server import PageServer
from packhunt.view.stopwatch import Stopwatch

# At the end, a page that has asked this recently is waited for, for as long again.
WATCHED_S = 5.0
# Then there is this long for the answer to leave, and for any other page to ask.
FAREWELL_S = 0.3


@dataclass(frozen=True)
class About:
    scenario: str
    backend: str
    stage: Stage


class Page:
    def __init__(
        self, about: About, board: Board, watch: Stopwatch, controls: Controls, driving: Driving
    ) -> None:
        self._board, self._watch, self._controls, self._driving = board, watch, controls, driving
        self._asked_s, self._ended, self._told_of_end = -math.inf, False, threading.Event()
        commands: dict[str, Callable[[bytes], None]] = {
            command: partial(self._press, command) for command in COMMANDS
        }
        if driving.prey:
            commands["take"] = lambda body: driving.take(Take.model_validate_json(body))
            commands["push"] = lambda body: driving.push(
                Push.model_validate_json(body), watch.steady_s()
            )
        self._server = PageServer({"about": lambda: about, "now": self._now}, commands)
        self.address = self._server.address

    def repeat(self) -> None:
        self._controls.repeat(self._board.figures(self._watch.now_s))
        self._driving.repeat(self._watch.steady_s())

    def close(self, run_has_ended: bool) -> None:
        self._ended = run_has_ended
        if run_has_ended and self._watch.steady_s() - self._asked_s < WATCHED_S:
            self._told_of_end.wait(WATCHED_S)
            time.sleep(FAREWELL_S)
        self._server.close()

    def _press(self, command: Command, _body: bytes) -> None:
        self._controls.press(command)

    def _now(self) -> dict[str, object]:
        self._asked_s = self._watch.steady_s()
        if ended := self._ended:
            self._told_of_end.set()
        return {
            "time_s": self._asked_s,
            "frame": self._board.frame(self._watch.now_s),
            "stop_sent": self._controls.stop_sent,
            "pause_sent": self._controls.pause_sent,
            "drivable": self._driving.prey,
            "driven": self._driving.driven,
            "ended": ended,
        }
