"""A stock TurtleBot3's own drivers, in a namespace. Not every release of ROBOTIS's launch files
takes one, so their nodes are started here."""

import os
from pathlib import Path
from xml.etree.ElementTree import tostring

from ament_index_python.packages import get_package_share_directory
from launch import LaunchContext, LaunchDescription
from launch.action import Action
from launch.actions import DeclareLaunchArgument, OpaqueFunction
from launch.substitutions import EnvironmentVariable
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from packhunt.core import ros_parameters
from packhunt.description.expanding import read_xml

LIDARS = {
    "LDS-01": ("hls_lfcd_lds_driver", "hlds_laser_publisher"),
    "LDS-02": ("ld08_driver", "ld08_driver"),
}


def describe_turtlebot3() -> LaunchDescription:
    def declared(name: str, default: object, words: str, *choices: str) -> Action:
        return DeclareLaunchArgument(
            name, default_value=default, description=words, choices=list(choices) or None
        )

    lidar = EnvironmentVariable("LDS_MODEL", default_value="LDS-02")
    model = EnvironmentVariable("TURTLEBOT3_MODEL", default_value="burger")
    return LaunchDescription(
        [
            declared("namespace", None, "The robot's name in the scenario"),
            declared("base", "true", "false if packhunt's driver has the OpenCR", "true", "false"),
            declared("model", model, "The robot", "burger", "waffle", "waffle_pi"),
            declared("lidar", lidar, "Its lidar", *LIDARS),
            declared("base_port", "/dev/ttyACM0", "The OpenCR's"),
            declared("lidar_port", "/dev/ttyUSB0", "An LDS-01's; an LDS-02 is found by itself"),
            OpaqueFunction(function=_nodes),
        ]
    )


def _nodes(context: LaunchContext) -> list[Action]:
    values = context.launch_configurations
    namespace, (package, executable) = values["namespace"].strip("/"), LIDARS[values["lidar"]]
    lidar = {"port": values["lidar_port"], "frame_id": f"{namespace}/base_scan", "namespace": ""}
    nodes = [Node(package=package, executable=executable, namespace=namespace, parameters=[lidar])]
    if values["base"] == "true":
        frames = {"odometry.frame_id": "odom", "odometry.child_frame_id": "base_footprint"}
        own = {key: f"{namespace}/{frame}" for key, frame in frames.items()} | {"namespace": ""}
        base = Node(
            package="turtlebot3_node",
            executable="turtlebot3_ros",
            namespace=namespace,
            parameters=[*_parameters(values["model"]), own],
            arguments=["-i", values["base_port"]],
        )
        nodes += [base, _state_publisher(namespace, values["model"])]
    return nodes


def _parameters(model: str) -> list[dict[str, object]]:
    """Older files name their nodes with no namespace, and so would not apply in one."""
    folder = Path(get_package_share_directory("turtlebot3_bringup"), "param")
    distro = folder / os.environ.get("ROS_DISTRO", "")
    path = (distro if distro.is_dir() else folder) / f"{model}.yaml"
    return [section.parameters for section in ros_parameters.read(path)]


def _state_publisher(namespace: str, model: str) -> Action:
    folder = Path(get_package_share_directory("turtlebot3_description"), "urdf")
    urdf = tostring(read_xml(folder / f"turtlebot3_{model}.urdf"), "unicode")
    return Node(
        package="robot_state_publisher",
        executable="robot_state_publisher",
        namespace=namespace,
        parameters=[
            {
                "robot_description": ParameterValue(urdf, value_type=str),
                "frame_prefix": f"{namespace}/",
            }
        ],
    )
