"""The life cycle of every driver: connect, identify, exchange, stop, and connect again.

One thread owns the port. Other threads only leave commands for it and look at what it found.
"""

import logging
import math
import os
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import closing, suppress
from typing import ClassVar, Generic, TypeVar

from packhunt_hardware import exits
from packhunt_hardware.errors import (
    HardwareError,
    NoReplyError,
    PortError,
    SettingError,
    check_positive,
)
from packhunt_hardware.port import Port

RETRY_S = 0.2
CLOSE_TIMEOUT_S = 2.0
STOPS = 2
"""A stop is repeated, since nothing follows it to make up for a damaged one."""

Command = TypeVar("Command")
Reading = TypeVar("Reading")
Self = TypeVar("Self", bound="Driver")  # type: ignore[type-arg]

_log = logging.getLogger("packhunt_hardware")


class Driver(ABC, Generic[Command, Reading]):
    own_timeout_s: ClassVar[float | None]
    """How long the device goes on by itself once its host is gone. None is for ever."""

    _HALT: ClassVar[bytes]
    """Stops the motors whatever came before, and does not upset a driver that is at work."""
    _HALT_BAUD: ClassVar[int | None]
    _PATIENCE_S: ClassVar[float]
    """How long replies may keep failing before that is a fault."""

    def __init__(
        self,
        port: str,
        baud: int,
        rate_hz: float,
        command_timeout_s: float,
        on_reading: Callable[[Reading], None] | None,
    ) -> None:
        check_positive(command_timeout_s=command_timeout_s)
        self.port, self.baud, self.rate_hz = os.fspath(port), baud, rate_hz
        self.command_timeout_s = command_timeout_s
        self.reading: Reading | None = None
        """The latest. It stays as it was while the device is out of reach: see `fault`."""
        self.identity = ""
        """What answered on the port, or "" while nothing has."""
        self.fault = f"{self.port}: the driver has not been started; call start()"
        """Why commands are being ignored, or "" when they are obeyed."""
        self._on_reading = on_reading
        self._wanted: tuple[float, Command | None] = (-math.inf, None)
        self._ready_since_s = math.inf
        self._changed = threading.Condition()
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._run, name=self.port, daemon=True)

    def start(self) -> None:
        """Begin connecting, in the background."""
        if self._thread.ident is not None or self._closing.is_set():
            raise SettingError(f"{self.port}: a driver starts only once; make a new one")
        self._set_fault("the device has not answered yet; give it a moment")
        exits.register(self.close)
        self._thread.start()

    def close(self) -> None:
        """Stop the motors and give up the port."""
        self._closing.set()
        if self._thread.is_alive() and self._thread is not threading.current_thread():
            self._thread.join(CLOSE_TIMEOUT_S)
            if self._thread.is_alive():  # Held up in `on_reading`, perhaps for good.
                self.halt(self.port)
        exits.unregister(self.close)

    def __enter__(self: Self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def wait_ready(self, timeout_s: float = 5.0) -> None:
        """Return once commands are obeyed, or raise `HardwareError` saying why they are not."""
        with self._changed:
            if not self._changed.wait_for(lambda: not self.fault, timeout_s):
                raise HardwareError(self.fault)

    @classmethod
    def halt(cls, port: str) -> bool:
        """Stop the motors from outside, even if a frozen driver holds the port.

        Nothing is acknowledged, so call it again and again. False if the port cannot be written.
        """
        try:
            with closing(Port(os.fspath(port), cls._HALT_BAUD, exclusive=False)) as opened:
                cls._halt(opened)
        except PortError:
            return False
        return True

    @classmethod
    def _halt(cls, port: Port) -> None:
        port.write(cls._HALT)

    @abstractmethod
    def _identify(self, port: Port) -> str:
        """Say what is on the port, moving nothing; or raise `HardwareError`."""

    @abstractmethod
    def _prepare(self, port: Port) -> None:
        """Make the identified device ready, at rest; or raise `HardwareError`."""

    @abstractmethod
    def _exchange(self, port: Port, command: Command | None) -> tuple[Reading, str]:
        """Send the command, None being stop. Return a reading, and what forbids motion or ""."""

    def _stop(self, port: Port) -> None:
        """Leave an identified device at rest, without waiting for a reply."""
        port.write(self._HALT)

    def _want(self, command: Command | None) -> None:
        self._wanted = (time.monotonic(), command)

    def _command(self) -> Command | None:
        given_s, command = self._wanted
        oldest_s = max(self._ready_since_s, time.monotonic() - self.command_timeout_s)
        return command if given_s >= oldest_s else None

    def _set_fault(self, problem: str) -> None:
        fault = problem and f"{self.port}: {problem}"
        if fault != self.fault:
            with self._changed:
                self._ready_since_s = math.inf if fault else time.monotonic()
                self.fault = fault
                self._changed.notify_all()

    def _run(self) -> None:
        try:
            while not self._closing.is_set():
                try:
                    with closing(Port(self.port, self.baud)) as port:
                        # The port stays open between tries: opening it restarts an Arduino.
                        while not self._closing.is_set():
                            self._serve(port)
                            self._closing.wait(RETRY_S)
                except PortError as error:
                    self.identity = ""
                    self._set_fault(str(error))
                self._closing.wait(RETRY_S)
            self._set_fault("the driver has been closed; make a new one")
        except BaseException as error:
            _log.exception("%s: the driver has ended", self.port)
            self._set_fault(f"the driver ended on {error!r}; mend that and make a new one")

    def _serve(self, port: Port) -> None:
        """One connection, from identity to stop."""
        identified = False
        try:
            self.identity = self._identify(port)
            identified = True
            self._prepare(port)
            self._keep_exchanging(port)
        except PortError:
            raise
        except HardwareError as error:
            self._set_fault(str(error))
        finally:
            if identified:
                with suppress(PortError):
                    for _ in range(STOPS):
                        self._stop(port)
            else:
                self.identity = ""

    def _keep_exchanging(self, port: Port) -> None:
        due_s, failing_since_s = time.monotonic(), math.inf
        while not self._closing.wait(max(due_s - time.monotonic(), 0.0)):
            due_s = max(due_s, time.monotonic() - 0.5 / self.rate_hz) + 1 / self.rate_hz
            try:
                reading, problem = self._exchange(port, self._command())
            except NoReplyError:
                failing_since_s = min(failing_since_s, time.monotonic())
                if time.monotonic() - failing_since_s >= self._PATIENCE_S:
                    raise
                continue
            failing_since_s = math.inf
            self.reading = reading
            self._set_fault(problem)
            if self._on_reading is not None:
                self._on_reading(reading)
