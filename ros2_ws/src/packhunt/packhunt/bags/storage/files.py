"""From a path to a bag's storage files, and from each file's first bytes to its reader."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, NamedTuple

import zstandard
from ruamel.yaml.error import YAMLError

from packhunt.bags.storage import mcap_file, ros1_file, sqlite_file
from packhunt.bags.storage.base import ZSTD_MAGIC, Batch, Contents, Damage, unpacking
from packhunt.core.bounded_yaml import load_yaml
from packhunt.core.errors import InputError

METADATA = "metadata.yaml"
STORAGE_NAME = re.compile(r"[^.].*\.(mcap|db3|bag)(\.active|\.zstd?)?", re.IGNORECASE)
MAGICS = (mcap_file.MAGIC, sqlite_file.MAGIC, ros1_file.MAGIC)
# Nearly all of a metadata.yaml, which takes longer to parse than a short bag does to read.
TOPIC_LIST = re.compile(
    rb"^( +)topics_with_message_count:.*\n(?:(?:\1[ -].*|\r?)\n)*", re.MULTILINE
)
ADVICE = "give a rosbag2 folder, or a .mcap, .db3 or .bag file"


class Listing(NamedTuple):
    files: list[Path]
    promised: int = 0
    """Messages, by metadata.yaml. Its times and topics are often wrong, and are not used."""
    missing: tuple[str, ...] = ()


def list_files(path: Path) -> Listing:
    path = path.parent if path.name == METADATA and path.is_file() else path
    if path.is_file():
        if not is_storage(path):
            raise InputError(f"{path} is not a bag; {ADVICE}")
        return Listing([path])
    if not path.is_dir():
        raise InputError(f"{path}: no such file or folder; {ADVICE}")
    # Playing a compressed bag leaves an unpacked copy beside it, which must not count twice.
    found = {
        _unpacked_name(file.name): file
        for file in sorted(path.iterdir(), key=lambda file: _natural(file.name))
        if STORAGE_NAME.fullmatch(file.name) and file.is_file()
    }
    listed, promised = _read_metadata(path / METADATA)
    if found and not found.keys() & listed:  # The files were renamed.
        listed = []
    files = [file for name, file in found.items() if name in listed or not listed]
    if not files or not (listed or any(map(is_storage, files))):
        inner = sorted(file.parent for file in path.glob(f"*/{METADATA}"))
        raise InputError(f"{path} holds no bag; " + (f"try {inner[0]}" if inner else ADVICE))
    return Listing(files, promised, tuple(name for name in listed if name not in found))


def is_storage(path: Path) -> bool:
    """Whether a file starts as a bag does, however soon it ends."""
    with path.open("rb") as file:
        start = file.read(len(ZSTD_MAGIC))
    head = _head(path)
    return bool(start) and any(magic.startswith(head[: len(magic)]) for magic in MAGICS)


def read_file(path: Path, contents: Contents) -> Iterator[Batch]:
    """Yields what there is, and notes in `contents` why there is no more."""
    try:
        head = _head(path)
        with _open(path) as stream:
            if head.startswith(mcap_file.MAGIC):
                yield from mcap_file.McapFile(stream, contents).batches()
            elif head.startswith(sqlite_file.MAGIC):
                yield from sqlite_file.batches(path, stream, contents)
            elif head.startswith(ros1_file.MAGIC):
                yield from ros1_file.Ros1File(stream, contents).batches()
            else:
                raise Damage("is cut short" if is_storage(path) or not head else "is not a bag")
    except Damage as damage:
        contents.problems.append(f"{path.name} {damage}")
    except (OSError, zstandard.ZstdError) as error:
        contents.problems.append(f"{path.name} cannot be read to its end: {error}")


@contextmanager
def _open(path: Path) -> Iterator[IO[bytes]]:
    with path.open("rb") as file:
        start = file.read(len(ZSTD_MAGIC))
        file.seek(0)
        yield unpacking(file, "zstd") if start == ZSTD_MAGIC else file


def _head(path: Path) -> bytes:
    with _open(path) as stream:
        try:
            return stream.read(max(map(len, MAGICS)))
        except zstandard.ZstdError:
            return ZSTD_MAGIC


def _read_metadata(path: Path) -> tuple[list[str], int]:
    """The files and the number of messages that it lists. A bag is readable without."""
    try:
        text = TOPIC_LIST.sub(b"", path.read_bytes())
        about = load_yaml(text)["rosbag2_bagfile_information"]
        names = [_unpacked_name(Path(name).name) for name in about["relative_file_paths"]]
        return names, int(about["message_count"])
    except (OSError, YAMLError, KeyError, TypeError, ValueError):
        return [], 0


def _unpacked_name(name: str) -> str:
    return re.sub(r"\.zstd?$", "", name)


def _natural(name: str) -> str:
    """Sorts bag_2 before bag_10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), name)
