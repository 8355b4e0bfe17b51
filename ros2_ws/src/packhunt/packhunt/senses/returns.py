"""What the lidar has seen and the bumper felt, as shapes in the trail's frame."""

import math
from collections import deque

import numpy as np

from packhunt.core.compiled import Ranges, Table, bound, compiled
from packhunt.core.inputs import Input
from packhunt.core.shapes import X, Y
from packhunt.description.robot import ALL_ROUND_RAD
from packhunt.readings import ORIGIN, Floats, Pose, Scan, wrap
from packhunt.scenario.fleet import Member
from packhunt.scenario.needs import Safety
from packhunt.senses.beams import Mount, cast, is_sound, mount_of, range_of
from packhunt.senses.trail import Trail, latest, pose_at

# Pilots steer by returns up to this far beyond the clearance.
HORIZON_M = 1.0
# Lidars understate their blind zones: an LDS-02 declares none, and has 0.16 m.
BLIND_M = 0.12
# A thing within this share of the range does not drop out of it between two scans.
SURE_RANGE = 0.8
# So many such returns cannot all give way to beams with no answer; or to "nothing in range".
FEW_RETURNS, MANY_SHARE = 3, 0.05
PATH_RAD = math.radians(60)
MOVED_M, MOVED_RAD = 0.03, 0.1
BUMP_S, BUMP_ARC_RAD = 120.0, np.radians([-60, -30, 0, 30, 60])
_NOTHING = np.zeros((0, 5))


@compiled
def _place(
    mount: Mount,
    trail: Trail,
    horizon_m: float,
    points: Table,
    earlier: Table,
    ranges_m: Ranges,
    first_rad: float,
    step_rad: float,
    min_m: float,
    max_m: float,
    first_s: float,
    step_s: float,
) -> tuple[int, int, int, int, int]:
    """Fills in the first points, and counts them and the beams: with a return, with one surely in
    range, with no answer, and with none beside one that has."""
    m, beams = mount[0], len(ranges_m)
    count = answered = sure = unanswered = flickering = 0
    pose, was_valid = pose_at(trail[0], first_s), False
    for beam in range(beams):
        range_m = range_of(ranges_m[beam], min_m, max_m)
        valid = range_m < math.inf
        answered += valid
        sure += valid and range_m < SURE_RANGE * min(max_m, m.max_m)
        unanswered += math.isnan(range_m)
        flickering += was_valid and math.isnan(ranges_m[beam])
        was_valid = valid
        if valid and range_m <= horizon_m:
            pose = pose_at(trail[0], first_s + beam * step_s) if step_s else pose
            points[count, X], points[count, Y] = cast(
                m, pose, first_rad + beam * step_rad, range_m
            )[0]
            count += 1
    # What has come too near to be seen stays, until a beam passes through where it was.
    blind_m = max(min_m, m.min_m)
    for row in range(len(earlier)):
        pose, beam, range_m = latest(trail[0]), 0, 0.0
        if math.hypot(earlier[row, X] - pose[0], earlier[row, Y] - pose[1]) > 3 * blind_m + BLIND_M:
            continue
        for _ in range(2):  # The second time, from where that beam was cast.
            dx_m, dy_m = earlier[row, X] - pose[0], earlier[row, Y] - pose[1]
            cos, sin = math.cos(pose[2]), math.sin(pose[2])
            x_m, y_m = cos * dx_m + sin * dy_m - m.x_m, cos * dy_m - sin * dx_m - m.y_m
            along_rad = wrap(m.sweep * (math.atan2(y_m, x_m) - m.facing_rad) - first_rad)
            beam = round(along_rad / step_rad % (2 * math.pi / abs(step_rad)))
            pose, range_m = pose_at(trail[0], first_s + beam * step_s), math.hypot(x_m, y_m)
        hidden = False
        for near in range(beam - 3, beam + 4):
            seen_m = ranges_m[near % beams] if beam <= beams else np.nan
            passed = max(min_m, 1e-3) <= seen_m <= max_m or (
                seen_m > max_m and range_m > blind_m + 0.05
            )
            hidden |= not passed
        if hidden and range_m < blind_m + BLIND_M and count < len(points):
            points[count, X], points[count, Y] = earlier[row, X], earlier[row, Y]
            count += 1
    return count, answered, sure, unanswered, flickering


