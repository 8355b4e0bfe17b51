<?xml version="1.0"?>
<package format="3">
  <name>packhunt</name>
  <version>0.2.0</version>
  <description>A ROS 2 stack for teams of robots that learn</description>
  <maintainer email="maintainers@packhunt.invalid">The packhunt maintainers</maintainer>
  <license>Apache-2.0</license>

  <exec_depend>bsac_pkg</exec_depend>
  <exec_depend>falcon_pkg</exec_depend>
  <exec_depend>packhunt_hardware</exec_depend>
  <exec_depend>diagnostic_msgs</exec_depend>
  <exec_depend>geometry_msgs</exec_depend>
  <exec_depend>launch</exec_depend>
  <exec_depend>nav_msgs</exec_depend>
  <exec_depend>python3-pil</exec_depend>
  <exec_depend>python3-setproctitle</exec_depend>
  <exec_depend>rcl_interfaces</exec_depend>
  <exec_depend>rclpy</exec_depend>
  <exec_depend>ros2launch</exec_depend>
  <exec_depend>rosgraph_msgs</exec_depend>
  <exec_depend>sensor_msgs</exec_depend>
  <exec_depend>std_msgs</exec_depend>
  <exec_depend>tf2_msgs</exec_depend>
  <exec_depend>visualization_msgs</exec_depend>
  <exec_depend>xacro</exec_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
