"""Who gets which dock. Those who wait do so at their posts, so no queue stands in the way."""

import math
from collections.abc import Sequence

from packhunt.core.messages import WORK, Report
from packhunt.readings import Point
from packhunt.scenario.needs import Energy

# A spare robot is worth sending to a free dock once it is this far below full.
TOP_UP = 0.15
# Large, because each change of turn leaves a dock idle for a trip.
FAIR_LEAD = 0.4


def share_docks(
    workers: Sequence[Report], docks_m: Sequence[Point], energy: Energy, needed: int
) -> dict[str, int]:
    """`workers` are in the negotiation order."""
    queue = [r for r in workers if r.state == "ready" or r.charging]
    holders: dict[int, Report] = {}
    for report in sorted(queue, key=lambda r: not r.charging):
        dock = report.claim.dock
        if (
            dock is not None
            and 0 <= dock < len(docks_m)
            and report.charge < energy.full
            and (report.charging or dock not in report.barred_docks)
        ):
            holders.setdefault(dock, report)
    others = [report for report in queue if report not in holders.values()]
    waiting = [report for report in others if report.intent == "charge"]
    if energy.rule == "hierarchy":
        able = [report for report in others if report.intent in (WORK, "stand_down")]
        idle = [r for r in able if r.claim.role is None and r.charge < energy.full - TOP_UP]
        open_docks = {
            d for d in range(len(docks_m)) if any(d not in r.barred_docks for r in others)
        }
        spare = len(able) - needed
        # One that has enough gives its dock up: to fill a role, or to one in greater need.
        for dock, report in sorted(holders.items(), key=lambda item: -item[1].charge):
            needier = len(waiting) + sum(r.charge < report.charge - FAIR_LEAD for r in idle)
            if report.intent != "charge" and (
                spare < 0 or needier > len(open_docks - holders.keys())
            ):
                del holders[dock]
                spare += 1
        waiting += idle[: max(spare, 0)]
    for report in waiting:
        taken = holders.keys() | report.barred_docks
        if free := [dock for dock in range(len(docks_m)) if dock not in taken]:
            holders[min(free, key=lambda dock: math.dist(docks_m[dock], report.position_m))] = (
                report
            )
    return {report.name: dock for dock, report in holders.items()}
