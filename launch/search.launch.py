"""ros2 launch packhunt search.launch.py [scenario:= backend:= seed:= view:= record:=]"""

from launch import LaunchDescription

from packhunt.ros.graph.launch import describe


def generate_launch_description() -> LaunchDescription:
    return describe("search")
