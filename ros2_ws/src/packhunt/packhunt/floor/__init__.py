"""The one model of the ground."""
