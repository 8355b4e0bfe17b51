"""A gamepad or the live page as a prey's pilot. The prey's supervisor still has the last word."""

from collections.abc import Sequence

from packhunt.core.inputs import Input
from packhunt.readings import STOP, Twist, all_finite
from packhunt.safety.arming import GAMEPAD_TIMEOUT_S
from packhunt.scenario.pursuit import PursuitScenario, Robot


class Stick:
    def __init__(
        self, scenario: PursuitScenario, robot: Robot, axes: tuple[int, int] | None = None
    ) -> None:
        """`axes` are those of speed and turn, where they are not the scenario's."""
        self._axes = axes or (scenario.gamepad.speed_axis, scenario.gamepad.turn_axis)
        self._top = Twist(scenario.speed_limit_mps(robot), robot.body.top_turn_radps / 2)
        self._wanted = Input("gamepad message", GAMEPAD_TIMEOUT_S, STOP)

    def on_axes(self, axes: Sequence[float], now_s: float) -> None:
        """As the `joy` package has them: up and left are +1."""
        ahead, left = (axes[axis] if axis < len(axes) else 0.0 for axis in self._axes)
        wanted = Twist(ahead * self._top.speed_mps, left * self._top.turn_radps)
        self._wanted.update(wanted, now_s, all_finite(*wanted))

    def wanted(self, now_s: float) -> Twist:
        return STOP if self._wanted.fault(now_s) else self._wanted.value
