"""A robot's own latest readings, and whether they can be trusted."""

import math
from typing import Any

from packhunt.core.inputs import Input, Inputs, first_fault
from packhunt.readings import ORIGIN, SANE, STOP, Battery, Fix, Odometry, Scan
from packhunt.scenario.fleet import Fleet, Member, PoseSource
from packhunt.senses.clock import SenderClock
from packhunt.senses.frames import is_private, on_field
from packhunt.senses.gauge import Gauge
from packhunt.senses.localiser import Localiser
from packhunt.senses.returns import Returns
from packhunt.senses.wheels import Wheels

BATTERY_TIMEOUT_S = 5.0
MOVING_MPS = 0.02


class Senses:
    def __init__(self, fleet: Fleet, member: Member) -> None:
        safety, timing, source = fleet.safety, fleet.timing, member.pose or PoseSource()
        self.localiser = Localiser(source, timing.tracker_skew_s)
        self.wheels, self.returns = Wheels(member.body, timing), Returns(member, safety)
        # Silence is normal from the others, and the localiser limits how far the robot goes in it.
        tracked = member.pose and source.source == "tracker"
        self.shared_pose = Input("pose", safety.pose_timeout_s if tracked else None, ORIGIN)
        self.odometry = Input("odometry", safety.odometry_timeout_s, Odometry(ORIGIN, STOP))
        timeout_s = BATTERY_TIMEOUT_S if member.gauge else None
        self.battery = Input("battery reading", timeout_s, Battery(1.0, False))
        self.bumped_way = 0.0
        """While the bumper is pressed, the sign of the speed that led to it."""
        self.fallen = False
        self.base_fault = ""
        """What the base says is wrong with it."""
        self._member, self._as_wired, self._last_way = member, timing.as_wired, 1.0
        self._wild_radps = 3 * member.body.top_turn_radps
        self._tracker = SenderClock(timing.clocks_agree, source.delay_s)
        self._gauge = Gauge(member.gauge or (0.0, 1.0), timing.gauge_smoothing_s, bool(member.pose))
        self._needed: list[Input[Any]] = [self.odometry, self.returns]
        if member.pose:  # Without one it makes no trip that its battery must last for.
            self._needed = [self.odometry, self.shared_pose, self.returns, self.battery]
        self.inputs: Inputs = {
            "odom": self.on_odometry,
            "bumper": self.on_bumper,
            "fault": lambda text, _: setattr(self, "base_fault", text),
        }
        if member.lidar:
            self.inputs["scan"] = self.on_scan
        if member.gauge:
            self.inputs["battery_state"] = self.on_battery
        if member.pose and source.source != "marks":
            self.inputs["pose"] = self.on_fix
        if member.body.legs:
            self.inputs["fallen"] = lambda fallen, _: setattr(self, "fallen", fallen)

    def on_fix(self, fix: Fix, now_s: float) -> None:
        measured, stamp_s, frame = fix
        if frame != "map" and is_private(frame):
            self.shared_pose.spoil(f"its pose is in '{frame[:60]}', which robots do not share")
            return
        pose = on_field(measured, self._member) if self._as_wired else measured
        self.shared_pose.update(pose, now_s, good := (math.hypot(*pose) < SANE))
        if good:
            self.localiser.on_pose(pose, now_s - self._tracker.age_s(stamp_s, now_s))

    def on_odometry(self, odometry: Odometry, now_s: float) -> None:
        pose, twist = odometry
        if not (math.hypot(*pose, *twist) < SANE):
            return self.odometry.update(odometry, now_s, good=False)
        # turtlebot3_bringup reports a turn of 140 rad/s whenever its heading wraps.
        if abs(twist.turn_radps) > self._wild_radps:
            odometry = Odometry(pose, twist := self.odometry.value.twist)
        self.odometry.update(odometry, now_s)
        self.localiser.on_odometry(pose, now_s)
        if self._member.body.legs is None:
            self.wheels.on_odometry(twist, now_s)
        if abs(twist.speed_mps) > MOVING_MPS:
            self._last_way = math.copysign(1.0, twist.speed_mps)

    def on_battery(self, battery: Battery, now_s: float) -> None:
        charge = self._gauge.charge(battery.charge, now_s)
        self.battery.update(Battery(charge, battery.charging), now_s, not math.isnan(charge))

    def on_bumper(self, pressed: bool, now_s: float) -> None:
        self.bumped_way = (self.bumped_way or self._last_way) if pressed else 0.0

    def on_scan(self, scan: Scan, now_s: float) -> None:
        if not self.odometry.fault(now_s):  # Or there is no telling where its returns lie.
            self.returns.on_scan(scan, self.odometry.value.pose, now_s)

    def fault(self, now_s: float) -> str | None:
        return first_fault(self._needed, now_s) or (
            self.localiser.fault if self._member.pose else None
        )
