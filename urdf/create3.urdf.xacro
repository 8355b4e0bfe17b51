<?xml version="1.0"?>
<!--
  An iRobot Create 3, which has no lidar, at the 0.306 m/s that its safety features allow.
  Torque, response, braking and powers are guesses.
-->
<robot name="create3" xmlns:xacro="http://www.ros.org/wiki/xacro">
  <xacro:include filename="parts.xacro"/>
  <packhunt>
    <drive response_s="0.15" braking_mps2="0.7"/>
    <battery capacity_wh="26" idle_w="6" drive_w="6"/>
  </packhunt>
  <link name="base_link"><xacro:drum kg="3.0" r="0.171" h="0.08" xyz="0 0 0.016"/></link>
  <xacro:wheels radius_m="0.03575" track_m="0.233" radps="${0.306 / 0.03575}" nm="1.0"/>
</robot>
