"""What takes speed away: the filter, arming and the watchdog."""
