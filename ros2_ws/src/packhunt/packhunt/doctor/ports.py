"""Whether the right device answers on a serial port."""

import math
from collections.abc import Callable
from contextlib import closing

from packhunt.doctor.findings import Finding, Seen
from packhunt_hardware import Base, HardwareError, Servos

# An Arduino is deaf for 2 s after its port is opened.
WAIT_S = 6.0


def check_port(robot: str, said: Seen, here: bool, start: Callable[[], Base | Servos]) -> Finding:
    """`said` is the robot's `fault` topic. A running driver has the port, and is believed."""
    if said.value is not None:
        return _mend(robot, said.value) if said.value else Finding(robot, "port", "it is driven")
    if not here:
        fix = f"on its computer, run `packhunt robot SCENARIO {robot}` in this ROS_DOMAIN_ID"
        return Finding(robot, "port", "its driver is not running", fix)
    with closing(start()) as device:
        try:
            device.wait_ready(WAIT_S)
        except HardwareError as error:
            return _mend(robot, str(error))
        volts = device.reading.battery_v if device.reading else math.nan
        return Finding(robot, "port", device.identity + (f", {volts:.1f} V" if volts > 0 else ""))


def _mend(robot: str, fault: str) -> Finding:
    found, _, fix = fault.partition("; ")
    return Finding(robot, "port", found, fix or "check its cable and power")
