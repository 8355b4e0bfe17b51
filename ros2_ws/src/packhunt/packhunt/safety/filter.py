"""The safety filter: keep clear of walls, robots and whatever the lidar sees, whoever rules."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from packhunt.core.compiled import Record, Table, Triple, bound, compiled
from packhunt.core.shapes import distance
from packhunt.readings import CONTROL_PERIOD_S, ORIGIN, STOP, Point, Twist, twist_of, wrap
from packhunt.safety.barrier import safe_speed, within_wheels
from packhunt.safety.regions import Lookout
from packhunt.scenario.fleet import Fleet, Member
from packhunt.senses.senses import Senses
from packhunt.team.neighbours import SURE_M, Neighbours

HEADING_DOUBT_RAD = 0.02
MAX_DOUBT_RAD = 1.2
# With no room at all, rims turn this fast: a failing wheel shows before the clearance is used up.
SPIN_MPS = 0.06
MARKING_TIME_MPS, TURNING_RADPS = 0.06, 0.25
FLOOR, ROBOTS, RETURNS = range(3)


@dataclass(slots=True)
class Verdict:
    command: Twist
    risk: float = 0.0
    """The share of the wanted speed that was not safe."""
    hazard: str = ""


HALTED = Verdict(STOP)


class Limits(Record):
    me: int
    speed_mps: float
    top_mps: float
    turn_radps: float
    half_track_m: float
    response_s: float
    turn_lag_s: float
    reaction_s: float
    braking_mps2: float
    margin_m: float
    noise_m: float
    doubt_rad: float
    unseen_m: float
    """Beyond the margin, to keep returns out of the lidar's blind zone."""
    stray_m: float
    veer_rad: float


@compiled
def filtered(
    limits: Limits,
    floor: Table,
    robots: Table,
    returns: Table,
    pose: Triple,
    other: Triple,
    on_trail: Triple,
    doubt_m: float,
    turning_radps: float,
    age_s: float,
    berth_m: float,
    barred: bool,
    speed_mps: float,
    turn_radps: float,
) -> tuple[Point, float, int, int]:
    """The safe speed and turn, the risk, and the table and row of the hazard that set them."""
    own, flip_rad = limits[0], math.pi if speed_mps < 0 else 0.0
    turn_radps = max(-own.turn_radps, min(turn_radps, own.turn_radps))
    wanted_mps, rim_mps = min(abs(speed_mps), own.speed_mps), abs(turn_radps) * own.half_track_m
    # Allow for the ground covered and the turn made since the odometry was read.
    margin_m = own.margin_m + own.speed_mps * age_s
    doubt_rad = own.doubt_rad + abs(turning_radps) * (age_s + own.turn_lag_s)
    doubt_rad += min(rim_mps, own.top_mps) / own.half_track_m * CONTROL_PERIOD_S
    # While its two headings part, as when one wheel slips, the true one is ahead of both.
    doubt_rad += 2 * abs(wrap(pose[2] - other[2]))
    bound_mps, table, row = 0.0 if barred else wanted_mps, -1, -1
    for check in range(10 if own.veer_rad or own.stray_m else 5):
        kind, second, veers = check % 5 % 3, check % 5 >= 3, check >= 5
        # A gait keeps a wider margin. Within that, its way must be safe however it veers.
        if second and other == pose:
            continue
        at, extra_m = other if second else pose, own.noise_m + min(doubt_m, SURE_M)
        if kind == RETURNS:
            at, extra_m = on_trail, max(berth_m, own.unseen_m)
        bound_mps, hazard = safe_speed(
            floor if kind == FLOOR else robots if kind == ROBOTS else returns,
            own.me if kind == ROBOTS else -1,
            (at[0], at[1], at[2] + flip_rad),
            min(doubt_rad + veers * own.veer_rad, MAX_DOUBT_RAD),
            margin_m + extra_m + (not veers) * own.stray_m,
            # Two robots may close on one gap at once, so each takes half.
            0.5 if kind == ROBOTS or (kind == RETURNS and berth_m) else 1.0,
            own.reaction_s,
            own.braking_mps2,
            bound_mps,
        )
        if hazard >= 0:
            table, row = kind, hazard
    safe_mps, safe_rim_mps = within_wheels(abs(speed_mps), rim_mps, bound_mps, own.top_mps)
    if safe_rim_mps < rim_mps:
        turn_radps = math.copysign(safe_rim_mps / own.half_track_m, turn_radps)
    risk = 1 - bound_mps / wanted_mps if wanted_mps else 0.0
    return (math.copysign(safe_mps, speed_mps), turn_radps), risk, table, row


def limits_for(fleet: Fleet, member: Member) -> Any:
    body, safety, source = member.body, fleet.safety, member.pose
    # With a map, that would shut doors; what enters the blind zone is remembered in any case.
    blind_m = member.lidar.blind_m if member.lidar and not source else 0.0
    return Limits.array(
        me=fleet.index[member.name],
        speed_mps=member.speed_limit_mps,
        top_mps=body.top_speed_mps,
        turn_radps=body.turn_limit_radps,
        half_track_m=body.track_m / 2,
        response_s=body.response_s,
        turn_lag_s=body.turn_lag_s,
        reaction_s=safety.lag_s(body),
        braking_mps2=body.braking_mps2,
        margin_m=body.radius_m + safety.clearance_m,
        noise_m=3 * source.noise_m if source else 0.0,
        doubt_rad=HEADING_DOUBT_RAD + 3 * (source.noise_rad if source else 0.01),
        unseen_m=max(0.0, blind_m - body.radius_m - safety.clearance_m),
        stray_m=safety.stray_m(body),
        veer_rad=math.atan(body.sideways_error_mps / body.top_speed_mps),
    )


