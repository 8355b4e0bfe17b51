"""packhunt's own JSON messages. Only bags that have them wait for pydantic to be imported."""

import json
import math
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from itertools import chain
from typing import Any, Literal

import numpy as np
from pydantic import ConfigDict, TypeAdapter, with_config
from typing_extensions import NotRequired, TypedDict

from packhunt.bags.kinds.base import Columns, Fields, Kind, Words
from packhunt.core.messages import Search, decode
from packhunt.messages import HuntState, Truth


def _json(name: str, row: Callable[[Any, Words], tuple[Any, ...]], types: dict[str, str]) -> Kind:
    """`row` gives a text's stamp and its value for each column in `types`, or raises ValueError."""
    types = {"fits": "?", "stamp_s": "f8"} | types
    dtype = np.dtype(list(types.items()))
    blank = (0,) * len(types)

    def parse(text: Any, words: Words) -> tuple[Any, ...]:
        try:
            return True, *row(text, words)
        except ValueError:
            return blank

    def keep(fields: Fields, words: Words) -> Columns:
        rows = np.array([parse(text, words) for text in fields["data"].each()], dtype)
        return {column: rows[column] for column in types}

    return Kind(name, ("data",), keep)


class _Needs(TypedDict, total=False):
    safety: float


@with_config(ConfigDict(allow_inf_nan=False))
class _Report(TypedDict):
    """The part of a `Report` that is used. Decoding whole ones would take most of a summary."""

    version: NotRequired[Literal[1]]
    name: str
    time_s: float
    state: str
    pose: tuple[float, float, float] | None
    needs: _Needs
    ruling: str
    reason: str
    search: NotRequired[Search | None]


_NO_SEARCH, _NOWHERE = Search(), complex(math.nan, math.nan)


@cache
def _report_decoder() -> Callable[[bytes], _Report]:
    return TypeAdapter(_Report).validator.validate_json


def _report(text: bytes, words: Words) -> tuple[Any, ...]:
    report = _report_decoder()(text)
    pose, (seen, _, belief) = report["pose"], report.get("search") or _NO_SEARCH
    return (
        report["time_s"],
        words[report["name"]],
        words[report["ruling"]],
        words[report["reason"]],
        report["state"] != "ready",
        report["needs"].get("safety", 0.0) > 0,
        complex(pose[0], pose[1]) if pose else math.nan,
        complex(*seen[0].at_m) if seen and seen[0].moved else _NOWHERE,
        words[json.dumps(belief)] if belief else -1,
    )


def _hunt(text: Any, words: Words) -> tuple[Any, ...]:
    state = decode(HuntState, text)
    loose, captured = (words["\n".join(names)] for names in (state.loose, state.captured))
    armed = state.arming is None or (state.arming.share > 0 and not state.arming.paused)
    driving_back = bool(state.starts_m) and state.epoch_s is not None and armed
    opening = state.time_s == state.epoch_s
    judged = state.phase != "placing" or driving_back
    return state.time_s, state.number, words[state.phase], loose, captured, judged, opening


def _truth(fields: Fields, _: Words) -> Columns:
    texts = fields["data"].each()
    truths: dict[int, Truth] = {}
    for index, text in enumerate(texts):
        with suppress(ValueError):
            truths[index] = decode(Truth, text)
    robots = next((len(truth.poses) for truth in truths.values()), 0)
    truths = {index: truth for index, truth in truths.items() if len(truth.poses) == robots > 0}
    if not truths:
        raise ValueError("not packhunt's")
    rows = np.zeros((len(texts), 5 + 3 * robots))
    rows[list(truths)] = [
        [1, t.time_s, t.gap_m, t.contacts, t.stranded, *chain.from_iterable(t.poses)]
        for t in truths.values()
    ]
    names = "fits", "stamp_s", "gap_m", "contacts", "stranded"
    poses = rows[:, len(names) :].reshape(len(texts), robots, 3)
    return dict(zip(names, rows.T, strict=False)) | {"poses": poses}


_REPORT = {"name": "i4", "ruling": "i4", "reason": "i4", "halted": "?", "slowed": "?", "at_m": "c8"}
_REPORT |= {"seen_m": "c8", "belief": "i4"}
_HUNT = {"number": "f8", "phase": "i4", "loose": "i4", "captured": "i4"}
_HUNT |= {"judged": "?", "opening": "?"}
BY_TOPIC = {
    "/team": _json("team", _report, _REPORT),
    "/team_prey": _json("team_prey", _report, _REPORT),
    "/hunt": _json("hunt", _hunt, _HUNT),
    "/truth": Kind("truth", ("data",), _truth),
}
