"""Saved learners: safetensors, with a JSON header and one array of codes per memory."""

import json
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from falcon_pkg.art import Floats

FORMAT_VERSION = 1


class Format(NamedTuple):
    key: str
    header: dict[str, type]
    words: str


TEAM = Format(
    "falcon_team",
    {"strategy": str, "state_size": int, "settings": dict, "provenance": dict},
    "pursuit team; make one with `packhunt train pursuit`",
)
TASK = Format("falcon_task", {"settings": dict, "scales": dict}, "file of `TaskLearner.save`")


def write(
    path: Path, header: dict[str, Any], memories: Sequence[NDArray[Any]], form: Format = TEAM
) -> None:
    """Write the whole file or nothing: a kill leaves what was there before."""
    data = save(
        {f"memory{index}": weights for index, weights in enumerate(memories)},
        {form.key: json.dumps({"version": FORMAT_VERSION, **header})},
    )
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        with draft.open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def holds(path: Path, form: Format) -> bool:
    """Whether a file says that it is of that format, whole or not."""
    try:
        with safe_open(path, framework="numpy") as file:
            return form.key in (file.metadata() or {})
    except (SafetensorError, OSError):
        return False


def read(path: Path, form: Format = TEAM) -> tuple[dict[str, Any], list[Floats]]:
    not_whole = f"{path} is not a whole {form.words}"
    try:
        with safe_open(path, framework="numpy") as file:
            header = json.loads(file.metadata()[form.key])
            version = header["version"]
            memories = [file.get_tensor(name) for name in sorted(file.keys())]
    except (SafetensorError, KeyError, TypeError, ValueError) as error:
        raise ValueError(not_whole) from error
    if version != FORMAT_VERSION:
        raise ValueError(
            f"{path} has format version {version} and this release reads {FORMAT_VERSION}; "
            "upgrade packhunt"
        )
    if not all(isinstance(header.get(key), kind) for key, kind in form.header.items()):
        raise ValueError(not_whole)
    return header, memories
