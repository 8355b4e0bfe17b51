"""A serial port on which nothing waits for long, and every failure is a `PortError`."""

import errno
import fcntl
import os
import select
import struct
import termios
import time
from collections.abc import Iterator
from contextlib import suppress

import serial

from packhunt_hardware.errors import PortError

WRITE_TIMEOUT_S = 0.2
ADAPTER_DELAY_S = 0.03
BUFFER_BYTES = 4096
"""All that Linux hands over from a terminal at once."""

# pyserial's own errors are OSErrors, but it lets those of termios through, which are not.
_FAILURES = (OSError, termios.error, ValueError)
_BUSY = "the port is in use; stop the other driver or program that has it open"
_ADVICE = {
    errno.ENOENT: "no such port; plug the device in, or find its name in /dev/serial/by-id",
    errno.EACCES: "no permission to open it; run `sudo usermod -aG dialout $USER` and log in again",
    errno.EAGAIN: _BUSY,
    errno.EBUSY: _BUSY,
}
_TCGETS2 = 0x802C542A  # Linux's, on x86 and ARM. Unlike tcgetattr, it gives any rate as a number.


def baud_of(descriptor: int) -> int:
    """The rate that a terminal is set to."""
    return struct.unpack("40xI", fcntl.ioctl(descriptor, _TCGETS2, bytes(44)))[0]


class Port:
    def __init__(self, path: str, baud: int | None, exclusive: bool = True) -> None:
        """With no `baud`, the port keeps the rate that it was last given."""
        try:
            self._serial = serial.Serial(
                path,
                baud or _present_baud(path),
                timeout=0,
                write_timeout=WRITE_TIMEOUT_S,
                exclusive=exclusive or None,
            )
        except _FAILURES as error:
            advice = _ADVICE.get(getattr(error, "errno", 0))
            raise PortError(
                advice or f"not a usable serial port ({error}); check the name"
            ) from None
        # FTDI adapters otherwise hold each reply back for 16 ms. Other ports have no such setting.
        with suppress(ValueError, NotImplementedError):
            self._serial.set_low_latency_mode(True)

    def close(self) -> None:
        with suppress(*_FAILURES):
            self._serial.close()

    def claim(self) -> bool:
        """Take the lock that drivers hold, unless one of them has it."""
        try:
            fcntl.flock(self._serial.fileno(), fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError:
            return False
        return True

    def write(self, data: bytes) -> None:
        try:
            self._serial.write(data)
        except _FAILURES as error:
            raise _lost() from error

    def write_at(self, baud: int, data: bytes) -> None:
        """Write at another rate, and return to the port's own once the bytes have left."""
        own_baud = self._serial.baudrate
        try:
            self._serial.baudrate = baud
            self._serial.write(data)
            time.sleep(10 * len(data) / baud + ADAPTER_DELAY_S)
            self._serial.baudrate = own_baud
        except _FAILURES as error:
            raise _lost() from error

    def read(self, timeout_s: float = 0.0) -> bytes:
        """Whatever has arrived, waiting at most this long for the first of it."""
        try:
            ready, _, _ = select.select([self._serial], [], [], timeout_s)
            return self._serial.read(BUFFER_BYTES) if ready else b""
        except _FAILURES as error:
            raise _lost() from error

    def listen(self, timeout_s: float) -> Iterator[bytes]:
        """What arrives, piece by piece, until the time is up."""
        deadline_s = time.monotonic() + timeout_s
        while (left_s := deadline_s - time.monotonic()) > 0:
            yield self.read(left_s)
        yield self.read()  # It may be this process that was late.

    def ask(self, request: bytes, timeout_s: float) -> Iterator[bytes]:
        """Drop late replies to earlier requests, send this one, and listen."""
        self.read()
        self.write(request)
        return self.listen(timeout_s)


def _present_baud(path: str) -> int:
    descriptor = os.open(path, os.O_RDWR | os.O_NOCTTY | os.O_NONBLOCK)
    try:
        return baud_of(descriptor)
    finally:
        os.close(descriptor)


def _lost() -> PortError:
    return PortError("the port has stopped working; check the cable")
