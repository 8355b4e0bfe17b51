"""How strong each wheel is, from the commands that were sent and the odometry that came back."""

import math

from packhunt.description import RobotType
from packhunt.readings import CONTROL_PERIOD_S, Twist

# Above this a wheel counts as whole: calibration and transients alone take off up to a tenth.
WHOLE = 0.85
STUCK = 0.25
ADAPTATION = 0.25
NOISE_RADPS = 1.0
# A stuck wheel is not driven, so nothing could show that it is free. It is tried again by and by.
HOPE_PER_S = 0.02


class Wheels:
    def __init__(self, body: RobotType) -> None:
        self.strength = 1.0
        """Of the weaker wheel: the share of its commanded speed that it reaches."""
        self._body, self._coarse_radps = body, 3 * body.speed_step_mps / body.wheel_radius_m
        self._shares, self._expected_radps = [1.0, 1.0], [0.0, 0.0]
        self._sent_radps = 0.0, 0.0
        self._seen_s = -math.inf

    def on_odometry(self, twist: Twist, now_s: float) -> None:
        step_s, self._seen_s = now_s - self._seen_s, now_s
        shares, expected = self._shares, self._expected_radps
        for wheel, reached_radps in enumerate(self._body.wheel_speeds_radps(twist)):
            if not 0 <= step_s < 2.5 * CONTROL_PERIOD_S:  # Whatever we sent may not have held.
                expected[wheel] = reached_radps
                continue
            follow = 1 - math.exp(-step_s / self._body.response_s)
            wanted = expected[wheel] = expected[wheel] + follow * (
                self._sent_radps[wheel] - expected[wheel]
            )
            # A base rounds a command that is this slow, perhaps to nothing.
            coarse = abs(wanted) < self._coarse_radps
            error_radps = 0.0 if coarse else reached_radps - shares[wheel] * wanted
            share = shares[wheel] + ADAPTATION * error_radps * wanted / (wanted**2 + NOISE_RADPS**2)
            shares[wheel] = min(1.0, max(0.0, share + HOPE_PER_S * step_s * (share < STUCK + 0.1)))
        self.strength = min(shares)

    def match(self, command: Twist) -> Twist:
        """Slow the stronger wheel to suit, so that the robot drives the path that was checked."""
        left, right = self._body.wheel_speeds_radps(command)
        if self.strength < WHOLE:
            left, right = (
                speed * (self.strength / share if share else 1.0)
                for speed, share in zip((left, right), self._shares, strict=True)
            )
            command = self._body.twist(left, right)
        self._sent_radps = left, right
        return command
