<?xml version="1.0"?>
<package format="3">
  <name>falcon_pkg</name>
  <version>0.2.0</version>
  <description>Fusion ART, TD-FALCON and the pursuit game</description>
  <maintainer email="maintainers@packhunt.invalid">The packhunt maintainers</maintainer>
  <license>Apache-2.0</license>

  <exec_depend>python3-numpy</exec_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
