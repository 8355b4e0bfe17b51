import math
import time
from contextlib import ExitStack

import pytest

from packhunt_hardware import BASES, Geometry, Joint, Servos
from packhunt_hardware.drivers import driver
from packhunt_hardware.emulators import EMULATORS, arduino, opencr, x_servo

DEADLINE_S = 20.0
GEOMETRIES = {
    "opencr": Geometry(0.033, 0.160),
    "arduino": Geometry(0.033, 0.170, 1920),
    "andino": Geometry(0.035, 0.137, 585),
    "create2": Geometry(0.036, 0.235),
}
JOINTS = {"hip": Joint(1), "knee": Joint(2, direction=-1)}


def wait_until(condition, doing=lambda: None):
    deadline_s = time.monotonic() + DEADLINE_S
    while not condition():
        assert time.monotonic() < deadline_s, "the condition never came true"
        doing()
        time.sleep(0.005)


class Rig:
    """An emulator on a real terminal, and drivers for it."""

    until = staticmethod(wait_until)

    def __init__(self, stack, device, body=None, **settings):
        self._stack, self.device, self.readings = stack, device, []
        if device == "dynamixel":
            self.kind, self.description = Servos, JOINTS
            settings = {"ids": (1, 2), **settings}
        else:
            self.kind = BASES["arduino" if device == "andino" else device]
            self.description = GEOMETRIES[device]
        if device in ("arduino", "andino"):  # A reset would stop the wheels for the driver.
            settings = {"resets_on_open": False, **settings}
        self.emulator = stack.enter_context(EMULATORS[device](body, **settings))
        self.port, self.faults = self.emulator.port, self.emulator.faults
        self.body = self.emulator.body
        self.wanted = ({"hip": 0.5, "knee": 0.5},) if device == "dynamixel" else (0.2, 0.0)

    def start(self, description=None, **settings):
        """Commands last unless told otherwise, so that ageing hides no other way of stopping."""
        settings = {"command_timeout_s": 600, "on_reading": self.readings.append, **settings}
        self.driver = self.kind(self.port, description or self.description, **settings)
        return self._stack.enter_context(self.driver)

    def ready(self, description=None, **settings):
        self.start(description, **settings).wait_ready(DEADLINE_S)
        return self.driver

    def outputs(self):
        """The wheels' speeds, or the servos' torques."""
        if self.device == "dynamixel":
            return tuple(servo.torque_nm for servo in self.emulator.servos.values())
        return self.emulator.speeds_radps

    def moving(self):
        return any(self.outputs())

    def still(self):
        return not self.moving()

    def go(self, *command):
        self.keep(self.moving, *command)

    def keep(self, condition, *command):
        """Repeat a command until the condition holds."""
        wait_until(condition, lambda: self.driver.command(*command or self.wanted))

    def cycles(self, count, checking=lambda: None):
        target = len(self.readings) + count
        wait_until(lambda: len(self.readings) >= target, checking)

    def stays_still(self, cycles=5):
        def check():
            assert self.still()

        self.cycles(cycles, check)

    def fault(self, words):
        """Wait for a fault with these words, and return it."""
        faults = []
        wait_until(lambda: faults and words in faults[-1], lambda: faults.append(self.driver.fault))
        return faults[-1]


@pytest.fixture
def until():
    return wait_until


@pytest.fixture
def rig_of(monkeypatch):
    monkeypatch.setattr(driver, "RETRY_S", 0.03)
    with ExitStack() as stack:
        yield lambda device, **settings: Rig(stack, device, **settings)


@pytest.fixture
def no_device_timeouts(monkeypatch):
    """Devices that never stop by themselves, so that every stop is the driver's doing."""
    monkeypatch.setattr(opencr, "HEARTBEAT_TIMEOUT_S", 1e6)
    monkeypatch.setattr(arduino.BridgeEmulator, "_AUTO_STOP_S", math.inf)
    monkeypatch.setattr(arduino.AndinoEmulator, "_AUTO_STOP_S", math.inf)
    monkeypatch.setattr(x_servo.Servo, "watch_bus", lambda *_: None)


class Desk:
    """An emulator with no port, on a clock that moves only when told."""

    def __init__(self, device, **settings):
        self.now_s = 0.0
        self.emulator = EMULATORS[device](clock=lambda: self.now_s, **settings)
        self.body, self.send = self.emulator.body, self.emulator.step

    def wait(self, seconds, step_s=0.005):
        """What the device says meanwhile."""
        said = b""
        for _ in range(round(seconds / step_s)):
            self.now_s += step_s
            said += self.emulator.step()
        return said


@pytest.fixture(scope="session")
def desk_of():
    return Desk
