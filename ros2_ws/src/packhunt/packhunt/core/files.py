"""Writing a user's files: checked before the work begins, and then whole or not at all."""

import errno
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryFile

from packhunt.core.errors import InputError, RunError

NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


class WriteError(RunError):
    def __init__(self, target: Path | str, cause: OSError) -> None:
        fix = "free some space, or " if cause.errno in NO_ROOM else ""
        super().__init__(f"cannot write {target}: {cause.strerror or cause}; {fix}write elsewhere")


def check_folder(folder: Path) -> None:
    """Raises InputError unless a file can be written there, once it is made. Leaves nothing."""
    try:
        home = next(path for path in (folder, *folder.parents) if os.path.lexists(path))
        with TemporaryFile(dir=home, buffering=0) as probe:
            probe.write(b"\0")  # A full disk still takes an empty file.
    except OSError as error:
        raise InputError(str(WriteError(f"in {folder}", error))) from None


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a draft that becomes `path` once written. Raises WriteError, with `path` as it was."""
    draft = path.with_name(f".{os.getpid()}.{path.name}")  # Libraries go by the suffix.
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        yield draft
        with draft.open("r+b") as written:
            os.fsync(written.fileno())
        draft.replace(path)
    except OSError as error:
        raise WriteError(path, error) from None
    finally:
        with suppress(OSError):
            draft.unlink()


def write_text(path: Path, text: str) -> None:
    with replacing(path) as draft:
        draft.write_bytes(text.encode(errors="replace"))
