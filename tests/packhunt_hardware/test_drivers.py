"""Each driver with its own device's quirks, and the errors that users meet."""

import errno
import math
import os
import random
import threading

import pytest

from packhunt_hardware import (
    BASES,
    Arduino,
    Geometry,
    HardwareError,
    Joint,
    OpenCR,
    Servos,
    SettingError,
    runaway,
)
from packhunt_hardware.codecs import arduino, protocol2
from packhunt_hardware.drivers import base
from packhunt_hardware.drivers import driver as life_cycle
from packhunt_hardware.drivers import opencr as turtlebots
from packhunt_hardware.emulators import opencr as board
from packhunt_hardware.port import Port


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: Geometry(0, 0.1), "wheel_radius_m is 0"),
        (lambda: Geometry(0.03, math.nan), "track_m is nan"),
        (lambda: Geometry(0.03, None), "track_m is None"),
        (lambda: Arduino("port"), "ticks_per_turn"),
        (lambda: Arduino("port", Geometry(0.03, 0.1)), "ticks_per_turn"),
        (lambda: OpenCR("port", command_timeout_s=math.inf), "command_timeout_s is inf"),
        (lambda: OpenCR("port", command_timeout_s=None), "command_timeout_s is None"),
        (lambda: Joint(254), "0 to 252"),
        (lambda: Joint(1, direction=0), "1 or -1"),
        (lambda: Joint(1, zero_rad=math.nan), "zero_rad"),
        (lambda: Servos("port", {}), "one or more"),
        (lambda: Servos("port", {"a": Joint(1), "b": Joint(1)}), "each once"),
        (lambda: Servos("port", {"a": Joint(1)}, 57000), "57600"),
        (lambda: Servos("port", {"a": Joint(1)}, rate_hz=2), "at least 10"),
        (lambda: Servos("port", {"a": Joint(1)}).command({"b": 1}), "no joint is called 'b'"),
    ],
)
def test_bad_settings_say_what_to_give(make, words):
    with pytest.raises(SettingError, match=words):
        make()


def test_a_rate_that_the_bus_cannot_carry_is_refused():
    # 32 + 20 + 6 x 21 + 15 + 13 = 206 bytes take 35.8 ms; delays and turnarounds add 5.5 ms.
    joints = {f"j{id}": Joint(id) for id in range(6)}
    with pytest.raises(SettingError, match="carries 24 Hz, not 125"):
        Servos("port", joints, rate_hz=125)
    assert Servos("port", joints).rate_hz == 24
    assert Servos("port", joints, 1_000_000, rate_hz=125).rate_hz == 125


def test_a_port_that_cannot_be_used_is_explained(tmp_path, monkeypatch):
    notes = tmp_path / "notes"
    notes.write_text("mine")
    with pytest.raises(HardwareError, match="not a usable serial port"):
        Port(str(notes), 9600)
    assert not any(kind.halt(str(notes)) for kind in (*BASES.values(), Servos))
    assert notes.read_text() == "mine"

    def refuse(*_):  # Permissions do not bind root, who may be running the tests.
        raise PermissionError(errno.EACCES, "Permission denied")

    with monkeypatch.context() as patch, pytest.raises(HardwareError, match="dialout"):
        patch.setattr(os, "open", refuse)
        Port(str(notes), 9600)


def test_a_command_from_before_the_connection_is_dropped(rig_of):
    rig = rig_of("opencr")
    rig.faults.deaf = True
    rig.start().command(0.2, 0.0)
    rig.faults.deaf = False
    rig.stays_still()
    assert rig.driver.identity == "OpenCR, TurtleBot3 Burger, firmware 5"


@pytest.mark.parametrize(
    ("kind", "device"), [("opencr", "andino"), ("arduino", "dynamixel"), ("create2", "opencr")]
)
def test_the_wrong_device_is_refused(rig_of, kind, device):
    rig = rig_of(device)
    rig.kind = BASES[kind]
    rig.start(Geometry(0.033, 0.16, 4096)).command(0.2, 0.0)
    assert "check the port" in rig.fault("answers")
    assert rig.still() and not rig.driver.identity and rig.driver.reading is None


@pytest.mark.parametrize(
    ("device", "settings", "found"),
    [("opencr", {"model": "waffle"}, "Waffle"), ("create2", {}, "Create 2")],
)
def test_another_robots_description_is_refused(rig_of, device, settings, found):
    rig = rig_of(device, **settings)
    rig.start(Geometry(0.033, 0.160))
    assert found in rig.fault("use this robot's description")
    assert rig.driver.reading is None


