"""Runs a plan's processes, and leaves none behind."""

import os
import signal
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from multiprocessing.process import BaseProcess

from packhunt.core.errors import COULD_NOT_START, RunError
from packhunt.ros.graph.forking import STOP_SIGNALS, fork_node
from packhunt.ros.graph.run import NodeProcess, Run

STDERR = 2
GRACE_S = 10.0
# A robot's node that ends is started again, this many times.
RESTARTS = 5
RESTART_DELAY_S = 1.0
LOSSES = "PACKHUNT_LOSSES_FD"
"""In a node's environment: the pipe for `report_loss`."""


class _Child:
    def __init__(self, node: NodeProcess, run: Run, environment: Mapping[str, str]) -> None:
        self.node, self._run, self._environment = node, run, environment
        self._given_up = False
        self._restarts = 0
        self._restart_s: float | None = None
        self.printed: int | None = None
        """A pipe, from a node whose lines are passed on."""
        self.process = self._start()

    def has_finished(self, warn: Callable[[str], None]) -> bool:
        """A robot's node is started again, and a watcher done without. Any other ends the run."""
        if self._given_up or (status := self.process.exitcode) is None:
            return False
        ended = f"{self.node.name} ended with status {status}"
        if self.node.watches and status != COULD_NOT_START:
            warn(f"{ended}; the run goes on without it")
            self._given_up = True
            return False
        if not self.node.robots or self._restarts == RESTARTS:
            # These two are a hang and a crash in teardown, its work done. Any other crash is -11.
            if status not in (0, -signal.SIGALRM, signal.SIGSEGV) or self.node.robots:
                raise RunError(f"{ended}; every robot was stopped")
            return True
        if self._restart_s is None:
            warn(f"{ended}; restarting it")
            self._restart_s = time.monotonic() + RESTART_DELAY_S
        elif time.monotonic() >= self._restart_s:
            self.process, self._restart_s = self._start(), None
            self._restarts += 1
        return False

    def _start(self) -> BaseProcess:
        node, stdout = self.node, STDERR
        # A live table on the terminal would erase whatever a watcher wrote there itself.
        if node.judges or node.watches:
            self.printed, stdout = os.pipe()
        stderr = stdout if node.watches else STDERR
        process = fork_node(node, self._run, self._environment, stdout, stderr)
        if self.printed is not None:
            os.close(stdout)
        return process


def run_graph(
    run: Run,
    nodes: list[NodeProcess],
    environment: Mapping[str, str],
    on_event: Callable[[str], None],
    warn: Callable[[str], None],
) -> None:
    """Pass on the judging node's JSON lines until the run ends or a signal comes.

    Raises RunError if a node ended the run, or if one reported a loss.
    """
    children: list[_Child] = []
    readers: list[threading.Thread] = []
    with _stop_requests() as stopping, _losses() as pipe:
        environment = {**environment, LOSSES: str(pipe)}
        try:
            for node in nodes:
                children.append(_Child(node, run, environment))
            for printed in (child.printed for child in children if child.printed is not None):
                readers.append(threading.Thread(target=_relay, args=(printed, on_event, warn)))
                readers[-1].start()
            while not (stopping or any(child.has_finished(warn) for child in children)):
                time.sleep(0.05)
        finally:
            _end([child.process for child in children])
            for reader in readers:
                reader.join()


def report_loss(message: str) -> None:
    """For a node that could not write its work. The run goes on, and fails with this at its end."""
    with suppress(KeyError, OSError):  # It may have no runner.
        os.write(int(os.environ[LOSSES]), f"{message}\n".encode(errors="replace"))


def ask(kind: str, run: Run, environment: Mapping[str, str]) -> str:
    """Run one node to its end, and return the JSON line that it prints."""
    lines: list[str] = []
    run_graph(run, [NodeProcess(kind, judges=True)], environment, lines.append, lambda _: None)
    if not lines:
        raise RunError("interrupted")
    return lines[-1]


def _relay(printed: int, on_event: Callable[[str], None], warn: Callable[[str], None]) -> None:
    with os.fdopen(printed, errors="replace") as lines:
        for line in lines:
            is_event = line.startswith("{") and line.endswith("}\n")  # DDS logs to stdout too.
            (on_event if is_event else warn)(line.rstrip())


@contextmanager
def _losses() -> Iterator[int]:
    heard, told = os.pipe2(os.O_NONBLOCK | os.O_CLOEXEC)
    with os.fdopen(heard, "rb", buffering=0) as losses, os.fdopen(told, "wb"):
        yield told
        if first := losses.read():
            raise RunError(first.decode(errors="replace").splitlines()[0])


@contextmanager
def _stop_requests() -> Iterator[list[int]]:
    stopping: list[int] = []  # Not an Event: a handler must take no lock.
    previous = {
        n: signal.signal(n, lambda number, _: stopping.append(number)) for n in STOP_SIGNALS
    }
    try:
        yield stopping
    finally:
        for number, handler in previous.items():
            # After one Ctrl-C, a second must not cut the report short.
            signal.signal(number, signal.SIG_IGN if stopping else handler)


def _end(processes: list[BaseProcess]) -> None:
    for process in processes:
        if process.is_alive() and process.pid:
            process.terminate()
            os.kill(process.pid, signal.SIGCONT)  # A frozen supervisor must still send its zero.
    deadline_s = time.monotonic() + GRACE_S
    for process in processes:
        process.join(max(0.0, deadline_s - time.monotonic()))
        process.kill()
        process.join()
