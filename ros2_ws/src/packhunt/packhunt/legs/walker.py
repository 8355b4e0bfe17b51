"""A legged robot as a base: a velocity in, odometry out, and BSAC's guarded torques in between."""

import math
from pathlib import Path

import numpy as np

from bsac_pkg import Policy
from packhunt.core.inputs import Input
from packhunt.description.legged import SPEED_MARGIN, LeggedDescription
from packhunt.description.trained import policy_file
from packhunt.legs.controller import COMMAND_TIMEOUT_S, Metronome
from packhunt.legs.gait import PERIOD_S, Gait, up
from packhunt.legs.guard import JointGuard
from packhunt.legs.odometry import LegOdometry
from packhunt.readings import ORIGIN, STOP, Floats, Odometry, Pose, Twist, all_finite, wrap
from packhunt.scenario.joints import WALKING_LIMITS

# The trunk surges with every step, which nobody who reads its speed wants to know.
SMOOTHING_S = 0.15


def gait_file(legs: LeggedDescription) -> Path:
    assert legs.gait is not None
    return policy_file(legs.path.parent, legs.gait.policy)


def load_gait(legs: LeggedDescription) -> Policy:
    """Raises ValueError unless the description's policy walks on the description's joints."""
    try:
        policy = Policy.load(gait_file(legs))
        if set(Gait(policy).joint_names) != {joint.name for joint in legs.joints}:
            raise ValueError("it was trained on other joints; train it on this description")
    except (OSError, ValueError) as error:
        raise ValueError(f"{legs.path}: <gait policy>: {error}") from None
    return policy


class Walker:
    """To stop is to stand, which takes the policy. It is limp until its supervisor is armed."""

    def __init__(self, legs: LeggedDescription) -> None:
        policy = load_gait(legs)
        self._gait, self._guard = Gait(policy), JointGuard(policy.interface, WALKING_LIMITS)
        self.body = self._guard.body
        self.odometry = Odometry(ORIGIN, STOP)
        self._feet, self._metronome = LegOdometry(legs, self.body.names), Metronome(PERIOD_S)
        self._wanted = Input("command", COMMAND_TIMEOUT_S, STOP)
        assert legs.gait is not None
        # A gait falls a little short of its command, so it is asked for that much more.
        pace, gait = self._gait.pace, legs.gait
        self._ahead, self._back, self._turn = SPEED_MARGIN * np.divide(
            (pace.forward_mps, pace.forward_mps, pace.turn_radps),
            (gait.forward_mps, gait.backward_mps, gait.turn_radps),
        )
        self._armed, self._read_s = False, -math.inf

    @property
    def fallen(self) -> bool:
        return self._guard.fallen

    @property
    def targets_rad(self) -> list[float]:
        """That go with the latest efforts. Empty where the motors' PD loops must let go."""
        return self._guard.targets_rad if self._armed else []

    def on_leave(self, armed: bool, being_placed: bool) -> None:
        """What its supervisor last said."""
        self._armed, self._guard.being_placed = armed, being_placed or not armed

    def command(self, wanted: Twist, now_s: float) -> None:
        self._wanted.update(wanted, now_s, all_finite(*wanted))

    def efforts_nm(self, now_s: float) -> Floats | None:
        """Call after each reading of the joints. None if it is not yet time."""
        body, guard, gait = self.body, self._guard, self._gait
        due = self._metronome.beats(now_s)
        if not due and gait.targets_rad is None:  # A PD loop answers every reading.
            return None
        wanted_nm = limp_nm = np.zeros(len(body.names))
        if due and self.is_feeling(now_s):
            positions_rad, speeds_radps = body.joints.value
            body.on_trunk(self._feet.estimate(positions_rad, speeds_radps, body.imu.value), now_s)
            self._reckon(now_s)
            speed_mps, turn_radps = STOP if self._wanted.fault(now_s) else self._wanted.value
            gain = self._ahead if speed_mps > 0 else self._back
            command = gain * speed_mps, 0.0, self._turn * turn_radps
            wanted_nm = gait.torques_nm(positions_rad, speeds_radps, body.imu.value, command)
        targets_rad = () if gait.targets_rad is None else gait.targets_rad.tolist()
        efforts_nm = guard.on_wanted(body.names, wanted_nm.tolist(), now_s, targets_rad)
        if guard.fault(now_s) or not self._armed:
            self._gait.reset()
        return efforts_nm if self._armed else limp_nm

    def is_feeling(self, now_s: float) -> bool:
        """Whether its readings, and so its odometry, can be used."""
        return not (self.body.joints.fault(now_s) or self.body.imu.fault(now_s))

    def _reckon(self, now_s: float) -> None:
        body, imu, trunk = self.body, self.body.imu.value, self.body.trunk.value
        step_s, self._read_s = min(abs(now_s - self._read_s), body.timeout_s), now_s
        forward_mps, left_mps, _ = (0.0, 0.0, 0.0) if self.fallen else trunk.velocity_mps
        turn_radps = sum(a * b for a, b in zip(up(imu), imu.turn_radps, strict=True))
        pose, twist, _ = self.odometry
        x_m, y_m = pose.to_world(forward_mps * step_s, left_mps * step_s)
        weight = 1 - math.exp(-step_s / SMOOTHING_S)
        self.odometry = Odometry(
            Pose(x_m, y_m, wrap(pose.yaw_rad + turn_radps * step_s)),
            Twist(
                twist.speed_mps + weight * (forward_mps - twist.speed_mps),
                twist.turn_radps + weight * (turn_radps - twist.turn_radps),
            ),
        )
