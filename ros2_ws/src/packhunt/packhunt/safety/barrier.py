"""The barrier filter's arithmetic: the command nearest to the wanted one that can stop in time.

A robot is a disc about the middle of its axle, so turning never changes a gap h, and

    -dh/dt = v cos(bearing) <= s(h),  where  s T + s^2 / 2a = h

keeps h from reaching 0, given a reaction time T and braking a. s is never negative: standing
still always satisfies every row, so the QP is always feasible, it never forces motion, and it
never forbids moving away. Nothing but the robot's own command is a variable.
"""

import math

from packhunt.core.compiled import Table, inlined
from packhunt.core.shapes import is_beyond, nearest
from packhunt.readings import Vector

# Where the wheels cannot give both, speed yields to turning: rim speed spent on it counts 9-fold.
TURN_WEIGHT = 9.0


@inlined
def safe_speed(
    hazards: Table,
    skip: int,
    way: Vector,
    doubt_rad: float,
    margin_m: float,
    share: float,
    reaction_s: float,
    braking_mps2: float,
    most_mps: float,
) -> tuple[float, int]:
    """The tightest row below `most_mps`, for travel from a point within `doubt_rad` of a way.

    The robot may use up `share` of each gap beyond `margin_m`. Robot `skip` is itself.
    """
    x_m, y_m, along_x, along_y, cos_doubt, sin_doubt = way[0], way[1], 0.0, 0.0, 0.0, 0.0
    slack_mps, bound_mps, hazard = braking_mps2 * reaction_s, most_mps, -1
    reach_m = margin_m + most_mps * (reaction_s + most_mps / (2 * braking_mps2)) / share + 1e-9
    for index in range(len(hazards)):
        if index >> 1 == skip or is_beyond(hazards, index, x_m, y_m, reach_m):
            continue
        if along_x == along_y == 0:  # Mostly nothing is in reach, and these are half the work.
            along_x, along_y = math.cos(way[2]), math.sin(way[2])
            cos_doubt, sin_doubt = math.cos(doubt_rad), math.sin(doubt_rad)
        distance_m, toward_x, toward_y = nearest(hazards, index, x_m, y_m)
        cos = along_x * toward_x + along_y * toward_y
        sin = abs(along_x * toward_y - along_y * toward_x)
        closing = 1.0 if cos >= cos_doubt else cos * cos_doubt + sin * sin_doubt
        if closing > 0.0:
            room_m = share * max(distance_m - margin_m, 0.0)
            safe_mps = math.sqrt(slack_mps * slack_mps + 2 * braking_mps2 * room_m) - slack_mps
            if safe_mps / closing < bound_mps:
                bound_mps, hazard = safe_mps / closing if room_m else 0.0, index
    return bound_mps, hazard


@inlined
def within_wheels(
    speed_mps: float, rim_mps: float, bound_mps: float, top_mps: float
) -> tuple[float, float]:
    """The QP over speed and the rim speed spent on turning, both positive, in closed form.

    Only two rows can bind: speed <= bound, and speed + rim <= top, which is the faster wheel's.
    """
    # Beyond what the wheels could give to either alone, only the sign means anything.
    speed_mps, rim_mps = min(speed_mps, top_mps), min(rim_mps, top_mps)
    excess_mps = max(speed_mps + rim_mps - top_mps, 0.0)
    speed_mps = max(0.0, min(speed_mps - excess_mps * TURN_WEIGHT / (1 + TURN_WEIGHT), bound_mps))
    return speed_mps, min(rim_mps, top_mps - speed_mps)
