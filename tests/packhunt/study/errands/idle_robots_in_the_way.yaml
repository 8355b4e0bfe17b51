arena:
  cell_m: 0.7
  cells: [7, 5]
  docks_m:
  - [0.0, 0.0]
  - [4.9, 3.5]
  obstacles:
  - at_m: [2.58, 1.39]
    mapped: false
    radius_m: 0.17
  - at_m: [2.91, 1.42]
    mapped: false
    radius_m: 0.04
  - at_m: [3.39, 2.47]
    height_m: 0.06
    size_m: [1.13, 0.16]
  - at_m: [1.68, 2.08]
    mapped: false
    radius_m: 0.05
  - at_m: [2.05, 1.87]
    height_m: 0.09
    radius_m: 0.16
  - at_m: [0.81, 0.9]
    size_m: [0.23, 0.08]
  - at_m: [0.53, 2.04]
    mapped: false
    size_m: [1.04, 0.12]
  - at_m: [1.65, 1.67]
    mapped: false
    radius_m: 0.11
as_hardware: true
energy: {capacity_wh: 1.669332560144641}
faults:
- {delay_s: 0.2, kind: link, loss: 0.06}
- {at_s: 6, kind: freeze, robot: wolf1}
prey_speed_ratio: 1.0
robots:
- heading_deg: -173
  name: rabbit
  role: prey
  start_charge: 1.0
  start_m: [2.515, 0.807]
  type: waffle
- heading_deg: 89
  name: wolf4
  start_charge: 0.1
  start_m: [1.981, 0.217]
  type: waffle
- heading_deg: 0
  name: wolf1
  start_charge: 0.09
  start_m: [0.9, 0.0]
  type: waffle
- heading_deg: -6
  name: wolf2
  start_charge: 1.0
  start_m: [3.473, 1.291]
  type: waffle
- heading_deg: -21
  name: wolf3
  start_charge: 1.0
  start_m: [3.093, -0.292]
  type: andino
schedule_s: 150
