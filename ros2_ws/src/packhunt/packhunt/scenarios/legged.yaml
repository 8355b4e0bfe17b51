# Four quadrupeds hunt a wheeled prey. BSAC's torques are all that moves them.
# `packhunt init` shows the keys that are not here.
version: 1

arena:
  cells: [16, 16]
  cell_m: 0.65            # a quadruped reaches nearly twice as far as a Burger

robots:                   # any of them can be a wheeled type instead
  - {name: wolf1, type: quad, hardware: {driver: dynamixel, port: /dev/ttyUSB0, baud: 3000000}}
  - {name: wolf2, type: quad, hardware: {driver: dynamixel, port: /dev/ttyUSB0, baud: 3000000}}
  - {name: wolf3, type: quad, hardware: {driver: dynamixel, port: /dev/ttyUSB0, baud: 3000000}}
  - {name: wolf4, type: quad, hardware: {driver: dynamixel, port: /dev/ttyUSB0, baud: 3000000}}
  - {name: rabbit, type: burger, role: prey}

faults:
  # - {kind: topple, robot: wolf1, at_s: 5}  # with a fifth predator, watch it take the side
