"""An iRobot Create 2. It has no timeout: left alone, it drives on until its battery is flat."""

import math
import time

from packhunt_hardware.codecs import create2
from packhunt_hardware.codecs.create2 import FULL_MODE, PASSIVE_MODE, SAFE_MODE, Sensors
from packhunt_hardware.drivers.base import REPLY_TIMEOUT_S, Base, Sample
from packhunt_hardware.errors import HardwareError, NoReplyError
from packhunt_hardware.geometry import Geometry, Pair
from packhunt_hardware.port import BUFFER_BYTES, Port

GEOMETRY = Geometry(0.036, 0.235, 508.8)
MODE_SETTLES_S = 0.05
"""Three of the robot's 15 ms cycles."""
MAX_MODE_REQUESTS = 10
DOCKED_AFTER_S = 0.5
"""At rest on its base for this long, the robot is left to charge."""

_ENTER = {PASSIVE_MODE: create2.START, SAFE_MODE: create2.SAFE, FULL_MODE: create2.FULL}
_STOP = create2.drive(0.0, 0.0)


class Create2(Base):
    own_timeout_s = None

    _BAUD = _HALT_BAUD = 115200
    _HALT = create2.FILLER + _STOP
    _COUNTER_BITS = 16

    @classmethod
    def _halt(cls, port: Port) -> None:
        super()._halt(port)
        # Only Passive sleeps and charges. But while a driver holds the port, the mode is its own.
        if port.claim():
            port.write(create2.START)

    def _identify(self, port: Port) -> str:
        self._stream = create2.Stream()
        port.write(self._HALT + create2.START)
        time.sleep(MODE_SETTLES_S)
        port.read()
        port.write(self._stream.request)
        try:
            sensors = self._next_frame(port, 2 * REPLY_TIMEOUT_S)
        except NoReplyError:
            # To a robot at the right rate, bytes this slow read as zeros.
            for baud in create2.STRAY_BAUDS:
                port.write_at(baud, create2.RESTORE_BAUD)
            raise
        # It is in Passive now, which shows up the units that report each mode one too high.
        self._mode_offset = sensors.mode - PASSIVE_MODE
        if self._mode_offset not in (0, 1):
            raise HardwareError("the robot does not enter Passive mode; switch it off and on")
        return "iRobot Create 2"

    def _prepare(self, port: Port) -> None:
        super()._prepare(port)
        self._moved_s = self._mode_asked_s = -math.inf
        self._mode_requests = 0

    def _measures(self) -> tuple[Geometry, float]:
        return GEOMETRY, create2.MAX_MMPS / 1000 / GEOMETRY.wheel_radius_m

    def _drive(self, port: Port, wheels_radps: Pair) -> Sample:
        # The robot turns mm/s into wheel speeds by its nominal radius, whatever was measured.
        request = create2.drive(*(1000 * radps * GEOMETRY.wheel_radius_m for radps in wheels_radps))
        port.write(request)
        if request != _STOP:
            self._moved_s = time.monotonic()
        sensors = self._next_frame(port, REPLY_TIMEOUT_S)
        hazard = _hazard(sensors)
        if hazard:
            port.write(_STOP)  # In Full mode nothing else would.
        mode_problem = self._keep_mode(port, sensors, hazard)
        return Sample(
            (sensors.left_ticks, sensors.right_ticks),
            battery_v=sensors.millivolts / 1000,
            charge=min(sensors.charge_mah / (sensors.capacity_mah or math.nan), 1.0),
            charging=sensors.charging_state in create2.CHARGING_STATES,
            bumped=bool(sensors.contacts & create2.BUMPS),
            problem=hazard or mode_problem,
        )

    def _keep_mode(self, port: Port, sensors: Sensors, hazard: str) -> str:
        """Ask for the mode that the robot should be in, and say if it cannot drive meanwhile."""
        now_s, mode = time.monotonic(), sensors.mode - self._mode_offset
        docked = sensors.chargers & create2.HOME_BASE
        if hazard:
            wanted = PASSIVE_MODE
        elif docked:
            # Safe mode ends at the touch of a charger, so only Full can drive off the base.
            wanted = FULL_MODE if now_s - self._moved_s < DOCKED_AFTER_S else PASSIVE_MODE
        else:
            wanted = SAFE_MODE
        if mode == wanted:
            self._mode_requests = 0
            return ""
        if now_s - self._mode_asked_s > MODE_SETTLES_S:
            if self._mode_requests == MAX_MODE_REQUESTS:
                raise HardwareError("the robot does not change mode; switch it off and on")
            port.write(_ENTER[wanted] + _STOP)
            self._mode_asked_s = now_s
            self._mode_requests += 1
        if mode < SAFE_MODE and not docked:
            return "the robot is in Passive mode; wait while it is put in Safe mode"
        return ""

    def _next_frame(self, port: Port, timeout_s: float) -> Sensors:
        for piece in port.listen(timeout_s):
            frames = self._stream.feed(piece)
            # A large piece is the old end of a backlog, from a time when this thread was held up.
            if frames and len(piece) < BUFFER_BYTES // 2:
                return Sensors(*frames[-1])
        raise NoReplyError(
            "no Create 2 answers; press CLEAN to wake it, and check the port and the cable"
        )

    def _stop(self, port: Port) -> None:
        port.write(self._HALT + create2.PAUSE_STREAM + create2.START)


def _hazard(sensors: Sensors) -> str:
    if sensors.contacts & create2.WHEEL_DROPS:
        return "a wheel has dropped; set the robot on the floor"
    if sensors.cliff:
        return "the robot sees a cliff; lift it away from the edge, or off the dark floor"
    if sensors.chargers & create2.CHARGER_CABLE:
        return "the charger's cable is plugged in; unplug it"
    return ""
