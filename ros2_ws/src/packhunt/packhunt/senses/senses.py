"""A robot's own latest readings, and whether they can be trusted."""

import math
from typing import Any

import numpy as np

from packhunt.core import shapes
from packhunt.core.compiled import bound
from packhunt.core.inputs import Input, Inputs, first_fault
from packhunt.description import Lidar
from packhunt.description.sight import plane_m, section_of
from packhunt.readings import (
    MAX_STAMP_AGE_S,
    ORIGIN,
    SANE,
    STOP,
    Battery,
    Fix,
    Floats,
    Odometry,
    Pose,
    Scan,
    pose_of,
)
from packhunt.scenario.fleet import Fleet, Member, PoseSource
from packhunt.senses.beams import Beams, mount_of, timed
from packhunt.senses.blips import Blips
from packhunt.senses.clock import SenderClock
from packhunt.senses.frames import on_field, pose_fault
from packhunt.senses.gauge import Gauge
from packhunt.senses.localiser import Localiser
from packhunt.senses.matcher import Matcher
from packhunt.senses.rays import rays
from packhunt.senses.returns import SURE_RANGE, Returns
from packhunt.senses.trail import Trail, extend
from packhunt.senses.wheels import Wheels
from packhunt.senses.witness import Witness

# A Create 3 tells of its battery every 10 s, and a best-effort message can be lost.
BATTERY_TIMEOUT_S = 35.0
MOVING_MPS = 0.02


