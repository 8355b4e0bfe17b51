"""One robot's supervisor. It is handed the time, and never reads a clock."""

import math
from typing import Any

from packhunt.core.inputs import Input, Inputs, first_fault
from packhunt.core.messages import WORK, Arming, Intent, Report
from packhunt.needs.energy import EnergyPlanner
from packhunt.needs.features import load_features
from packhunt.needs.hierarchy import Hierarchy, Ruling
from packhunt.needs.mission import Mission
from packhunt.needs.navigator import Navigator
from packhunt.needs.right_of_way import RightOfWay
from packhunt.needs.situation import Situation
from packhunt.readings import CONTROL_PERIOD_S, STOP, Twist
from packhunt.safety.arming import UNREADY, ArmingSwitch
from packhunt.safety.filter import HALTED, SafetyFilter
from packhunt.scenario.fleet import Fleet
from packhunt.senses.matcher import ANYWHERE_M
from packhunt.senses.senses import Senses
from packhunt.senses.wheels import WHOLE
from packhunt.team.neighbours import Neighbours, Team

ENERGY_PERIOD_TICKS = 10


class Supervisor:
    """A runner hands each reading to `inputs`, and each tick's report to `neighbours`."""

    def __init__(
        self,
        fleet: Fleet,
        name: str,
        mission: Mission | None = None,
        neighbours: Neighbours | None = None,
    ) -> None:
        self.name, self.fleet, self.member = name, fleet, (member := fleet.member(name))
        self.mission, self.neighbours = (
            mission or Mission(),
            neighbours or Neighbours(fleet, member.works),
        )
        self.mission.supervisor = self
        self.senses = Senses(fleet, member)
        self.filter = SafetyFilter(fleet, member, self.senses, self.neighbours)
        self.navigator = Navigator(fleet, member, self.senses, self.neighbours)
        self.right_of_way = RightOfWay(fleet, member, self.navigator)
        self.barred_docks: tuple[int, ...] = ()
        self.left_mps = self._slant_rad = 0.0
        """Sideways, with the last command that it gave."""
        self.emergency_stop = False
        self.wiring_fault = ""
        """What its node finds wrong with its topics."""
        self.arming = None
        if fleet.timing.needs_arming:
            self.arming = ArmingSwitch(fleet.fingerprint, fleet.deadman_button)
        self.wanted = Input("command", fleet.safety.command_timeout_s, STOP)
        self._watchdog = Input("heartbeat from the watchdog", fleet.timing.watchdog_timeout_s, True)
        """Without it, nothing would stop the robot if this supervisor died."""
        self._commanding: list[Input[Any]] = [self.wanted, self._watchdog]
        features = load_features(fleet.needs, self.mission.features)
        self._hierarchy = Hierarchy(features, fleet.needs.weights)
        self._energy = EnergyPlanner(fleet, member)
        self._verdict, self._halted, self._ticks = HALTED, True, 0
        self.inputs: Inputs = self.senses.inputs | {"watchdog": self._watchdog.update}
        self.inputs |= self.mission.inputs
        if len(fleet.members) > 1:
            self.inputs["/team"] = self._on_teammate
        if self.arming and fleet.deadman_button is not None:
            self.inputs["joy"] = self.arming.on_buttons

    def on_wanted(self, wanted: Twist, now_s: float, left_mps: float = 0.0) -> Twist:
        """The command to send to the motors in its place. Only mecanum wheels take `left_mps`."""
        self._slant_rad = 0.0
        if left_mps and self.member.body.drive == "mecanum":
            way = math.copysign(1.0, wanted.speed_mps)
            self._slant_rad = math.atan2(way * left_mps, abs(wanted.speed_mps))
            wanted = wanted._replace(speed_mps=way * math.hypot(wanted.speed_mps, left_mps))
        self.wanted.update(wanted, now_s, math.isfinite(wanted[0]) and math.isfinite(wanted[1]))
        return self._command(now_s)

    def on_arming(self, arming: Arming, now_s: float) -> None:
        senses, switch = self.senses, self.arming
        was_armed = switch and switch.armed
        if not (switch and switch.on_arming(arming, now_s)):
            return
        senses.localiser.trust()
        if self.member.mark and arming.on_marks:
            senses.place(self.member.mark)
        fault = senses.base_fault or self.wiring_fault or senses.fault(now_s)
        if not was_armed and (fault or self._watchdog.fault(now_s)):
            switch.revoke(UNREADY)

    def tick(self, now_s: float) -> tuple[Report, Twist | None]:
        """Call once a control period, whatever has or has not arrived.

        There is no command while wanted ones are arriving, since each gets its own answer.
        """
        senses, mission, arming = self.senses, self.mission, self.arming
        team, pose = self.neighbours.team(now_s), senses.localiser.pose
        if self._ticks % ENERGY_PERIOD_TICKS == 0 and not senses.battery.fault(now_s):
            self._budget(team, now_s)
        self._ticks += 1
        self.filter.lookout.watch(team, now_s)
        if arming and self.emergency_stop:  # A reset alone must not set a real robot going.
            arming.revoke("disarmed by an emergency stop")
        situation = Situation(
            self.name,
            now_s,
            senses,
            team.live,
            self._verdict,
            self._stale(now_s),
            arming.refusal(now_s) if arming else None,
            self.filter.lookout.regions(team, now_s).waiting_for if team.unsure else "",
            self.emergency_stop,
            pose is not None and self.fleet.floor.is_outside_fence(pose.x_m, pose.y_m),
            mission.stuck,
            mission.is_cut_off(team, now_s),
            self._energy.need,
            mission,
        )
        ruling = self._hierarchy.rule(situation)
        self._halted, intent = ruling.action == "stop", self._intent(ruling)
        self.navigator.pace = self.filter.pace * (arming.share if arming else 1.0)
        words = mission.work(ruling, intent, team, now_s)
        if arming and mission.parked:  # It must not drive off from under someone's hands.
            arming.revoke("parked; swap its battery")
        report = Report(
            self.name,
            now_s,
            "stopped" if self._halted else "ready",
            pose,
            senses.localiser.doubted,
            senses.odometry.value.twist,
            ruling.needs,
            ruling.level,
            f"{words}: {ruling.reason}" if ruling.reason else words,
            intent,
            mission.claim,
            *senses.battery.value,
            ruling.capability,
            mission.stuck,
            self.emergency_stop,
            arming is None or arming.armed,
            mission.parked,
        )
        if senses.localiser.other or senses.localiser.doubt_m or self._halted:
            self._add_doubt(report, now_s)
        if team.unsure or team.missed:
            report.missing = self.neighbours.missing(team, self.name)
            report.relayed = self.neighbours.sightings(team, now_s)
        report.barred_docks, report.choice = self.barred_docks, mission.choice
        report.search, report.told_s = mission.search, mission.told_s
        if self.navigator.way_m or self.right_of_way.whom:
            self._add_way(report, now_s)
        silent = now_s - self.wanted.arrived_s > 1.5 * CONTROL_PERIOD_S
        return report, self._command(now_s) if silent or self._halted else None

    def _budget(self, team: Team, now_s: float) -> None:
        senses, docks, trip_m = self.senses, len(self.fleet.floor.docks_m), self.fleet.to_park_m
        if docks and (pose := senses.localiser.pose) and self.member.works:
            self.barred_docks = self.navigator.barred_docks(team, now_s)
            trip_m = self.navigator.furthest_dock_m(pose, self.barred_docks)
            docks = max(1, docks - len(self.barred_docks))
        pace = senses.wheels.strength * (self.arming.share or 1.0 if self.arming else 1.0)
        pace *= self.filter.pace or 1.0
        self._energy.update(senses.battery.value, trip_m, docks, pace, team.live, now_s)

    def _add_doubt(self, report: Report, now_s: float) -> None:
        localiser, safety = self.senses.localiser, self.fleet.safety
        report.other_m, report.doubt_m = localiser.other and localiser.other[:2], localiser.doubt_m
        if self.senses.odometry.fault(now_s):  # It has rolled on, uncounted, until it stopped.
            blind_s = safety.odometry_timeout_s + safety.lag_s(self.member.body)
            report.doubt_m += abs(report.twist.speed_mps) * blind_s
        if self.senses.is_disproved:
            report.doubt_m = ANYWHERE_M

    def _add_way(self, report: Report, now_s: float) -> None:
        self.right_of_way.forget_unless_asked(now_s)
        report.yields_to, report.cornered = self.right_of_way.whom, self.right_of_way.cornered
        if self.navigator.is_under_way(now_s):
            report.way_m = self.navigator.way_m

    def _on_teammate(self, report: Report, now_s: float) -> None:
        if report.name != self.name:  # It heard its own as it sent it.
            self.neighbours.hear(report, now_s)

    def _stale(self, now_s: float) -> str | None:
        resting = not (self.mission.always_commands or self.wanted.spoiled)
        return (
            self.wiring_fault
            or self.senses.fault(now_s)
            or first_fault(self._commanding[resting:], now_s)
        )

    def _command(self, now_s: float) -> Twist:
        arming, share = self.arming, self.arming.share if self.arming else 1.0
        # What arrived since the last tick counts at once.
        if (
            self._halted
            or self.emergency_stop
            or self.senses.fault(now_s)
            or first_fault(self._commanding, now_s)
            or (arming and arming.refusal(now_s))
        ):
            self._verdict = HALTED
        else:
            self._verdict = self.filter.filter(
                self.wanted.value, now_s, self.mission.held_by, self._slant_rad, share
            )
        command = self._verdict.command
        if arming and command != STOP:
            command = Twist(share * command.speed_mps, share * command.turn_radps)
        self.left_mps = 0.0
        if self._slant_rad and command.speed_mps:
            command = self._slanted(command)
        return self.senses.wheels.match(command)

    def _slanted(self, command: Twist) -> Twist:
        """A mecanum wheel's speed is the sum of those for going ahead, sideways and round."""
        body, (speed_mps, turn_radps) = self.member.body, command
        ahead_mps, left_mps = (
            speed_mps * math.cos(self._slant_rad),
            speed_mps * math.sin(self._slant_rad),
        )
        rim_mps = abs(ahead_mps) + abs(left_mps) + abs(turn_radps) * body.track_m / 2
        share = min(1.0, body.top_speed_mps / rim_mps)
        strength = self.senses.wheels.strength  # Which slows the rest too, so the slant holds.
        self.left_mps = share * left_mps * (strength if strength < WHOLE else 1.0)
        return Twist(share * ahead_mps, share * turn_radps)

    def _intent(self, ruling: Ruling) -> Intent:
        if ruling.action is None:
            return "stand_down" if self._energy.tiring else WORK
        return "hold" if ruling.action == "stop" else ruling.action
