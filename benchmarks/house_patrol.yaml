# Two hours of patrol in the house, with a dock in two far rooms: packhunt eval FILE --hunts 48
schedule_s: 150
arena:
  map: house
  docks_m: [[9.4, 1.5], [2.7, 7.0]]
robots:
  - {name: wolf1, start_m: [0.7, 0.6]}
  - {name: wolf2, start_m: [7.1, 0.8], start_charge: 0.9}
  - {name: wolf3, start_m: [7.5, 6.9], start_charge: 0.8}
  - {name: wolf4, start_m: [9.5, 3.8], start_charge: 0.7}
  - {name: wolf5, start_m: [0.5, 5.1], start_charge: 0.9}
  - {name: wolf6, start_m: [6.3, 6.4], start_charge: 0.8}
  - {name: rabbit, role: prey, start_m: [4.0, 2.6]}
prey_speed_ratio: 1.0
energy: {capacity_wh: 4, charge_w: 25}
