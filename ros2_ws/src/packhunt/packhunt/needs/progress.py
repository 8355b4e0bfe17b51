"""Whether a robot is getting anywhere."""

import math

from packhunt.readings import Point


class Progress:
    """`least_m` is more than a robot covers by dithering from side to side."""

    def __init__(self, least_m: float) -> None:
        self._least_m, self._mark_m, self._mark_s = least_m, (math.inf, math.inf), 0.0

    def waited_s(self, here_m: Point, now_s: float, excused: bool = False) -> float:
        """Since it last got that far, or had an excuse."""
        if excused or math.dist(here_m, self._mark_m) > self._least_m or now_s < self._mark_s:
            self._mark_m, self._mark_s = here_m, now_s
        return now_s - self._mark_s
