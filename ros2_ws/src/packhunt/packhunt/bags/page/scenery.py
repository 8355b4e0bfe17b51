"""What only the replay needs, read in a second pass: scans, the map, and where tactics lead."""

import base64
import io
import json
import math
from collections import defaultdict
from contextlib import suppress
from typing import Any

import numpy as np

from packhunt.bags.analysis import Analysis
from packhunt.bags.analysis.estimates import yaw_of
from packhunt.bags.analysis.robots import Trace
from packhunt.bags.analysis.series import Series, thinned
from packhunt.bags.columns import extract
from packhunt.bags.kinds.base import under
from packhunt.bags.page.packing import packed
from packhunt.bags.reader import Bag
from packhunt.bags.recording import Topic
from packhunt.bags.storage.base import Channel, Contents
from packhunt.readings import ORIGIN

BEAMS, MAX_SCANS, MAX_ORDERS = 180, 8000, 20_000
MAX_MAP_PIXELS = 4096
SCAN = ("angle_min", "angle_increment", "range_min", "range_max", "ranges")
TURN = under("info.origin.orientation.", "x", "y", "z", "w")
GRID = under("info.", "resolution", "width", "height", "origin.position.x", "origin.position.y")
Stored = dict[str, dict[int, tuple[Channel, bytes]]]
"""By topic, and by each message's ordinal among that topic's."""


class Scenery:
    def __init__(self, analysis: Analysis, share: float, origin_m: complex) -> None:
        self._analysis, self._origin_m, traces = analysis, origin_m, analysis.traces
        placed = [name for name, trace in traces.items() if trace.track]
        lidars = {
            name: traces[name].sources["scan"] for name in placed if "scan" in traces[name].sources
        }
        most = math.ceil(share * MAX_SCANS / max(len(lidars), 1))
        self._scans = {n: (t, thinned(np.arange(len(t.time_s)), most)) for n, t in lidars.items()}
        self._maps = analysis.recording.of_kind("map")[:1] if not analysis.arena else []
        wanted = {t.name: set(t["ordinal"][rows].tolist()) for t, rows in self._scans.values()}
        wanted |= {topic.name: {int(topic["ordinal"][-1])} for topic in self._maps}
        ordered = {f"/{name}/orders" for name in placed if analysis.summary.robots[name].role}
        self._orders = {t.name: t for t in analysis.recording.topics if t.name in ordered}
        most = math.ceil(share * MAX_ORDERS / max(len(ordered), 1))
        for name, topic in self._orders.items():
            wanted[name] = set(thinned(np.arange(len(topic.all_s)), most).tolist())
        self._stored = _read(analysis.summary.bag, wanted) if wanted else {}

    def scans(self, name: str) -> dict[str, str] | None:
        """Each has its lidar's place, its first beam's bearing and the angle to the next."""
        if name not in self._scans:
            return None
        (topic, rows), trace = self._scans[name], self._analysis.traces[name]
        assert trace.track
        ordinals, track = topic["ordinal"][rows].tolist(), trace.track
        found = [
            _beams(*self._stored[topic.name][n]) for n in ordinals if n in self._stored[topic.name]
        ]
        if len(found) < len(rows):  # The bag has changed since it was read.
            return None
        angles_rad, ranges_cm = (np.array(part) for part in zip(*found, strict=True))
        time_s, (ahead_m, left_m, facing_rad) = topic.time_s[rows], self._mount(trace, topic)
        yaw_rad = np.interp(time_s, track.time_s, np.unwrap(track.yaw_rad))
        at_m = np.interp(time_s, track.time_s, track.x_m + 1j * track.y_m) - self._origin_m
        at_m += complex(ahead_m, left_m) * np.exp(1j * yaw_rad)
        angles_rad *= -1 if facing_rad > math.pi + 1e-6 else 1
        ranges_cm[np.isnan(Series(track.time_s, track.x_m).at(time_s + 0.1))] = 0
        heads = [at_m.real, at_m.imag, yaw_rad + facing_rad + angles_rad[:, 0], angles_rad[:, 1]]
        return {
            "time_s": packed(time_s),
            "heads": packed(np.column_stack(heads)),
            "ranges_cm": packed(ranges_cm, "<u2"),
        }

    def aims(self, name: str) -> dict[str, str] | None:
        """Where its orders sent it next: x and y, or NaN while it waited."""
        if not (topic := self._orders.get(f"/{name}/orders")):
            return None
        rows = []
        for ordinal, (_, data) in self._stored[topic.name].items():
            with suppress(ValueError, TypeError, KeyError):
                order = json.loads(data[data.index(b'{"') : data.rindex(b"}") + 1])
                aim_m = order.get("via_m") or (
                    order["task"] in ("go", "hunt") and order["target_m"]
                )
                at_m = complex(*aim_m) - self._origin_m if aim_m else complex(math.nan, math.nan)
                rows.append((topic.all_s[ordinal], at_m.real, at_m.imag))
        columns = np.reshape(rows, (-1, 3)).T
        return dict(zip(("time_s", "x_m", "y_m"), map(packed, columns), strict=True))

    def grid(self) -> dict[str, Any] | None:
        """The last map, as a picture and its corners."""
        from PIL import Image

        for topic in self._maps:
            with suppress(ValueError, KeyError, OverflowError):
                fields = _fields(
                    *self._stored[topic.name][topic["ordinal"][-1]], (*GRID, *TURN, "data")
                )
                cell_m, width, height, x_m, y_m = (fields[path].item() for path in GRID)
                yaw_rad = float(yaw_of(np.array([[fields[path].item() for path in TURN]]))[0])
                cells = fields["data"].values.reshape(height, width)[::-1]
                shades = np.where(cells < 0, 225, 255 - cells.clip(0, 100) * 1.7).astype(np.uint8)
                picture = Image.fromarray(shades)
                picture.thumbnail((MAX_MAP_PIXELS, MAX_MAP_PIXELS))
                picture = picture.rotate(math.degrees(yaw_rad), expand=True, fillcolor=225)
                picture.save(png := io.BytesIO(), "PNG")
                corners_m = np.array([0, width, 1j * height, width + 1j * height]) * cell_m
                corners_m = corners_m * np.exp(1j * yaw_rad) + complex(x_m, y_m) - self._origin_m
                if np.isfinite(corners_m).all():
                    return {
                        "frame": self._analysis.recording.words[topic["frame"][-1]] or "map",
                        "png": base64.b64encode(png.getvalue()).decode(),
                        "corners_m": [[f(corners_m.real), f(corners_m.imag)] for f in (min, max)],
                    }
        return None

    def _mount(self, trace: Trace, scan: Topic) -> tuple[float, float, float]:
        analysis = self._analysis
        body = next((one.body for one in trace.estimates if one.body), "base_link")
        lidar = analysis.recording.words[scan["frame"][0]]
        return analysis.frames.mount(body, lidar, scan.name) or ORIGIN


