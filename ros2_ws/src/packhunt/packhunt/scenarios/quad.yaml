# One legged robot walks as /quad/cmd_vel tells it, in real time, until it falls or you stop it.
version: 1
kind: joints
name: quad    # the robot's ROS namespace
policy: quad  # shipped, or a file from `packhunt train joints` (relative to this one)
type: quad    # what the simulator plays: quad, or a URDF, xacro, MJCF or type file
# time_limit_s: 60
