# Four Burgers find and catch a fifth in the house, with nothing but their lidars and a map.
# For your own building: `packhunt init NAME --map FILE`, and add `prey_sensing` and `pose`.
version: 1

arena:
  map: house

robots:
  # A real robot begins at its start_m and heading_deg, or where RViz's initial pose puts it.
  # Leave out driver and port for one that runs turtlebot3_bringup.
  - {name: wolf1, hardware: &opencr {driver: opencr, port: /dev/ttyACM0}}
  - {name: wolf2, hardware: *opencr}
  - {name: wolf3, hardware: *opencr}
  - {name: wolf4, hardware: *opencr}
  # For one that someone drives by hand: {name: rabbit, role: prey, presence: tracked}
  - {name: rabbit, role: prey, hardware: *opencr}

prey_speed_ratio: 1.0
prey_sensing: lidar         # it tells them nothing

pose:
  source: lidar             # each matches its scans to the map
