"""The one way in: what a robot knows, how old that is, and how sure."""
