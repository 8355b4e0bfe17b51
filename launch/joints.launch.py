"""ros2 launch packhunt joints.launch.py [scenario:=hopper|walker|humanoid|quad view:= ...]"""

from launch import LaunchDescription

from packhunt.ros.graph.launch import describe


def generate_launch_description() -> LaunchDescription:
    return describe("hopper")
