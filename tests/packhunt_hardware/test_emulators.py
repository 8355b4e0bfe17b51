"""The emulators against their makers' documents, stepped by hand."""

import math
import struct

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from packhunt_hardware import Arduino, Create2, OpenCR, Servos, SettingError
from packhunt_hardware.codecs import create2, opencr, protocol2
from packhunt_hardware.codecs.protocol2 import Decoder, Item
from packhunt_hardware.emulators import EMULATORS


def frame(literal):
    return bytes.fromhex("FF FF FD 00" + literal)


def put(desk, id, address, format, *values):
    """The reply's error byte."""
    (reply,) = Decoder().feed(desk.send(protocol2.write(id, Item(address, format), *values)))
    return reply.params[0]


def get(desk, id, address, format):
    item = Item(address, format)
    return protocol2.replies([desk.send(protocol2.read(id, item))], [id], item)[id].values


def speeds_mps(desk, radius_m):
    return pytest.approx([radps * radius_m for radps in desk.body.speeds_radps], abs=0.001)


def test_opencr_moves_only_while_its_heartbeat_changes(desk_of):
    desk = desk_of("opencr")
    assert desk.send(frame("C8 03 00 01 3B FA")) == frame("C8 07 00 55 00 00 50 05 4C B7")
    assert desk.send(protocol2.ping(254)) == b""
    for beat, wait_s, expected_mps in [(0, 0.1, 0), (1, 0.45, 0.1), (1, 0.1, 0)]:
        put(desk, 200, 19, "B", beat)
        put(desk, 200, 150, "i", 10)
        desk.wait(wait_s)
        assert speeds_mps(desk, 0.033) == [expected_mps] * 2
    put(desk, 200, 19, "B", 2)
    desk.wait(0.1)
    assert desk.body.speeds_radps == (0, 0) and get(desk, 200, 150, "i") == (10,)


def test_opencr_clamps_each_axis_and_ignores_partial_items(desk_of):
    desk = desk_of("opencr")
    put(desk, 200, 14, "B", 1)  # Debug mode needs no heartbeat.
    assert put(desk, 200, 150, "h", 10) == 0 and get(desk, 200, 150, "i") == (0,)
    put(desk, 200, 150, "6i", 100, 0, 0, 0, 0, 1000)
    desk.wait(1)
    # Both axes are clamped to 0.211 m/s at the rim: they cancel on the left, and overdo the right.
    assert desk.body.speeds_radps == (0, 0) and desk.emulator.refused_goals
    put(desk, 200, 150, "6i", 10, 0, 0, 0, 0, 0)
    desk.wait(1)
    assert get(desk, 200, 128, "2i") == (126, 126) and get(desk, 200, 132, "h") == (0,)
    assert get(desk, 200, 96, "4f") == (1, 0, 0, 0)


@pytest.mark.parametrize(
    ("model", "fastest", "too_fast", "units"),
    [
        ("burger", (21, 0), (22, 0), (265, 265)),  # Clamped to 0.2108 m/s, which is 266 units.
        ("burger", (-20, 13), (-20, 14), (-265, -238)),
        ("waffle", (26, 1), (26, 2), (324, 330)),
    ],
)
def test_a_turtlebots_wheel_keeps_its_speed_when_its_goal_is_over_the_limit(
    desk_of, model, fastest, too_fast, units
):
    desk = desk_of("opencr", model=model)
    put(desk, 200, 14, "B", 1)
    put(desk, 200, 150, "i16xi", *fastest)
    desk.wait(0.1)
    assert desk.emulator.refused_goals == 0
    assert put(desk, 200, 150, "i16xi", *too_fast) == 0
    desk.wait(0.1)
    assert get(desk, 200, 128, "2i") == units and desk.emulator.refused_goals > 0


