"""Any bag, read as a stream: MCAP, sqlite3 or ROS 1; split, compressed or cut short."""

from collections.abc import Collection, Iterator
from functools import cached_property
from io import BytesIO
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from packhunt.bags import definitions
from packhunt.bags.storage.base import (
    MAX_RECORD_BYTES,
    ZSTD_MAGIC,
    Batch,
    Buffer,
    Channel,
    Contents,
    unpack,
)
from packhunt.bags.storage.files import list_files, read_file
from packhunt.core.errors import InputError


class Message(NamedTuple):
    channel: Channel
    time_ns: int
    """When it was logged."""
    data: bytes

    @property
    def topic(self) -> str:
        return self.channel.topic

    def decode(self) -> Any:
        """Raises ValueError if the bytes do not fit the type."""
        return definitions.decode(self.channel, self.data)


class Bag:
    """Raises InputError if there is no bag at the path. It holds no file open between passes."""

    def __init__(self, path: str | Path) -> None:
        self.path = Path(path).expanduser()
        try:
            self._listing = list_files(self.path)
        except OSError as error:
            raise InputError(f"cannot read {self.path}: {error.strerror}") from None
        self.promised = self._listing.promised
        """How many messages its metadata.yaml lists."""

    @property
    def contents(self) -> Contents:
        """Its channels, metadata and problems. The first use reads through the bag."""
        return self._survey[0]

    def batches(self, contents: Contents) -> Iterator[Batch]:
        """One pass in the files' order, which fills in `contents` as it goes."""
        count = 0
        contents.problems += [f"{name} is missing" for name in self._listing.missing]
        for file in self._listing.files:
            for batch in read_file(file, contents):
                count += len(batch.channels)
                if len(batch.channels):
                    yield _unpacked(batch, contents)
        if count < self.promised:
            contents.problems.append(
                f"{count} of the {self.promised} messages in metadata.yaml are there"
            )

    def messages(self, topics: Collection[str] | None = None) -> Iterator[Message]:
        """By log time, and in the files' order where that is equal."""
        contents = Contents(lambda channel: topics is None or channel.topic in topics)
        held: list[Message] = []
        for batch in self.batches(contents):
            rows = np.array(batch[:4])[:, np.array(contents.wanted)[batch.channels]]
            held += [
                Message(contents.channels[channel], time_ns, bytes(batch.data[start:end]))
                for channel, time_ns, start, end in rows.T.tolist()
            ]
            held.sort(key=lambda message: message.time_ns)
            safe_ns = int(batch.times_ns.max()) - self._survey[1]
            yield from (message for message in held if message.time_ns <= safe_ns)
            held = [message for message in held if message.time_ns > safe_ns]
        yield from held

    @cached_property
    def _survey(self) -> tuple[Contents, int]:
        """With the most by which a message is older than one in an earlier batch, in ns."""
        contents, disorder_ns, latest_ns = Contents(lambda _: False), 0, None
        for batch in self.batches(contents):
            first_ns, last_ns = int(batch.times_ns.min()), int(batch.times_ns.max())
            latest_ns = first_ns if latest_ns is None else latest_ns
            disorder_ns = max(disorder_ns, latest_ns - first_ns)
            latest_ns = max(latest_ns, last_ns)
        return contents, disorder_ns


def _unpacked(batch: Batch, contents: Contents) -> Batch:
    """rosbag2 can compress each message by itself. No CDR message starts as zstd does."""
    cdr = np.array([channel.encoding == "cdr" for channel in contents.channels])
    wanted = (cdr & contents.wanted)[batch.channels]
    if not wanted.any() or not batch.data.startswith(ZSTD_MAGIC, batch.starts[wanted.argmax()]):
        return batch

    def payload(start: int, end: int) -> Buffer:
        return unpack(BytesIO(batch.data[start:end]), "zstd", end - start, MAX_RECORD_BYTES)

    rows = np.array([*batch[:4], wanted]).T.tolist()
    return Batch.of([(c, ns, payload(a, b) if keep else b"") for c, ns, a, b, keep in rows])
