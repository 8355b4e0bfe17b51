"""How strong each wheel is, from the commands that were sent and the odometry that came back."""

import math
from collections import deque

from packhunt.description import RobotType
from packhunt.readings import CONTROL_PERIOD_S, Twist

# Above this a wheel counts as whole: calibration and transients alone take off up to a tenth.
WHOLE = 0.85
STUCK = 0.25
ADAPTATION = 0.25
NOISE_RADPS = 1.0
# A stuck wheel is not driven, so nothing could show that it is free. It is tried again by and by.
HOPE_PER_S = 0.02
# A real base takes a command, and reports on it, up to this much later than a simulated one.
REAL_LAG_S = 0.4
# A real TurtleBot3's odometry gives a steady speed as anything from 0.6 to 1.6 times itself.
REAL_SMOOTHING_S, REAL_ADAPTATION = 0.5, 0.1


class _Wheel:
    def __init__(self, body: RobotType, real: bool) -> None:
        self.share = 1.0
        self._response_s, self._real = body.response_s, real
        self._adaptation = REAL_ADAPTATION if real else ADAPTATION
        # A base rounds less than this, perhaps to nothing.
        self._coarse_radps = 3 * body.speed_step_mps / body.wheel_radius_m
        self._lately: deque[tuple[float, float]] = deque()
        """Times, and the smoothed speed that was expected at each."""
        self.restart(0.0)

    def restart(self, reached_radps: float) -> None:
        self._expected_radps = self._smoothed_radps = self._reached_radps = reached_radps
        self._lately.clear()

    def update(self, sent_radps: float, reached_radps: float, step_s: float, now_s: float) -> None:
        follow = 1 - math.exp(-step_s / self._response_s)
        wanted = self._expected_radps = self._expected_radps + follow * (
            sent_radps - self._expected_radps
        )
        if self._real:
            wanted, reached_radps = self._smoothed(reached_radps, step_s, now_s)
        share = self.share
        if abs(wanted) >= self._coarse_radps:
            error_radps = reached_radps - share * wanted
            share += self._adaptation * error_radps * wanted / (wanted**2 + NOISE_RADPS**2)
        self.share = min(1.0, max(0.0, share + HOPE_PER_S * step_s * (share < STUCK + 0.1)))

    def _smoothed(self, reached_radps: float, step_s: float, now_s: float) -> tuple[float, float]:
        """Of the speeds that it may be answering, the one that explains it best; and its own."""
        weight, lately = 1 - math.exp(-step_s / REAL_SMOOTHING_S), self._lately
        self._smoothed_radps += weight * (self._expected_radps - self._smoothed_radps)
        self._reached_radps += weight * (reached_radps - self._reached_radps)
        lately.append((now_s, self._smoothed_radps))
        while now_s - lately[0][0] > REAL_LAG_S:
            lately.popleft()
        speeds, explained = [speed for _, speed in lately], self._reached_radps / (self.share or 1)
        return max(min(speeds), min(explained, max(speeds))), self._reached_radps


class Wheels:
    def __init__(self, body: RobotType, real: bool = False) -> None:
        self.strength = 1.0
        """Of the weaker wheel: the share of its commanded speed that it reaches."""
        self._body, self._sent_radps, self._seen_s = body, (0.0, 0.0), -math.inf
        self._wheels = _Wheel(body, real), _Wheel(body, real)

    def on_odometry(self, twist: Twist, now_s: float) -> None:
        step_s, self._seen_s = now_s - self._seen_s, now_s
        reached = self._body.wheel_speeds_radps(twist)
        for wheel, sent, reached_radps in zip(self._wheels, self._sent_radps, reached, strict=True):
            if 0 <= step_s < 2.5 * CONTROL_PERIOD_S:
                wheel.update(sent, reached_radps, step_s, now_s)
            else:  # Whatever we sent may not have held.
                wheel.restart(reached_radps)
        self.strength = min(self._wheels[0].share, self._wheels[1].share)

    def match(self, command: Twist) -> Twist:
        """Slow the stronger wheel to suit, so that the robot drives the path that was checked."""
        left, right = self._body.wheel_speeds_radps(command)
        if self.strength < WHOLE:
            left, right = (
                speed * (self.strength / wheel.share if wheel.share else 1.0)
                for speed, wheel in zip((left, right), self._wheels, strict=True)
            )
            command = self._body.twist(left, right)
        self._sent_radps = left, right
        return command
