"""The page's buttons. A stop or a pause is repeated, since a robot may not be listening yet."""

import threading
from collections.abc import Callable, Sequence
from typing import Literal, get_args

from packhunt.view.board import Figure

Command = Literal["stop", "reset", "pause", "resume"]
COMMANDS: tuple[Command, ...] = get_args(Command)


class Controls:
    def __init__(self, send: Callable[[Command], None]) -> None:
        self.stop_sent = self.pause_sent = False
        """By anyone, and not taken back. Only the robots' reports say whether they obeyed."""
        self._send = send
        self._repeating: set[Command] = set()
        self._lock = threading.RLock()  # So that no repeat follows the command that ends it.

    def press(self, command: Command) -> None:
        with self._lock:
            self._send(command)
            self.hear(command)
            self._repeating |= {command} & {"stop", "pause"}

    def hear(self, command: Command) -> None:
        """Call for every command on the graph, whoever sent it."""
        with self._lock:
            if command in ("stop", "reset"):
                self.stop_sent = command == "stop"
            else:
                self.pause_sent = command == "pause"
            self._repeating -= {"reset": {"stop"}, "resume": {"pause"}}.get(command, set())

    def repeat(self, figures: Sequence[Figure]) -> None:
        """Robots latch a stop, so it is repeated only while one of them does not report it."""
        with self._lock:
            obeyed = all(f.live and f.live.emergency_stop for f in figures if f.obeys)
            for command in self._repeating - ({"stop"} if obeyed else set()):
                self._send(command)
