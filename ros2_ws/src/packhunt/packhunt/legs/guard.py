"""The safety level for joints: the only way from a controller to the motors."""

import math
from collections.abc import Sequence

import numpy as np

from bsac_pkg import Interface
from packhunt.core.inputs import Input
from packhunt.core.messages import Arming
from packhunt.legs.body import Body, by_name
from packhunt.legs.gait import up
from packhunt.legs.pd import Gains
from packhunt.readings import Floats
from packhunt.safety.arming import UNREADY, ArmingSwitch
from packhunt.scenario.joints import GuardLimits


class JointGuard:
    def __init__(
        self,
        interface: Interface,
        limits: GuardLimits,
        arming: ArmingSwitch | None = None,
        watchdog_timeout_s: float | None = None,
    ) -> None:
        self.body = Body(interface, limits.timeout_periods)
        self.body.needs_trunk |= limits.fall_height_m > 0
        self.need, self.reason = 1.0, "damping: starting up"
        """Of the latest command: the share of joints that were overruled, and why."""
        self.targets_rad: list[float] = []
        """With which a PD loop gives the latest efforts. Empty where the loop must let go."""
        self.emergency_stop = False
        self.base_fault = ""
        self.watchdog = Input("heartbeat from the watchdog", watchdog_timeout_s, True)
        """Without it, a controller may keep its last effort for good."""
        self._limits, self.arming = limits, arming
        joints = interface.joints
        self._limit_nm = limits.torque_share * np.array([j.effort_limit_nm for j in joints])
        low, high = np.array([j.position_limits_rad or (-math.inf, math.inf) for j in joints]).T
        self._low_rad = low - limits.position_margin_rad
        self._high_rad = high + limits.position_margin_rad
        self._wanted = Input("command", self.body.timeout_s, np.zeros(len(joints)))
        self._gains, self._by_targets = Gains.of(joints), False
        self.fallen = self.being_placed = False

    def on_episode(self, placing: bool, arming: Arming | None = None, now_s: float = 0.0) -> None:
        if self.arming is None:
            self.being_placed = placing
            return
        was_armed = self.arming.armed
        if arming and self.arming.on_arming(arming, now_s) and not was_armed:
            self.fallen = False
            if self.base_fault or self.body.fault(now_s) or self.watchdog.fault(now_s):
                self.arming.revoke(UNREADY)

    def on_wanted(
        self,
        names: Sequence[str],
        efforts_nm: Sequence[float],
        now_s: float,
        targets_rad: Sequence[float] = (),
    ) -> Floats:
        """The efforts to send in their place, in the order of `body.names`.

        Of targets, it judges the efforts that the policy's PD loop would make of them.
        """
        self._by_targets = bool(self._gains and len(targets_rad))
        wanted = by_name(self.body.names, names, targets_rad if self._by_targets else efforts_nm)
        self._wanted.update(wanted, now_s, bool(np.isfinite(wanted).all()))
        return self._judge(now_s)

    def after_readings(self, now_s: float) -> Floats | None:
        """Call after each joint_states and each tick. None while the controller is answering."""
        silent = now_s - self._wanted.arrived_s > 1.5 * self.body.period_s
        return self._judge(now_s) if silent or self.fault(now_s) else None

    def fault(self, now_s: float) -> str | None:
        if not (self.body.imu.fault(now_s) or self.body.trunk_fault(now_s)):
            # Latched until the next episode, so that a robot does not kick whoever picks it up.
            self.fallen = self._is_down() or (self.fallen and not self.being_placed)
        if self.emergency_stop:
            if self.arming:  # A reset alone must not set a real robot going.
                self.arming.revoke("disarmed by an emergency stop")
            return "emergency stop"
        fallen = "it has fallen" if self.fallen else None
        refusal = self.watchdog.fault(now_s) or (
            self.arming.refusal(now_s) if self.arming else None
        )
        return self.body.fault(now_s) or fallen or refusal or self._wanted.fault(now_s)

    def _is_down(self) -> bool:
        tilted = up(self.body.imu.value)[2] < math.cos(math.radians(self._limits.fall_tilt_deg))
        low = self.body.trunk.value.height_m < self._limits.fall_height_m
        return tilted or (low and self.body.needs_trunk)

    def _judge(self, now_s: float) -> Floats:
        positions_rad, speeds_radps = self.body.joints.value
        fault, arming = self.fault(now_s), self.arming
        self.targets_rad = []
        limit_nm = self._limit_nm * arming.share if arming else self._limit_nm
        # Damping an old speed would be a constant push, and so would any that outlived us.
        unsafe = self.base_fault or self.body.joints.fault(now_s)
        unleashed = (not arming or arming.armed) and not self.watchdog.fault(now_s)
        if unsafe or not unleashed:
            self.need, self.reason = 1.0, f"limp: {unsafe or fault}"
            return np.zeros_like(speeds_radps)
        if fault:
            self.need, self.reason = 1.0, f"damping: {fault}"
            reach_radps = limit_nm / self._limits.damping_nms_per_rad
            return -self._limits.damping_nms_per_rad * speeds_radps.clip(-reach_radps, reach_radps)
        top_radps = self._limits.speed_limit_radps
        may_rise = (positions_rad < self._high_rad) & (speeds_radps < top_radps)
        may_fall = (positions_rad > self._low_rad) & (speeds_radps > -top_radps)
        wanted_nm = wanted = self._wanted.value
        if gains := self._by_targets and self._gains:
            wanted_nm = gains.torques_nm(wanted, positions_rad, speeds_radps)
        efforts_nm = wanted_nm.clip(-limit_nm * may_fall, limit_nm * may_rise)
        if gains:
            given_way_rad = (efforts_nm - wanted_nm) / gains.stiffness_nm_per_rad
            self.targets_rad = (wanted + given_way_rad).tolist()
        held = np.abs(efforts_nm - wanted_nm) > 1e-4 * self._limit_nm
        self.need = int(held.sum()) / len(held)
        self.reason = "held back by a joint's limits" if self.need else "clear"
        return efforts_nm
