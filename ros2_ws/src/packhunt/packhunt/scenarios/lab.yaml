# Four TurtleBot3 Burgers and a virtual prey on a floor of 3 x 4 m, with motion capture.
# `packhunt init` shows the keys that are not here.
version: 1

arena:
  cells: [8, 11]          # with the cell between field and walls, 3.0 x 3.9 m
  cell_m: 0.3

robots:
  # Leave out driver and port for a robot that runs turtlebot3_bringup.
  - name: wolf1
    hardware: {driver: opencr, port: /dev/ttyACM0, topics: {pose: /vrpn_mocap/wolf1/pose}}
  - name: wolf2
    hardware: {driver: opencr, port: /dev/ttyACM0, topics: {pose: /vrpn_mocap/wolf2/pose}}
  - name: wolf3
    hardware: {driver: opencr, port: /dev/ttyACM0, topics: {pose: /vrpn_mocap/wolf3/pose}}
  - name: wolf4
    hardware: {driver: opencr, port: /dev/ttyACM0, topics: {pose: /vrpn_mocap/wolf4/pose}}
  - {name: rabbit, role: prey, presence: virtual, start_m: [1.2, 1.65]}  # the middle of the floor

layout: typical           # one predator somewhere on each edge, elsewhere in every hunt
drive_back: true          # nobody places the robots, in simulation either

pose:
  source: tracker
  origin_m: [-1.2, -1.65] # the field's corner, for a tracker whose origin is mid-floor
  origin_deg: 0

gamepad:
  # deadman_button: 4     # real robots move only while it is held
  # drives: rabbit        # the left stick drives the prey
