"""`packhunt bag BAG`, with or without `--json`, before typer and rich are imported.

Those take longer to import than most bags do to read. Anything else is left to the full command.
"""

import gc
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from time import monotonic

from packhunt.core.errors import InputError

PROGRESS_AFTER_S = 0.3


def summarised(words: list[str]) -> bool:
    """False if it is for the full command to do, or to say what is wrong."""
    paths = [word for word in words[1:] if word != "--json"]
    if words[:1] != ["bag"] or len(paths) != 1 or paths[0].startswith("-"):
        return False
    try:
        with uncollected(), reading() as on_progress:
            from packhunt.bags.analysis import analyse

            summary = analyse(Path(paths[0]), on_progress).summary
            if "--json" in words:
                import json

                said = json.dumps(summary.as_dict(), allow_nan=False)
            else:
                from packhunt.bags.text import summary_text

                said = for_stdout(summary_text(summary))
        print(said, flush=True)
    except (InputError, OSError):
        return False
    except KeyboardInterrupt:
        from packhunt.cli.output import INTERRUPTED

        sys.exit(INTERRUPTED)
    return True


@contextmanager
def uncollected() -> Iterator[None]:
    """Looking for cycles, here and at exit, takes a tenth of the time and frees little."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


@contextmanager
def reading() -> Iterator[Callable[[int], None]]:
    """Yields what to tell of the messages read. A terminal gets a bar if that takes a while."""
    due_s, bar = monotonic() + PROGRESS_AFTER_S, None

    def on_progress(messages: int) -> None:
        nonlocal bar
        if bar is None and monotonic() > due_s and sys.stderr and sys.stderr.isatty():
            from packhunt.cli.output import progress

            bar = stack.enter_context(progress())
            bar.add_task("reading", total=None)
        if bar is not None:
            bar.update(bar.task_ids[0], description=f"read {messages:,} messages")

    with ExitStack() as stack:
        yield on_progress


def for_stdout(words: str) -> str:
    """A pipe on Windows cannot take every letter."""
    return words.encode(sys.stdout.encoding, "replace").decode(sys.stdout.encoding)
