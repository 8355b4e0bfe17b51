"""`packhunt bag`."""


def bag() -> None:
    """Explain a recording."""
