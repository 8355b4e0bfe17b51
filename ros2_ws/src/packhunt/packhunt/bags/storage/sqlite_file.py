"""rosbag2's sqlite3 storage. SQLite is never allowed to write, lock or journal beside the bag."""

import shutil
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any

from packhunt.bags.storage.base import BATCH_BYTES, Batch, Contents, Damage
from packhunt.bags.storage.sqlite_pages import Pages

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


def _batched(rows: Iterable[tuple[Any, Any, Any]], indices: dict[int, int]) -> Iterator[Batch]:
    held: list[tuple[int, int, bytes]] = []
    size = 0
    try:
        for id_, time_ns, data in rows:
            if id_ not in indices or type(time_ns) is not int or type(data) is not bytes:
                raise sqlite3.DataError("a row is no message")
            held.append((indices[id_], time_ns, data))
            size += len(data) + 100
            if size >= BATCH_BYTES:
                yield Batch.of(held)
                held, size = [], 0
    except sqlite3.Error:
        yield from [Batch.of(held)] if held else []
        raise
    if held:
        yield Batch.of(held)
