"""A whole bag in one pass, as a table for each topic: a few numbers from every message."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from tempfile import SpooledTemporaryFile
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from packhunt.bags import clock
from packhunt.bags.columns import extract
from packhunt.bags.kinds import OWN_TOPICS, kind_of
from packhunt.bags.kinds.base import OWNER, Columns, Kind, Words
from packhunt.bags.manifest import RECORD_NAME, Manifest
from packhunt.bags.reader import Bag
from packhunt.bags.spool import Spool
from packhunt.bags.storage.base import Batch, Channel, Contents, Ints
from packhunt.core.errors import InputError
from packhunt.readings import Floats

MAX_MESSAGES = 50_000_000
SPOOL_IN_MEMORY_BYTES = 16 << 20
# A stamp that is further than this from its log time is unset, or on another clock.
MAX_LOGGING_LAG_S = 8.0
# Within that, a float32 holds their difference to the microsecond, as stamps are given.
STAMP_DIGITS = 6
MAX_LINKS = 20_000
# Another machine's clock cannot place a message, but it times a hunt and a robot's own motion.
STAMPED_KINDS = ("hunt", "pose", "odometry", "tf")
# A page reads these again, and finds each by its `ordinal` among its topic's.
PICTURED_KINDS = ("scan", "map")
ITEMS = " items"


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
    undecodable: int = 0

    def __getitem__(self, column: str) -> NDArray[Any]:
        return self.columns[column]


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
    links: list[Topic]
    """Each pair of frames on a /tf, as if it had a topic of poses to itself."""
    steps: list[clock.Step]
    """Of the recorder's clock, which the times here are without."""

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
    count = 0
    for batch in bag.batches(contents):
        count += len(batch.channels)
        if max(count, bag.promised) > MAX_MESSAGES:
            raise InputError(
                f"{bag.path} has over {MAX_MESSAGES:,} messages; give its files singly"
            )
        with np.errstate(all="ignore"):  # Damaged messages hold any number at all.
            _tabulate(batch, count - len(batch.channels), contents.channels, words, tables)
        on_progress(count)
    channels = {(channel.topic, channel.type): channel for channel in contents.channels}
    whole = {key: tables[key].read() for key in channels}
    parts = {key: tables[key[0] + ITEMS, key[1]].read() for key in channels}
    links = [(channels[key], link) for key in channels for link in _links(parts[key])]
    statuses = {key: table for key, table in parts.items() if "status" in table}
    timed = [*whole.values(), *statuses.values(), *(table for _, table in links)]
    with np.errstate(all="ignore"):
        steps = clock.mend([table for table in timed if table])
    heard = {key[0]: table["logged_ns"] for key, table in whole.items() if table}
    times_ns = [table["logged_ns"] for table in whole.values() if table]
    start_ns = min((int(each.min()) for each in times_ns), default=0)
    end_ns = max((int(each.max()) for each in times_ns), default=0)
    is_ours = "/clock" in heard and bool(heard.keys() & OWN_TOPICS)
    simulated = is_ours and end_ns < clock.MAX_SIMULATED_NS
    topics = {key: _topic(c, whole[key], start_ns, simulated) for key, c in channels.items()}
    for key, table in statuses.items():
        goals = _topic(channels[key], table, start_ns, False)
        topics[key].time_s, topics[key].columns = goals.time_s, goals.columns
    manifest, found = _manifest(contents), list(topics.values())
    return Recording(
        found,
        list(words),
        start_ns,
        (end_ns - start_ns) / 1e9,
        simulated,
        manifest,
        contents.problems + _undecodable(found, RECORD_NAME in contents.metadata),
        [_topic(channel, table, start_ns, simulated) for channel, table in links],
        steps,
    )


def _links(transforms: Columns) -> list[Columns]:
    if "child" not in transforms:
        return []
    pairs = transforms["frame"].astype(np.int64) << 32 | transforms["child"]
    order = pairs.argsort(kind="stable")
    if len(firsts := np.flatnonzero(np.diff(pairs[order])) + 1) > MAX_LINKS:
        raise InputError(f"the bag's /tf has over {MAX_LINKS:,} links; filter it first")
    return [{name: c[rows] for name, c in transforms.items()} for rows in np.split(order, firsts)]


