# Four Burgers hunt a faster one through a house of 10 x 7.5 m, with six rooms and three loops.
# For your own building: `packhunt init NAME --map FILE`.
version: 1

arena:
  map: house

robots:
  # Leave out driver and port for a robot that runs turtlebot3_bringup.
  - {name: wolf1, hardware: &opencr {driver: opencr, port: /dev/ttyACM0}}
  - {name: wolf2, hardware: *opencr}
  - {name: wolf3, hardware: *opencr}
  - {name: wolf4, hardware: *opencr}
  - {name: rabbit, role: prey, hardware: *opencr}

prey_speed_ratio: 1.25      # a Burger cannot go faster, so the predators are slowed

pose:
  source: tracker           # or amcl, with `topics: {pose: amcl_pose}` in each robot's hardware