@pytest.mark.parametrize(
    ("device", "measured", "command"),
    [
        ("opencr", Geometry(0.030, 0.176), (0.1, 0.5)),
        ("create2", Geometry(0.033, 0.260), (0.209, 0.804)),  # On whole steps of its speed.
    ],
)
def test_measured_geometry_sets_the_wheels_and_the_odometry(rig_of, device, measured, command):
    rig = rig_of(device)
    driver = rig.ready(measured)
    rig.go(*command)
    radius_m, track_m = measured.wheel_radius_m, measured.track_m
    left_mps, right_mps = (radps * radius_m for radps in rig.outputs())
    driven = (left_mps + right_mps) / 2, (right_mps - left_mps) / track_m
    assert driven == pytest.approx(command, rel=0.02)
    rig.keep(lambda: driver.reading.yaw_rad > 0.1, *command)
    reading = driver.reading
    left_m, right_m = (angle_rad * radius_m for angle_rad in reading.wheels_rad)
    assert reading.yaw_rad == pytest.approx((right_m - left_m) / track_m)
    chord_m = (left_m + right_m) / reading.yaw_rad * math.sin(reading.yaw_rad / 2)
    assert math.hypot(reading.x_m, reading.y_m) == pytest.approx(chord_m, rel=0.01)


@pytest.mark.parametrize(
    "geometry", [Geometry(0.035, 0.137), Geometry(0.033, 0.181), Geometry(0.066, 0.160)]
)
def test_geometry_further_off_than_any_calibration_is_refused(rig_of, geometry):
    rig = rig_of("opencr")
    rig.start(geometry)
    assert "Burger" in rig.fault("use this robot's description")


class DeskPort:
    """A port to an emulator on a desk, so that a driver's cycles can be run by hand."""

    def __init__(self, desk):
        self._desk, self._said = desk, b""

    def write(self, data):
        self._said += self._desk.send(data)

    def listen(self, _timeout_s):
        said, self._said = self._said, b""
        return [said]

    def ask(self, request, timeout_s):
        self.write(request)
        return self.listen(timeout_s)


def turtlebot(desk, geometry=None):
    """A function from a command to the speeds that the wheels then take."""
    driver, port = OpenCR("desk", geometry), DeskPort(desk)
    driver._identify(port)
    driver._prepare(port)

    def drive(*command):
        driver._odometry.restart(driver._geometry, 32)  # The desk's clock outruns the driver's.
        driver._exchange(port, command)
        desk.wait(0.021, 0.021)
        return desk.body.speeds_radps

    return drive


@pytest.mark.parametrize(("model", "top_mps"), [("burger", 0.21), ("waffle", 0.26)])
def test_a_turtlebot_reaches_its_top_speed(desk_of, model, top_mps):
    drive = turtlebot(desk_of("opencr", model=model))
    for speed_mps in (top_mps, -top_mps, 1e9):
        expected_radps = math.copysign(top_mps, speed_mps) / 0.033
        assert drive(speed_mps, 0.0) == pytest.approx((expected_radps,) * 2, rel=0.003)


@pytest.mark.parametrize(("model", "track_m"), [("burger", 0.160), ("waffle", 0.287)])
@pytest.mark.parametrize("scale", [1.0, 0.9, 1.11])
def test_no_command_is_refused_by_a_turtlebots_wheels(desk_of, model, track_m, scale):
    desk, rng = desk_of("opencr", model=model), random.Random(1)
    track_m /= scale**0.5
    drive = turtlebot(desk, Geometry(0.033 * scale, track_m))
    for _ in range(1000):
        size_mps = rng.choice([rng.uniform(0.2, 0.35), 10 ** rng.uniform(0, 300)])
        mix_rad = rng.uniform(-math.pi, math.pi)  # Of going straight, and spinning.
        command = size_mps * math.cos(mix_rad), size_mps * math.sin(mix_rad) / (track_m / 2)
        left, right = drive(*command)
        assert desk.emulator.refused_goals == 0, command
        # Half a step of 0.01 m/s bends the curve by up to 0.03 rad.
        assert (
            abs(math.remainder(math.atan2(right - left, right + left) - mix_rad, math.tau)) < 0.04
        )
        if size_mps > 1:  # In a tight turn, one step less of speed slows the wheels by much more.
            assert max(abs(left), abs(right)) > 0.85 * 0.21 / 0.033


