<?xml version="1.0"?>
<package format="3">
  <name>bsac_pkg</name>
  <version>0.2.0</version>
  <description>Bayesian Soft Actor-Critic: strategy networks, a trainer and a numpy runtime</description>
  <maintainer email="maintainers@packhunt.invalid">The packhunt maintainers</maintainer>
  <license>Apache-2.0</license>

  <exec_depend>python3-numpy</exec_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