class Senses:
    def __init__(self, fleet: Fleet, member: Member) -> None:
        safety, timing, source = fleet.safety, fleet.timing, member.pose or PoseSource()
        body = member.body
        trail = Trail.array(top_mps=body.top_speed_mps, top_radps=body.top_turn_radps)
        self.localiser = Localiser(member, trail, timing.tracker_skew_s)
        self.wheels, self.returns = Wheels(body, timing), Returns(member, safety, trail)
        # Silence is normal from the others, and the localiser limits how far the robot goes in it.
        tracked = member.pose and source.source == "tracker"
        self.shared_pose = Input("pose", safety.pose_timeout_s if tracked else None, ORIGIN)
        self.odometry = Input("odometry", safety.odometry_timeout_s, Odometry(ORIGIN, STOP))
        self.on_trail = ORIGIN
        """Its pose in the frame of `returns`."""
        timeout_s = BATTERY_TIMEOUT_S if member.gauge else None
        self.battery = Input("battery reading", timeout_s, Battery(1.0, False))
        self.bumped_way = 0.0
        """While the bumper is pressed, the sign of the speed that led to it."""
        self.fallen = False
        self.rays: tuple[float, ...] | None = None
        """Of the last scan, once someone has set this to a tuple."""
        self.base_fault = ""
        """What the base says is wrong with it."""
        self.sees_floor = (
            fleet.floor.heights_m > plane_m(body)[1]
            if member.lidar and member.lidar.sees_all_round
            else np.zeros(len(fleet.floor.shapes), bool)
        )
        """For each of the floor's shapes, whether its lidar would."""
        self._member, self._floor, self._last_way = member, fleet.floor, 1.0
        self._as_wired, self._wild_radps = timing.as_wired, 3 * body.top_turn_radps
        self._extend, self._landmarks = bound(extend, trail), fleet.floor.shapes[self.sees_floor]
        self._tracker = SenderClock(timing.clocks_agree, source.delay_s)
        self._gauge = Gauge(member.gauge or (0.0, 1.0), timing.gauge_smoothing_s, bool(member.pose))
        self._needed: list[Input[Any]] = [self.odometry, self.returns]
        if member.pose:  # Without one it makes no trip that its battery must last for.
            self._needed = [self.odometry, self.shared_pose, self.returns, self.battery]
        self.matcher: Matcher | None = None
        self.witness: Witness | None = None
        self.blips: Blips | None = None
        if member.lidar and member.pose:
            self._beams = Beams(mount_of(member.lidar), trail)
            self._use_map(fleet, member.lidar, source)
        self.inputs: Inputs = {
            "odom": self.on_odometry,
            "bumper": self.on_bumper,
            "fault": lambda text, _: setattr(self, "base_fault", text),
        }
        if member.lidar:
            self.inputs["scan"] = self.on_scan
        if member.gauge:
            self.inputs["battery_state"] = self.on_battery
        if self.matcher:
            self.inputs["initialpose"] = self.on_initial_pose
        elif member.pose and source.source != "marks":
            self.inputs["pose"] = self.on_fix
        if body.legs:
            self.inputs["fallen"] = lambda fallen, _: setattr(self, "fallen", fallen)

    def _use_map(self, fleet: Fleet, lidar: Lidar, source: PoseSource) -> None:
        member, floor = self._member, fleet.floor
        low_m, high_m = plane_m(member.body)
        if source.source == "lidar":
            self.matcher = Matcher(floor.surfaces(high_m))
            if member.start:
                self.matcher.place(member.start, None, vouched=False)
        elif source.source == "tracker" and floor.grid:
            self.witness = Witness(floor.surfaces(high_m), source.noise_m)
        if fleet.goes_by_lidar:
            sections = (section_of(member.body, other.body) for other in fleet.others(member))
            widest_m = max((section.width_m for section in sections if section), default=0.0)
            self.blips = Blips(floor.opaque(low_m), widest_m, lidar.max_m)

    def on_initial_pose(self, fix: Fix, now_s: float) -> None:
        assert self.matcher
        if fault := pose_fault(fix, self._member, self._floor):
            self.matcher.refuse(f"its initial pose was refused: {fault[0]}")
        else:
            self.matcher.place(fix.pose, None)
            self._take_match(self.matcher)

    def on_fix(self, fix: Fix, now_s: float) -> None:
        pose = fix.pose
        if self._as_wired:
            if fault := pose_fault(fix, self._member, self._floor):
                return self.shared_pose.spoil("; ".join(fault))
            pose = on_field(pose, self._member)
        self.shared_pose.update(pose, now_s, good := math.hypot(*pose) < SANE)
        if good:
            self.localiser.on_pose(pose, now_s - self._tracker.age_s(fix.stamp_s, now_s))

    def on_odometry(self, odometry: Odometry, now_s: float) -> None:
        pose, twist, stamp_s = odometry
        if not math.hypot(*pose, *twist) < SANE:
            return self.odometry.update(odometry, now_s, good=False)
        # turtlebot3_bringup reports a turn of 140 rad/s whenever its heading wraps.
        if abs(twist.turn_radps) > self._wild_radps:
            odometry = odometry._replace(twist=(twist := self.odometry.value.twist))
        self.odometry.update(odometry, now_s)
        self.on_trail = pose_of(self._extend(pose, stamp_s, now_s))
        self.localiser.on_odometry()
        if self._member.body.legs is None:
            self.wheels.on_odometry(twist, now_s)
        if abs(twist.speed_mps) > MOVING_MPS:
            self._last_way = math.copysign(1.0, twist.speed_mps)

    def on_battery(self, battery: Battery, now_s: float) -> None:
        charge = self._gauge.charge(battery.charge, now_s)
        self.battery.update(Battery(charge, battery.charging), now_s, not math.isnan(charge))
        if self._gauge.fault:
            self.battery.spoil(self._gauge.fault)

    def on_bumper(self, pressed: bool, now_s: float) -> None:
        if pressed and not self.bumped_way:
            self.returns.on_bump(self.on_trail, self._last_way, now_s)
        self.bumped_way = (self.bumped_way or self._last_way) if pressed else 0.0
        self.returns.gather(now_s)

    def on_scan(self, scan: Scan, now_s: float) -> None:
        odometry, pose, lidar = self.odometry, self.localiser.pose, self._member.lidar
        if odometry.fault(now_s) or lidar is None:
            return  # There is no telling where its returns lie.
        # The base's clock and the lidar's are one, whatever ours says. If not, it has just ended.
        scan, sweep_s = timed(scan)
        first_s = odometry.arrived_s + scan.stamp_s - odometry.value.stamp_s
        if not 0 <= now_s - sweep_s - first_s < MAX_STAMP_AGE_S:
            first_s = now_s - sweep_s
        sure_m = SURE_RANGE * lidar.max_m
        in_the_open = pose is not None and shapes.distance(self._landmarks, *pose[:2]) > sure_m
        self.returns.on_scan(scan, self.on_trail, first_s, now_s, in_the_open)
        if self.rays is not None and not self.returns.fault(now_s):
            self.rays = rays(scan, lidar)
        witness = self.witness if self.witness and self.witness.is_due(now_s) else None
        if self.returns.taken_s == first_s and (self.matcher or witness or self.blips):
            self._judge_pose(beams := self._beams.of(scan, first_s), witness, now_s)
            if self.blips and (pose := self.localiser.pose):
                self.blips.on_scan(beams, scan.step_rad, pose, self.on_trail, first_s)

    def _judge_pose(self, beams: Floats, witness: Witness | None, now_s: float) -> None:
        if matcher := self.matcher:
            matcher.on_scan(beams, self.on_trail)
            self._take_match(matcher)
        elif witness and self.localiser.pose:
            witness.on_scan(beams, self.on_trail, self.localiser.pose, now_s)

    @property
    def is_disproved(self) -> bool:
        """Whether its only pose is known to be false."""
        refused = self.matcher and self.matcher.pose is None
        return bool(refused or (self.witness and self.witness.fault and not self.localiser.other))

    def _take_match(self, matcher: Matcher) -> None:
        if matcher.pose and self._member.pose:
            doubt_m = max(0.0, matcher.doubt_m - 3 * self._member.pose.noise_m)
            self.localiser.on_match(matcher.pose, doubt_m)

    @property
    def pivots(self) -> bool:
        """Whether it may turn about one wheel and not about its middle."""
        return self._member.body.legs is None and (self.wheels.creeps or self.localiser.slipped)

    def place(self, pose: Pose) -> None:
        """Someone has stood the robot there."""
        self.localiser.place(pose)
        if self.matcher:
            self.matcher.place(pose, None)
            self._take_match(self.matcher)
        self.returns.forget()

    def fault(self, now_s: float) -> str | None:
        fault = first_fault(self._needed, now_s)
        if fault or self.fallen or not self._member.pose:
            return fault
        if self.matcher:
            return self.matcher.fault or self.localiser.fault
        return self.localiser.fault or (self.witness.fault if self.witness else None)