def test_a_turtlebot_whose_motors_are_cut_does_not_report_their_last_speed(desk_of):
    desk = desk_of("opencr")
    drive = turtlebot(desk)
    desk.body.level = 0.0
    for _ in range(1000):
        if not any(drive(0.1, 0.0)):
            break
    driver, port = OpenCR("desk"), DeskPort(desk)
    driver._robot = turtlebots.ROBOTS[1]
    driver._prepare(port)
    port.listen = lambda _timeout_s: [desk.wait(2)]
    reading, problem = driver._exchange(port, None)
    assert reading.speed_mps == 0 and "battery" in problem


@pytest.mark.parametrize("device", ["arduino", "andino"])
def test_an_arduino_turns_its_wheels_as_fast_as_asked(desk_of, device):
    desk = desk_of(device)
    dialect = arduino.DIALECTS[desk.send(arduino.ASK_DIALECT).strip()]
    desk.send(dialect.drive(3000, -3000))
    desk.wait(1)
    counts = [int(count) for count in desk.send(arduino.ASK_TICKS).split()]
    assert counts == pytest.approx([3000, -3000], abs=16)  # Half a tick in each frame.


def test_the_descriptions_speed_limit_holds(rig_of):
    rig = rig_of("create2")
    rig.ready(Geometry(0.036, 0.235, max_wheel_radps=0.114 / 0.036))
    rig.go(0.5, 0.0)
    assert rig.outputs() == pytest.approx((0.114 / 0.036,) * 2)


def test_a_callback_that_fails_stops_the_robot(rig_of):
    rig = rig_of("create2")
    rig.ready(on_reading=lambda reading: 1 / (reading.x_m < 0.01))
    rig.keep(lambda: "ZeroDivisionError" in rig.driver.fault)
    rig.until(rig.still)


def test_close_stops_the_robot_though_a_callback_hangs(rig_of, monkeypatch):
    monkeypatch.setattr(life_cycle, "CLOSE_TIMEOUT_S", 0.05)
    rig, hanging, release = rig_of("create2"), threading.Event(), threading.Event()
    rig.ready(on_reading=lambda reading: reading.x_m > 0 and (hanging.set() or release.wait()))
    try:
        rig.keep(hanging.is_set)
        rig.driver.close()
        rig.until(rig.still)
    finally:
        release.set()


def test_a_turtlebot_sits_out_a_flat_battery_without_losing_its_pose(rig_of, monkeypatch):
    rig = rig_of("opencr", start_ticks=50_000)
    rig.body.level, rig.body.touching = 0.5, True
    driver = rig.ready()
    rig.until(lambda: driver.reading[-4:] == (11.8, pytest.approx(0.5), False, True))
    rig.keep(lambda: driver.reading.x_m > 0.01)
    rig.body.level = 0.0
    rig.keep(lambda: driver.reading.charge == 0)
    driver.command(0.0, 0.0)
    rig.until(lambda: rig.still() and driver.reading.speed_mps == 0)
    monkeypatch.setattr(board, "CUTOFF_AFTER_S", 0.0)
    rig.until(lambda: driver.fault)
    assert "battery is at 10.9 V" in driver.fault
    before_m = driver.reading.x_m
    rig.body.level = 1.0  # The motors restart with their torque off and their turns forgotten.
    rig.until(lambda: not driver.fault)
    rig.stays_still()
    assert driver.reading.x_m == pytest.approx(before_m, abs=0.001)
    rig.go()


def test_a_turtlebot_that_cut_its_motors_before_the_driver_came_names_its_battery(
    rig_of, monkeypatch
):
    monkeypatch.setattr(board, "CUTOFF_AFTER_S", 0.0)
    monkeypatch.setattr(board, "BOOT_GRACE_S", 0.0)
    rig = rig_of("opencr")
    rig.body.level = 0.0
    rig.emulator.restart()
    rig.until(rig.emulator._stalled)
    rig.start()
    assert "charge" in rig.fault("battery is at 10.9 V")
    rig.body.level = 1.0
    rig.go()


def test_a_turtlebot_on_usb_power_alone_names_its_battery(rig_of):
    rig = rig_of("opencr", switched_on=False)
    driver = rig.start()
    rig.cycles(1)
    assert "no power from its battery" in driver.fault
    rig.emulator.switched_on = True
    rig.fault("reset button")
    rig.emulator.restart()
    rig.go()
    rig.emulator.switched_on = False
    rig.fault("no power from its battery")


