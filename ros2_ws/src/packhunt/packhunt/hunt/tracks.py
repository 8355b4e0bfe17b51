"""One predator's blips, followed from scan to scan, and told apart from its teammates.

A thing is not the prey for being small, but for having been seen to move.
"""

import math
from dataclasses import dataclass

import numpy as np

from packhunt.core.messages import Seen
from packhunt.core.shapes import RADIUS, X, Y
from packhunt.description.sight import section_of
from packhunt.readings import Floats, Point
from packhunt.scenario.fleet import Fleet, Member
from packhunt.senses.beams import END_X, END_Y, RANGE
from packhunt.senses.blips import (
    MAP_X,
    MAP_Y,
    RANGE_M,
    TRAIL_X,
    TRAIL_Y,
    WHOLE,
    WIDER_M,
    WIDTH_M,
    Blips,
)
from packhunt.team.neighbours import Neighbours, Team

ERROR_M, ERROR_PER_M, ACCELERATION_MPS2 = 0.015, 0.01, 0.4
GATE_M = 0.1
# A track ends after this long with no blip. Half of that voids the steps that it has shown.
KEPT_S = 1.1
# It has moved after so many steps that add up to this, and to more the further off it is.
STEPS, STEP_M, MOVED_M, MOVED_PER_M = 3, 0.05, 0.15, 0.03
# And no return may lie this near where it was, or have lain where it is: a view of clutter shifts.
VACANT_M = 0.1
# What stands still is told of once it has been whole, and this near, so often.
STANDING_M, STANDING_SCANS = 1.8, 3
MOST_BLIPS, MOST_TOLD = 40, 4
MATE_M, NOBODY = 0.03, -1


@dataclass(slots=True, eq=False)
class Track:
    """A Kalman filter at constant velocity, with one covariance for both axes."""

    at_m: complex
    seen_s: float
    covariance: tuple[float, float, float]
    velocity_mps: complex = 0j
    owner: int = NOBODY
    """The teammate that it is."""
    moved: bool = False
    standing: int = 0
    steps: int = 0
    stepped_m: complex = 0j
    began_m: tuple[complex, complex] | None = None
    """On the map and on the trail. A pose that jumps, or a wheel that slips, moves only one."""
    beams_then: Floats | None = None

    def predicted_m(self, now_s: float) -> complex:
        return self.at_m + self.velocity_mps * (now_s - self.seen_s)

    def correct(self, at_m: complex, error_m: float, now_s: float) -> None:
        (pp, pv, vv), step_s = self.covariance, now_s - self.seen_s
        shaken = (ACCELERATION_MPS2 * step_s) ** 2
        pp += step_s * (2 * pv + step_s * (vv + shaken / 4))
        pv, vv = pv + step_s * (vv + shaken / 2), vv + shaken
        total, surprise_m = pp + error_m**2, at_m - self.predicted_m(now_s)
        self.at_m = self.predicted_m(now_s) + pp / total * surprise_m
        self.velocity_mps += pv / total * surprise_m
        self.covariance = pp * (1 - pp / total), pv * (1 - pp / total), vv - pv * pv / total
        self.seen_s = now_s

    def prove(self, at_m: complex, on_trail_m: complex, range_m: float, beams: Floats) -> None:
        """With a blip that is whole."""
        self.standing += range_m < STANDING_M
        if self.began_m is None or self.beams_then is None:
            self.beams_then = beams
            self.began_m, self.stepped_m, self.steps = (at_m, on_trail_m), at_m, 0
        elif not self.moved and abs(at_m - self.stepped_m) > STEP_M:
            self.stepped_m, self.steps = at_m, self.steps + 1
            way_m = min(abs(at_m - self.began_m[0]), abs(on_trail_m - self.began_m[1]))
            self.moved = (
                self.steps >= STEPS
                and way_m > MOVED_M + MOVED_PER_M * range_m
                and _is_vacant(self.began_m[1], beams)
                and _is_vacant(on_trail_m, self.beams_then)
            )


