type: slow_burger.yaml
sources: [{topic: cmd_vel_nav_out, priority: 10}, {topic: cmd_vel_joy, priority: 100, timeout_s: 1}]
safety: {clearance_m: 0.08}