class SafetyFilter:
    def __init__(
        self, fleet: Fleet, member: Member, senses: Senses, neighbours: Neighbours
    ) -> None:
        body, limits = member.body, limits_for(fleet, member)
        self._fleet, self._senses, self._neighbours = fleet, senses, neighbours
        self._filter, self._half_track_m = bound(filtered, limits), body.track_m / 2
        self._body, self._legged, me = body, body.legs is not None, fleet.index[member.name]
        self._own_rows = [2 * me, 2 * me + 1]
        self._limits, self._member, self._slant_rad = limits, member, 0.0
        self.pace = 1.0
        """The share of its speed that it is left."""
        self.lookout = Lookout(fleet, member, senses, neighbours)

    def tighten(self, max_speed_mps: float, max_turn_radps: float, clearance_m: float) -> None:
        """None goes beyond what its fleet allows."""
        limits, usual = self._limits, limits_for(self._fleet, self._member)
        limits["speed_mps"] = min(max_speed_mps, usual["speed_mps"][0])
        limits["turn_radps"] = min(max_turn_radps, usual["turn_radps"][0])
        limits["margin_m"] = max(self._body.radius_m + clearance_m, usual["margin_m"][0])
        self.pace = float(limits["speed_mps"][0] / usual["speed_mps"][0])

    def filter(
        self,
        wanted: Twist,
        now_s: float,
        held_by: str = "",
        slant_rad: float = 0.0,
        share: float = 1.0,
    ) -> Verdict:
        """`wanted` is finite, and the senses have no fault. `held_by` lets it only turn.

        On mecanum wheels its speed may be along a line that is at a slant to its heading.
        `share` is how much of the answer will be sent.
        """
        self._slant_rad = slant_rad
        verdict = self._filtered(wanted, now_s, held_by)
        speed_mps, turn_radps = verdict.command
        if self._legged and verdict.command != STOP and share * abs(speed_mps) < MARKING_TIME_MPS:
            return self._marking_time(verdict, share, now_s)
        # If one wheel fails, a turn carries it off at up to half the speed of the other's rim.
        spin_mps = abs(turn_radps) * self._half_track_m - abs(speed_mps)
        if not self._legged and spin_mps > (free_mps := 0.0 if self._senses.pivots else SPIN_MPS):
            for way in (math.inf, -math.inf):
                probe = self._filtered(Twist(way, 0.0), now_s, "")
                if probe.risk and spin_mps > (most_mps := free_mps + abs(probe.command.speed_mps)):
                    spin_mps, rim_mps = most_mps, most_mps + abs(speed_mps)
                    slower = Twist(
                        speed_mps, math.copysign(rim_mps / self._half_track_m, turn_radps)
                    )
                    risk = max(verdict.risk, 1 - slower.turn_radps / turn_radps)
                    verdict = Verdict(slower, risk, verdict.hazard or probe.hazard)
        return verdict

    def _marking_time(self, verdict: Verdict, share: float, now_s: float) -> Verdict:
        """Legs that step on the spot creep any way at all, so near anything they stand."""
        senses, body = self._senses, self._body
        floor, robots, _, _ = self.lookout.regions(self._neighbours.team(now_s), now_s)
        others = np.delete(robots, self._own_rows, 0)
        poses = filter(None, (senses.localiser.pose or ORIGIN, senses.localiser.other))
        ranges_m = [distance(shapes, *pose[:2]) for pose in poses for shapes in (floor, others)]
        ranges_m.append(distance(senses.returns.shapes, *senses.on_trail[:2]))
        spare_m = min(ranges_m) - body.radius_m - self._fleet.safety.clearance_m
        turning = share * abs(verdict.command.turn_radps) > TURNING_RADPS
        if spare_m > (0.0 if turning else self._fleet.safety.stray_m(body)):
            return verdict
        return Verdict(STOP, 1.0, verdict.hazard or "what is beside it")

    def _filtered(self, wanted: Twist, now_s: float, held_by: str) -> Verdict:
        senses, localiser = self._senses, self._senses.localiser
        floor, robots, berth_m, unplaced = self.lookout.regions(self._neighbours.team(now_s), now_s)
        if senses.bumped_way * wanted.speed_mps > 0:
            held_by = "the bumper"
        elif unplaced:
            held_by = f"{unplaced}, which may be anywhere"
        elif not self._member.pose and not senses.returns.sees(
            self._slant_rad + math.pi * (wanted[0] < 0)
        ):
            held_by = "its lidar, which does not look that way"
        pose = localiser.pose or ORIGIN
        poses = pose, localiser.other or pose, senses.on_trail
        if self._slant_rad:
            poses = tuple(p._replace(yaw_rad=p.yaw_rad + self._slant_rad) for p in poses)  # type: ignore[assignment]
        command, risk, table, row = self._filter(
            floor,
            robots,
            senses.returns.shapes,
            *poses,
            localiser.doubt_m,
            senses.odometry.value.twist.turn_radps,
            now_s - senses.odometry.arrived_s,
            berth_m,
            held_by != "",
            *wanted,
        )
        return Verdict(twist_of(command), risk, self._name(table, row) if table >= 0 else held_by)

    def _name(self, table: int, row: int) -> str:
        if table == RETURNS:
            return "a lidar return" if row < len(self._senses.returns.value) else "what it bumped"
        fleet = self._fleet
        if table == ROBOTS and row >= 2 * len(fleet.members):
            return "what may be a robot"
        return fleet.floor.names[row] if table == FLOOR else fleet.members[row // 2].name
