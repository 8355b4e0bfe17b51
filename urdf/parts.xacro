<?xml version="1.0"?>
<!-- What the shipped two-wheeled robots are made of. base_link lies midway between the wheels. -->
<robot xmlns:xacro="http://www.ros.org/wiki/xacro">
  <xacro:macro name="solid" params="kg ixx iyy izz xyz:='0 0 0' rpy:='0 0 0' *shape">
    <visual>
      <origin xyz="${xyz}" rpy="${rpy}"/>
      <geometry><xacro:insert_block name="shape"/></geometry>
    </visual>
    <collision>
      <origin xyz="${xyz}" rpy="${rpy}"/>
      <geometry><xacro:insert_block name="shape"/></geometry>
    </collision>
    <inertial>
      <origin xyz="${xyz}"/>
      <mass value="${kg}"/>
      <inertia ixx="${ixx}" iyy="${iyy}" izz="${izz}" ixy="0" ixz="0" iyz="0"/>
    </inertial>
  </xacro:macro>

  <xacro:macro name="box" params="kg x y z xyz">
    <xacro:solid kg="${kg}" xyz="${xyz}" ixx="${kg * (y*y + z*z) / 12}"
                 iyy="${kg * (x*x + z*z) / 12}" izz="${kg * (x*x + y*y) / 12}">
      <box size="${x} ${y} ${z}"/>
    </xacro:solid>
  </xacro:macro>

  <xacro:macro name="drum" params="kg r h xyz">
    <xacro:solid kg="${kg}" xyz="${xyz}" ixx="${kg * (3*r*r + h*h) / 12}"
                 iyy="${kg * (3*r*r + h*h) / 12}" izz="${kg * r*r / 2}">
      <cylinder radius="${r}" length="${h}"/>
    </xacro:solid>
  </xacro:macro>

  <xacro:macro name="wheel" params="side y r radps nm">
    <link name="wheel_${side}_link">
      <xacro:solid kg="0.0285" ixx="8.5e-6" iyy="1.55e-5" izz="8.5e-6" rpy="${pi / 2} 0 0">
        <cylinder radius="${r}" length="0.018"/>
      </xacro:solid>
    </link>
    <joint name="wheel_${side}_joint" type="continuous">
      <parent link="base_link"/>
      <child link="wheel_${side}_link"/>
      <origin xyz="0 ${y} 0"/>
      <axis xyz="0 1 0"/>
      <limit effort="${nm}" velocity="${radps}"/>
    </joint>
  </xacro:macro>

  <xacro:macro name="wheels" params="radius_m track_m radps nm">
    <xacro:wheel side="left" y="${track_m / 2}" r="${radius_m}" radps="${radps}" nm="${nm}"/>
    <xacro:wheel side="right" y="${-track_m / 2}" r="${radius_m}" radps="${radps}" nm="${nm}"/>
  </xacro:macro>

  <xacro:macro name="lidar" params="xyz yaw:=0">
    <link name="base_scan"><xacro:drum kg="0.114" r="0.035" h="0.040" xyz="0 0 -0.010"/></link>
    <joint name="scan_joint" type="fixed">
      <parent link="base_link"/>
      <child link="base_scan"/>
      <origin xyz="${xyz}" rpy="0 0 ${yaw}"/>
    </joint>
  </xacro:macro>
</robot>
