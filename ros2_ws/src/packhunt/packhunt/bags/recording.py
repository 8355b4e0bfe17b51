"""A whole bag in one pass, as a table for each topic: a few numbers from every message."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from tempfile import SpooledTemporaryFile
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from packhunt.bags.columns import extract
from packhunt.bags.kinds import BY_TOPIC, Columns, Kind, Words, kind_of
from packhunt.bags.manifest import RECORD_NAME, Manifest
from packhunt.bags.reader import Bag
from packhunt.bags.spool import Spool
from packhunt.bags.storage.base import Batch, Channel, Contents, Ints
from packhunt.core.errors import InputError
from packhunt.readings import Floats

MAX_MESSAGES = 50_000_000
SPOOL_IN_MEMORY_BYTES = 16 << 20
# Simulated time counts from zero, and wall time from 1970.
MAX_SIMULATED_NS = 10**16
# A stamp that is further than this from its log time is unset, or on another clock.
MAX_LOGGING_LAG_S = 8.0
# Within that, a float32 holds their difference to the microsecond, as stamps are given.
STAMP_DIGITS = 6


@dataclass
class Topic:
    name: str
    type: str
    kind: str
    """Empty for a topic that is only counted."""
    all_s: Floats
    """The time of every message, in order, from the bag's first."""
    time_s: Floats
    """Of each row of `columns`, which leave out what could not be decoded."""
    columns: Columns

    def __getitem__(self, column: str) -> NDArray[Any]:
        return self.columns[column]

    @property
    def undecodable(self) -> int:
        return len(self.all_s) - len(self.time_s)


@dataclass
class Recording:
    topics: list[Topic]
    words: list[str]
    """What the numbers in a column of strings stand for."""
    start_ns: int
    duration_s: float
    simulated: bool
    """By packhunt's own simulator, whose stamps are exact and on one clock."""
    manifest: Manifest | None
    problems: list[str]

    def of_kind(self, kind: str) -> list[Topic]:
        return [topic for topic in self.topics if topic.kind == kind and len(topic.time_s)]

    def only(self, kind: str) -> Topic | None:
        return next(iter(self.of_kind(kind)), None)


def load(bag: Bag, on_progress: Callable[[int], None] = lambda _: None) -> Recording:
    """`on_progress` is told how many messages have been read."""
    try:
        with SpooledTemporaryFile(SPOOL_IN_MEMORY_BYTES) as file:
            return _load(bag, file, on_progress)
    except OSError as error:
        raise InputError(f"cannot use the temporary folder: {error.strerror}; set TMPDIR") from None


def _load(bag: Bag, file: IO[bytes], on_progress: Callable[[int], None]) -> Recording:
    contents, words = Contents(lambda channel: kind_of(channel) is not None), Words()
    tables: dict[tuple[str, str], Spool] = defaultdict(lambda: Spool(file))
    count, firsts_ns, lasts_ns = 0, [], []
    for batch in bag.batches(contents):
        count += len(batch.channels)
        if max(count, bag.promised) > MAX_MESSAGES:
            raise InputError(
                f"{bag.path} has over {MAX_MESSAGES:,} messages; give its files singly"
            )
        firsts_ns.append(int(batch.times_ns.min()))
        lasts_ns.append(int(batch.times_ns.max()))
        with np.errstate(all="ignore"):  # Damaged messages hold any number at all.
            _tabulate(batch, contents.channels, words, tables)
        on_progress(count)
    start_ns, end_ns = min(firsts_ns, default=0), max(lasts_ns, default=0)
    heard = {name for name, _ in tables}
    simulated = "/clock" in heard and bool(heard & BY_TOPIC.keys()) and end_ns < MAX_SIMULATED_NS
    channels = {(channel.topic, channel.type): channel for channel in contents.channels}
    topics = [_topic(c, tables[key].read(), start_ns, simulated) for key, c in channels.items()]
    manifest = _manifest(contents)
    problems = contents.problems + _undecodable(topics, RECORD_NAME in contents.metadata)
    duration_s = (end_ns - start_ns) / 1e9
    return Recording(topics, list(words), start_ns, duration_s, simulated, manifest, problems)


