"""rosbag2's sqlite3 storage. SQLite is never allowed to write, lock or journal beside the bag."""

import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, suppress
from itertools import islice
from operator import itemgetter
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO

import numpy as np

from packhunt.bags.storage.base import BATCH_BYTES, ROW_BYTES, Batch, Contents, Damage, Row
from packhunt.bags.storage.sqlite_pages import Pages

MAGIC = b"SQLite format 3\0"
ROWS_AT_ONCE = 32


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
    uri = f"{path.resolve().as_uri()}?immutable=1"
    with path.open("rb") as file, closing(sqlite3.connect(uri, uri=True)) as database:
        pages = Pages(file)
        database.text_factory = lambda text: text.decode(errors="replace")
        try:
            database.execute("PRAGMA writable_schema = ON")  # Or it refuses a file that is cut.
            indices = _channels(database, contents)
            wanted = ",".join(str(id_) for id_, index in indices.items() if contents.wanted[index])
            query = (
                f"SELECT topic_id, timestamp, CASE WHEN topic_id IN ({wanted}) THEN data "
                "ELSE x'' END FROM messages ORDER BY id"
            )
            yield from _batched(pages.rows() if pages.cut else database.execute(query), indices)
        except sqlite3.Error as error:
            raise Damage("is cut short" if pages.cut else f"cannot be read: {error}") from None
        except (KeyError, TypeError, ValueError):  # SQLite lets any column hold anything.
            raise Damage("has a row that is no message") from None
    if pages.cut:
        raise Damage("is cut short")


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


def _batched(rows: Iterator[Row], indices: dict[int, int]) -> Iterator[Batch]:
    held: list[Row] = []
    size = 0
    try:
        while some := list(islice(rows, ROWS_AT_ONCE)):
            held += some
            size += sum(map(len, map(itemgetter(2), some))) + ROW_BYTES * len(some)
            if size >= BATCH_BYTES:
                yield _batch(held, indices)
                held, size = [], 0
    except sqlite3.Error:
        if held:
            yield _batch(held, indices)
        raise
    if held:
        yield _batch(held, indices)


def _batch(rows: list[Row], indices: dict[int, int]) -> Batch:
    batch = Batch.of(rows)
    ids, which = np.unique(batch.channels, return_inverse=True)
    return batch._replace(channels=np.array([indices[id_] for id_ in ids.tolist()])[which])
