"""Showing a run while it goes on. Nothing here needs ROS."""

from pathlib import Path

RVIZ_LAYOUT = Path(__file__).parent / "packhunt.rviz"
