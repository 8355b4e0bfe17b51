"""The drive: to and fro at two speeds, and a turn each way, with a rest after each."""

import math
from dataclasses import dataclass, field, replace

from packhunt.core.inputs import Inputs
from packhunt.core.messages import Intent, Message
from packhunt.needs.hierarchy import Ruling
from packhunt.needs.mission import Mission
from packhunt.needs.supervisor import Supervisor
from packhunt.readings import CONTROL_PERIOD_S, ORIGIN, STOP, Fix, Odometry, Scan, Twist
from packhunt.scenario.fleet import Fleet
from packhunt.senses.frames import on_field
from packhunt.team.neighbours import Team

TURNS = (0.5, -0.5, -0.25, 0.25)
DRIVE_M, DRIVE_S, REST_S, MOST_TURN_RADPS = 1.2, (1.5, 3.0), 1.6, 3.0
# Until its marker and its delay are known, a tracker is taken to be this poor.
NOISE_M, NOISE_RAD = 0.04, 0.06
SAME_CLOCK_S = 0.15


@dataclass(slots=True)
class Log(Message):
    """Each row starts with a time."""

    sent: list[tuple[float, float, float]] = field(default_factory=list)
    odometry: list[tuple[float, float, float, float]] = field(default_factory=list)
    poses: list[tuple[float, float, float, float]] = field(default_factory=list)
    """Of the tracker's marker as they arrived, or of the robot by its scans."""


def alone(fleet: Fleet, name: str) -> Fleet:
    member = fleet.member(name)
    if (pose := member.pose) and pose.source == "tracker":
        coarse = {
            "noise_m": max(pose.noise_m, NOISE_M),
            "noise_rad": max(pose.noise_rad, NOISE_RAD),
        }
        pose = pose.model_copy(update=coarse)
    member = replace(member, pose=pose, speed_limit_mps=member.body.top_speed_mps, hidden=False)
    fingerprint = f"{fleet.fingerprint} {name}"  # Or arming it would arm its teammates too.
    return replace(fleet, members=[member], to_park_m=0.0, fingerprint=fingerprint)


class Routine(Mission):
    """`fleet` has the one robot. `epoch_s` is the stamp of the time 0."""

    always_commands = True

    def __init__(self, fleet: Fleet, epoch_s: float = 0.0) -> None:
        super().__init__()
        self._epoch_s = epoch_s
        self.log, self.wanted, (member,) = Log(), STOP, fleet.members
        self.supervisor, body = Supervisor(fleet, member.name, self), member.body
        top_mps, top_radps = body.top_speed_mps, min(body.top_turn_radps, MOST_TURN_RADPS)
        ramp_s, self._driven_s = top_mps / body.ramps[0], 0.0
        drive_s = max(DRIVE_S[0], min(DRIVE_M / top_mps, DRIVE_S[1])) + ramp_s / 2
        step_mps = (
            body.speed_step_mps or 1e-6
        )  # So that the base's rounding is not taken for a gain.
        half_mps = step_mps * max(1, round(top_mps / 2 / step_mps))
        speeds_mps = top_mps, -top_mps, half_mps, -half_mps, -top_mps, top_mps, -half_mps, half_mps
        moves = [(Twist(speed_mps, 0.0), drive_s) for speed_mps in speeds_mps]
        moves += [(Twist(0.0, share * top_radps), 2 * math.tau / top_radps) for share in TURNS]
        rest = STOP, REST_S + ramp_s
        self._steps = [rest, *(step for move in moves for step in (move, rest))]
        self.room_m = (
            top_mps * drive_s + fleet.safety.stopping_m(body, top_mps) + fleet.room_m(member)
        )
        """Before and behind its middle."""
        self._source = member.pose.source if member.pose else None
        self._takers, self._marker_only = (
            dict(self.supervisor.inputs),
            replace(member, marker=ORIGIN),
        )
        ours: Inputs = {"odom": self._on_odometry, "pose": self._on_fix, "scan": self._on_scan}
        self.supervisor.inputs |= {name: ours[name] for name in ours.keys() & self._takers}

    @property
    def progress(self) -> float:
        return min(1.0, self._driven_s / sum(seconds for _, seconds in self._steps))

    def work(self, ruling: Ruling, intent: Intent, team: Team, now_s: float) -> str:
        self.wanted, arming = STOP, self.supervisor.arming
        if ruling.action == "stop":
            return "stopped"
        if arming and arming.share < 1:
            return "waiting for `packhunt arm --speed 1`, since it must reach its top speed"
        left_s = self._driven_s = self._driven_s + CONTROL_PERIOD_S
        for wanted, seconds in self._steps:
            if 0 < left_s <= seconds:
                self.wanted = wanted
            left_s -= seconds
        return f"calibrating, {self.progress:.0%} done"

    def on_sent(self, command: Twist, now_s: float) -> None:
        if self._driven_s:
            self.log.sent.append((now_s, *command))

    def _on_odometry(self, odometry: Odometry, now_s: float) -> None:
        self._takers["odom"](odometry, now_s)
        if self._driven_s and self.supervisor.senses.odometry.arrived_s == now_s:
            age_s = now_s + self._epoch_s - odometry.stamp_s
            true_at_s = now_s - (age_s if 0 <= age_s < SAME_CLOCK_S else 0.0)
            self.log.odometry.append((true_at_s, *self.supervisor.senses.on_trail))

    def _on_fix(self, fix: Fix, now_s: float) -> None:
        self._takers["pose"](fix, now_s)
        tracked = self._source == "tracker" and not self.supervisor.senses.shared_pose.spoiled
        if self._driven_s and tracked:
            self.log.poses.append((now_s, *on_field(fix.pose, self._marker_only)))

    def _on_scan(self, scan: Scan, now_s: float) -> None:
        self._takers["scan"](scan, now_s)
        matcher = self.supervisor.senses.matcher
        if self.log.odometry and matcher and matcher.pose and not matcher.fault:
            self.log.poses.append((self.log.odometry[-1][0], *matcher.pose))
