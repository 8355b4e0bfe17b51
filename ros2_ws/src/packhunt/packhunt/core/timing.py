"""All that differs between simulation and hardware, as data."""

from typing import NamedTuple

from packhunt.readings import CONTROL_PERIOD_S


class Timing(NamedTuple):
    needs_arming: bool
    clocks_agree: bool
    """Otherwise only the differences between one sender's stamps mean anything."""
    as_wired: bool
    """Poses come in the tracker's frame, and batteries are read on their makers' scales."""
    watchdog_timeout_s: float
    tracker_skew_s: float
    """How far a tracker's delay, against the odometry's, may be from what the scenario says."""
    base_lag_s: float
    """How much later than its own response a base may act on a command, and report on it."""
    speed_smoothing_s: float
    wheel_adaptation: float
    gauge_smoothing_s: float


SIMULATED = Timing(
    needs_arming=False,
    clocks_agree=True,
    as_wired=False,
    watchdog_timeout_s=1.5 * CONTROL_PERIOD_S,  # All nodes tick as one.
    tracker_skew_s=0.0,
    base_lag_s=0.0,
    speed_smoothing_s=0.0,
    wheel_adaptation=0.25,
    gauge_smoothing_s=0.0,
)
HARDWARE = Timing(
    needs_arming=True,
    clocks_agree=False,
    as_wired=True,
    watchdog_timeout_s=0.3,
    tracker_skew_s=0.2,
    base_lag_s=0.4,
    # A real TurtleBot3's odometry gives a steady speed as anything from 0.6 to 1.6 times itself.
    speed_smoothing_s=0.5,
    wheel_adaptation=0.1,
    # A charge that is worked out from the voltage dips whenever the motors pull.
    gauge_smoothing_s=20.0,
)
