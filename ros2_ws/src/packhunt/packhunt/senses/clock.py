"""How old a message was when it came."""

import math

from packhunt.readings import MAX_STAMP_AGE_S

# More than two quartz clocks drift apart.
DRIFT_S_PER_S = 1e-3


class SenderClock:
    """A stamp can only add to the age that one sender's messages usually have."""

    def __init__(self, agrees: bool, usual_s: float = 0.0) -> None:
        self._agrees, self._usual_s = agrees, usual_s
        self._stamp_s, self._arrived_s, self._late_s = math.inf, 0.0, 0.0

    def age_s(self, stamp_s: float, now_s: float) -> float:
        if self._agrees:
            age_s = now_s - stamp_s
            return age_s if self._usual_s < age_s <= MAX_STAMP_AGE_S else self._usual_s
        # How much later than the quickest it came.
        passed_s = (now_s - self._arrived_s) * (1 - DRIFT_S_PER_S)
        late_s = self._late_s + passed_s - (stamp_s - self._stamp_s)
        # A stamp that stands still, goes back or leaps says nothing of the network.
        usable = stamp_s > self._stamp_s and 0 < late_s <= MAX_STAMP_AGE_S
        self._stamp_s, self._arrived_s, self._late_s = stamp_s, now_s, late_s if usable else 0.0
        return self._usual_s + self._late_s
