"""Starts a node by forking, so that a graph imports and compiles once and not in every process.

This process never starts ROS itself, and a node uses nothing that one of its threads could hold.
"""

import gc
import multiprocessing
import os
import pkgutil
import signal
import sys
from collections.abc import Mapping
from multiprocessing.process import BaseProcess

from setproctitle import getproctitle

from packhunt.ros.graph.kinds import node_class
from packhunt.ros.graph.run import NodeProcess, Run

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


def fork_node(
    node: NodeProcess, run: Run, environment: Mapping[str, str], stdout: int = 2, stderr: int = 2
) -> BaseProcess:
    host, create = (
        pkgutil.resolve_name("packhunt.ros.nodes.host:host"),
        node_class(node.kind, alone=run.supervision is not None),
    )
    run, parent = run.model_copy(update={"motors": node.motors or run.motors}), os.getpid()
    environment = dict(environment)

    def become_node() -> None:
        os.setsid()  # Ctrl-C comes to the runner alone, however often.
        for target, source in ((1, stdout), (2, stderr)):
            os.dup2(source, target)
        sys.stdout, sys.stderr = (os.fdopen(fd, "w", buffering=1, closefd=False) for fd in (1, 2))
        getproctitle()  # It finds where the title lies by the environment, which is about to go.
        os.environ.clear()
        os.environ.update(environment)
        signals: list[int] = []  # For good: a second must not end it before it has sent zero.
        for number in STOP_SIGNALS:
            signal.signal(number, lambda received, _: signals.append(received))
        signal.pthread_sigmask(signal.SIG_UNBLOCK, STOP_SIGNALS)
        sys.exit(host(node, create, run, lambda: bool(signals) or os.getppid() != parent))

    gc.freeze()  # Or a collection in a child would copy every page that they share.
    process = multiprocessing.get_context("fork").Process(target=become_node)
    # Held back until the node has its own handlers: ours would swallow them.
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, STOP_SIGNALS)
    try:
        process.start()
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)
    return process
