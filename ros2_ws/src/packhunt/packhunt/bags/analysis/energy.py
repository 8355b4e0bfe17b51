"""What a battery gave."""

import numpy as np

from packhunt.bags.analysis.figures import Battery
from packhunt.bags.analysis.series import Series, runs
from packhunt.bags.recording import Topic
from packhunt.core.from_ros import CHARGING_A

# A rise of more than this many times the largest drop is no noise, but a fresh battery.
SWAP_RATIO = 1.5
SIGNED_SHARE = 0.02


def charge_of(topic: Topic) -> Series | None:
    """From 0 to 1, as the message asks. A TurtleBot3, for one, sends 0 to 100."""
    charge = Series(topic.time_s, topic["charge"].astype(float)).finite()
    if charge and charge.values.max() > 1.5:
        return Series(charge.time_s, charge.values / 100)
    return charge


def battery(topic: Topic, capacity_wh: float | None) -> Battery:
    # Discharge should be negative. A driver that hardly ever sends that has the sign the other way.
    signed = bool(np.mean(topic["current_a"] < -CHARGING_A) > SIGNED_SHARE)
    charging = topic["charging"] | (signed & topic["unsaid"] & (topic["current_a"] > CHARGING_A))
    figures = Battery(energy_wh=_metered_wh(topic, charging, signed))
    if volts := Series(topic.time_s, topic["voltage_v"]).finite():
        figures.min_voltage_v = float(volts.values.min())
        figures.max_voltage_v = float(volts.values.max())
    if charge := charge_of(topic):
        figures.start_charge, figures.end_charge = charge.values[[0, -1]].tolist()
        figures.min_charge, figures.max_charge = charge.values.min(), charge.values.max()
        figures.charge_used = _used(charge, charging[np.isfinite(topic["charge"])])
        if figures.energy_wh is None and capacity_wh:
            figures.energy_wh = figures.charge_used * capacity_wh
    return figures


def _metered_wh(topic: Topic, charging: np.ndarray, signed: bool) -> float | None:
    power_w = Series(topic.time_s, topic["voltage_v"] * topic["current_a"] * ~charging)
    if not (known := power_w.finite()) or not known.values.any():
        return None
    drawn_w = np.maximum(-known.values if signed or known.values.max() <= 0 else known.values, 0)
    return float(((drawn_w[1:] + drawn_w[:-1]) / 2 * np.diff(known.time_s)).sum() / 3600)


def _used(charge: Series, charging: np.ndarray) -> float:
    """The fall over each stretch between charges and swaps. Summing every drop would sum noise."""
    steps = np.diff(charge.values, prepend=charge.values[0])
    swaps = np.cumsum(steps > -SWAP_RATIO * steps.min())
    used = 0.0
    for first, after in zip(*runs(swaps, charging), strict=True):
        time_s, values = (column[first:after] for column in charge)
        fall = values[0] - values[-1]
        if (np.diff(values) > 0).any() and time_s[-1] > time_s[0]:
            fall = -np.polyfit(time_s - time_s[0], values, 1)[0] * (time_s[-1] - time_s[0])
        used += max(float(fall), 0.0)
    return used
