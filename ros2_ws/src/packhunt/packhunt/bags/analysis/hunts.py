"""Hunts and episodes, as the referee told them on /hunt and saw them on /truth."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from packhunt.bags.analysis.figures import Episode, Hunt, HuntOutcome
from packhunt.bags.analysis.members import Member
from packhunt.bags.analysis.series import INSTANT_S, Series, Track, runs
from packhunt.bags.manifest import ArenaFacts
from packhunt.bags.quantiles import median
from packhunt.bags.recording import Recording, Topic
from packhunt.readings import Floats

SIDES = 4
ENCIRCLED = 2 / 3
"""The prey is inside its pack: no opening is wider than a half turn."""
# Gymnasium ends a MuJoCo task here, or sooner at a fall.
EPISODE_STEPS = 1000
ROWS_AT_ONCE = 10_000
# At wall time, the truth that ended a hunt may be logged after the word that it has.
LOGGING_SKEW_S = 0.1


class Round(NamedTuple):
    """A hunt or an episode."""

    number: int
    start_s: float
    end_s: float
    duration_s: float
    """By the referee's clock."""
    closed_s: float
    """When the next one took over the safety tally."""
    ended: bool
    joined_late: bool
    """The bag starts after it did."""
    prey: set[str]
    captured: set[str]


def find_rounds(recording: Recording) -> list[Round]:
    if (told := recording.only("hunt")) is None:
        return []

    def names(column: str, row: int) -> set[str]:
        return set(recording.words[told[column][row]].split("\n")) - {""}

    schedule_s = recording.manifest and recording.manifest.setting.schedule_s
    rounds, last, number_ends = [], len(told.time_s) - 1, runs(told["number"])[1]
    for first, after in zip(*runs(told["number"], told["phase"]), strict=True):
        if recording.words[told["phase"][first]] != "running":
            continue
        end, closed = min(after, last), number_ends[number_ends.searchsorted(first, side="right")]
        start_s, end_s = told.time_s[[first, end]].tolist()
        duration_s, ended = float(told["stamp_s"][end] - told["stamp_s"][first]), after <= last
        if not ended and schedule_s and recording.duration_s > start_s + schedule_s - INSTANT_S:
            # The referee leaves without a word when the last hunt's time is up.
            end_s, duration_s, ended = start_s + schedule_s, schedule_s, True
        closed_s = float(told.time_s[closed]) if closed <= last else math.inf
        prey = names("loose", first) | names("captured", first)
        captured = names("captured", min(end, closed - 1))
        number = int(told["number"][first]) + 1
        joined_late = not (first or told["opening"][first])
        times_s = start_s, end_s, duration_s, closed_s
        rounds.append(Round(number, *times_s, bool(ended), joined_late, prey, captured))
    return rounds


def judged_gaps(recording: Recording) -> Series | None:
    """The referee's least gap, but for times when people place or carry the robots."""
    truth, told = recording.only("truth"), recording.only("hunt")
    if truth is None or told is None:
        return Series(truth.time_s, truth["gap_m"]) if truth else None
    # The referee speaks after the truth that it speaks of.
    judged = Series(told.time_s, told["judged"]).at(truth.time_s - 2 * INSTANT_S, math.inf) == 1
    return Series(truth.time_s[judged], truth["gap_m"][judged])


