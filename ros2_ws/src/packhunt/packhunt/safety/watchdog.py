"""Notices a supervisor that has fallen silent: many bases keep their last command for good."""

# Counted in ticks seen, not in time: a watchdog that was itself held up must not cry wolf.
SILENT_TICKS = 3


class Watchdog:
    def __init__(self, patience_ticks: int = SILENT_TICKS) -> None:
        self.silent_ticks, self._patience_ticks = 0, patience_ticks

    def on_command(self) -> None:
        self.silent_ticks = 0

    def tick(self) -> bool:
        """Call once a control period. True when zero must be sent."""
        self.silent_ticks += 1
        return self.silent_ticks >= self._patience_ticks
