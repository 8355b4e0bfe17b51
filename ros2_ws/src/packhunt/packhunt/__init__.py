"""A ROS 2 stack for teams of robots that learn."""

__version__ = "0.2.0"
