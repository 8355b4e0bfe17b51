"""Notices a wheel whose encoder does not follow its command.

A speed loop that hears nothing from its encoder, or hears it backwards, goes to full power.
"""

PATIENCE_S = 1.0
"""Longer than a wheel takes to reverse."""
PATIENCE_M = 0.1
"""A speed loop that has fallen this far behind is giving all that it has."""


class RunawayWatch:
    def __init__(self) -> None:
        self._commanded_mps = self._behind_s = self._behind_m = 0.0

    def update(self, commanded_mps: float, measured_mps: float, period_s: float) -> bool:
        """Whether the wheel has failed for too long to turn the way that it is told."""
        if commanded_mps * self._commanded_mps <= 0 or commanded_mps * measured_mps > 0:
            self._behind_s = self._behind_m = 0.0
        else:
            self._behind_s += period_s
            self._behind_m += abs(commanded_mps) * period_s
        self._commanded_mps = commanded_mps
        return self._behind_s > PATIENCE_S and self._behind_m > PATIENCE_M