def test_opencr_cuts_its_motors_after_six_seconds_under_eleven_volts(desk_of):
    desk = desk_of("opencr")
    assert get(desk, 200, 42, "2I") == (1260, 11666)
    put(desk, 200, 14, "B", 1)
    put(desk, 200, 150, "i", 10)
    desk.body.level = 0.0
    desk.wait(5.5, 0.02)
    assert get(desk, 200, 149, "B") == (1,)
    desk.wait(1, 0.02)
    assert desk.body.speeds_radps == (0, 0)
    # It now answers one request in half a second, with the speeds from before the cut.
    assert desk.send(5 * protocol2.read(200, opencr.STATE)) == b""
    replies = Decoder().feed(desk.wait(1, 0.02))
    assert len(replies) == 2
    state = opencr.State(*opencr.STATE.unpack(replies[0].params[1:]))
    assert (state.centivolts, state.motors_found, state.torque) == (1090, 1, 0)
    assert state.left_speed == 126
    desk.body.level = 1.0
    assert len(Decoder().feed(desk.wait(0.6))) == 3
    assert get(desk, 200, 149, "B") == (0,)


def test_opencr_finds_its_motors_on_a_flat_battery_but_not_on_usb_power(desk_of):
    desk = desk_of("opencr")
    desk.body.level = 0.0
    desk.emulator.restart()
    desk.wait(7.5, 0.02)
    assert get(desk, 200, 148, "2B") == (1, 1)
    desk.wait(1, 0.02)
    assert desk.send(protocol2.ping(200)) == b""
    desk = desk_of("opencr", switched_on=False)
    assert get(desk, 200, 42, "2I") == (0, 0) and get(desk, 200, 18, "b") == (-1,)
    desk.emulator.switched_on = True
    desk.wait(1, 0.02)
    assert get(desk, 200, 42, "I") == (1260,) and get(desk, 200, 148, "2B") == (0, 0)


def test_a_packet_whose_length_is_damaged_does_not_deafen_a_device_for_long(desk_of):
    desk, ping = desk_of("opencr"), protocol2.ping(200)
    desk.send(frame("C8 03 03 01 3B FA"))
    answered = [bool(desk.wait(0.06) + desk.send(ping)) for _ in range(5)]
    assert answered == [False, False, False, True, True]


def test_opencr_answers_a_gyro_calibration_five_seconds_late(desk_of):
    desk = desk_of("opencr")
    assert desk.send(protocol2.write(200, Item(59, "B"), 1)) + desk.wait(4.9, 0.02) == b""
    assert desk.wait(0.2) == protocol2.status(200)


@pytest.mark.parametrize(
    ("request_", "bridge", "andino"),
    [
        (b"b\r", b"57600\r\n", b"Unknown command.\r\n"),
        (b"z\r", b"Invalid Command\r\n", b"Unknown command.\r\n"),
        (b"e\r", b"0 0\r\n", b"0 0\r\n"),
        (b"e\n\r", b"Invalid Command\r\n", b"0 0\r\n"),
        (b"e\n", b"", b""),
        (b"m 5\r", b"OK\r\n", b""),
        (b"r\r", b"OK\r\n", b"OK\r\n"),
        (b"u 1:2:3:4\r", b"OK\r\n", b"PID Updated: 1 2 3 4\r\nOK\r\n"),
    ],
)
def test_the_arduino_dialects_answer_as_their_firmwares_do(desk_of, request_, bridge, andino):
    assert desk_of("arduino").send(request_) == bridge
    assert desk_of("andino").send(request_) == andino


@pytest.mark.parametrize(
    ("device", "after_1_s", "auto_stop_s"),
    [("arduino", b"1788 -909\r\n", 2), ("andino", b"29 -29\r\n", 3)],
)
def test_arduinos_hold_their_speed_until_the_auto_stop(desk_of, device, after_1_s, auto_stop_s):
    desk = desk_of(device)
    desk.send(b"m 59 -30\r")
    desk.wait(1)
    assert desk.send(b"e\r") == after_1_s
    desk.wait(auto_stop_s - 1.1)
    assert all(desk.body.speeds_radps)
    desk.wait(0.2)
    assert not any(desk.body.speeds_radps)


