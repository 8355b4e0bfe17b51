"""Takes the steps of the recorder's clock out of the log times, so that time only goes on.

Each table has `logged_ns`, and `place`: where in the bag each message was stored.
"""

from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from packhunt.bags.kinds.base import Columns
from packhunt.bags.overlap import second_pass
from packhunt.bags.quantiles import median

S = 10**9
# Simulated time counts from zero, and wall time from 1970.
MAX_SIMULATED_NS = 10**16
MIN_STEP_NS = S // 20
MAX_STEPS = 100
# A gap is a silence if it is longer than both of these.
SILENCE_NS, SILENCE_PERIODS = S, 5
DAY_NS = 86_400 * S
MOVING_MPS = 0.03


class Step(NamedTuple):
    at_ns: int
    size_ns: int
    cause: Literal["back", "back, then sorted", "forward", "unset", "silence"]
    """A silence may be a pause or a step, and is left in."""


def mend(tables: list[Columns]) -> list[Step]:
    """In place. The tables stay in the file's order."""
    if not tables:
        return []
    busiest_first = sorted(tables, key=lambda table: -len(table["logged_ns"]))
    steps: list[Step] = []
    _place_by_stamps(tables)
    for table in busiest_first:
        _undo_steps_back(table, tables, steps)
    for table in busiest_first:
        _undo_sorted_steps(table, tables, steps)
    for start_ns, end_ns in _silences(busiest_first):
        steps = _undo_step_forward(start_ns, end_ns, tables, steps)
    return steps


def _period_ns(times_ns: NDArray[Any]) -> int:
    gaps_ns = np.diff(times_ns[:10_000])
    return int(median(gaps_ns[gaps_ns > 0])) if (gaps_ns > 0).any() else 0


def _place_by_stamps(tables: list[Columns]) -> None:
    """A recorder on simulated time logs at zero until it hears /clock, which may be never."""
    for table in tables:
        times_ns, stamps_s = table["logged_ns"], table.get("stamp_s")
        if stamps_s is None or len(times_ns) < 2 or times_ns[0]:
            continue
        if 0 < times_ns[1] < MAX_SIMULATED_NS:  # A simulation does begin at zero.
            continue
        unset = int((times_ns != 0).argmax()) or len(times_ns)
        if (np.diff(stamps_s[: unset + 1]) > 0).all():
            lead_ns = stamps_s[unset] * S - times_ns[unset] if unset < len(times_ns) else 0
            times_ns[:unset] = (stamps_s[:unset] * S - lead_ns).clip(0)
            table.pop("lead_s", None)


