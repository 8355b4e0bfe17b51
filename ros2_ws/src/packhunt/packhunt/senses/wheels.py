"""How strong each wheel is, from the commands that were sent and the odometry that came back."""

import math
from typing import Annotated

from packhunt.core.compiled import Record, bound, compiled
from packhunt.core.timing import Timing
from packhunt.description import RobotType
from packhunt.readings import CONTROL_PERIOD_S, STOP, Floats, Twist

# Above this a wheel counts as whole: calibration and transients alone take off up to a tenth.
WHOLE = 0.85
STUCK = 0.25
NOISE_RADPS = 1.0
# A stuck wheel is not driven, so nothing could show that it is free. It is tried again by and by.
HOPE_PER_S = 0.02
LATELY = 64
# Creep counts beyond a share of the rims' speed, and is forgotten over a drive.
STILL_MPS, CREEP_SHARE, CREEP_M, FORGOTTEN_M = 0.01, 0.15, 0.008, 0.1


class Wheel(Record):
    radius_m: float
    lever_m: float
    """To the right of the middle of the axle."""
    response_s: float
    coarse_radps: float
    """A base rounds less than this, perhaps to nothing."""
    lag_s: float
    smoothing_s: float
    adaptation: float
    share: float
    seen_s: float
    expected_radps: float
    smoothed_radps: float
    reached_radps: float
    steps: int
    lately: Annotated[Floats, (LATELY, 2)]
    """A ring of times, and the smoothed speed that was expected at each."""


@compiled
def _watch(
    wheels: Wheel, sent_mps: float, sent_radps: float, mps: float, radps: float, now_s: float
) -> float:
    for side in range(2):
        w = wheels[side]
        reached_radps = (mps + radps * w.lever_m) / w.radius_m
        step_s, w.seen_s = now_s - w.seen_s, now_s
        if not 0 <= step_s < 2.5 * CONTROL_PERIOD_S:  # Whatever we sent may not have held.
            w.expected_radps = w.smoothed_radps = w.reached_radps = reached_radps
            w.steps = 0
            continue
        asked_radps = (sent_mps + sent_radps * w.lever_m) / w.radius_m
        w.expected_radps -= math.expm1(-step_s / w.response_s) * (asked_radps - w.expected_radps)
        weight = -math.expm1(-step_s / w.smoothing_s) if w.smoothing_s else 1.0
        w.smoothed_radps += weight * (w.expected_radps - w.smoothed_radps)
        w.reached_radps += weight * (reached_radps - w.reached_radps)
        # Of the speeds that it may be answering, the one that explains it best.
        low_radps = high_radps = w.smoothed_radps
        for back in range(1, min(w.steps, LATELY) + 1):
            then = w.lately[(w.steps - back) % LATELY]
            if now_s - then[0] > w.lag_s:
                break
            low_radps, high_radps = min(low_radps, then[1]), max(high_radps, then[1])
        w.lately[w.steps % LATELY, 0], w.lately[w.steps % LATELY, 1] = now_s, w.smoothed_radps
        w.steps += 1
        wanted = max(low_radps, min(w.reached_radps / (w.share or 1.0), high_radps))
        if abs(wanted) >= w.coarse_radps:
            error_radps = w.reached_radps - w.share * wanted
            w.share += w.adaptation * error_radps * wanted / (wanted * wanted + NOISE_RADPS**2)
        w.share = min(1.0, max(0.0, w.share + HOPE_PER_S * step_s * (w.share < STUCK + 0.1)))
    return min(wheels[0].share, wheels[1].share)


class Wheels:
    def __init__(self, body: RobotType, timing: Timing) -> None:
        self.strength = 1.0
        """Of the weaker wheel: the share of its commanded speed that it reaches."""
        self.sent = self._obeyed = STOP
        self._ramps = min(body.ramps) < math.inf
        self._body, self._settle_s = body, 3 * body.response_s + body.top_speed_mps / body.ramps[0]
        self._seen_s, self._driven_s, self._crept_m = -math.inf, -math.inf, 0.0
        self._wheels = Wheel.array(
            2,
            radius_m=body.wheel_radius_m,
            lever_m=(-body.track_m / 2, body.track_m / 2),
            response_s=body.response_s,
            coarse_radps=3 * body.speed_step_mps / body.wheel_radius_m,
            lag_s=timing.base_lag_s,
            smoothing_s=timing.speed_smoothing_s,
            adaptation=timing.wheel_adaptation,
            share=1.0,
            seen_s=-math.inf,
        )
        self._watch = bound(_watch, self._wheels)

    def on_odometry(self, twist: Twist, now_s: float) -> None:
        step_s, self._seen_s = min(now_s - self._seen_s, 2 * CONTROL_PERIOD_S), now_s
        self._obeyed = (
            self._body.ramped(self._obeyed, self.sent, step_s) if self._ramps else self.sent
        )
        self.strength = self._watch(*self._obeyed, *twist, now_s)
        if abs(self.sent.speed_mps) > STILL_MPS:
            self._driven_s = now_s
            self._crept_m *= 1 - min(1.0, abs(twist.speed_mps) * step_s / FORGOTTEN_M)
        elif now_s - self._driven_s > self._settle_s:
            rim_mps = abs(twist.turn_radps) * self._body.track_m / 2
            self._crept_m += (
                max(0.0, abs(twist.speed_mps) - CREEP_SHARE * rim_mps)
                * step_s
                * (rim_mps > STILL_MPS)
            )

    @property
    def creeps(self) -> bool:
        """Told to turn on the spot, it has moved off it."""
        return self._crept_m > CREEP_M

    def match(self, command: Twist) -> Twist:
        """Slow the stronger wheel to suit, so that the robot drives the path that was checked."""
        if self.strength < WHOLE:
            pairs = zip(self._body.wheel_speeds_radps(command), self._wheels["share"], strict=True)
            slowed = (speed * (self.strength / float(s) if s else 1.0) for speed, s in pairs)
            command = self._body.twist(*slowed)
        self.sent = command
        return command
