<?xml version="1.0"?>
<!-- The size, mass and motors of a TurtleBot3 Waffle Pi. The guesses are those of the Burger. -->
<robot name="waffle" xmlns:xacro="http://www.ros.org/wiki/xacro">
  <xacro:include filename="parts.xacro"/>
  <packhunt>
    <drive response_s="0.07" braking_mps2="1.0"/>
    <lidar link="base_scan" beams="360" rate_hz="5" min_m="0.12" max_m="3.5" noise_m="0.005"/>
    <battery capacity_wh="19.98" idle_w="4" drive_w="6" reads_empty="27.8" reads_full="116.7"/>
  </packhunt>
  <link name="base_link">
    <xacro:box kg="1.63" x="0.266" y="0.266" z="0.094" xyz="-0.064 0 0.024"/>
  </link>
  <!-- Dynamixel XM430-W210: it refuses any speed over 330 units, which 0.261 m/s just keeps to.
       2.7 N m is its stall torque at 11.1 V. -->
  <xacro:wheels radius_m="0.033" track_m="0.287" radps="${0.261 / 0.033}" nm="2.7"/>
  <xacro:lidar xyz="-0.064 0 0.099"/>
</robot>
