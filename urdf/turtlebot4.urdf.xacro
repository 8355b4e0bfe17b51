<?xml version="1.0"?>
<!--
  A TurtleBot 4 Standard: a Create 3 with an RPLIDAR A1, which faces left, under a plate on four
  posts. Sizes and mass are Clearpath's; the rest is as for the Create 3.
-->
<robot name="turtlebot4" xmlns:xacro="http://www.ros.org/wiki/xacro">
  <xacro:include filename="parts.xacro"/>
  <packhunt>
    <drive response_s="0.15" braking_mps2="0.7"/>
    <lidar link="rplidar_link" beams="720" rate_hz="7" min_m="0.15" max_m="12" noise_m="0.01"/>
    <battery capacity_wh="26" idle_w="8" drive_w="6"/>
  </packhunt>
  <link name="base_link"><xacro:drum kg="3.5" r="0.171" h="0.13" xyz="0 0 0.041"/></link>
  <link name="rplidar_link"><xacro:drum kg="0.17" r="0.035" h="0.06" xyz="0 0 -0.019"/></link>
  <link name="plate"><xacro:drum kg="0.25" r="0.137" h="0.004" xyz="0 0 0"/></link>
  <joint name="rplidar_joint" type="fixed">
    <parent link="base_link"/>
    <child link="rplidar_link"/>
    <origin xyz="-0.04 0 0.157" rpy="0 0 ${pi / 2}"/>
  </joint>
  <joint name="plate_joint" type="fixed">
    <parent link="base_link"/>
    <child link="plate"/>
    <origin xyz="0 0 0.313"/>
  </joint>
  <xacro:wheels radius_m="0.03575" track_m="0.233" radps="${0.306 / 0.03575}" nm="1.0"/>
</robot>