class Tracks:
    def __init__(self, fleet: Fleet, member: Member, prey: Member, neighbours: Neighbours) -> None:
        self.tracks: list[Track] = []
        section = section_of(member.body, prey.body)
        assert section  # Or the scenario was refused.
        self._widest_m, self._depth_m = section.width_m + WIDER_M / 2, section.width_m / 3
        self._offset_m, self._discs = section.offset_m, neighbours.discs
        self._top_mps = max(other.body.top_speed_mps for other in fleet.others(member))
        self._mates = [fleet.index[mate.name] for mate in fleet.others(member) if mate.works]
        self._me, self._taken_s = fleet.index[member.name], -math.inf

    def update(self, blips: Blips, here_m: Point, team: Team) -> None:
        if (now_s := blips.taken_s) == self._taken_s:
            return
        self._taken_s, rows = now_s, blips.rows[:MOST_BLIPS].tolist()
        self.tracks = [track for track in self.tracks if 0 < now_s - track.seen_s < KEPT_S]
        places_m = [self._middle_m(complex(r[MAP_X], r[MAP_Y]), complex(*here_m)) for r in rows]
        matched = self._matched(places_m, now_s)
        for index, (row, at_m) in enumerate(zip(rows, places_m, strict=True)):
            error_m = ERROR_M + ERROR_PER_M * row[RANGE_M] + (not row[WHOLE]) * self._depth_m
            if track := matched.get(index):
                track.began_m = None if now_s - track.seen_s > KEPT_S / 2 else track.began_m
                track.correct(at_m, error_m, now_s)
            elif row[WHOLE]:
                self.tracks.append(track := Track(at_m, now_s, (error_m**2, 0, self._top_mps**2)))
            if track and row[WHOLE] and row[WIDTH_M] < self._widest_m:
                track.prove(at_m, complex(row[TRAIL_X], row[TRAIL_Y]), row[RANGE_M], blips.beams)
        self._name(team, now_s)

    def told(self, now_s: float) -> tuple[Seen, ...]:
        """Those that have moved first."""
        found = [
            track
            for track in self.tracks
            if track.owner == NOBODY
            and (track.moved or track.standing >= STANDING_SCANS)
            and now_s - track.seen_s < KEPT_S
        ]
        return tuple(
            Seen(
                _rounded(track.at_m),
                _rounded(track.velocity_mps),
                round(math.sqrt(track.covariance[0] + self._offset_m**2 / 2), 3),
                round(now_s - track.seen_s, 3),
                track.moved,
            )
            for track in sorted(found, key=lambda track: not track.moved)[:MOST_TOLD]
        )

    def _middle_m(self, at_m: complex, here_m: complex) -> complex:
        """Returns are of its near side."""
        return at_m + self._depth_m * (at_m - here_m) / (abs(at_m - here_m) + 1e-9)

    def _matched(self, places_m: list[complex], now_s: float) -> dict[int, Track]:
        """The nearest pairs first. A track that has been out of sight takes only what is left."""
        pairs, matched = [], dict[int, Track]()
        for number, track in enumerate(self.tracks):
            expected_m, gap_s = track.predicted_m(now_s), now_s - track.seen_s
            gate_m = GATE_M + self._top_mps * min(gap_s, KEPT_S / 2)
            offs_m = (abs(at_m - expected_m) for at_m in places_m)
            pairs += [(m + gap_s / 4, number, n) for n, m in enumerate(offs_m) if m < gate_m]
        for _, number, index in sorted(pairs):
            if index not in matched and self.tracks[number] not in matched.values():
                matched[index] = self.tracks[number]
        return matched

    def _name(self, team: Team, now_s: float) -> None:
        """Each teammate takes the nearest track in its disc. One that is silent keeps its own."""
        owners = {t: t.owner for t in self.tracks if t.owner >= 0 and not team.live[t.owner]}
        # Its own doubt counts twice: a heading that is out shifts what it sees too.
        pairs, slack_m = [], MATE_M + 2 * team.unsure.get(self._me, 0.0)
        for mate in self._mates:
            for disc in self._discs[2 * mate : 2 * mate + 2].tolist():
                middle_m, most_m = complex(disc[X], disc[Y]), disc[RADIUS] + slack_m
                most_m += min(team.unsure.get(mate, 0.0), 1.0)
                offs_m = (abs(track.predicted_m(now_s) - middle_m) for track in self.tracks)
                pairs += [(m, mate, n) for n, m in enumerate(offs_m) if m < most_m]
        for off_m, mate, number in sorted(pairs):
            track, is_a_part = self.tracks[number], off_m < self._discs[2 * mate, RADIUS] / 2
            if track not in owners and (is_a_part or mate not in owners.values()):
                owners[track] = mate
        for track in self.tracks:
            track.owner = owners.get(track, NOBODY)
            if track.owner != NOBODY:
                track.moved, track.standing, track.began_m = False, 0, None


def _is_vacant(at_m: complex, beams: Floats) -> bool:
    offs_m = np.hypot(beams[:, END_X] - at_m.real, beams[:, END_Y] - at_m.imag)
    return not np.any((offs_m < VACANT_M) & (beams[:, RANGE] < math.inf))


def _rounded(value: complex) -> Point:
    return round(value.real, 3), round(value.imag, 3)
