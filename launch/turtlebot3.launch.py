"""ros2 launch packhunt turtlebot3.launch.py namespace:=wolf1 [base:=false lidar:=LDS-02]"""

from launch import LaunchDescription

from packhunt.ros.graph.stock import describe_turtlebot3


def generate_launch_description() -> LaunchDescription:
    return describe_turtlebot3()
