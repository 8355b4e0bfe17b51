"""Stops the motors when the program ends without having closed its drivers."""

import atexit
import os
import signal
import threading
from collections.abc import Callable

_closers: set[Callable[[], None]] = set()


def register(close: Callable[[], None]) -> None:
    _closers.add(close)
    if threading.current_thread() is threading.main_thread():
        # Left to their defaults these skip `atexit`. A dropped ssh session sends SIGHUP.
        for number in (signal.SIGTERM, signal.SIGHUP):
            if signal.getsignal(number) is signal.SIG_DFL:
                signal.signal(number, _close_and_die)


def unregister(close: Callable[[], None]) -> None:
    _closers.discard(close)


@atexit.register
def _close_all() -> None:
    for close in list(_closers):
        close()


def _close_and_die(number: int, _frame: object) -> None:
    _close_all()
    signal.signal(number, signal.SIG_DFL)
    os.kill(os.getpid(), number)


os.register_at_fork(after_in_child=_closers.clear)
