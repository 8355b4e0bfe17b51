"""The wire formats, against the makers' own bytes and against damage."""

import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from packhunt_hardware import Geometry
from packhunt_hardware.codecs import arduino, create2, opencr, protocol2
from packhunt_hardware.codecs.protocol2 import Decoder, Item, Packet
from packhunt_hardware.odometry import Odometry

POSITION, GOAL = Item(132, "i"), Item(116, "i")
BRIDGE, ANDINO = arduino.DIALECTS[b"57600"], arduino.DIALECTS[b"Unknown command."]
SENSOR_FRAME = bytes.fromhex(
    "13 21 07 01 09 00 0A 00 0B 01 0C 00 15 00 16 3A98 19 0513 1A 0A88"
    "2B FFFE 2C 1321 22 00 23 02 0D 00"
)
SENSOR_FRAME += bytes([-sum(SENSOR_FRAME) % 256])
SENSORS = (1, 0, 0, 1, 0, 0, 15000, 1299, 2696, -2, 4897, 0, 2, 0)

awkward_bytes = st.lists(st.sampled_from([0xFF, 0xFF, 0xFD, 0, 1]), max_size=40).map(bytes)


def single_faults(frame):
    """The frame with each possible dropped byte, flipped bit and inserted byte."""
    for at, byte in enumerate(frame):
        yield frame[:at] + frame[at + 1 :]
        for bit in range(8):
            yield frame[:at] + bytes([byte ^ 1 << bit]) + frame[at + 1 :]
        for extra in range(256):
            yield frame[:at] + bytes([extra]) + frame[at:]


def in_pieces(data, size):
    return [data[at : at + size] for at in range(0, len(data), size)]


@pytest.mark.parametrize(
    ("frame", "literal"),
    [
        (protocol2.ping(1), "01 03 00 01 19 4E"),
        (protocol2.ping(254), "FE 03 00 01 31 42"),
        (protocol2.status(1, 0, bytes([6, 4, 38])), "01 07 00 55 00 06 04 26 65 5D"),
        (protocol2.read(1, POSITION), "01 07 00 02 84 00 04 00 1D 15"),
        (protocol2.write(1, GOAL, 512), "01 09 00 03 74 00 00 02 00 00 CA 89"),
        (protocol2.status(1), "01 04 00 55 00 A1 0C"),
        (protocol2.sync_read([1, 2], POSITION), "FE 09 00 82 84 00 04 00 01 02 CE FA"),
        (
            protocol2.sync_write({1: 150, 2: 170}, GOAL),
            "FE 11 00 83 74 00 04 00 01 96 00 00 00 02 AA 00 00 00 82 87",
        ),
        # Stuffed by the manual's rule.
        (protocol2.write(1, GOAL, 0xFDFFFF), "01 0A 00 03 74 00 FF FF FD FD 00 21 E7"),
    ],
)
def test_packets_are_the_manuals(frame, literal):
    assert frame == bytes.fromhex("FF FF FD 00" + literal)


def test_replies_are_read_as_the_manual_reads_them():
    heard = [
        protocol2.sync_read([1, 2], POSITION),  # Some adapters echo.
        bytes.fromhex("FF FF FD 00 01 08 00 55 00 A6 00 00 00 8C C0"),
        bytes.fromhex("FF FF FD 00 02 08 00 55 00 1F 08 00 00 BA BE"),
    ]
    assert protocol2.replies(heard, [1, 2], POSITION) == {1: ((166,), False), 2: ((2079,), False)}
    stuffed = bytes.fromhex("FF FF FD 00 01 09 00 55 00 FF FF FD FD FF DA 9E")
    assert protocol2.replies([stuffed], [1], POSITION)[1].values == (-131073,)
    assert protocol2.replies([protocol2.status(1, 7, bytes(4))], [1], POSITION) == {}
    assert protocol2.crc(b"123456789") == 0xFEE8


@given(st.lists(awkward_bytes, max_size=4), st.integers(1, 30))
def test_packets_survive_stuffing_and_any_bunching(payloads, size):
    decoder, data = Decoder(), b"".join(protocol2.encode(7, 3, params) for params in payloads)
    found = [packet for piece in in_pieces(data, size) for packet in decoder.feed(piece)]
    assert found == [Packet(7, 3, params) for params in payloads]


def test_no_single_fault_forges_a_reply():
    for damaged in single_faults(protocol2.status(1, 0, POSITION.pack(-131073))):
        assert protocol2.replies([damaged], [1], POSITION) in ({}, {1: ((-131073,), False)})


