arena:
  cell_m: 0.7
  cells: [6, 6]
  docks_m:
  - [0.0, 0.0]
  - [4.2, 4.2]
  obstacles: []
as_hardware: true
energy: {capacity_wh: 1.4604799156455954}
faults:
- {delay_s: 0.01, kind: link, loss: 0.19}
prey_speed_ratio: 1.0
robots:
- heading_deg: 346
  name: rabbit
  role: prey
  start_charge: 1.0
  start_m: [0.955, 1.315]
  type: waffle
- heading_deg: -73
  name: wolf4
  start_charge: 0.1
  start_m: [0.27, 3.457]
  type: waffle
- heading_deg: 131
  name: wolf3
  start_charge: 1.0
  start_m: [0.491, 1.995]
  type: waffle
- heading_deg: -26
  name: wolf2
  start_charge: 1.0
  start_m: [-0.196, 2.033]
  type: waffle
- heading_deg: -179
  name: wolf1
  start_charge: 1.0
  start_m: [1.87, 2.343]
  type: waffle
schedule_s: 150
