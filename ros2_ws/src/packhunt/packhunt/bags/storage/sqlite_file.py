"""rosbag2's sqlite3 storage. SQLite is never allowed to write, lock or journal beside the bag."""

import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO
from urllib.parse import quote

import numpy as np
from numpy.typing import NDArray

from packhunt.bags.storage.base import BATCH_BYTES, Batch, Contents, Damage, Ints
from packhunt.bags.storage.sqlite_pages import COLUMNS, Pages

MAGIC = b"SQLite format 3\0"


def batches(path: Path, stream: IO[bytes], contents: Contents) -> Iterator[Batch]:
    log = path.with_name(path.name + "-wal")
    logged = log.is_file() and log.stat().st_size > 0
    if stream.seekable() and not logged:
        yield from _read(path, contents)
        return
    # SQLite can read neither a compressed file nor, without writing, a killed recorder's log.
    with TemporaryDirectory(prefix="packhunt-") as folder:
        copy = Path(folder, "bag.db3")
        with copy.open("wb") as out:
            shutil.copyfileobj(stream, out)
        if logged:
            shutil.copyfile(log, f"{copy}-wal")
            with suppress(sqlite3.Error), closing(sqlite3.connect(copy)) as database:
                database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        yield from _read(copy, contents)
    if logged:
        raise Damage("was never closed")


def _read(path: Path, contents: Contents) -> Iterator[Batch]:
    with path.open("rb", buffering=0) as file:
        pages = Pages(file)
        try:
            indices, root = _schema(path, contents)
        except (sqlite3.Error, TypeError, ValueError) as error:  # Any column can hold anything.
            raise Damage("is cut short" if pages.cut else f"cannot be read: {error}") from None
        for data, rows in pages.rows(root):
            ids, which = np.unique(rows.topic_ids, return_inverse=True)
            channels = np.array([indices.get(id_, -1) for id_ in ids.tolist()], np.int64)[which]
            pages.sound &= bool((channels >= 0).all())
            table = np.array([channels, *rows[1:]])[:, channels >= 0]
            yield from _whole_messages(pages, data, table, np.array(contents.wanted, bool))
    if pages.cut or not pages.sound:
        raise Damage("is cut short" if pages.cut else "has a damaged table of messages")


def _schema(path: Path, contents: Contents) -> tuple[dict[int, int], int]:
    """The channels by topic id, and the page at which the table of messages starts."""
    uri = f"file:{quote(bytes(path.resolve()))}?immutable=1"  # as_uri() imports all of urllib.
    with closing(sqlite3.connect(uri, uri=True)) as database:
        database.text_factory = lambda text: text.decode(errors="replace")
        database.execute("PRAGMA writable_schema = ON")  # Or it refuses a file that is cut.
        indices = _channels(database, contents)
        columns = [name for _, name, *_ in database.execute("PRAGMA table_info(messages)")]
        if columns[: len(COLUMNS)] != COLUMNS:
            raise ValueError("it has no table of messages as rosbag2 writes one")
        query = "SELECT rootpage FROM sqlite_master WHERE name = 'messages'"
        return indices, int(database.execute(query).fetchone()[0])


def _channels(database: sqlite3.Connection, contents: Contents) -> dict[int, int]:
    """From the file's topic ids to the bag's channels."""
    definitions = {}
    with suppress(sqlite3.Error):  # Bags from before Iron have none.
        query = "SELECT topic_type, encoded_message_definition FROM message_definitions"
        definitions = dict(database.execute(query))
    topics = database.execute("SELECT id, name, type, serialization_format FROM topics")
    return {
        int(id_): contents.index(str(name), str(kind), str(form), str(definitions.get(kind, "")))
        for id_, name, kind, form in topics
    }


def _whole_messages(
    pages: Pages, data: bytearray, table: Ints, wanted: NDArray[np.bool_]
) -> Iterator[Batch]:
    """Puts together, after the leaves in `data`, the wanted messages that spill from them.

    `table` is a `Rows` with channels for topic ids.
    """
    channels, times_ns, starts, ends, spills = table
    # Only reading a message shows whether a cut has left it whole.
    needed = (ends > spills) & (wanted[channels] | pages.cut)
    shares = ((ends - starts) * needed).cumsum() // BATCH_BYTES
    for rows in np.split(np.arange(len(channels)), np.flatnonzero(np.diff(shares)) + 1):
        spans = np.array([starts[rows], np.minimum(ends, spills)[rows]])
        joined, whole = data.copy() if needed.any() else data, np.ones(len(rows), bool)
        for place in np.flatnonzero(needed[rows]).tolist():
            if message := pages.overflow(data, *table[2:, rows[place]].tolist()):
                spans[:, place] = len(joined), len(joined) + len(message)
                joined += message
            else:
                whole[place] = False
        kept = rows[whole]
        yield Batch(channels[kept], times_ns[kept], spans[0, whole], spans[1, whole], joined)