def _undo_steps_back(witness: Columns, tables: list[Columns], steps: list[Step]) -> None:
    times_ns = witness["logged_ns"]
    backs = np.flatnonzero(np.diff(times_ns) < -MIN_STEP_NS)
    if not 0 < len(backs) <= min(len(times_ns) / 8, MAX_STEPS) or _is_only_shuffled(times_ns):
        return
    for row in backs.tolist():
        before, after = times_ns[max(row - 1, 0)], times_ns[min(row + 2, len(times_ns) - 1)]
        if times_ns[row + 1] > before or after > times_ns[row] or len(steps) >= MAX_STEPS:
            continue  # One stray message.
        size_ns = int(times_ns[row] - times_ns[row + 1]) + _period_ns(times_ns)
        at_ns, (first, last) = int(times_ns[row]), witness["place"][[row, row + 1]]
        for table in tables:
            own_ns, places = table["logged_ns"], table["place"]
            start, end = places.searchsorted(first, "right"), places.searchsorted(last)
            # Between the witness's two messages, those that went back have the earlier times.
            start += int((own_ns[start:end] > at_ns - size_ns // 2).sum())
            if table is witness:
                start = row + 1
            elif start == len(places) or places[0] > witness["place"][-1]:
                continue  # It is over, or the file holds one topic after another.
            elif start and 0 <= own_ns[start] - own_ns[start - 1] < min(
                size_ns // 2, 2 * _period_ns(own_ns)
            ):
                continue  # It goes by another clock.
            own_ns[start:] += size_ns
        if not any(abs(step.at_ns - at_ns) < S for step in steps):
            steps.append(Step(at_ns, size_ns, "back"))


def _is_only_shuffled(times_ns: NDArray[Any]) -> bool:
    """Parts that were stored out of order fit together, with no overlap and no hole."""
    gaps_ns, limit_ns = np.diff(times_ns), SILENCE_PERIODS * _period_ns(times_ns)
    cuts = np.flatnonzero((gaps_ns < 0) | (gaps_ns > limit_ns))
    starts_ns, ends_ns = times_ns[np.append(0, cuts + 1)], times_ns[np.append(cuts, -1)]
    order = starts_ns.argsort()
    holes_ns = starts_ns[order][1:] - ends_ns[order][:-1]
    return bool(((holes_ns >= 0) & (holes_ns <= max(limit_ns, SILENCE_NS))).all())


def _undo_sorted_steps(witness: Columns, tables: list[Columns], steps: list[Step]) -> None:
    """`ros2 bag convert` sorts by time, which shuffles the seconds that came twice together."""
    from_ns = witness["logged_ns"].min()
    while len(steps) < MAX_STEPS and (found := second_pass(witness, from_ns)) is not None:
        times_ns = witness["logged_ns"]
        start_ns = int(times_ns[found.later].min())
        end_ns = int(times_ns[found.earlier].max())
        size_ns = end_ns - start_ns + _period_ns(times_ns[found.earlier])
        for table in tables:
            own_ns, margin_ns = table["logged_ns"], size_ns // 4
            own = found if table is witness else second_pass(table, start_ns - margin_ns)
            if own is not None and abs(own_ns[own.later[0]] - start_ns) <= margin_ns:
                later = own_ns > own_ns[own.earlier].max()
                later[own.later] = True
            else:  # Nothing tells its two passes apart, but they take turns.
                later = own_ns > end_ns
                later[np.flatnonzero((own_ns >= start_ns) & ~later)[::2]] = True
            own_ns[later] += size_ns
        steps.append(Step(end_ns, size_ns, "back, then sorted"))
        from_ns = end_ns + size_ns


def _silences(busiest_first: list[Columns]) -> list[tuple[int, int]]:
    """The longest stretches with no message at all, from the last to the first."""
    all_ns = [table["logged_ns"] for table in busiest_first]
    ends_ns = min(each.min() for each in all_ns), max(each.max() for each in all_ns)
    times_ns = np.sort(np.append(all_ns[0], ends_ns), kind="stable")
    limit_ns = max(SILENCE_NS, SILENCE_PERIODS * _period_ns(times_ns[1:-1]))
    gaps_ns = np.diff(times_ns)
    if not (long := gaps_ns > limit_ns).any():
        return []
    inside_ns = [times_ns[:-1][long], times_ns[1:][long]]
    for each in all_ns[1:]:
        inside_ns.append(each[long[(times_ns.searchsorted(each) - 1).clip(0)]])
    marks_ns = np.sort(np.concatenate(inside_ns))
    spans_ns = np.diff(marks_ns) * long[times_ns.searchsorted(marks_ns[1:]).clip(1) - 1]
    rows = np.sort(spans_ns.argsort()[-MAX_STEPS:])[::-1]
    return [(int(marks_ns[n]), int(marks_ns[n + 1])) for n in rows if spans_ns[n] > limit_ns]


def _undo_step_forward(
    start_ns: int, end_ns: int, tables: list[Columns], steps: list[Step]
) -> list[Step]:
    gap_ns = end_ns - start_ns
    times_ns = [t["logged_ns"] for t in tables]
    unset = start_ns < MAX_SIMULATED_NS <= end_ns or start_ns == 0
    verdicts = [_time_passed(table, start_ns, gap_ns) for table in tables if "x_m" in table]
    if not (unset or gap_ns > DAY_NS or (False in verdicts and True not in verdicts)):
        undecided = verdicts and True not in verdicts
        return [*steps, Step(start_ns, gap_ns, "silence")] if undecided else steps
    size_ns = gap_ns - min(_period_ns(max(times_ns, key=len)), S) * bool(start_ns)
    # The time that an unset clock gave is the wrong one.
    shifts_ns = (size_ns, 0) if unset else (0, -size_ns)
    for each in times_ns:
        each += np.where(each <= start_ns, *shifts_ns)
    steps = [*steps, Step(start_ns, size_ns, "unset" if unset else "forward")]
    return [step._replace(at_ns=step.at_ns + shifts_ns[step.at_ns > start_ns]) for step in steps]


def _time_passed(table: Columns, start_ns: int, gap_ns: int) -> bool | None:
    """Whether a silence was as long for a robot as for the recorder. None if nothing shows."""
    times_ns, row = table["logged_ns"], int((table["logged_ns"] <= start_ns).sum())
    if not 3 <= row <= len(times_ns) - 3:
        return None
    rows = times_ns.argsort(kind="stable")[row - 3 : row + 3]
    spans_s = np.diff(times_ns[rows]) / S
    if "stamp_s" in table:
        stamped_s = np.diff(table["stamp_s"][rows])
        if (stamped_s > 0).all() and stamped_s[2] < spans_s[2] - gap_ns / S / 2:
            return False
    steps_m = abs(np.diff(table["x_m"][rows] + 1j * table["y_m"][rows]))
    usual_m, usual_s = np.delete(steps_m, 2), np.delete(spans_s, 2)
    if steps_m[2] > 3 * usual_m.max() + 0.01:
        return True
    # A slow topic, such as AMCL's, is silent because its robot stands.
    at_speed = usual_m.min() > max(MOVING_MPS * usual_s.mean(), usual_m.max() / 2)
    return False if at_speed and usual_s.mean() < 0.25 else None
