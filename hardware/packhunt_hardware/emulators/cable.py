"""The device's end of a pseudo-terminal, behind a link whose name outlives an unplug."""

import fcntl
import os
import select
import tty
from contextlib import suppress
from pathlib import Path

from packhunt_hardware.errors import HardwareError
from packhunt_hardware.port import BUFFER_BYTES, baud_of


class Cable:
    def __init__(self, link: Path) -> None:
        self._link = link
        # Locked for as long as the link is in use. Found unlocked, it shows that a link is stale.
        self._claim_path = link.parent / f".{link.name}.emulator"
        self._claim = self._claim_link()
        self._master: int | None = None
        self._events = select.epoll()

    @property
    def baud(self) -> int | None:
        """The rate that the host has set."""
        return None if self._master is None else baud_of(self._master)

    def plug(self) -> None:
        if self._master is not None:
            return
        self._master, slave = os.openpty()
        name = os.ttyname(slave)
        tty.setraw(slave)
        os.close(slave)
        os.set_blocking(self._master, False)
        # By edge, since a terminal that nobody has open is always ready.
        self._events.register(self._master, select.EPOLLIN | select.EPOLLET)
        self._link.symlink_to(name)

    def unplug(self) -> None:
        if self._master is not None:
            # The link goes first: the terminal's number may pass to another program at once.
            self._link.unlink(missing_ok=True)
            self._events.unregister(self._master)
            os.close(self._master)
            self._master = None

    def close(self) -> None:
        self.unplug()
        self._events.close()
        self._claim_path.unlink(missing_ok=True)
        os.close(self._claim)

    def wait(self, timeout_s: float) -> None:
        """Sleep until the host writes or closes, or the time is up."""
        self._events.poll(timeout_s)

    def read(self) -> bytes | None:
        """What the host has written, or None if no host has the port open."""
        if self._master is None:
            return None
        try:
            return os.read(self._master, BUFFER_BYTES)
        except BlockingIOError:
            return b""
        except OSError:
            return None

    def write(self, data: bytes) -> None:
        """What the host has no room for is lost, as on a real line."""
        if self._master is not None:
            with suppress(OSError):
                os.write(self._master, data)

    def _claim_link(self) -> int:
        link, taken = self._link, os.path.lexists(self._link)
        try:
            ours = link.is_symlink() and link.readlink().parent == Path("/dev/pts")
            if taken and not (ours and self._claim_path.exists()):
                raise HardwareError(f"{link} exists, and is not an emulator's; use another name")
            claim = os.open(self._claim_path, os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW, 0o600)
        except OSError as error:
            raise HardwareError(f"cannot make {link}: {error.strerror}; use another name") from None
        try:
            fcntl.flock(claim, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError:
            os.close(claim)
            raise HardwareError(f"another emulator has {link}; use another name") from None
        link.unlink(missing_ok=True)
        return claim
