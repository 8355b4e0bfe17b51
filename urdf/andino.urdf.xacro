<?xml version="1.0"?>
<!--
  A small robot on an Arduino motor bridge, with the wheels and encoders of Ekumen's Andino. Its
  lidar faces backwards, and it does not measure its battery. The rest is a guess: Andinos are
  home-built, so describe your own.
-->
<robot name="andino" xmlns:xacro="http://www.ros.org/wiki/xacro">
  <xacro:include filename="parts.xacro"/>
  <packhunt>
    <drive ticks_per_turn="585" speed_step_mps="0.011" response_s="0.1" braking_mps2="0.8"/>
    <lidar link="base_scan" beams="360" rate_hz="5.5" min_m="0.15" max_m="12" noise_m="0.005"/>
    <battery gauge="none"/>
  </packhunt>
  <link name="base_link">
    <xacro:box kg="0.9" x="0.195" y="0.11" z="0.09" xyz="-0.035 0 0.035"/>
  </link>
  <xacro:wheels radius_m="0.035" track_m="0.137" radps="${0.3 / 0.035}" nm="0.4"/>
  <xacro:lidar xyz="0 0 0.11" yaw="${pi}"/>
</robot>