def test_a_create_drives_only_in_safe_or_full_and_then_for_ever(desk_of):
    desk, drive = desk_of("create2"), bytes([145, 0, 200, 255, 142])
    for before in ([], [131], [128]):
        desk.send(bytes(before) + drive)
        assert desk.body.speeds_radps == (0, 0)
    desk.send(bytes([131]) + drive)
    desk.wait(100, 1.0)
    assert speeds_mps(desk, 0.036) == [-0.114, 0.1995]
    left, right, current_ma = struct.unpack(">hhh", desk.send(bytes([149, 3, 43, 44, 23])))
    # 0.4446 mm a count, and the right counter has wrapped.
    assert (left, right) == pytest.approx((-11_400 / 0.44456, 19_950 / 0.44456 - 65536), abs=2)
    assert current_ma < 0
    desk.emulator.cliff = True
    desk.wait(0.03)
    assert desk.send(bytes([142, 35])) == b"\1" and desk.body.speeds_radps == (0, 0)


def test_a_create_streams_counts_up_when_pushed_and_sleeps(desk_of):
    desk = desk_of("create2")
    desk.send(bytes([128, 148, 2, 29, 13]))
    assert desk.wait(0.155) == 10 * bytes([19, 5, 29, 0, 0, 13, 0, 190])
    desk.send(bytes([150, 0]))
    desk.body.drive(-math.tau, 0.0)
    assert desk.wait(1) == b""
    assert int.from_bytes(desk.send(bytes([142, 43])), "big") == pytest.approx(509, abs=8)
    desk.wait(301, 1.0)
    assert desk.send(bytes([128, 142, 35])) == b""


def test_servos_answer_with_the_manuals_bytes(desk_of):
    desk = desk_of("dynamixel", ids=(1, 2))
    for servo in desk.emulator.servos.values():
        servo.table |= {0: 1030, 6: 38}
    desk.body.state = lambda index: ((166, 2079)[index] * math.tau / 4096, 0.0)
    first = frame("01 08 00 55 00 A6 00 00 00 8C C0")
    assert desk.send(frame("FE 03 00 01 31 42")) == (
        frame("01 07 00 55 00 06 04 26 65 5D") + frame("02 07 00 55 00 06 04 26 6F 6D")
    )
    assert desk.send(frame("01 07 00 02 84 00 04 00 1D 15")) == first
    assert desk.send(frame("01 09 00 03 74 00 00 02 00 00 CA 89")) == frame("01 04 00 55 00 A1 0C")
    assert desk.send(frame("FE 09 00 82 84 00 04 00 01 02 CE FA")) == (
        first + frame("02 08 00 55 00 1F 08 00 00 BA BE")
    )
    assert not desk.send(frame("FE 11 00 83 74 00 04 00 01 96 00 00 00 02 AA 00 00 00 82 87"))
    assert [get(desk, id, 116, "i") for id in (1, 2)] == [(150,), (170,)]
    assert desk.send(frame("01 03 00 01 19 4F")) == protocol2.status(1, 3)


