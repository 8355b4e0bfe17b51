"""Every format, whole and damaged."""

import shutil
import sqlite3
import struct
from contextlib import closing
from itertools import cycle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from rosbags.typesys import Stores, get_typestore

from packhunt.bags import recording
from packhunt.bags.analysis import analyse
from packhunt.bags.columns import extract
from packhunt.bags.definitions import ARRAY, NAME, SEQUENCE, types_of
from packhunt.bags.reader import Bag
from packhunt.bags.storage import mcap_file, sqlite_file, sqlite_pages
from packhunt.bags.storage.base import Batch, Channel, Contents
from packhunt.core.errors import InputError

FORMS = [
    *("mcap", "mcap-zstd", "mcap-lz4", "mcap-file", "mcap-message"),
    *("sqlite3", "sqlite3-file", "sqlite3-message", "ros1", "ros1-bz2", "ros1-lz4"),
]
STEP_M = 0.005
"""Between the readings of `Script.circle`."""


def storage_of(bag):
    return bag if bag.is_file() else next(p for p in bag.iterdir() if p.suffix != ".yaml")


def path_m(summary):
    return sum(robot.path_m or 0 for robot in summary.robots.values())


@pytest.mark.parametrize("form", FORMS)
def test_every_format_gives_the_whole_path_and_any_cut_a_part_of_it(script, tmp_path, form):
    bag = script.circle().save(tmp_path / "bag", form, chunk_size=20_000)
    whole, stored = analyse(bag).summary, storage_of(bag).read_bytes()
    assert (whole.messages, whole.duration_s, whole.partial) == (401, 20, False)
    assert path_m(whole) == approx(2.0, abs=1e-4)
    cuts, counts = np.random.default_rng(0).integers(1, len(stored) - 4, 12), []
    for size in sorted([1, 9, *cuts, len(stored) - 5]):
        (tmp_path / "cut").write_bytes(stored[:size])
        if size == 1 and form.endswith("file"):
            continue  # One byte of zstd is not yet anything.
        summary = analyse(tmp_path / "cut").summary
        assert summary.partial, size
        assert path_m(summary) == approx(max(summary.messages - 1, 0) * STEP_M, abs=1e-4)
        counts.append(summary.messages)
    assert counts == sorted(counts)
    assert counts[-1] > (200 if form.endswith("file") else 380)


