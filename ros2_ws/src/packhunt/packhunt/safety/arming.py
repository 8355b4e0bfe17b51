"""Whether a real robot may move, and how fast. It starts disarmed, however often it starts."""

from collections.abc import Sequence

from packhunt.core.inputs import Input
from packhunt.core.messages import Arming

STATION_TIMEOUT_S = 1.0
GAMEPAD_TIMEOUT_S = 0.3
# Or it would drive off by itself, in the hands of whoever mends the fault.
UNREADY = "disarmed, since it was not ready"
_ARM = "run `packhunt arm`"


class ArmingSwitch:
    """It is armed by hearing someone arm it, never by finding that the others are armed."""

    def __init__(self, fingerprint: str, deadman_button: int | None) -> None:
        self.armed = False
        self._fingerprint, self._button = fingerprint, deadman_button
        self._word = Input("word from the station", STATION_TIMEOUT_S, Arming())
        self._held = Input("gamepad message", GAMEPAD_TIMEOUT_S, False)
        self._disarmed = f"disarmed; {_ARM}"

    @property
    def share(self) -> float:
        """Of its top speed or torque."""
        return self._word.value.share

    def on_arming(self, arming: Arming, now_s: float) -> bool:
        """True if this armed it."""
        listening, last = not self._word.fault(now_s), self._word.value
        changed = arming.count != last.count
        self._word.update(arming, now_s)
        if arming.fingerprint != self._fingerprint:
            self.revoke("its scenario differs from the station's; restart it with that one")
        elif arming.station != last.station:
            self.revoke("disarmed by a new station, or two at once" if last.station else "disarmed")
        elif changed and listening and 0 < arming.share <= 1:
            self.armed = True
            return True
        elif changed or (self.armed and not 0 < arming.share <= 1):
            self.revoke("disarmed")
        return False

    def on_buttons(self, buttons: Sequence[int], now_s: float) -> None:
        if (button := self._button) is not None:
            self._held.update(button < len(buttons) and buttons[button] == 1, now_s)

    def revoke(self, why: str) -> None:
        self.armed, self._disarmed = False, f"{why}; {_ARM}"

    def refusal(self, now_s: float) -> str | None:
        if silent := self._word.fault(now_s):
            return silent
        if not self.armed:
            return self._disarmed
        if self._word.value.paused:
            return "paused"
        if self._button is None:
            return None
        return self._held.fault(now_s) or (None if self._held.value else "the dead-man is let go")