def _undecodable(topics: list[Topic], is_ours: bool) -> list[str]:
    for topic in topics:
        if (topic.name in BY_TOPIC or topic.kind == "needs") and not (is_ours or len(topic.time_s)):
            topic.kind, topic.time_s = "", topic.all_s  # Someone else's topic of that name.
    return [
        f"{topic.undecodable} of {len(topic.all_s)} messages on {topic.name} "
        f"cannot be decoded as {topic.type}"
        for topic in topics
        if topic.undecodable and topic.kind != "log"  # No figure comes from a log.
    ]


def _tabulate(
    batch: Batch, channels: list[Channel], words: Words, tables: dict[tuple[str, str], Spool]
) -> None:
    """All the topics of one type are decoded together, and only then told apart."""
    order = batch.channels.argsort(kind="stable")
    present, firsts = np.unique(batch.channels[order], return_index=True)
    alike: dict[tuple[Kind | None, Channel], list[tuple[Channel, Ints]]] = defaultdict(list)
    for index, rows in zip(present, np.split(order, firsts[1:]), strict=True):
        channel = channels[index]
        alike[kind_of(channel), channel._replace(topic="")].append((channel, rows))
    for (kind, like), members in alike.items():
        rows = np.concatenate([own for _, own in members])
        columns = {"logged_ns": batch.times_ns[rows]}
        if kind is not None:
            try:
                span = batch.starts[rows], batch.ends[rows]
                fields, fits = extract(like, kind.paths, batch.data, *span)
                columns |= kind.keep(fields, words)
                columns["fits"] = np.logical_and(fits, columns.get("fits", True))
            except (KeyError, ValueError, TypeError, AttributeError):
                columns["fits"] = np.zeros(len(rows), bool)  # The bag defines the type otherwise.
        if "stamp_s" in columns and batch.times_ns[0] < MAX_SIMULATED_NS:
            columns["lead_s"] = (columns["stamp_s"] - columns["logged_ns"] / 1e9).astype("f4")
        # Another machine's clock cannot be trusted, but a hunt's length is by the referee's.
        if not (kind and kind.name == "hunt"):
            columns.pop("stamp_s", None)
        end = 0
        for channel, own in members:
            start, end = end, end + len(own)
            part = {name: values[start:end] for name, values in columns.items()}
            tables[channel.topic, channel.type].append(part)


def _topic(channel: Channel, columns: Columns, start_ns: int, simulated: bool) -> Topic:
    """Works in place where it can, since the tables are most of the memory."""
    kind, logged_ns = kind_of(channel), columns.pop("logged_ns", np.zeros(0, np.int64))
    logged_ns -= start_ns
    all_s = time_s = np.divide(logged_ns, 1e9, out=logged_ns.view(float))
    fits = columns.pop("fits", np.full(len(all_s), kind is None))
    lead_s = columns.pop("lead_s", None)
    # The simulator's messages are logged at the last /clock heard, which can be ticks away.
    if simulated and lead_s is not None and (abs(lead_s[fits]) < MAX_LOGGING_LAG_S).all():
        np.add(all_s, lead_s, out=all_s, where=fits).round(STAMP_DIGITS, out=all_s)
    if not fits.all() or (all_s[1:] < all_s[:-1]).any():
        rows = np.flatnonzero(fits)[all_s[fits].argsort(kind="stable")]
        time_s = all_s[rows]
        for name in columns:
            columns[name] = columns[name][rows]
        all_s = time_s if fits.all() else np.sort(all_s)
    return Topic(channel.topic, channel.type, kind.name if kind else "", all_s, time_s, columns)


def _manifest(contents: Contents) -> Manifest | None:
    if (record := contents.metadata.get(RECORD_NAME)) is None:
        return None
    try:
        return Manifest.from_record(record)
    except ValueError:
        contents.problems.append("its manifest is damaged, or from a later release of packhunt")
        return None
