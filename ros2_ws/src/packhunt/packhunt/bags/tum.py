"""Tracks in the TUM format that evo reads: a stamp, a position and a quaternion on each line."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from packhunt.bags.analysis import Analysis
from packhunt.bags.analysis.estimates import Estimate, sound_stamps_s
from packhunt.bags.analysis.robots import TRUTH_FRAME
from packhunt.bags.analysis.series import Track
from packhunt.core.errors import InputError
from packhunt.core.files import replacing
from packhunt.readings import Floats

SUFFIXES = (".tum", ".txt")
MAX_NAME_LETTERS = 100


def tum_files(analyses: Sequence[Analysis], target: Path) -> dict[Path, Floats]:
    """In a folder, `NAME.tum` is a robot's best track, and each estimate has a file beside it."""
    found: dict[Path, Floats] = {}
    robots = []
    for number, analysis in enumerate(analyses, 1):
        for name, label, rows in _tracks(analysis):
            parts = [str(number)] * (len(analyses) > 1) + [name, label]
            stem = ".".join(re.sub(r"[^\w-]+", "_", p).strip("_") for p in parts if p) or "robot"
            while (path := target / f"{stem[-MAX_NAME_LETTERS:]}.tum") in found:
                stem += "_"
            found[path] = rows
            robots += [] if label else [rows]
    if not found:
        raise InputError("there is no track to write, as no robot has a sound position")
    if target.suffix.lower() not in SUFFIXES:
        return found
    if len(robots) != 1:
        raise InputError(f"{target} can hold one track, and there are {len(robots)}; give a folder")
    return {target: robots[0]}


def write_tum(path: Path, rows: Floats) -> None:
    with replacing(path) as draft:
        np.savetxt(draft, rows, fmt="%.6f")


def _tracks(analysis: Analysis) -> Iterator[tuple[str, str, Floats]]:
    start_s = analysis.summary.start_ns / 1e9
    for name, trace in analysis.traces.items():
        if trace.track and trace.track.frame == TRUTH_FRAME:
            yield name, "", _planar(trace.track, start_s)
        for one in filter(lambda one: one.track, trace.estimates):
            rows = _whole(one, start_s)
            yield from [(name, "", rows)] if one.track is trace.track else []
            yield name, one.label, rows


def _planar(track: Track, start_s: float) -> Floats:
    zeros, half_rad = np.zeros((len(track.x_m), 3)), track.yaw_rad / 2
    places = start_s + track.time_s, track.x_m, track.y_m
    return np.column_stack([*places, zeros, np.sin(half_rad), np.cos(half_rad)])


def _whole(one: Estimate, start_s: float) -> Floats:
    """By its own stamps, as evo reads a bag, unless those are unset or step."""
    topic, stamps_s = one.topic, sound_stamps_s(one.topic)
    stamps_s = start_s + topic.time_s if stamps_s is None else stamps_s
    norms = np.linalg.norm(topic["quaternion"], axis=1, keepdims=True)
    quaternions = np.where(norms > 0.5, topic["quaternion"] / np.fmax(norms, 0.5), [0, 0, 0, 1])
    return np.column_stack([stamps_s, topic["x_m"], topic["y_m"], topic["z_m"], quaternions])
