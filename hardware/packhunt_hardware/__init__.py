"""Serial drivers for robot bases and servos. Their emulators are in `emulators`."""

from packhunt_hardware.drivers.arduino import Arduino
from packhunt_hardware.drivers.base import Base, BaseReading
from packhunt_hardware.drivers.create2 import Create2
from packhunt_hardware.drivers.opencr import OpenCR
from packhunt_hardware.drivers.servos import Joint, ServoReading, Servos
from packhunt_hardware.errors import HardwareError, SettingError
from packhunt_hardware.geometry import Geometry

BASES: dict[str, type[Base]] = {"opencr": OpenCR, "arduino": Arduino, "create2": Create2}

__all__ = [
    "BASES",
    "Arduino",
    "Base",
    "BaseReading",
    "Create2",
    "Geometry",
    "HardwareError",
    "Joint",
    "OpenCR",
    "ServoReading",
    "Servos",
    "SettingError",
]
