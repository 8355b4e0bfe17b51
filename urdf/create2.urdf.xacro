<?xml version="1.0"?>
<!--
  An iRobot Create 2, which has no lidar. Wheels and speeds are from its Open Interface
  Specification. Torque, response, braking and powers are guesses.
-->
<robot name="create2" xmlns:xacro="http://www.ros.org/wiki/xacro">
  <xacro:include filename="parts.xacro"/>
  <packhunt>
    <drive speed_step_mps="0.0285" response_s="0.1" braking_mps2="1.0"/>
    <battery capacity_wh="43" idle_w="6" drive_w="10"/>
  </packhunt>
  <link name="base_link"><xacro:drum kg="3.5" r="0.175" h="0.08" xyz="0 0 0.016"/></link>
  <xacro:wheels radius_m="0.036" track_m="0.235" radps="${0.5 / 0.036}" nm="1.0"/>
</robot>