@pytest.mark.parametrize("form", ["mcap", "sqlite3", "ros1"])
def test_half_of_a_file_gives_about_half_of_its_messages(script, tmp_path, form):
    """In sqlite3 these overflow their pages, and its tree's inner pages come after the cut."""
    for n in range(600):
        script.add("/notes", "std_msgs/String", n, {"data": f"{n:9}" * 700})
    stored = storage_of(script.save(tmp_path / "bag", form)).read_bytes()
    (tmp_path / "cut").write_bytes(stored[: len(stored) // 2])
    texts = [message.decode().data for message in Bag(tmp_path / "cut").messages()]
    assert 290 < len(texts) <= 305
    assert texts == [fields["data"] for *_, fields in script[: len(texts)]]


@pytest.mark.parametrize("form", ["mcap", "mcap-zstd", "sqlite3", "ros1"])
def test_scrambled_bytes_never_end_in_a_traceback(script, tmp_path, form):
    bag, rng = script.circle(seconds=2).save(tmp_path / "bag", form), np.random.default_rng(1)
    stored, partial = np.frombuffer(storage_of(bag).read_bytes(), np.uint8), 0
    for _ in range(15):
        scrambled = stored.copy()
        scrambled[rng.integers(16, len(stored), 30)] = rng.integers(0, 256, 30)
        (tmp_path / "bad").write_bytes(scrambled)
        partial += analyse(tmp_path / "bad").summary.as_dict()["partial"]
    assert partial


def test_a_chunk_that_fails_its_checksum_is_left_out_and_the_rest_is_read(script, tmp_path):
    bag = script.circle().save(tmp_path / "bag.mcap", chunk_size=20_000)
    stored = bytearray(bag.read_bytes())
    stored[stored.index(b"odom\0", 100_000) + 20] ^= 0xFF
    bag.write_bytes(stored)
    summary = analyse(bag).summary
    assert "1 of its chunks" in summary.problems[0]
    assert 370 < summary.messages < 401 and summary.duration_s == 20


@pytest.mark.parametrize("form", ["mcap", "mcap-zstd", "mcap-lz4"])
def test_bulky_chunks_are_read_by_their_index(script, tmp_path, form):
    for time_s in range(20):
        script.add("/image", "sensor_msgs/Image", time_s, {"data": np.zeros(500_000, "u1")})
    script.circle().sort(key=lambda message: message[2])
    bag = script.save(tmp_path / "bag.mcap", form)
    summary = analyse(bag).summary
    assert (summary.messages, summary.partial) == (421, False)
    assert (summary.topics["/image"].rate_hz, path_m(summary)) == approx((1, 2), abs=1e-4)


@pytest.mark.parametrize("options", [{"use_chunking": False}, {"chunk_size": 2000}])
def test_messages_come_in_time_order_whatever_the_files_order(
    script, tmp_path, monkeypatch, options
):
    monkeypatch.setattr(mcap_file, "BATCH_BYTES", 5000)
    np.random.default_rng(0).shuffle(script.circle(seconds=5))
    bag = script.save(tmp_path / "bag.mcap", **options)
    times_ns = [message.time_ns for message in Bag(bag).messages({"/odom"})]
    assert np.diff(times_ns).tolist() == [50_000_000] * 100
    assert path_m(analyse(bag).summary) == approx(0.5, abs=1e-4)


def test_a_killed_sqlite_recorder_is_read_from_its_log_and_left_untouched(script, tmp_path):
    live, killed = storage_of(script.circle().save(tmp_path / "live", "sqlite3")), tmp_path / "a?b#"
    with closing(sqlite3.connect(live)) as database:
        database.executescript(
            "PRAGMA journal_mode = WAL; INSERT INTO messages (topic_id, timestamp, data) "
            "SELECT topic_id, timestamp + 21000000000, data FROM messages"
        )
        shutil.copytree(live.parent, killed)
    before = {file: file.read_bytes() for file in killed.iterdir()}
    summary = analyse(killed).summary
    assert (summary.messages, summary.partial) == (802, True)
    assert {file: file.read_bytes() for file in killed.iterdir()} == before


@pytest.mark.parametrize("page_bytes", [512, 4096, 65536])
def test_sqlite_pages_hold_the_rows_that_sqlite_finds(script, tmp_path, monkeypatch, page_bytes):
    """Every width of integer, sizes round each limit of a page, and a tree with holes in it."""
    monkeypatch.setattr(sqlite_pages, "BATCH_BYTES", 1 << 17)
    monkeypatch.setattr(sqlite_file, "BATCH_BYTES", 1 << 16)
    file = storage_of(script.circle(seconds=0).save(tmp_path / "bag", "sqlite3"))
    rng, times_ns = np.random.default_rng(0), [0, 1, *(n << s for s in range(63) for n in (1, -1))]
    sizes = [*range(130), *range(page_bytes - 60, page_bytes - 20), *rng.integers(0, 150_000, 9)]
    with closing(sqlite3.connect(file)) as database:
        database.executescript(f"PRAGMA page_size = {page_bytes}; VACUUM")
        rows = zip(rng.integers(-9, 2**62, len(sizes)).tolist(), cycle(times_ns), sizes)
        insert = "INSERT INTO messages VALUES (?, 1, ?, ?)"
        database.executemany(insert, [(n, ns, b"\0" + rng.bytes(size)) for n, ns, size in rows])
        database.executescript("DELETE FROM messages WHERE id % 7 = 0")
        stored = database.execute("SELECT timestamp, data FROM messages ORDER BY id").fetchall()
    contents = Contents(lambda _: True)
    assert stored == [
        (time_ns, batch.data[start:end])
        for batch in Bag(file).batches(contents)
        for time_ns, start, end in np.transpose(batch[1:4]).tolist()
    ]
    assert not contents.problems


def test_a_damaged_sqlite_page_is_left_out_and_the_rest_is_read(script, tmp_path):
    file = storage_of(script.circle().save(tmp_path / "bag", "sqlite3"))
    stored = bytearray(file.read_bytes())
    stored[stored.index(b"odom\0", 100_000) // 4096 * 4096] = 0xFF
    file.write_bytes(stored)
    summary = analyse(file).summary
    assert "damaged" in summary.problems[0]
    assert 390 < summary.messages < 401 and summary.duration_s == 20


def test_a_missing_file_is_named_and_an_unpacked_copy_counts_once(samples, tmp_path):
    ignore = shutil.ignore_patterns("wbag_2.*")
    summary = analyse(shutil.copytree(samples / "split-db3", tmp_path / "a", ignore=ignore)).summary
    assert (summary.messages, summary.problems[0]) == (6074 - 1240, "wbag_2.db3 is missing")
    (tmp_path / "b").mkdir()
    for name in ("part_0.mcap.zstd", "part_0.mcap"):
        shutil.copyfile(samples / "bagel-mcap-zstd/part_0.mcap.zstd", tmp_path / "b" / name)
    assert analyse(tmp_path / "b").summary.messages == 6


def test_one_undecodable_topic_is_named_and_the_others_are_analysed(script, tmp_path):
    script.circle().add("/scan", "sensor_msgs/LaserScan", 1, {"bytes": b"\0\1\0\0" + b"\xff" * 60})
    script.add("/team", "std_msgs/String", 1, {"data": "someone else's topic of that name"})
    summary = analyse(script.save(tmp_path / "bag.mcap")).summary
    assert [problem.split(" cannot")[0] for problem in summary.problems] == [
        "1 of 1 messages on /scan"
    ]
    assert summary.partial and path_m(summary) == approx(2.0, abs=1e-4)


def test_a_bags_own_definition_of_a_type_comes_before_the_standard():
    idl = "module geometry_msgs { module msg { struct Pose2D { float y; double x; }; }; };"
    data = b"\0\1\0\0" + struct.pack("<f4xd", 2, 3)
    channel, batch = Channel("/p", "geometry_msgs/msg/Pose2D", "cdr", idl), Batch.of([(0, 0, data)])
    found, fits = extract(channel, ["x", "y"], data, batch.starts, batch.ends)
    assert (found["x"], found["y"], fits) == (3, 2, True)


def test_a_bag_past_the_limit_is_refused(script, tmp_path, monkeypatch):
    monkeypatch.setattr(recording, "MAX_MESSAGES", 20)
    with pytest.raises(InputError, match="over 20 messages"):
        analyse(script.circle(seconds=1).save(tmp_path / "bag.mcap"))


def test_definitions_are_read_as_rosbags_reads_them():
    for name, (_, fields) in JAZZY.fielddefs.items():
        ours = types_of(name, "cdr", JAZZY.generate_msgdef(name, ros_version=2)[0])[name][1]
        # Bounds change nothing on the wire.
        assert unbounded(ours) == unbounded(fields), name


def unbounded(fields):
    def plain(kind, detail):
        if kind in (ARRAY, SEQUENCE):
            return plain(*detail[0]), detail[1] * (kind == ARRAY)
        return detail if kind == NAME else detail[0]

    return [(name, plain(*node)) for name, node in fields]


JAZZY = get_typestore(Stores.ROS2_JAZZY)
NAMES = st.text("abcé_", max_size=9)
JOINT_STATES = st.tuples(
    NAMES, st.lists(NAMES, max_size=4), st.lists(st.floats(-9, 9), max_size=3), st.booleans()
)


@settings(max_examples=40)
@given(st.lists(JOINT_STATES, min_size=1, max_size=5))
def test_columns_are_what_rosbags_wrote_at_any_alignment_and_byte_order(states):
    store, kind, rows = JAZZY, "sensor_msgs/msg/JointState", []
    for frame, names, numbers, little_endian in states:
        header = store.types["std_msgs/msg/Header"](
            store.types["builtin_interfaces/msg/Time"](-len(names), 0), frame
        )
        state = store.types[kind](header, names, *map(np.array, (numbers[1:], [], numbers)))
        rows.append((0, 0, bytes(store.serialize_cdr(state, kind, little_endian=little_endian))))
    batch, paths = Batch.of([*rows, (0, 0, rows[0][2][:-1])]), ["header.stamp.sec", "effort"]
    found, fits = extract(Channel("/j", kind, "cdr"), paths, batch.data, batch.starts, batch.ends)
    assert fits.tolist() == [True] * len(states) + [False]
    assert found["effort"].values.tolist() == [n for state in states for n in state[2]]
    for row, (frame, names, _, _) in enumerate(states):
        assert found["header.stamp.sec"][row] == -len(names)
        assert found["header.frame_id"].each()[row].decode() == frame
        assert [texts.each()[row].decode() for texts in found["name"][: len(names)]] == names


@settings(max_examples=25, derandomize=True)
@given(
    st.lists(
        st.lists(st.sampled_from(["a", "a", "a", "a_long_name"]), max_size=30),
        min_size=1,
        max_size=4,
    )
)
def test_lists_of_messages_are_found_whether_or_not_their_lengths_repeat(lists):
    types, kind, rows = JAZZY.types, "diagnostic_msgs/msg/DiagnosticStatus", []
    for keys in lists:
        values = [types["diagnostic_msgs/msg/KeyValue"](key, str(n)) for n, key in enumerate(keys)]
        rows.append((0, 0, bytes(JAZZY.serialize_cdr(types[kind](0, "", "", "", values), kind))))
    batch = Batch.of(rows)
    found, fits = extract(Channel("/d", kind, "cdr"), ["values.key"], batch.data, *batch[2:4])
    assert fits.all() and found["values"].counts.tolist() == list(map(len, lists))
    keys = [key.decode() for key in found["values"].fields["key"].each()]
    assert keys == [key for keys in lists for key in keys]
