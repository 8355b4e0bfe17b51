"""When a robot must leave for a dock: in time for the trip there and the queue before it."""

import math

from packhunt.core.messages import Report
from packhunt.needs.hierarchy import MET_AT, UNMET_AT
from packhunt.readings import Battery
from packhunt.scenario.fleet import Fleet, Member

# The plain rule that the hierarchy is compared with, from Yang's rescue missions.
PLAIN_THRESHOLD = 0.3
DETOUR_FACTOR = 2.0
# A robot tires when it has less than this much driving left before it must leave.
TIRING_S = 120.0
DRAIN_WINDOW_S = 5.0


class EnergyPlanner:
    def __init__(self, fleet: Fleet, member: Member) -> None:
        self.need, self.tiring = 0.0, False
        self._fleet, self._member, self._energy = fleet, member, fleet.energy
        body = member.body
        capacity_j = fleet.energy.capacity_j(body)
        self._idle_per_s = body.idle_w / capacity_j
        self._driving_per_s = (body.idle_w + body.drive_w) / capacity_j
        self._refill_per_s = max(self._energy.charge_w - body.idle_w, 1e-3) / capacity_j
        self._mark, self._sag = (-math.inf, 0.0), 1.0

    def update(
        self,
        battery: Battery,
        trip_m: float,
        docks: int,
        pace: float,
        team: list[Report | None],
        now_s: float,
    ) -> None:
        """`trip_m` is to the furthest of the `docks` in use, which may be the one that is free."""
        energy, charge = self._energy, battery.charge
        if energy.rule == "ignore":
            return
        if energy.rule == "threshold":
            leave, resume = PLAIN_THRESHOLD, energy.full
        else:
            self._watch_drain(charge, now_s)
            resume = energy.resume
            needed = (
                DETOUR_FACTOR
                * trip_m
                / (self._member.speed_limit_mps * max(pace, 0.1))
                * self._driving_per_s
            )
            needed += self._queue_s(charge, docks, team) * self._idle_per_s
            leave = min(energy.reserve + self._sag * needed, resume - 0.05)
            tires = leave + self._sag * TIRING_S * self._driving_per_s
            self.tiring = charge < min(tires, (resume + energy.full) / 2)
        progress = (charge - leave) / (resume - leave)
        self.need = max(0.0, min(UNMET_AT + (MET_AT - UNMET_AT) * progress, 1.0))

    def _watch_drain(self, charge: float, now_s: float) -> None:
        """A battery that empties faster than flat-out driving explains is planned for as such."""
        then_s, then = self._mark
        if not 0 <= now_s - then_s < DRAIN_WINDOW_S:
            self._mark = now_s, charge
            seen = (then - charge) / (now_s - then_s) / self._driving_per_s
            if seen > 0:  # It rises at once, and is forgotten slowly.
                self._sag = max(1.0, seen, 0.95 * self._sag)

    def _queue_s(self, charge: float, docks: int, team: list[Report | None]) -> float:
        """Until those at a dock, or lower than this robot, have enough to give theirs up."""
        if not docks:
            return 0.0
        ahead = [
            max(0.0, self._energy.resume - report.charge)
            for report in team
            if report
            and report.name != self._member.name
            and self._fleet.member(report.name).works
            and (report.claim.dock is not None or report.charge < charge)
        ]
        return sum(ahead) / self._refill_per_s / docks if docks <= len(ahead) else 0.0
