"""One driver for each device, and the life cycle that they share."""