class Returns(Input[Floats]):
    def __init__(self, member: Member, safety: Safety, trail: Trail) -> None:
        super().__init__("scan", safety.scan_timeout_s if member.lidar else None, _NOTHING)
        self.shapes = _NOTHING
        """The scan's returns, and then the bumper's."""
        self.bad_beams = 0.0
        """The share of the last scan's beams that drop out beside one that has a return."""
        self.taken_s = -math.inf
        lidar, body, speed_mps = member.lidar, member.body, member.speed_limit_mps
        self._radius_m, self._bumps = body.radius_m, deque[tuple[float, Floats]](maxlen=50)
        self._sure, self._raw, self._raw_at = 0, b"", ORIGIN
        self._lidar, self._arc_rad = lidar, (0.0, math.inf)
        if lidar:
            stopping_m = safety.stopping_m(body, speed_mps)
            needed_m = 2 * stopping_m + speed_mps * safety.scan_timeout_s
            horizon_m = body.radius_m + safety.clearance_m + max(HORIZON_M, needed_m)
            self._place = bound(_place, mount_of(lidar), trail, horizon_m)

    def on_scan(
        self, scan: Scan, here: Pose, first_s: float, now_s: float, in_the_open: bool
    ) -> None:
        """`first_s` is the time of its first beam. `in_the_open`, the map has nothing in range."""
        ranges_m, first_rad, step_rad, min_m, max_m, _, step_s = scan
        if not is_sound(scan):
            return self.update(self.value, now_s, good=False)
        self._arc_rad = (
            first_rad + step_rad * (len(ranges_m) - 1) / 2,
            abs(step_rad) * len(ranges_m) / 2,
        )
        points = np.zeros((len(ranges_m) + min(len(self.value), len(ranges_m)), 5))
        count, answered, sure, unanswered, flickering = self._place(
            points, self.value, ranges_m, first_rad, step_rad, min_m, max_m, first_s, step_s
        )
        self.bad_beams, raw = flickering / len(ranges_m), ranges_m.tobytes()
        if raw != self._raw or not answered:
            self._raw, self._raw_at = raw, here
        elif (
            math.dist(here[:2], self._raw_at[:2]) > MOVED_M
            or abs(wrap(here[2] - self._raw_at[2])) > MOVED_RAD
        ):
            return self.spoil("the lidar repeats one scan, though the robot has moved")
        else:  # Its returns lie where they first did.
            return self.update(self.value, now_s)
        if unanswered > len(ranges_m) / 2:
            expected = self._sure >= FEW_RETURNS or not in_the_open
        else:
            expected = self._sure >= MANY_SHARE * len(ranges_m)
        if expected and not answered:
            return self.spoil("the lidar sees nothing, where it should see something")
        self._sure, self.taken_s = sure, first_s
        self.update(points[:count], now_s)
        self.gather(now_s)

    def sees(self, way_rad: float) -> bool:
        """Whether the last scan took in a robot's path that way from its heading."""
        middle_rad, half_rad = self._arc_rad
        if half_rad > ALL_ROUND_RAD / 2 or not self._lidar:
            return True
        middle_rad = self._lidar.facing_rad + self._lidar.sweep * middle_rad
        return abs(wrap(way_rad - middle_rad)) + PATH_RAD <= half_rad

    def on_bump(self, here: Pose, way: float, now_s: float) -> None:
        """A bumper does not say where it was pressed, so all of that side is kept clear."""
        arc_rad, arc = here.yaw_rad + (way < 0) * math.pi + BUMP_ARC_RAD, np.zeros((5, 5))
        arc[:, X] = here.x_m + self._radius_m * np.cos(arc_rad)
        arc[:, Y] = here.y_m + self._radius_m * np.sin(arc_rad)
        self._bumps.append((now_s, arc))
        self.gather(now_s)

    def forget(self) -> None:
        """It has been carried elsewhere."""
        self._bumps.clear()
        self._sure, self.value, self.shapes = 0, _NOTHING, _NOTHING

    def gather(self, now_s: float) -> None:
        while self._bumps and now_s - self._bumps[0][0] > BUMP_S:
            self._bumps.popleft()
        felt = [arc for _, arc in self._bumps]
        self.shapes = np.vstack([self.value, *felt]) if felt else self.value
