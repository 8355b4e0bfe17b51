"""Training a team to pick its tactics, and judging it fairly."""
