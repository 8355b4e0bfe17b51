"""The safety filter: keep clear of walls, robots and whatever the lidar sees, whoever rules."""

import math
from dataclasses import dataclass

from packhunt.core.compiled import Record, Table, bound, compiled
from packhunt.readings import CONTROL_PERIOD_S, ORIGIN, STOP, Point, Twist, twist_of
from packhunt.safety.barrier import safe_speed, within_wheels
from packhunt.scenario.fleet import Fleet, Member
from packhunt.senses.senses import Senses
from packhunt.team.neighbours import Neighbours, Team

HEADING_DOUBT_RAD = 0.02
MAX_DOUBT_RAD = 1.2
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
    reaction_s: float
    braking_mps2: float
    margin_m: float
    noise_m: float
    doubt_rad: float
    stray_m: float
    veer_rad: float


@compiled
def _filter(
    limits: Limits,
    floor: Table,
    robots: Table,
    returns: Table,
    x_m: float,
    y_m: float,
    yaw_rad: float,
    odom_x_m: float,
    odom_y_m: float,
    odom_yaw_rad: float,
    turning_radps: float,
    age_s: float,
    return_radius_m: float,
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
    doubt_rad = own.doubt_rad + abs(turning_radps) * (age_s + own.response_s)
    doubt_rad += min(rim_mps, own.top_mps) / own.half_track_m * CONTROL_PERIOD_S
    bound_mps, table, row = 0.0 if barred else wanted_mps, -1, -1
    # A gait keeps a wider margin. Within that, its way must be safe however it veers.
    for check in range(6 if own.veer_rad or own.stray_m else 3):
        kind, veers = check % 3, check >= 3
        way, extra_m = (x_m, y_m, yaw_rad + flip_rad), own.noise_m
        if kind == RETURNS:
            way, extra_m = (odom_x_m, odom_y_m, odom_yaw_rad + flip_rad), return_radius_m
        bound_mps, hazard = safe_speed(
            floor if kind == FLOOR else robots if kind == ROBOTS else returns,
            own.me if kind == ROBOTS else -1,
            way,
            min(doubt_rad + veers * own.veer_rad, MAX_DOUBT_RAD),
            margin_m + extra_m + (not veers) * own.stray_m,
            # Two robots may close on one gap at once, so each takes half.
            0.5 if kind == ROBOTS or (kind == RETURNS and return_radius_m) else 1.0,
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


class SafetyFilter:
    def __init__(
        self, fleet: Fleet, member: Member, senses: Senses, neighbours: Neighbours
    ) -> None:
        body, safety, source = member.body, fleet.safety, member.pose
        self._fleet, self._senses, self._neighbours = fleet, senses, neighbours
        limits = Limits.array(
            me=fleet.index[member.name],
            speed_mps=member.speed_limit_mps,
            top_mps=body.top_speed_mps,
            turn_radps=body.turn_limit_radps,
            half_track_m=body.track_m / 2,
            response_s=body.response_s,
            reaction_s=safety.reaction_s,
            braking_mps2=body.braking_mps2,
            margin_m=body.radius_m + safety.clearance_m,
            noise_m=3 * source.noise_m if source else 0.0,
            doubt_rad=HEADING_DOUBT_RAD + 3 * (source.noise_rad if source else 0.01),
            stray_m=safety.stray_m(body),
            veer_rad=math.atan(body.sideways_error_mps / body.top_speed_mps),
        )
        self._filter = bound(_filter, limits, fleet.floor.shapes, neighbours.discs)
        # A lidar sees only another robot's lidar, which the rest of that robot overhangs.
        self._overhang_m = max(
            other.body.radius_m + (math.hypot(*other.lidar.offset_m[:2]) if other.lidar else 0.0)
            for other in fleet.members
        )
        self._blind = member.lidar is None and member.solid

    def filter(self, wanted: Twist, now_s: float) -> Verdict:
        """`wanted` is finite, and the senses have no fault."""
        senses, team, hazard = self._senses, self._neighbours.team(now_s), ""
        if senses.bumped_way * wanted.speed_mps > 0:
            hazard = "the bumper"
        elif self._blind and team.doubted:
            hazard = f"{team.doubted}, whose pose is in doubt, and no lidar to see it by"
        odometry, (_, turning_radps) = senses.odometry.value
        command, risk, table, row = self._filter(
            senses.returns.value,
            *senses.localiser.pose or ORIGIN,
            *odometry,
            turning_radps,
            now_s - senses.odometry.arrived_s,
            self.return_radius_m(team, now_s),
            hazard != "",
            *wanted,
        )
        if table >= 0:
            hazard = self._name(table, row)
        return Verdict(twist_of(command), risk, hazard)

    def return_radius_m(self, team: Team, now_s: float) -> float:
        """While any robot's place is unsure, any return may be that robot, and on the move."""
        senses = self._senses
        if not (team.unsure or senses.localiser.doubted):
            return 0.0
        age_s = now_s - senses.returns.arrived_s if len(senses.returns.value) else 0.0
        return self._overhang_m + self._fleet.fastest_mps * age_s

    def _name(self, table: int, row: int) -> str:
        if table == RETURNS:
            return "a lidar return"
        return self._fleet.floor.names[row] if table == FLOOR else self._fleet.members[row].name
