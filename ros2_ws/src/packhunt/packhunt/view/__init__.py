"""Showing a run while it goes on. Nothing here needs ROS."""
