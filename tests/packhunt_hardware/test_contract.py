"""What every driver promises, with its emulator, through pyserial and a real terminal.

The promises about motion are in test_contract_in_mujoco.py.
"""

import math
import signal
import subprocess
import sys
from itertools import pairwise

import pytest

from packhunt_hardware import HardwareError
from packhunt_hardware.drivers import base

WHEELED = ["opencr", "arduino", "andino", "create2"]
PROTOCOLS = ["opencr", "arduino", "create2", "dynamixel"]

every_device = pytest.mark.parametrize("rig", [*WHEELED, "dynamixel"], indirect=True)
every_protocol = pytest.mark.parametrize("rig", PROTOCOLS, indirect=True)
every_base = pytest.mark.parametrize("rig", WHEELED, indirect=True)


@pytest.fixture
def rig(request, rig_of, no_device_timeouts):
    return rig_of(request.param)


def position(reading):
    return reading.positions_rad if hasattr(reading, "names") else reading.wheels_rad


def true_position(rig):
    if rig.device == "dynamixel":
        return rig.body.state(0)[0], -rig.body.state(1)[0]
    return rig.body.wheels_rad()


@every_base
def test_too_fast_a_command_keeps_its_curve(rig):
    rig.ready()
    rig.go(-1e3, 1e3 / rig.description.track_m)  # The left wheel three times the right.
    left_radps, right_radps = rig.outputs()
    assert -1.01 < left_radps * rig.description.wheel_radius_m < -0.2
    assert right_radps / left_radps == pytest.approx(1 / 3, abs=0.025)


@every_device
def test_it_stops_for_a_bad_command_an_old_one_and_when_closed(rig):
    driver = rig.ready()
    for bad in (math.nan, math.inf):
        rig.go()
        driver.command(*([{"hip": 1.0, "knee": bad}] if rig.device == "dynamixel" else [0.1, bad]))
        rig.until(rig.still)
    rig.go()
    driver.command_timeout_s = 0.05
    rig.until(rig.still)
    assert not driver.fault
    driver.command_timeout_s = 600
    rig.go()
    driver.close()
    rig.until(rig.still)
    assert "closed" in driver.fault


@every_protocol
def test_an_unplug_replays_nothing_and_moves_no_pose(rig):
    driver = rig.ready()
    rig.keep(lambda: position(driver.reading)[0] > 0.1)
    rig.emulator.unplug()
    assert rig.fault("no such port").startswith(rig.port)
    before, count = position(driver.reading), len(rig.readings)
    driver.command(*rig.wanted)
    rig.emulator.plug()
    rig.until(lambda: not driver.fault and rig.still())
    rig.stays_still()
    if rig.device != "dynamixel":  # A servo's angle is absolute.
        assert position(rig.readings[count]) == before
    rig.go()


@every_protocol
def test_a_device_that_falls_silent_is_stopped_and_loses_no_travel(rig, monkeypatch):
    monkeypatch.setattr(base, "SHORT_GAP_S", math.inf)
    monkeypatch.setattr(base.Base, "_PATIENCE_S", 0.1)
    driver = rig.ready()
    rig.go()
    rig.faults.silent = True
    rig.until(rig.still)
    with pytest.raises(HardwareError, match=f"{rig.port}: .*answer.*; "):
        driver.wait_ready(0)
    rig.faults.silent = False
    rig.stays_still()
    rig.until(lambda: position(driver.reading) == pytest.approx(true_position(rig), abs=0.02))
    rig.go()


@every_protocol
def test_a_damaged_line_gives_no_false_reading(rig):
    driver = rig.ready()
    start = true_position(rig)
    rig.keep(lambda: position(driver.reading)[0] > 0.1)
    chance = 0.001 if rig.device == "opencr" else 0.003  # Its replies are the longest by far.
    rig.faults.drop = rig.faults.insert = rig.faults.flip = chance
    rig.faults.bunch_s, count = 0.03, len(rig.readings)
    rig.keep(lambda: len(rig.readings) > count + 12)
    rig.faults.drop = rig.faults.insert = rig.faults.flip = rig.faults.bunch_s = 0
    rig.cycles(3)
    driver.close()
    # It only ever went forward, so every angle lies between the one before and the truth.
    for side in (0, 1):
        angles_rad = [position(reading)[side] for reading in rig.readings]
        angles_rad.append(true_position(rig)[side] - start[side] + 0.02)
        assert all(later >= earlier for earlier, later in pairwise(angles_rad))
    assert len({str(reading.battery_v) for reading in rig.readings}) == 1


@pytest.mark.parametrize(
    ("device", "limit"), [("opencr", 2**31), ("arduino", 2**31), ("create2", 2**15)]
)
def test_encoders_wrap_both_ways(rig_of, device, limit):
    rig = rig_of(device, start_ticks=limit - 20)
    driver = rig.ready()
    legs = {0.2: lambda: driver.reading.x_m > 0.02, -0.2: lambda: driver.reading.x_m < 0}
    for speed_mps, passed in legs.items():
        rig.keep(passed, speed_mps, 0.0)
        driver.command(0.0, 0.0)
        rig.until(
            lambda: (
                rig.still()
                and driver.reading.wheels_rad == pytest.approx(rig.body.wheels_rad(), abs=0.02)
            )
        )


PROGRAM = """
import sys, time
from packhunt_hardware import *
driver = {kind}({port!r}, {description!r}, command_timeout_s=600)
driver.start()
while True:
    driver.command(*{wanted!r})
    time.sleep(0.02)
"""


@pytest.fixture
def program(rig):
    """Another process, which is driving the rig."""
    code = PROGRAM.format(
        kind=rig.kind.__name__, port=rig.port, description=rig.description, wanted=rig.wanted
    )
    process = subprocess.Popen([sys.executable, "-c", code], stderr=subprocess.DEVNULL)
    try:
        rig.until(rig.moving)
        yield process
    finally:
        process.kill()
        process.wait()


@every_protocol
def test_halt_stands_in_for_a_frozen_driver_and_lets_a_new_one_start(rig, program):
    program.send_signal(signal.SIGSTOP)
    rig.until(rig.still, lambda: rig.kind.halt(rig.port))
    driver = rig.start()
    rig.fault("in use")
    program.kill()
    rig.until(lambda: not driver.fault, lambda: rig.kind.halt(rig.port))
    assert rig.still()
    rig.go()
    rig.emulator.unplug()
    assert rig.kind.halt(rig.port) is False


@pytest.mark.parametrize("rig", ["create2"], indirect=True)
@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP, signal.SIGINT])
def test_a_signal_stops_the_robot_and_still_ends_the_program(rig, program, number):
    if signal.getsignal(number) is signal.SIG_IGN:
        pytest.skip("the signal is ignored here, as under nohup, and children inherit that")
    program.send_signal(number)
    assert program.wait(20) == -number
    rig.until(rig.still)


@pytest.mark.parametrize("rig", ["create2"], indirect=True)
def test_a_killed_driver_leaves_a_create_driving_until_it_is_halted(rig, program):
    program.kill()
    program.wait()
    travelled_rad = rig.body.wheels_rad()[0]
    rig.until(lambda: rig.body.wheels_rad()[0] > travelled_rad + 0.5)
    assert rig.kind.halt(rig.port) is True
    rig.until(lambda: rig.still() and rig.emulator.mode == 1)
