"""Each supported device on a pseudo-terminal, for any serial client to open. Linux only.

The emulators keep their own control tables and constants, apart from the drivers', so that one
side's mistake shows up against the other.
"""

from packhunt_hardware.emulators.arduino import AndinoEmulator, BridgeEmulator
from packhunt_hardware.emulators.bodies import IdealWheels, Rotors, Shafts, Wheels
from packhunt_hardware.emulators.create2 import Create2Emulator
from packhunt_hardware.emulators.dynamixel import DynamixelEmulator
from packhunt_hardware.emulators.emulator import Emulator, WheeledEmulator
from packhunt_hardware.emulators.faults import Faults
from packhunt_hardware.emulators.opencr import OpenCREmulator

EMULATORS: dict[str, type[Emulator]] = {
    "opencr": OpenCREmulator,
    "arduino": BridgeEmulator,
    "andino": AndinoEmulator,
    "create2": Create2Emulator,
    "dynamixel": DynamixelEmulator,
}

__all__ = [
    "EMULATORS",
    "AndinoEmulator",
    "BridgeEmulator",
    "Create2Emulator",
    "DynamixelEmulator",
    "Emulator",
    "Faults",
    "IdealWheels",
    "OpenCREmulator",
    "Rotors",
    "Shafts",
    "WheeledEmulator",
    "Wheels",
]
