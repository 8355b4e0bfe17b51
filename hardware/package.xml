<?xml version="1.0"?>
<package format="3">
  <name>packhunt_hardware</name>
  <version>0.2.0</version>
  <description>Serial drivers for robot bases and servos, and their emulators</description>
  <maintainer email="maintainers@packhunt.invalid">The packhunt maintainers</maintainer>
  <license>Apache-2.0</license>

  <exec_depend>python3-serial</exec_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
