<?xml version="1.0"?>
<!-- A 1.7 kg quadruped of our own design, on twelve Dynamixel XM430-W350 servos at 12 V.
     It has not been built. base_link lies at the trunk's centre, level with the hips. -->
<robot name="quad" xmlns:xacro="http://www.ros.org/wiki/xacro">
  <xacro:include filename="parts.xacro"/>
  <!-- ROBOTIS's figures: stall torque, speed without load, and mass. -->
  <xacro:property name="stall_nm" value="4.1"/>
  <xacro:property name="free_radps" value="${46 * 2 * pi / 60}"/>
  <xacro:property name="servo_kg" value="0.082"/>
  <xacro:property name="bone_m" value="0.100"/>

  <packhunt>
    <!-- nm_per_a is the stall torque over the stall current of 2.3 A. The gearbox's inertia, dry
         friction and viscous friction are guesses: measure yours. -->
    <servos model="XM430-W350" nm_per_a="1.78" armature_kgm2="0.012" friction_nm="0.08"
            damping_nms_per_rad="0.02"/>
    <servo joint="front_left_hip_roll" id="1" stand_rad="0"/>
    <servo joint="front_left_hip_pitch" id="2" stand_rad="0.84"/>
    <servo joint="front_left_knee" id="3" stand_rad="-1.5"/>
    <servo joint="front_right_hip_roll" id="4" stand_rad="0"/>
    <servo joint="front_right_hip_pitch" id="5" stand_rad="0.84"/>
    <servo joint="front_right_knee" id="6" stand_rad="-1.5"/>
    <servo joint="rear_left_hip_roll" id="7" stand_rad="0"/>
    <servo joint="rear_left_hip_pitch" id="8" stand_rad="0.84"/>
    <servo joint="rear_left_knee" id="9" stand_rad="-1.5"/>
    <servo joint="rear_right_hip_roll" id="10" stand_rad="0"/>
    <servo joint="rear_right_hip_pitch" id="11" stand_rad="0.84"/>
    <servo joint="rear_right_knee" id="12" stand_rad="-1.5"/>
    <!-- Measured in MuJoCo, with a margin. A policy that is trained now carries its own. -->
    <gait policy="quad" forward_mps="0.268" backward_mps="0.247" turn_radps="1.17"
          response_s="0.156" stopping_m="0.0669" forward_error_mps="0.24"
          sideways_error_mps="0.141" drift_mps="9.51e-06" reach_m="0.21"/>
    <!-- A guess at a small time-of-flight scanner of 45 g. -->
    <lidar link="base_scan" beams="360" rate_hz="10" min_m="0.05" max_m="8" noise_m="0.01"/>
    <!-- An 11.1 V, 2,200 mAh pack. idle_w is a guess: computer, lidar and twelve servos at rest.
         drive_w is what its joints' work adds in a hunt, with a margin. -->
    <battery capacity_wh="24.4" idle_w="10" drive_w="9"/>
  </packhunt>

  <!-- The four roll servos, and a guess for the frame and the boards. -->
  <link name="base_link">
    <xacro:box kg="${4 * servo_kg + 0.22}" x="0.190" y="0.080" z="0.050" xyz="0 0 0"/>
  </link>
  <!-- Slung well forward, to balance the knees. A tail-heavy robot drags its hind feet. -->
  <link name="battery">
    <xacro:box kg="0.18" x="0.105" y="0.034" z="0.025" xyz="0.0425 0 -0.0375"/>
  </link>
  <joint name="battery_joint" type="fixed">
    <parent link="base_link"/>
    <child link="battery"/>
  </joint>
  <link name="base_scan"><xacro:drum kg="0.045" r="0.020" h="0.035" xyz="0 0 -0.0075"/></link>
  <joint name="scan_joint" type="fixed">
    <parent link="base_link"/>
    <child link="base_scan"/>
    <origin xyz="0 0 0.050"/>
  </joint>

  <xacro:macro name="servo_joint" params="name parent child xyz axis lower upper">
    <joint name="${name}" type="revolute">
      <parent link="${parent}"/>
      <child link="${child}"/>
      <origin xyz="${xyz}"/>
      <axis xyz="${axis}"/>
      <limit lower="${lower}" upper="${upper}" effort="${stall_nm}" velocity="${free_radps}"/>
    </joint>
  </xacro:macro>

  <!-- With every joint at zero a leg hangs straight down. The brackets' masses are guesses. -->
  <xacro:macro name="leg" params="name ahead left">
    <xacro:servo_joint name="${name}_hip_roll" parent="base_link" child="${name}_hip" axis="1 0 0"
                       xyz="${ahead * 0.072} ${left * 0.058} 0" lower="-0.45" upper="0.45"/>
    <link name="${name}_hip">
      <xacro:box kg="${servo_kg + 0.010}" x="0.0465" y="0.034" z="0.0285"
                 xyz="${-ahead * 0.012} 0 0"/>
    </link>
    <xacro:servo_joint name="${name}_hip_pitch" parent="${name}_hip" child="${name}_thigh"
                       axis="0 1 0" xyz="0 ${left * 0.017} 0" lower="0.1" upper="1.45"/>
    <!-- The knee's servo is most of the thigh. -->
    <link name="${name}_thigh">
      <xacro:box kg="${servo_kg + 0.020}" x="0.0285" y="0.034" z="0.090" xyz="0 0 -0.066"/>
    </link>
    <xacro:servo_joint name="${name}_knee" parent="${name}_thigh" child="${name}_shin"
                       axis="0 1 0" xyz="0 0 ${-bone_m}" lower="-2.3" upper="-0.7"/>
    <link name="${name}_shin">
      <xacro:box kg="0.025" x="0.012" y="0.016" z="0.090" xyz="0 0 -0.045"/>
    </link>
    <joint name="${name}_ankle" type="fixed">
      <parent link="${name}_shin"/>
      <child link="${name}_foot"/>
      <origin xyz="0 0 ${-bone_m}"/>
    </joint>
    <link name="${name}_foot">
      <xacro:solid kg="0.008" ixx="4.6e-7" iyy="4.6e-7" izz="4.6e-7">
        <sphere radius="0.012"/>
      </xacro:solid>
    </link>
  </xacro:macro>
  <xacro:leg name="front_left" ahead="1" left="1"/>
  <xacro:leg name="front_right" ahead="1" left="-1"/>
  <xacro:leg name="rear_left" ahead="-1" left="1"/>
  <xacro:leg name="rear_right" ahead="-1" left="-1"/>
</robot>
