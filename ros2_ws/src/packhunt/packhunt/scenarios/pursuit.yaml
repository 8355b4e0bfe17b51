# Four predators hunt one prey. Every key but `robots` is optional and shown with its default.
# Positions are in the shared frame, whose origin is a corner of the field.
version: 1
kind: pursuit

arena:
  cells: [16, 16]         # along x and y; walls stand one cell outside them
  cell_m: 0.5
  obstacles:
    # - {at_m: [2.0, 6.0], size_m: [1.0, 0.5]}             # a box
    # - {at_m: [6.0, 2.0], radius_m: 0.25, mapped: false}  # a cylinder that only lidars reveal
  # geofence_m: [[0, 0], [8, 8]]  # two corners of a rectangle that no robot may leave
  # docks_m: [[0.25, 0.25]]       # needs schedule_s

robots:                   # four or more predators and one or more prey; a name is a ROS namespace
  - {name: wolf1, type: burger}
  - {name: wolf2, type: burger}
  - {name: wolf3, type: burger}
  - {name: wolf4, type: burger}
  # - {name: wolf5, start_m: [1.25, 1.25], heading_deg: 90, start_charge: 0.8}
  # - name: wolf6
  #   type: create2       # or waffle, create3, andino, or your own URDF or xacro file
  #   hardware: {driver: create2, port: /dev/ttyUSB0}  # see docs/hardware.md
  - {name: rabbit, type: burger, role: prey}  # on a real floor, `presence: virtual` or `tracked`

layout: random            # predators without start_m begin anywhere, or one to an edge (typical)
prey_speed_ratio: 0.5     # of the predators' top speed
drive_back: false         # robots drive to their starts, as real ones always do
# schedule_s: 90          # start a hunt this often, ready or not, and never place robots by hand

# `default`, a file from `packhunt train pursuit` (relative to this one), `untrained`,
# or a baseline: scripted-sides, pure-pursuit, constant-bearing.
policy: default
# strategy: my_strategy.py  # only for a team trained with a strategy of your own

pose:                     # the simulator makes the shared pose this poor; the filter allows for it
  noise_m: 0.005          # standard deviation
  noise_rad: 0.01
  delay_s: 0.05
  source: tracker         # for real robots: tracker, amcl or marks
  origin_m: [0, 0]        # the field's corner and x axis in the tracker's or the map's frame
  origin_deg: 0
  # blind_m: 1            # how far a robot may drive on odometry alone

gamepad:
  # deadman_button: 4     # real robots move only while it is held
  # drives: rabbit        # the left stick drives this prey

safety:
  clearance_m: 0.04       # kept between a robot and anything else, beyond all allowances
  reaction_s: 0.25        # how long a command may stay in force before braking starts
  command_timeout_s: 0.12 # a robot stops when one of these four inputs is older
  pose_timeout_s: 0.25
  odometry_timeout_s: 0.12
  scan_timeout_s: 0.5
  peer_timeout_s: 0.5     # a teammate that is silent for longer loses its side

energy:                   # charges are shares of a full battery
  rule: hierarchy         # baselines: threshold (charge below 30%, no relief), or ignore
  # capacity_wh: 4        # in place of the robot type's
  charge_w: 25
  reserve: 0.15           # left on reaching a dock, after the trip and the queue
  resume: 0.6             # from here on a robot gives up its dock if it is needed
  full: 0.95

needs:
  weights:                # each is 1; a level is unmet once weights x probabilities reach 0.5
    # weak_wheel: 2
  features:
    # - my_need.py

learning:
  enabled: false          # TD-FALCON goes on learning on each robot
  exploration: 0.0        # the chance of a random move in the first hunt...
  exploration_hunts: 60   # ...which falls to 0 over this many
  pool: true              # predators also learn from each other's moves
  folder: runs/learned    # each predator saves a new file here

faults:                   # at_s counts from the start of the first hunt
  # - {kind: link, delay_s: 0.2, loss: 0.2}
  # - {kind: weak_motor, robot: wolf1, at_s: 5, duration_s: 20, wheel: left, strength: 0.5}
