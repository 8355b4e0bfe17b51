arena:
  cell_m: 0.7
  cells: [5, 6]
  docks_m:
  - [0.0, 0.0]
  - [3.5, 4.2]
  obstacles:
  - at_m: [1.26, 3.46]
    size_m: [0.08, 0.4]
  - at_m: [1.97, 2.7]
    radius_m: 0.13
  - at_m: [1.55, 2.64]
    height_m: 0.1
    size_m: [0.26, 0.06]
  - at_m: [2.84, 2.34]
    radius_m: 0.24
as_hardware: true
energy: {capacity_wh: 1.7073929626545783}
faults:
- {delay_s: 0.06, kind: link, loss: 0.14}
- {at_s: 6, kind: freeze, robot: wolf1}
prey_speed_ratio: 1.0
robots:
- heading_deg: 371
  name: rabbit
  role: prey
  start_charge: 1.0
  start_m: [1.009, 1.193]
  type: create2
- heading_deg: 155
  name: wolf4
  start_charge: 0.1
  start_m: [1.456, 0.59]
  type: waffle
- heading_deg: 0
  name: wolf1
  start_charge: 0.09
  start_m: [0.9, 0.0]
  type: waffle
- heading_deg: 176
  name: wolf2
  start_charge: 1.0
  start_m: [0.714, 2.098]
  type: waffle
- heading_deg: 116
  name: wolf3
  start_charge: 1.0
  start_m: [1.798, 4.397]
  type: waffle
schedule_s: 150
