"""What every MuJoCo model of ours agrees on, so that a robot can be moved from one to another."""

PHYSICS_STEP_S = 0.005
FLOOR_GEOM = 0
# Collision bits: what stands on the floor, and what can bump into things.
ROLLS, BUMPS = 1, 2
# Geom groups. The lidar sees only the first, and the viewer hides the last.
SOLID_GROUP, VIRTUAL_GROUP, FLOOR_GROUP, TYRE_GROUP = 0, 1, 2, 3