def test_a_board_without_motors_or_its_timeout_is_refused(rig_of):
    rig = rig_of("opencr", motors=False)
    rig.start()
    rig.fault("no motors")
    rig.emulator.motors = True
    rig.emulator.restart()
    rig.go()
    rig.emulator.step(protocol2.encode(200, 3, bytes([14, 0, 1])))
    rig.fault("debug mode")
    rig.until(rig.still)


def test_counts_from_after_a_long_silence_move_no_pose(rig_of, monkeypatch):
    monkeypatch.setattr(base, "SHORT_GAP_S", 0.0)
    monkeypatch.setattr(base.Base, "_PATIENCE_S", 0.0)
    rig = rig_of("opencr")
    driver = rig.ready()
    rig.go()
    rig.faults.silent = True
    rig.until(lambda: rig.still() and driver.fault)
    before, count = driver.reading[:3], len(rig.readings)
    rig.faults.silent = False
    rig.cycles(1)
    assert rig.readings[count][:3] == before


def test_an_arduino_is_awaited_through_its_two_deaf_seconds(rig_of):
    rig = rig_of("andino", resets_on_open=True)
    assert rig.faults.boot_s == 2
    rig.ready()
    assert rig.driver.identity == "Arduino, Andino firmware"
    assert math.isnan(rig.driver.reading.battery_v) and math.isnan(rig.driver.reading.charge)


def test_an_arduino_with_an_encoder_wired_backwards_is_stopped_for_good(rig_of, monkeypatch):
    monkeypatch.setattr(runaway, "PATIENCE_S", 0.2)
    rig = rig_of("arduino")
    angles_rad = rig.body.wheels_rad
    rig.body.wheels_rad = lambda: (angles_rad()[0], -angles_rad()[1])
    driver = rig.ready()
    rig.keep(lambda: "right wheel does not turn" in driver.fault, 0.5, 0.0)
    rig.until(rig.still)
    driver.command(0.5, 0.0)
    rig.stays_still()


@pytest.mark.parametrize(
    ("commands_mps", "measured_mps", "alarm_s"),
    [([0.2], 0.0, 1.0), ([0.02], 0.0, 5.0), ([0.2], 0.01, None), ([0.2, -0.2], 0.0, None)],
)
def test_a_runaway_takes_both_a_second_and_ten_centimetres(commands_mps, measured_mps, alarm_s):
    watch, commands = runaway.RunawayWatch(), 1000 * commands_mps
    alarms = [n / 100 for n, mps in enumerate(commands) if watch.update(mps, measured_mps, 0.01)]
    assert min(alarms, default=None) == pytest.approx(alarm_s, abs=0.02)


def test_an_arduino_that_restarts_moves_no_pose(rig_of):
    rig = rig_of("arduino")
    driver = rig.ready()
    rig.keep(lambda: driver.reading.x_m > 0.005, 0.05, 0.0)
    driver.command(0.0, 0.0)
    rig.until(rig.still)
    rig.cycles(2)
    before = driver.reading[:3]
    rig.emulator.restart()
    rig.cycles(3)
    assert driver.reading[:3] == before


@pytest.mark.parametrize(
    ("event", "words", "mode_offset"),
    [("cliff", "cliff", 0), ("wheel_drop", "wheel has dropped", 1), ("charger_cable", "cable", 0)],
)
def test_a_create_waits_out_a_hazard(rig_of, event, words, mode_offset):
    rig = rig_of("create2", mode_offset=mode_offset)
    driver = rig.ready()
    rig.go()
    assert rig.emulator.mode == 2
    setattr(rig.emulator, event, True)
    rig.fault(words)
    driver.command(0.2, 0.0)
    rig.stays_still(2)
    setattr(rig.emulator, event, False)
    rig.until(lambda: not driver.fault)
    rig.stays_still(2)
    rig.go()


def test_a_create_that_mishears_a_drive_command_as_a_new_baud_rate_is_won_back(rig_of, monkeypatch):
    monkeypatch.setattr(base.Base, "_PATIENCE_S", 0.1)
    rig = rig_of("create2")
    rig.ready()
    rig.go()
    rig.emulator.step(bytes([145 ^ 16, 0, 200, 0, 200]))
    assert rig.emulator.baud == 300
    rig.until(rig.still)
    rig.go()


