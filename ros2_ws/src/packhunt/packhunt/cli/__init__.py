"""The `packhunt` command. `commands.py` lists what it can do."""

import os
import sys
from typing import Any


def main() -> None:
    # Our matrices are small, and a thread pool in each of a dozen nodes would fight for the cores.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    from packhunt.cli.quick_bag import summarised

    if not summarised(sys.argv[1:]):
        from packhunt.cli.commands import dispatch

        dispatch()


def __getattr__(name: str) -> Any:
    """`app` is built only when it is asked for."""
    if name != "app":
        raise AttributeError(name)
    from packhunt.cli.commands import app

    return app