def encirclement(members: list[Member], tracks: dict[str, Track]) -> Series | None:
    """How the four nearest predators stand round a prey; with several prey, the mean.

    Encirclement is 0 with all of them in one direction, and 1 with one on each side.
    """
    predators, prey = (
        [tracks[m.name] for m in members if m.facts and m.facts.role == role and m.name in tracks]
        for role in ("predator", "prey")
    )
    if not (predators and prey) or any(t.time_s is not prey[0].time_s for t in predators + prey):
        return None
    time_s = prey[0].time_s
    total = np.zeros(len(time_s))
    for rows in np.array_split(np.arange(len(time_s)), len(time_s) // ROWS_AT_ONCE + 1):
        places_m = np.column_stack([track.x_m[rows] + 1j * track.y_m[rows] for track in predators])
        for track in prey:
            total[rows] += _share(places_m - (track.x_m[rows] + 1j * track.y_m[rows])[:, None])
    return Series(time_s, total / len(prey))


def hunts(
    rounds: list[Round],
    recording: Recording,
    tracks: dict[str, Track],
    ring: Series | None,
    arena: ArenaFacts | None,
) -> Iterator[Hunt]:
    truth, all_gaps = recording.only("truth"), judged_gaps(recording)
    contacts_before, opened_s = 0, -math.inf
    for one in rounds:
        outcome = _outcome(one, tracks, arena, 0.0 if recording.simulated else LOGGING_SKEW_S)
        hunt = Hunt(
            one.number, outcome, one.start_s, one.duration_s, len(one.prey), len(one.captured)
        )
        hunt.joined_late = one.joined_late
        tallied_s, opened_s = (opened_s + 2 * INSTANT_S, one.closed_s), one.closed_s
        if truth and all_gaps and (gaps := all_gaps.between(*tallied_s).finite()):
            hunt.min_gap_m = float(gaps.values.min())
            hunt.min_gap_at_s = float(gaps.time_s[gaps.values.argmin()])
            contacts = int(Series(truth.time_s, truth["contacts"]).between(*tallied_s).values[-1])
            hunt.contacts, contacts_before = contacts - contacts_before, contacts
        if ring:
            hunt.encirclement = ring.at(np.linspace(one.start_s, one.end_s, 11)).tolist()
            time_s, shares = ring.between(one.start_s, one.end_s)
            if len(shares) and shares[-1] >= ENCIRCLED:
                since = runs(shares >= ENCIRCLED)[0][-1]
                hunt.encircled_after_s = float(time_s[since]) - one.start_s if since else 0.0
        yield hunt


def episodes(rounds: list[Round], joints: Topic | None, track: Track | None) -> Iterator[Episode]:
    period_s = median(np.diff(joints.time_s)) if joints and len(joints.time_s) > 1 else 0
    for one in rounds:
        fell = one.duration_s < (EPISODE_STEPS - 0.5) * period_s
        episode = Episode(one.number, "fell" if fell else "stayed up", one.start_s, one.duration_s)
        if one.joined_late or not (one.ended and period_s):
            episode.outcome = "incomplete"
        # The reading at its very end is of the next episode's start.
        if track and len(places_m := _places_m(track, one.start_s, one.end_s - period_s / 2)):
            episode.distance_m = math.dist(places_m[0], places_m[-1])
        yield episode


def _share(around_m: NDArray[np.complex128]) -> Floats:
    """Each row has every predator's place as seen from the prey."""
    nearest_m = np.take_along_axis(around_m, abs(around_m).argsort()[:, :SIDES], axis=1)
    bearings = np.sort(np.angle(nearest_m)) / math.tau
    widest = np.diff(bearings, append=bearings[:, :1] + 1).max(axis=1)
    return (1 - widest) / (1 - 1 / SIDES)


def _outcome(
    one: Round, tracks: dict[str, Track], arena: ArenaFacts | None, skew_s: float
) -> HuntOutcome:
    if not one.ended:
        return "unfinished"
    if not (missed := one.prey - one.captured):
        return "captured"
    if arena is None or not missed <= tracks.keys():
        return "not captured"
    if not arena.has_edge:
        return "timeout"
    places_m = np.vstack(
        [_places_m(tracks[name], one.start_s, one.end_s + skew_s) for name in missed]
    )
    from packhunt.hunt.capture import FourSides  # With numba, which a capture need not wait for.

    rule = FourSides(arena.cells, arena.cell_m, arena.has_edge)  # /hunt does not say how it missed.
    return "escaped" if any(rule.has_escaped(*at_m) for at_m in places_m.tolist()) else "timeout"


def _places_m(track: Track, start_s: float, end_s: float) -> Floats:
    axes = (Series(track.time_s, axis).between(start_s, end_s) for axis in (track.x_m, track.y_m))
    return np.column_stack([axis.values for axis in axes])
