arena:
  cell_m: 0.7
  cells: [7, 5]
  docks_m:
  - [0.0, 0.0]
  - [4.9, 3.5]
  obstacles:
  - at_m: [2.66, 1.51]
    height_m: 0.1
    radius_m: 0.23
  - at_m: [2.73, 2.35]
    radius_m: 0.08
as_hardware: true
energy: {capacity_wh: 1.6680762359130998}
prey_speed_ratio: 1.0
robots:
- heading_deg: 10
  name: rabbit
  role: prey
  start_charge: 1.0
  start_m: [1.155, 1.107]
  type: create3
- heading_deg: 62
  name: wolf3
  start_charge: 0.1
  start_m: [2.006, 1.467]
  type: create3
- heading_deg: 0
  name: wolf2
  start_charge: 0.09
  start_m: [0.9, 0.0]
  type: burger
- heading_deg: -192
  name: wolf1
  start_charge: 1.0
  start_m: [0.444, 2.231]
  type: waffle
- heading_deg: 119
  name: wolf4
  start_charge: 1.0
  start_m: [2.083, 2.897]
  type: create3
schedule_s: 150
