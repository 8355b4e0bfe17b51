"""Files of arrays with a JSON header: safetensors, versioned, and replaced atomically."""

import json
import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ValidationError
from pydantic_core import from_json
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save_file

from bsac_pkg.errors import InputError, WriteError, first_problem

FORMAT_VERSION = "2"

Array = NDArray[Any]
Header = TypeVar("Header", bound=BaseModel)


def shipped_files(folder: str, suffix: str) -> dict[str, Path]:
    return {path.stem: path for path in (Path(__file__).parent / folder).glob(f"*{suffix}")}


def locate(path_or_name: str | Path, folder: str, suffix: str) -> Path:
    """The file that the package ships in `folder` under that name, or else the user's own."""
    shipped = shipped_files(folder, suffix)
    if isinstance(path_or_name, str) and path_or_name in shipped:
        return shipped[path_or_name]
    path = Path(path_or_name).expanduser()
    if not path.is_file():
        raise InputError(
            f"{path}: no such file; give a {suffix} file or one of {', '.join(sorted(shipped))}"
        )
    return path


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Whatever stops a write becomes a WriteError that names the file."""
    try:
        yield
    except (OSError, SafetensorError) as error:
        cause = getattr(error, "strerror", None) or str(error).rpartition("I/O error: ")[2]
        raise WriteError(
            f"cannot write {path}: {cause}; free some space, or write elsewhere"
        ) from None


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path that becomes `path` once written, so a kill leaves the old file."""
    scratch = path.with_name(f".{path.name}.partial")
    try:
        with writing(path):
            path.parent.mkdir(parents=True, exist_ok=True)
            scratch.touch()
            mode = scratch.stat().st_mode
            yield scratch
            # safetensors makes files that only their owner can read, whatever the umask.
            scratch.chmod(mode)
            with scratch.open("r+b") as written:
                os.fsync(written.fileno())
            scratch.replace(path)
    finally:
        with suppress(OSError):
            scratch.unlink()


def write(path: Path, kind: str, header: BaseModel, arrays: Mapping[str, Array]) -> None:
    # pydantic's own JSON would turn an infinite task argument into null.
    metadata = {"kind": kind, "version": FORMAT_VERSION, "header": json.dumps(header.model_dump())}
    with replacing(path) as scratch:
        save_file({k: np.ascontiguousarray(v) for k, v in arrays.items()}, scratch, metadata)


def read(
    path: Path,
    kind: str,
    header_type: type[Header],
    upgrade: Callable[[dict[str, Any], dict[str, Array]], None],
) -> tuple[Header, dict[str, Array]]:
    """`upgrade` turns the header and arrays of version 1 into today's, in place."""
    try:
        with safe_open(path, framework="numpy") as file:
            metadata = file.metadata() or {}
            if metadata.get("kind") != kind:
                raise InputError(f"{path}: not a {kind} (it holds: {metadata.get('kind', '?')})")
            if metadata.get("version") not in ("1", FORMAT_VERSION):
                raise InputError(
                    f"{path}: format version {metadata.get('version')}, but this release reads "
                    f"versions up to {FORMAT_VERSION}; use the release that wrote it"
                )
            arrays = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
        header = from_json(metadata.get("header", ""))
        header_type.model_validate(header)
        if metadata["version"] == "1":
            upgrade(header, arrays)
        return header_type.model_validate(header), arrays
    except (OSError, SafetensorError) as error:
        raise InputError(f"{path}: cannot be read as a {kind}: {error}") from None
    except ValidationError as error:
        raise InputError(f"{path}: damaged header: {first_problem(error)}") from None
    except InputError:
        raise
    except (LookupError, ValueError) as error:
        raise InputError(f"{path}: damaged {kind}: {error}") from None
