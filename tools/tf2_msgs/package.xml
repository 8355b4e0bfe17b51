<?xml version="1.0"?>
<package format="3">
  <name>tf2_msgs</name>
  <version>0.0.0</version>
  <description>The one message that /tf carries, for a ROS from PyPI, which lacks it.</description>
  <maintainer email="maintainers@packhunt.invalid">The packhunt maintainers</maintainer>
  <license>Apache-2.0</license>
  <member_of_group>rosidl_interface_packages</member_of_group>
</package>
