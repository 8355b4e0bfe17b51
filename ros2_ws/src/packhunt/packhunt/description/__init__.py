"""Robot types, read from URDF or xacro: the one source of geometry and limits."""

from packhunt.description.reading import ROBOT_TYPES, robot_type
from packhunt.description.robot import Lidar, RobotType

__all__ = ["ROBOT_TYPES", "Lidar", "RobotType", "robot_type"]
