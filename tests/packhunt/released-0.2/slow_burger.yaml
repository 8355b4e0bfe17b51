description: burger
drive: {top_speed_mps: 0.2, braking_mps2: 0.6}
lidar: {model: LDS-02, beams: 90}
