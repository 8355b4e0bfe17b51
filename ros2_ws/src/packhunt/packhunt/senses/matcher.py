"""A pose that is followed by matching scans to the map, with how sure it is.

Its covariance grows with the odometry, and shrinks only in the directions that a scan fixes. It is
lost when that has grown too large, or when its beams pass through the map's walls.
"""

import math
from itertools import product
from typing import NamedTuple

import numpy as np

from packhunt.core.compiled import Table, Triple, bound, compiled
from packhunt.floor.clearance import Clearance
from packhunt.readings import ORIGIN, Floats, Pose, carried, pose_of, wrap
from packhunt.senses.fit import Fit, fit_scan, invert, spreads

# What a standard deviation of the odometry gains: by the metre, by the radian, and of the heading
# by the metre. Such errors are mostly of calibration, so they add up and do not cancel.
DRIFT, TURN_DRIFT, VEER_RAD_PER_M = 0.025, 0.03, 0.025
SIGMAS, LOST_M, ANYWHERE_M = 3, 0.4, 1000.0
PLACED_M, PLACED_RAD = 0.05, 0.05
# A scan is used with so many hits, that share of hits, and at most that share through walls.
FEWEST_HITS, USABLE, CONTRADICTED = 6, 0.3, 0.2
# To end a doubt about where it is at all takes a closer fit, which must also fix it this well.
CONVINCING, CONVINCING_THROUGH, CONVINCING_M = 0.6, 0.08, 0.05
STRIKES, RETRY_SCANS = 4, 10
FIRST_DEPTH_M, DEEPEST_M, DEPTH_RATE, THICKENING = 0.03, 0.08, 0.03, 0.2
# Other guesses, for when the first does not fit: a wheel has slipped, or the start was rough.
TURNS_RAD, SHIFT_M = (0.0, 0.2, -0.2, 0.4, -0.4), 0.25
_GUESSES = [(0.0, 0.0, turn_rad) for turn_rad in TURNS_RAD[1:]] + [
    (SHIFT_M * x, SHIFT_M * y, turn_rad)
    for (x, y), turn_rad in product(((1, 0), (-1, 0), (0, 1), (0, -1)), TURNS_RAD[:3])
]

UNPLACED = "it does not know where it is; give it an initial pose, or start_m and heading_deg"
UNCHECKED = "it has yet to match a scan to the map"
ASTRAY = "it is lost: its scans do not fit the map where it should be; give it an initial pose"
ADRIFT = (
    "it is lost: it has driven too far with too little of the map in view; give it an initial pose"
)


class Match(NamedTuple):
    pose: Pose
    information: Floats
    error_m: float
    scatter_m: float
    hits: float
    share: float
    through: float

    @property
    def worth(self) -> float:
        return self.share - 2 * self.through

    @property
    def is_contradicted(self) -> bool:
        return self.through > CONTRADICTED

    @property
    def is_usable(self) -> bool:
        return self.hits >= FEWEST_HITS and self.share >= USABLE and not self.is_contradicted

    @property
    def is_close(self) -> bool:
        return self.is_usable and self.share >= CONVINCING and self.through <= CONVINCING_THROUGH

    @property
    def is_convincing(self) -> bool:
        return self.is_close and spreads(self.information)[0] > CONVINCING_M**-2


class Fitter:
    """`surfaces` are those that the map marks as occupied."""

    def __init__(self, surfaces: Clearance) -> None:
        self._fit, self._depth_m = Fit.array(), FIRST_DEPTH_M
        self._fit_scan = bound(fit_scan, self._fit, surfaces)

    def near(self, beams: Floats, at: Pose, guess: Pose, slack_m: float, slack_rad: float) -> Match:
        self._fit_scan(beams, at, guess, self._depth_m, slack_m, slack_rad)
        pose, information, _, _, error_m, scatter_m, returns, hits, through = self._fit.item(0)
        share = hits / max(returns, 1)
        return Match(
            pose_of(pose.tolist()), information.copy(), error_m, scatter_m, hits, share, through
        )

    def around(self, beams: Floats, at: Pose, guess: Pose) -> Match:
        """The best of several starts."""
        guesses = (pose_of(np.add(guess, step).tolist()) for step in _GUESSES)
        return max((self.near(beams, at, one, 0.15, 0.1) for one in guesses), key=lambda m: m.worth)

    def learn(self, match: Match) -> None:
        """SLAM marks every pixel that a return fell in, so its walls stand too near.

        The more that returns scatter, the more they do, and skirting boards hide some of that.
        """
        depth_m = self._depth_m - DEPTH_RATE * (match.error_m - THICKENING * match.scatter_m)
        self._depth_m = max(0.0, min(depth_m, DEEPEST_M))


