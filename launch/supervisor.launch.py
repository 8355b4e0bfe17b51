"""ros2 launch packhunt supervisor.launch.py type:=burger [config:= namespace:=]"""

from launch import LaunchDescription

from packhunt.ros.graph.launch import describe_supervisor


def generate_launch_description() -> LaunchDescription:
    return describe_supervisor()