def _undecodable(topics: list[Topic], is_ours: bool) -> list[str]:
    for topic in topics:
        if (topic.name in OWN_TOPICS or topic.kind == "needs") and not (
            is_ours or len(topic.time_s)
        ):
            # Someone else's topic of that name.
            topic.kind, topic.time_s, topic.undecodable = "", topic.all_s, 0
    return [
        f"{topic.undecodable} of {len(topic.all_s)} messages on {topic.name} "
        f"cannot be decoded as {topic.type}"
        for topic in topics
        if topic.undecodable and topic.kind != "log"  # No figure comes from a log.
    ]


def _tabulate(
    batch: Batch,
    before: int,
    channels: list[Channel],
    words: Words,
    tables: dict[tuple[str, str], Spool],
) -> None:
    """All the topics of one type are decoded together, and only then told apart.

    `before` is how many messages came before the batch, from which each has its `place`.
    """
    order = batch.channels.argsort(kind="stable")
    present, firsts = np.unique(batch.channels[order], return_index=True)
    alike: dict[tuple[Kind | None, Channel], list[tuple[Channel, Ints]]] = defaultdict(list)
    for index, rows in zip(present, np.split(order, firsts[1:]), strict=True):
        channel = channels[index]
        kind = kind_of(channel)
        apart = kind and kind.name == "tf"  # It drops repeats of a name, which robots may share.
        alike[kind, channel if apart else channel._replace(topic="")].append((channel, rows))
    for (kind, like), members in alike.items():
        rows = np.concatenate([own for _, own in members])
        columns = {"logged_ns": batch.times_ns[rows], "place": (rows + before).astype("i4")}
        items: Columns = {}
        if kind is not None:
            try:
                span = batch.starts[rows], batch.ends[rows]
                fields, fits = extract(like, kind.paths, batch.data, *span)
                if OWNER in (kept := kind.keep(fields, words)):
                    sound = fits[kept[OWNER]]
                    items = {name: values[sound] for name, values in kept.items()}
                    items |= {name: values[items[OWNER]] for name, values in columns.items()}
                else:
                    columns |= kept
                columns["fits"] = np.logical_and(fits, columns.get("fits", True))
            except (KeyError, ValueError, TypeError, AttributeError, IndexError):
                columns["fits"] = np.zeros(len(rows), bool)  # The bag defines the type otherwise.
        if "stamp_s" in columns and batch.times_ns[0] < clock.MAX_SIMULATED_NS:
            columns["lead_s"] = (columns["stamp_s"] - columns["logged_ns"] / 1e9).astype("f4")
        if not (kind and kind.name in STAMPED_KINDS):
            columns.pop("stamp_s", None)
        end = 0
        for channel, own in members:
            start, end = end, end + len(own)
            part = {name: values[start:end] for name, values in columns.items()}
            tables[channel.topic, channel.type].append(part)
            if items and (inside := (start <= items[OWNER]) & (items[OWNER] < end)).any():
                part = {name: values[inside] for name, values in items.items() if name != OWNER}
                tables[channel.topic + ITEMS, channel.type].append(part)


def _topic(channel: Channel, columns: Columns, start_ns: int, simulated: bool) -> Topic:
    """Works in place where it can, since the tables are most of the memory."""
    kind, logged_ns = kind_of(channel), columns.pop("logged_ns", np.zeros(0, np.int64))
    logged_ns -= start_ns
    all_s = time_s = np.divide(logged_ns, 1e9, out=logged_ns.view(float))
    fits = columns.pop("fits", np.ones(len(all_s), bool))
    columns.pop("place", None)
    if kind and kind.name in PICTURED_KINDS:
        columns["ordinal"] = np.arange(len(all_s), dtype="i4")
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
    name, undecodable = kind.name if kind else "", len(all_s) - len(time_s)
    return Topic(channel.topic, channel.type, name, all_s, time_s, columns, undecodable)


def _manifest(contents: Contents) -> Manifest | None:
    if (record := contents.metadata.get(RECORD_NAME)) is None:
        return None
    try:
        return Manifest.from_record(record)
    except ValueError:
        contents.problems.append("its manifest is damaged, or from a later release of packhunt")
        return None
