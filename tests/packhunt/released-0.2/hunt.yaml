version: 1
arena: {map: room.yaml}
robots:
  - {name: a, type: slow_burger.yaml, start_m: [0.6, 1.9]}
  - {name: b, type: slow_burger.yaml, start_m: [1.9, 0.6]}
  - {name: rabbit, type: slow_burger.yaml, role: prey, start_m: [0.7, 0.7]}
capture: {predators: 2, within_m: 0.4}
prey_speed_ratio: 0.3
policy: tactics.safetensors