def test_a_servo_has_the_manuals_traps_and_refusals(desk_of):
    desk = desk_of("dynamixel")
    assert put(desk, 1, 11, "B", 0) == put(desk, 1, 64, "B", 1) == 0
    assert get(desk, 1, 126, "h") == (1193,)  # A change of mode leaves the goal at the limit.
    refused = [(11, "B", 3), (126, "h", 0), (102, "B", 0), (102, "h", -1194), (98, "B", 128)]
    assert [put(desk, 1, *write) for write in refused] == [7, 7, 5, 6, 4]
    put(desk, 1, 102, "h", -855)  # The stall current, 2.3 A, turns a free shaft at 46 rpm.
    put(desk, 1, 98, "B", 5)
    for _ in range(10):
        desk.wait(0.08)
        motion = get(desk, 1, 126, "hi")
    assert motion == (-855, round(-46 / 0.229))
    desk.wait(0.14)
    assert get(desk, 1, 98, "b") == (-1,) and desk.body.torques_nm == [0]
    assert put(desk, 1, 102, "h", 5) == 4
    assert put(desk, 1, 98, "B", 0) == put(desk, 1, 102, "h", 5) == 0
    desk.emulator.servos[1].fail(32)
    assert put(desk, 1, 64, "B", 1) == 0x80 and desk.body.torques_nm == [0]
    desk.send(protocol2.encode(1, protocol2.REBOOT))
    assert get(desk, 1, 70, "B") == (0,)
    assert 0 <= get(desk, 1, 132, "i")[0] < 4096


def test_servos_keep_to_their_own_models_table(desk_of):
    small, large = (desk_of("dynamixel", model=model) for model in ("XL330-M288", "XM430-W350"))
    for desk, torque in ((small, 0), (large, 1)):
        assert put(desk, 1, 100, "h", -886) == 6
        put(desk, 1, 64, "B", 1)
        desk.emulator.servos[1].fail(1)  # Only the XL330 shuts down for its input voltage.
        assert get(desk, 1, 64, "B") == (torque,)
    assert put(desk_of("dynamixel", model="XL330-M288"), 1, 8, "B", 7) == 4
    with pytest.raises(SettingError, match=r"4000000$"):
        desk_of("dynamixel", model="XL330-M288", baud=4_500_000)


SET_UP_SERVO = protocol2.write(1, Item(11, "B"), 0) + protocol2.write(1, Item(64, "B"), 1)


@pytest.mark.parametrize(
    ("device", "kind", "set_up", "command"),
    [
        ("opencr", OpenCR, protocol2.write(200, Item(19, "B"), 1), opencr.drive(0.2, -1.0)),
        ("arduino", Arduino, b"", b"m 30 -60\r"),
        ("andino", Arduino, b"", b"m 300 -600\r"),
        ("create2", Create2, bytes([128, 131]), create2.drive(-200, -200)),
        ("dynamixel", Servos, SET_UP_SERVO, protocol2.sync_write({1: -99}, Item(102, "h"))),
    ],
    ids=EMULATORS,
)
def test_halt_stops_a_device_wherever_a_command_broke_off(desk_of, device, kind, set_up, command):
    for cut in range(len(command)):
        desk = desk_of(device)
        outputs = []
        for data in (set_up + command, command[:cut] + kind._HALT):
            desk.send(data)
            desk.wait(0.04)
            outputs.append(desk.body.torques_nm[:] if kind is Servos else desk.body.speeds_radps)
        assert any(outputs[0]) and not any(outputs[1])


packets = st.builds(
    protocol2.encode,
    st.sampled_from([1, 200, 254]),
    st.sampled_from([1, 2, 3, 8, 0x82, 0x83, 0x92]),
    st.builds(lambda at, rest: bytes([at, 0]) + rest, st.integers(0, 180), st.binary(max_size=8)),
)


@settings(max_examples=40)
@given(st.lists(st.binary(max_size=20) | packets, max_size=8))
def test_after_any_input_and_a_restart_every_emulator_answers_as_new(desk_of, pieces):
    probe = b"\re\r" + protocol2.ping(200) + bytes([128, 142, 35])
    for device in EMULATORS:
        desk = desk_of(device)
        for piece in pieces:
            desk.send(piece)
            desk.wait(0.02, 0.02)
        desk.emulator.restart()
        if device == "dynamixel":  # Its id is in EEPROM, and may have been changed.
            assert len(Decoder().feed(desk.send(protocol2.ping(254)))) == 1
        else:
            assert desk.send(probe) == desk_of(device).send(probe) != b""
