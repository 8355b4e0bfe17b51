"""The emergency stop, for one robot or all. It holds until it is reset, even through a restart."""

import os
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from packhunt.ros.nodes import topics
from packhunt.ros.nodes.base import BaseNode


class EmergencyStop:
    """A robot that needs no arming has it `lasting`: through a restart of the whole command."""

    def __init__(
        self, node: BaseNode, robot: str, on_change: Callable[[bool], None], lasting: bool = False
    ) -> None:
        self._on_change, self._log = on_change, node.get_logger()
        # A restarted node has the same parent, and finds the latches that it left.
        owner = f"domain{node.context.get_domain_id()}" if lasting else os.getppid()
        stem = f"packhunt-estop-{os.getuid()}-{owner}-{robot.replace('/', '.')}"
        self._files = {s: Path(tempfile.gettempdir(), f"{stem}.{s}") for s in ("own", "all")}
        self._latched = {scope for scope, path in self._files.items() if path.exists()}
        on_change(bool(self._latched))
        for lossless in (False, True):  # The first hears any publisher; the second misses nothing.
            node.listen(topics.ESTOP, partial(self._on_stop, "own"), 10, lossless)
            node.listen(topics.ESTOP_ALL, partial(self._on_stop, "all"), 10, lossless)
        node.listen(topics.RESET, lambda _: self._set(self._latched - {"own"}), 10, lossless=True)
        node.listen(topics.RESET_ALL, lambda _: self._set(set()), 10, lossless=True)

    def _on_stop(self, scope: str, message: Any) -> None:
        if message.data:  # Letting go of the button is no reset.
            self._set(self._latched | {scope})

    def _set(self, latched: set[str]) -> None:
        changed, self._latched = latched ^ self._latched, latched
        self._on_change(bool(latched))
        try:
            for scope in changed:
                path = self._files[scope]
                path.touch() if scope in latched else path.unlink(missing_ok=True)
        except OSError as error:
            self._log.error(f"a restart would forget the emergency stop's state: {error}")
