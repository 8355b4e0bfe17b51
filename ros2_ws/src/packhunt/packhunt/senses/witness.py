"""The scan's second opinion on a tracker, which a wrong origin or a wrong marker cannot fool."""

import math

from packhunt.floor.clearance import Clearance
from packhunt.readings import Floats, Pose, wrap
from packhunt.senses.matcher import Fitter

PERIOD_S, STRIKES = 0.5, 3
# Beyond the tracker's noise. A map is itself no better than this.
APART_M, APART_RAD = 0.15, 0.2


class Witness:
    """It objects only on evidence: beams through walls, or a close fit at another pose."""

    def __init__(self, surfaces: Clearance, noise_m: float) -> None:
        self.fault: str | None = None
        self._fitter, self._most_m = Fitter(surfaces), APART_M + 3 * noise_m
        self._strikes, self._asked_s = 0, -math.inf

    def is_due(self, now_s: float) -> bool:
        return self._strikes > 0 or not 0 <= now_s - self._asked_s < PERIOD_S

    def on_scan(self, beams: Floats, at: Pose, pose: Pose, now_s: float) -> None:
        match, self._asked_s = self._fitter.near(beams, at, pose, 0.15, 0.1), now_s
        off_m, off_rad = math.dist(match.pose[:2], pose[:2]), abs(wrap(match.pose[2] - pose[2]))
        found = "its beams pass through the map's walls" if match.is_contradicted else ""
        if match.is_close and (off_m > self._most_m or off_rad > APART_RAD):
            found = f"its scans put it {off_m:.1f} m and {math.degrees(off_rad):.0f} deg from there"
        self._strikes = self._strikes + 1 if found else 0
        if self._strikes <= STRIKES:
            advice = "check pose.origin_m, its marker and the map"
            text = f"its tracked pose does not fit: {found}; {advice}"
            self.fault = text if self._strikes == STRIKES else None
