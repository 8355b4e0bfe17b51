"""Robot types, read from URDF or xacro: the one source of geometry and limits."""

from packhunt.description.reading import robot_type
from packhunt.description.robot import Lidar, RobotType
from packhunt.description.source import ROBOT_TYPES

__all__ = ["ROBOT_TYPES", "Lidar", "RobotType", "robot_type"]
