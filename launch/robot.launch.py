"""ros2 launch packhunt robot.launch.py robot:=wolf1 [scenario:=], on that robot's computer"""

from launch import LaunchDescription

from packhunt.ros.graph.launch import describe_robot


def generate_launch_description() -> LaunchDescription:
    return describe_robot()