@given(st.binary(max_size=200), awkward_bytes)
def test_parsers_outlive_garbage_in_bounded_memory(noise, more):
    garbage, decoder, stream = noise + b"\xff\xff\xfd\x00" + more, Decoder(), create2.Stream()
    decoder.feed(garbage + bytes(protocol2.MAX_LENGTH + 7))
    assert len(decoder.pending) < 4
    assert decoder.feed(protocol2.ping(1)) == [Packet(1, 1, b"")]
    stream.feed(garbage + SENSOR_FRAME[: len(more) % 20])
    assert len(stream.pending) < len(SENSOR_FRAME)
    assert stream.feed(SENSOR_FRAME) == [SENSORS]
    assert all(len(line) <= 64 for line in arduino.lines([garbage, b"\r\n"]))


def test_opencr_commands_are_rounded_and_laid_out_as_the_firmware_expects():
    (packet,) = Decoder().feed(opencr.drive(0.056, -0.019))
    assert packet == Packet(200, 3, bytes.fromhex("9600 06000000" + 32 * "0" + "FEFFFFFF"))
    table = bytes(range(256))[14:150]
    state = opencr.State(*opencr.STATE.unpack(table))
    first_bytes = [value % 256 for value in state]
    assert first_bytes == [14, 28, 29, 42, 128, 132, 136, 140, 148, 149]


def test_the_arduino_dialects_differ_thirtyfold_and_both_round():
    assert BRIDGE.drive(590, -50) == b"m 19 -2\r"
    assert ANDINO.drive(590, -50) == b"m 600 -60\r"
    assert ANDINO.drive(ANDINO.max_ticks_per_s, 0) == b"m 32760 0\r"


def test_no_single_fault_moves_an_arduinos_counts_beyond_the_tolerance():
    replies = b"OK\r\n120345 -987\r\n120345 -987\r\n"
    assert arduino.ticks(in_pieces(replies, 1), 3) == (120345, -987)
    for damaged in single_faults(replies):
        assert arduino.ticks([damaged], 3) in (None, pytest.approx((120345, -987), abs=3))


def test_create_frames_are_the_specifications():
    stream = create2.Stream({29: "H", 13: "B"})
    assert stream.request == bytes([148, 2, 29, 13])
    assert stream.feed(bytes([19, 5, 29, 2, 25, 13, 0, 163])) == [(537, 0)]
    # Right wheel first, high byte first, at the nearest step of 28.5 mm/s.
    assert create2.drive(left_mmps=-190, right_mmps=20) == bytes([145, 0, 29, 255, 56])


@given(st.integers(1, 80))
def test_create_frames_survive_any_bunching(size):
    stream = create2.Stream()
    pieces = in_pieces((3 * SENSOR_FRAME)[5:], size)
    assert [frame for piece in pieces for frame in stream.feed(piece)] == [SENSORS] * 2


def test_no_single_fault_forges_a_create_frame_or_hides_the_next():
    for damaged in single_faults(SENSOR_FRAME):
        frames = create2.Stream().feed(damaged + SENSOR_FRAME)
        assert {frame[:-1] for frame in frames} == {SENSORS[:-1]}  # The last is there as a guard.


@given(st.floats(allow_nan=False, allow_infinity=False), st.floats(-1e308, 1e308))
def test_no_command_exceeds_the_wheel_limit(speed_mps, turn_radps):
    wheels_radps = Geometry(0.033, 0.16).wheels_radps(speed_mps, turn_radps, 6.0)
    assert all(abs(radps) <= 6.0 + 1e-9 for radps in wheels_radps)


def test_odometry_closes_a_circle_over_wrapping_counters_and_skips_the_impossible():
    odometry = Odometry()
    odometry.restart(Geometry(0.5 / math.pi, 1 / math.pi, 1000), 16)  # A tick is 1 mm.
    for step in range(101):  # The right wheel rolls 2 m further: one turn about the centre.
        left, right = 32_000 + 10 * step, -32_000 + 30 * step
        assert odometry.update(((left + 2**15) % 2**16 - 2**15, right), 0.05 * step, 4.0)
        if step == 50:
            assert (odometry.x_m, odometry.y_m) == pytest.approx((0, 2 / math.pi), abs=1e-9)
    assert odometry.wheels_radps == pytest.approx((0.4 * math.pi, 1.2 * math.pi))
    assert not odometry.update((0, 0), 5.05, 4.0)
    assert odometry.update((0, 0), 5.1, 4.0)
    assert (odometry.x_m, odometry.y_m, odometry.yaw_rad) == pytest.approx((0, 0, 0), abs=1e-9)
