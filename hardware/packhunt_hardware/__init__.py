"""Serial drivers and their emulators."""
