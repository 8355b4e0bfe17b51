"""Many hunts at once, compiled: discs that drive, steer and filter as the robots do."""