@compiled
def _drift(c: Table, before: Triple, after: Triple) -> float:
    """Grows a covariance over a step. Returns its greatest deviation in position."""
    dx_m, dy_m = after[0] - before[0], after[1] - before[1]
    step_m, turn_rad = math.hypot(dx_m, dy_m), abs(wrap(after[2] - before[2]))
    for i in range(3):
        c[0, i], c[1, i] = c[0, i] - dy_m * c[2, i], c[1, i] + dx_m * c[2, i]
    for i in range(3):
        c[i, 0], c[i, 1] = c[i, 0] - dy_m * c[i, 2], c[i, 1] + dx_m * c[i, 2]
    cos, sin = dx_m / (step_m + 1e-12), dy_m / (step_m + 1e-12)
    along_m = math.sqrt(max(0.0, cos * cos * c[0, 0] + 2 * cos * sin * c[0, 1] + sin**2 * c[1, 1]))
    gain_m2 = (along_m + DRIFT * step_m) ** 2 - along_m**2
    c[0, 0], c[1, 1] = c[0, 0] + cos * cos * gain_m2, c[1, 1] + sin * sin * gain_m2
    c[0, 1] = c[1, 0] = c[0, 1] + cos * sin * gain_m2
    c[2, 2] = (math.sqrt(c[2, 2]) + TURN_DRIFT * turn_rad + VEER_RAD_PER_M * step_m) ** 2
    return math.sqrt(spreads(c)[1])


@compiled
def _narrow(c: Table, information: Table, moved: Triple) -> float:
    """By a scan that `moved` the pose. The odometry was at least that wrong, and may be again."""
    invert(c)
    for i in range(3):
        for j in range(3):
            c[i, j] += information[i, j]
    invert(c)
    for i in range(3):
        c[i, i] += 1e-8
        for j in range(3):
            c[i, j] += moved[i] * moved[j] / SIGMAS**2
    return math.sqrt(spreads(c)[1])


class Matcher:
    def __init__(self, surfaces: Clearance) -> None:
        self.pose: Pose | None = None
        self.doubt_m = ANYWHERE_M
        """How far from that it may be."""
        self.fault: str | None = UNPLACED
        self._fitter, self._covariance = Fitter(surfaces), np.zeros((3, 3))
        self._drift = bound(_drift, self._covariance)
        self._at: Pose | None = ORIGIN
        self._strikes, self._scans, self._scatter_m, self._is_rough = 0, 0, 0.0, False

    def place(self, pose: Pose, at: Pose | None, vouched: bool = True) -> None:
        """`at` is on the trail; None if it stays put until the next scan.

        Unless someone vouches for the pose, a scan must prove it.
        """
        self.pose, self._at, self._is_rough = pose, at, True
        self.fault = None if vouched else UNCHECKED
        self._covariance[:] = np.diag([PLACED_M**2, PLACED_M**2, PLACED_RAD**2])
        self._strikes = STRIKES - 1 if vouched else STRIKES
        self.doubt_m = SIGMAS * PLACED_M if vouched else ANYWHERE_M

    def refuse(self, why: str) -> None:
        """Someone has tried to say that it is elsewhere, so it is no longer sure."""
        self.pose, self.fault = None, why

    def on_scan(self, beams: Floats, at: Pose) -> None:
        if self.pose is None:
            return
        before, covariance = self.pose, self._covariance
        self.pose, self._at = (guess := pose_of(carried(before, self._at or at, at))), at
        deviation_m = self._drift(before, guess)
        slack_m = 0.03 + 0.3 * math.dist(before[:2], guess[:2]) + min(deviation_m, LOST_M / 2)
        slack_rad = 0.02 + 0.1 * abs(wrap(guess[2] - before[2])) + min(covariance[2, 2] ** 0.5, 0.2)
        match = self._fitter.near(beams, at, guess, slack_m, slack_rad)
        was_lost, self._scans = self._strikes >= STRIKES or self.fault == ADRIFT, self._scans + 1
        if self._is_rough:
            searches, self._is_rough = not match.is_close, False
        elif was_lost:
            searches = deviation_m < LOST_M and self._scans % RETRY_SCANS == 0
        else:
            searches = not match.is_usable or match.through > CONTRADICTED / 2
        if searches:
            other = self._fitter.around(beams, at, guess)
            match = other if other.is_convincing else match
        if match.is_convincing and deviation_m < LOST_M if was_lost else match.is_usable:
            x_m, y_m, yaw_rad = self.pose = match.pose
            moved = x_m - guess[0], y_m - guess[1], wrap(yaw_rad - guess[2])
            deviation_m, self._strikes = _narrow(covariance, match.information, moved), 0
            self._scatter_m = match.scatter_m
            self._fitter.learn(match)
        elif match.is_contradicted:
            self._strikes += 1
        self.doubt_m = SIGMAS * deviation_m + self._scatter_m
        if self._strikes >= STRIKES:
            self.doubt_m = ANYWHERE_M
        self.fault = (
            ASTRAY if self._strikes >= STRIKES else ADRIFT if self.doubt_m > LOST_M else None
        )
