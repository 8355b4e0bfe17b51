"""A scenario's `kill`, `freeze` and `dead` faults, as a node does them to itself."""

import signal

from packhunt.sim.faults import Faults


def is_down(faults: Faults, node: str, now_s: float) -> bool:
    """Whether the node must act frozen. A kill is real, and takes the whole process."""
    if faults.active("kill", now_s, node):
        signal.raise_signal(signal.SIGKILL)
    return "dead" in faults.kinds or faults.active("freeze", now_s, node) is not None
