"""What all emulators share: a thread that runs the device and carries its bytes."""

import math
import secrets
import tempfile
import threading
import time
from abc import ABC, abstractmethod
from pathlib import Path
from typing import ClassVar, TypeVar

from packhunt_hardware.emulators.bodies import Clock, IdealWheels, Wheels
from packhunt_hardware.emulators.cable import Cable
from packhunt_hardware.emulators.faults import Faults
from packhunt_hardware.errors import SettingError
from packhunt_hardware.geometry import Pair
from packhunt_hardware.port import BUFFER_BYTES

Self = TypeVar("Self", bound="Emulator")


class Emulator(ABC):
    baud: int
    """The device hears and is heard at this rate alone."""

    _TICK_S: ClassVar[float]
    """The period of the device's own loop."""

    def __init__(self, link: Path | None = None, *, clock: Clock = time.monotonic) -> None:
        link = link or Path(tempfile.gettempdir(), f"packhunt-{secrets.token_hex(4)}")
        self.port = str(Path(link).absolute())
        """A link to the terminal. Like a real port it is absent while unplugged."""
        self.faults = Faults()
        self._clock = clock
        self._tick_due_s = clock()
        self._opened_s: float | None = None
        self._held, self._burst_due_s = b"", -math.inf
        self._cable: Cable | None = None
        self._lock = threading.RLock()
        self._closing = threading.Event()
        self._thread: threading.Thread | None = None

    def start(self) -> None:
        if self._thread is not None:
            raise SettingError(f"{self.port}: an emulator starts only once; make a new one")
        self._cable = Cable(Path(self.port))
        self._cable.plug()
        self._thread = threading.Thread(target=self._run, args=[self._cable], daemon=True)
        self._thread.start()

    def close(self) -> None:
        """Switch the device off."""
        self._closing.set()
        if self._thread is not None:
            self._thread.join()

    def __enter__(self: Self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def unplug(self) -> None:
        """Pull the data cable. The device keeps its power, and goes on as it would alone."""
        with self._lock:
            if self._cable is not None:
                self._cable.unplug()
                self._opened_s = None

    def plug(self) -> None:
        with self._lock:
            if self._cable is not None:
                self._cable.plug()

    def restart(self) -> None:
        """Cut the device's power for an instant, leaving the port as it is."""
        with self._lock:
            self._power_on()
            if self._opened_s is not None:
                self._opened_s = self._clock()

    def step(self, data: bytes = b"") -> bytes:
        """Run the device up to now, hand it bytes, and return what it says. This needs no port."""
        with self._lock:
            now_s, said = self._clock(), b""
            if now_s >= self._tick_due_s:
                self._tick_due_s = max(self._tick_due_s, now_s - self._TICK_S / 2) + self._TICK_S
                said = self._tick(now_s)
            return said + self._receive(data, now_s) if data else said

    @abstractmethod
    def describe(self) -> str:
        """What the motors are doing, in one line."""

    @abstractmethod
    def _power_on(self) -> None:
        """Take the state that the device starts in, with its motors at rest."""

    @abstractmethod
    def _tick(self, now_s: float) -> bytes:
        """One turn of the device's own loop. Returns what it says unasked."""

    @abstractmethod
    def _receive(self, data: bytes, now_s: float) -> bytes:
        """Take the host's bytes, and return the replies."""

    def _on_open(self) -> None:  # noqa: B027
        """A host has opened the port, which nobody had open."""

    def _run(self, cable: Cable) -> None:
        try:
            while not self._closing.is_set():
                cable.wait(min(max(self._tick_due_s - self._clock(), 0.0), self._TICK_S))
                with self._lock:
                    self._carry(cable)
        finally:
            with self._lock:
                self._cable = None
                cable.close()
                self._power_on()

    def _carry(self, cable: Cable) -> None:
        faults, now_s, heard = self.faults, self._clock(), cable.read()
        if heard is None:
            self._opened_s, self._held = None, b""
            self.step()
            return
        if self._opened_s is None:
            self._opened_s = now_s
            self._on_open()
        in_tune = cable.baud == self.baud
        if faults.deaf or not in_tune or now_s - self._opened_s < faults.boot_s:
            heard = b""
        said = self.step(faults.damage(heard) if faults.both_ways else heard)
        if in_tune and not faults.silent:
            self._held = (self._held + faults.damage(said))[-BUFFER_BYTES:]
        if self._held and now_s >= self._burst_due_s:
            if faults.bunch_s:
                self._burst_due_s = now_s + faults.bunch_s
                cut = faults.rng.randint(1, len(self._held))
                cable.write(self._held[:cut])
                time.sleep(0.001)  # Lets the host read the first part by itself.
                self._held = self._held[cut:]
            cable.write(self._held)
            self._held = b""


class WheeledEmulator(Emulator):
    def __init__(
        self, body: Wheels | None = None, link: Path | None = None, *, clock: Clock = time.monotonic
    ) -> None:
        super().__init__(link, clock=clock)
        self.body = IdealWheels(clock) if body is None else body
        self.speeds_radps: Pair = (0.0, 0.0)
        """What the device is telling its wheels."""
        self._power_on()

    def describe(self) -> str:
        return "left {:+6.2f} rad/s   right {:+6.2f} rad/s".format(*self.speeds_radps)

    def _turn_wheels(self, left_radps: float, right_radps: float) -> None:
        self.speeds_radps = (left_radps, right_radps)
        self.body.drive(left_radps, right_radps)