def test_a_create_charges_on_its_base_and_drives_off_when_told(rig_of):
    rig = rig_of("create2")
    rig.body.docked, rig.body.level = True, 0.25
    driver = rig.ready()
    assert (driver.reading.charge, driver.reading.charging) == (0.25, True)
    rig.go(-0.1, 0.0)
    rig.emulator.wheel_drop = True  # Full mode ignores it, so the driver must not.
    rig.until(rig.still)
    rig.emulator.wheel_drop = rig.body.docked = False
    rig.go(-0.1, 0.0)
    rig.until(lambda: rig.emulator.mode == 2)
    rig.emulator.capacity_mah = 0
    rig.until(lambda: math.isnan(driver.reading.charge))
    driver.close()
    rig.until(lambda: rig.emulator.mode == 1)


def test_servos_start_limp_and_give_signed_torque_up_to_their_limit(rig_of):
    rig = rig_of("dynamixel")
    driver = rig.ready({"hip": Joint(1, zero_rad=1.0), "knee": Joint(2, direction=-1)})
    assert [rig.body.state(index) for index in (0, 1)] == [(0, 0), (0, 0)]
    assert driver.reading == (("hip", "knee"), (-1.0, 0), (0, 0), (0, 0), 12.0)
    hip, knee = rig.emulator.servos.values()
    assert (hip.table[11], hip.table[98], hip.table[64]) == (0, 10, 1)
    rig.keep(lambda: driver.reading.speeds_radps[0] < -1, {"hip": -1.0, "knee": 1e9})
    # 4.1 N m at 2.3 A, in units of 2.69 mA.
    assert (hip.table[102], knee.table[102]) == (-209, -1193)
    assert driver.reading.efforts_nm == pytest.approx((-1.0, 5.72), abs=0.005)
    assert driver.reading.speeds_radps[1] > 0
    rig.keep(lambda: knee.table[102] == 0, {"hip": -1.0})
    driver.close()
    rig.until(lambda: hip.table[64] == knee.table[64] == 0)


def test_one_silent_servo_makes_all_limp(rig_of, no_device_timeouts):
    rig = rig_of("dynamixel", model="XL330-M288", baud=1_000_000)
    rig.ready(baud=1_000_000)
    rig.go({"hip": 0.1, "knee": 0.1})
    assert rig.emulator.servos[1].table[102] == 283  # 0.52 N m at 1.47 A, in mA.
    rig.faults.silent_ids.add(2)
    rig.fault("servo 2 (knee) does not answer")
    rig.until(rig.still)
    rig.faults.silent_ids.clear()
    rig.stays_still()
    rig.go()


def test_one_faulted_servo_makes_all_limp(rig_of, no_device_timeouts):
    rig = rig_of("dynamixel")
    rig.ready()
    rig.go()
    rig.emulator.servos[2].fail(4)
    rig.fault("servo 2 (knee) reports a fault (overheating)")
    rig.until(rig.still)


@pytest.mark.parametrize("event", ["watchdog", "reboot"])
def test_a_servo_that_stopped_by_itself_is_noticed_and_keeps_its_turns(rig_of, event):
    rig = rig_of("dynamixel")
    driver = rig.ready()
    rig.keep(lambda: driver.reading.positions_rad[1] > 0.01)  # Below the servo's own zero.
    knee = rig.emulator.servos[2]
    with rig.emulator._lock:
        knee.watch_bus(1.0) if event == "watchdog" else knee.reboot()
    rig.until(rig.still)
    rig.go()
    rig.until(lambda: all(rig.outputs()))
    driver.close()
    angles_rad = [reading.positions_rad[1] for reading in rig.readings]
    assert min(angles_rad) == 0 and max(angles_rad) <= -rig.body.state(1)[0] + 0.002


def test_a_missing_servo_does_not_keep_a_dead_drivers_torque_alive(rig_of, no_device_timeouts):
    rig = rig_of("dynamixel", ids=(1,))
    with rig.emulator._lock:
        rig.emulator.servos[1].write(11, b"\0")
        rig.emulator.servos[1].write(64, b"\1")
    assert rig.moving()
    rig.start()
    rig.fault("servo 2 (knee) does not answer")
    rig.until(rig.still)


def test_servos_of_unknown_torque_or_with_no_watchdog_are_refused(rig_of):
    rig = rig_of("dynamixel", model="XL430-W250")
    rig.start()
    assert "XM430-W350" in rig.fault("model 1060")
    old = rig_of("dynamixel")
    old.emulator.servos[2].table[6] = 37
    old.start()
    old.fault("firmware 37")
    for servo in (*rig.emulator.servos.values(), *old.emulator.servos.values()):
        assert (servo.table[11], servo.table[64]) == (3, 0)
