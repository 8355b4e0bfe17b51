<?xml version="1.0"?>
<!-- The size, mass and motors of a TurtleBot3 Burger, as ROBOTIS publishes them. -->
<robot name="burger" xmlns:xacro="http://www.ros.org/wiki/xacro">
  <xacro:include filename="parts.xacro"/>
  <packhunt>
    <!-- response_s and braking_mps2 are guesses: measure yours. The filter relies on braking. -->
    <drive response_s="0.07" braking_mps2="1.0"/>
    <!-- The LDS-01. -->
    <lidar link="base_scan" beams="360" rate_hz="5" min_m="0.12" max_m="3.5" noise_m="0.005"/>
    <!-- The stock 11.1 V, 1,800 mAh pack. The powers are guesses that give its rated 2.5 hours
         at full speed: the computer and lidar at rest, and the gearboxes' losses on top.
         OpenCR cuts the motors at 11.0 V, which it calls 27.8%, and calls 12.6 V 116.7%. -->
    <battery capacity_wh="19.98" idle_w="4" drive_w="4" reads_empty="27.8" reads_full="116.7"/>
  </packhunt>
  <link name="base_link">
    <xacro:box kg="0.831" x="0.140" y="0.140" z="0.143" xyz="-0.032 0 0.047"/>
  </link>
  <!-- Dynamixel XL430-W250: it refuses any speed over 265 units, which 0.21 m/s just keeps to.
       1.4 N m is its stall torque at 11.1 V. -->
  <xacro:wheels radius_m="0.033" track_m="0.160" radps="${0.21 / 0.033}" nm="1.4"/>
  <xacro:lidar xyz="-0.032 0 0.149"/>
</robot>