def _read(path: str, wanted: dict[str, set[int]]) -> Stored:
    contents = Contents(lambda channel: channel.topic in wanted)
    stored: Stored = {name: {} for name in wanted}
    counts: dict[str, int] = defaultdict(int)
    for batch in Bag(path).batches(contents):
        rows = np.array(batch[:4])[:, np.array(contents.wanted)[batch.channels]]
        for index, _, start, end in rows.T.tolist():
            channel = contents.channels[index]
            if (ordinal := counts[channel.topic]) in wanted[channel.topic]:
                stored[channel.topic][ordinal] = channel, bytes(batch.data[start:end])
            counts[channel.topic] += 1
    return stored


def _fields(channel: Channel, data: bytes, paths: tuple[str, ...]) -> dict[str, Any]:
    return extract(channel, paths, data, np.array([0]), np.array([len(data)]))[0]


def _beams(channel: Channel, data: bytes) -> tuple[list[float], np.ndarray]:
    """The first bearing and the step, and `BEAMS` ranges with zero for no return."""
    fields, ranges_cm = _fields(channel, data, SCAN), np.zeros(BEAMS)
    first_rad, step_rad, least_m, most_m = (fields[path].item() for path in SCAN[:-1])
    stride = max(math.ceil(len(fields["ranges"].values) / BEAMS), 1)
    ranges_m = fields["ranges"].values[::stride]
    valid = (ranges_m >= least_m) & (ranges_m <= min(most_m, 650))
    ranges_cm[: len(ranges_m)] = np.where(valid, ranges_m, 0) * 100 + 0.5
    return [first_rad, step_rad * stride], ranges_cm
