"""Spins the nodes of one process until they are done or told to stop."""

import ctypes
import gc
import os
import signal
import sys
import time
from collections.abc import Callable

import rclpy
from rcl_interfaces.msg import Log, ParameterEvent
from rclpy.signals import SignalHandlerOptions
from rclpy.type_support import check_for_type_support
from setproctitle import setproctitle

from packhunt.core.errors import COULD_NOT_START, InputError, RunError
from packhunt.ros.graph.run import NodeProcess, Run
from packhunt.ros.nodes import topics
from packhunt.ros.nodes.base import BaseNode

try:  # A third of the default executor's cost, but absent from Humble.
    from rclpy.experimental import EventsExecutor as Executor
except ImportError:
    from rclpy.executors import SingleThreadedExecutor as Executor

# Once, before the fork: each node would otherwise spend a tenth of a second on these.
for _kind in (*topics.TYPES.values(), Log, ParameterEvent):
    check_for_type_support(_kind)

POLL_S = 0.05
TEARDOWN_S = 5


def host(
    process: NodeProcess,
    create: Callable[[Run, str], BaseNode],
    run: Run,
    stopping: Callable[[], bool],
) -> int:
    if not (
        run.speed or run.real
    ):  # Flat out, it is quicker not to wake a reader for each message.
        os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))
    try:
        more = ["--ros-args", "--params-file", run.params_file] if run.params_file else []
        rclpy.init(args=[process.kind, *more], signal_handler_options=SignalHandlerOptions.NO)
    except RuntimeError as error:  # Its log folder, mostly.
        print(f"error: ROS could not start: {error}; see ROS_LOG_DIR", file=sys.stderr)
        return COULD_NOT_START
    # For `ps`, where a fork would show as the runner. Not sooner: ROS names its log file by it.
    words = "packhunt.nodes", process.kind, *process.robots, f"--parent {os.getppid()}"
    setproctitle(" ".join(filter(None, words)))
    BaseNode.pack = run.namespace
    nodes: list[BaseNode] = []
    executor = Executor()
    try:
        for robot in process.robots or [""]:
            nodes.append(create(run, robot))
            executor.add_node(nodes[-1])
        gc.freeze()  # Or a full collection walks every import in the middle of a tick.
        # Always with a timeout: without one, rclpy 9.1's EventsExecutor spins and never fires.
        while not (stopping() or nodes[0].done):
            executor.spin_once(POLL_S)
        end_s = time.monotonic() + nodes[0].linger_s
        while time.monotonic() < end_s:
            executor.spin_once(POLL_S)
    except (InputError, RunError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 1 if nodes else COULD_NOT_START
    finally:
        for node in nodes:
            node.close()
        # All that matters is done. rclpy's teardown has been seen to hang, and to crash in one
        # of DDS's threads, where no Python handler can run. The runner forgives both.
        signal.alarm(TEARDOWN_S)
        libc = ctypes.CDLL(None)
        libc.signal(signal.SIGSEGV, libc._exit)
        executor.shutdown()
        for node in nodes:
            node.destroy_node()
        rclpy.shutdown()
    return 0
