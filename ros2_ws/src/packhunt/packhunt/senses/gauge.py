"""From a base's own `percentage` to a charge where 0 is the point at which it stops."""

import math

SWAP_STEP = 0.25
OVER_FULL = 1.3


class Gauge:
    """`scale` is what the base reads when empty and when full.

    Unless that is `sure`, the base may have a driver that keeps to the message's own 0 to 1.
    """

    def __init__(
        self, scale: tuple[float, float], smoothing_s: float = 0.0, sure: bool = True
    ) -> None:
        self.fault = ""
        self._scale, self._smoothing_s = scale, smoothing_s
        self._charge, self._read_s, self._sure = math.nan, 0.0, sure or scale[0] <= 1

    def charge(self, percentage: float, now_s: float) -> float:
        """NaN for a reading that is on another scale, or none."""
        self._sure |= percentage > OVER_FULL
        empty, full = self._scale if self._sure else (0.0, 1.0)
        if math.inf > percentage > OVER_FULL * full:  # For good: nearly flat would read as full.
            self.fault = (
                f"its battery read {percentage:.4g}, on a scale up to {full:g}; give its type "
                '<battery reads_empty="..." reads_full="..."/>'
            )
        if self.fault or not 0 <= percentage < math.inf:
            return math.nan
        found = max(0.0, min((percentage - empty) / (full - empty), 1.0))
        if self._smoothing_s and abs(found - self._charge) < SWAP_STEP:
            weight = 1 - math.exp(-abs(now_s - self._read_s) / self._smoothing_s)
            found = self._charge + weight * (found - self._charge)
        self._charge, self._read_s = found, now_s
        return found
