"""Wire formats: bytes to values and back, with no port and no clock."""
