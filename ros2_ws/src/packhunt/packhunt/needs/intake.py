"""What a real robot's readings need before they can be taken as a simulator's are."""

import math

from packhunt.readings import MAX_STAMP_AGE_S, ORIGIN, Pose
from packhunt.scenario.pursuit import PoseSource, Robot

# More than two quartz clocks drift apart.
DRIFT_S_PER_S = 1e-3
# A charge that is worked out from the voltage dips whenever the motors pull.
GAUGE_SMOOTHING_S = 20.0
SWAP_STEP = 0.25
OVER_FULL = 1.3


class SenderClock:
    """How much later a message came than the quickest from its sender. Clocks need not agree."""

    def __init__(self) -> None:
        self._stamp_s, self._arrived_s, self._late_s = math.inf, 0.0, 0.0

    def late_s(self, stamp_s: float, now_s: float) -> float:
        passed_s = (now_s - self._arrived_s) * (1 - DRIFT_S_PER_S)
        late_s = self._late_s + passed_s - (stamp_s - self._stamp_s)
        # A stamp that stands still, goes back or leaps says nothing of the network.
        usable = stamp_s > self._stamp_s and 0 < late_s <= MAX_STAMP_AGE_S
        self._stamp_s, self._arrived_s, self._late_s = stamp_s, now_s, late_s if usable else 0.0
        return self._late_s


class SharedFrame:
    """From a marker in the tracker's frame to the middle of the axle in the field's."""

    def __init__(self, source: PoseSource, robot: Robot) -> None:
        wiring = robot.hardware
        self._origin = Pose(*source.origin_m, math.radians(source.origin_deg))
        self._marker = Pose(*wiring.marker_m, math.radians(wiring.marker_deg))

    def on_field(self, measured: Pose) -> Pose:
        if not math.isfinite(measured.yaw_rad):
            return measured
        return ORIGIN.carried(self._origin, measured.carried(self._marker, ORIGIN))

    def as_tracked(self, pose: Pose) -> Pose:
        return self._origin.carried(ORIGIN, pose).carried(ORIGIN, self._marker)


def is_private(frame: str) -> bool:
    """Whether a frame is one robot's own, in which no other robot's place means anything."""
    return frame.rpartition("/")[2] in ("odom", "base_link", "base_footprint")


class Gauge:
    """From a base's own `percentage` to a charge where 0 is the point at which it stops."""

    def __init__(self, robot: Robot) -> None:
        driver, scale = robot.hardware.driver, robot.body.gauge
        self.measures = scale is not None and driver != "arduino" and robot.presence == "robot"
        self.scale = (0.0, 1.0) if driver or scale is None else scale
        """What it reads when empty and when full."""
        self._charge, self._read_s = math.nan, 0.0

    def charge(self, percentage: float, now_s: float) -> float:
        """NaN for a reading that is on another scale, or none."""
        empty, full = self.scale
        if not 0 <= percentage <= OVER_FULL * full:
            return math.nan
        found = max(0.0, min((percentage - empty) / (full - empty), 1.0))
        if abs(found - self._charge) < SWAP_STEP:
            weight = 1 - math.exp(-abs(now_s - self._read_s) / GAUGE_SMOOTHING_S)
            found = self._charge + weight * (found - self._charge)
        self._charge, self._read_s = found, now_s
        return found
