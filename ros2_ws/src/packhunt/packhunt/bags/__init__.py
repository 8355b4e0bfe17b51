"""Recordings: writing, reading and explaining them. Nothing here needs ROS."""
