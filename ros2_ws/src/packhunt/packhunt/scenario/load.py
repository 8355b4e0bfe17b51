"""From a path or a shipped name to a checked scenario, or to one message that says what to mend."""

import difflib
import typing
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError
from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from packhunt.errors import InputError
from packhunt.scenario.base import FORMAT_VERSION, KeyProblem
from packhunt.scenario.checks import check_pursuit
from packhunt.scenario.joints import JointsScenario
from packhunt.scenario.pursuit import PursuitScenario
from packhunt.scenario.shipped import SHIPPED

MAX_BYTES = 256_000
Scenario = PursuitScenario | JointsScenario


def locate(path_or_name: str | Path) -> Path:
    path = SHIPPED.get(str(path_or_name), Path(path_or_name).expanduser())
    if not path.is_file():
        raise InputError(
            f"there is no scenario '{path_or_name}'; give the path of a YAML file, "
            f"or one of {', '.join(SHIPPED)}"
        )
    return path


def load(path_or_name: str | Path) -> Scenario:
    path = locate(path_or_name)
    data = _read(path)
    kind = data.get("kind") or "pursuit"
    if kind not in ("pursuit", "joints"):
        raise InputError(f"{path}: kind: use pursuit or joints")
    model: type[Scenario] = JointsScenario if kind == "joints" else PursuitScenario
    try:
        scenario = model.model_validate(data, context=path.parent)
        if isinstance(scenario, PursuitScenario):
            check_pursuit(scenario)
        return scenario
    except KeyProblem as problem:
        raise InputError(f"{path}: {problem}") from None
    except ValidationError as error:
        # A misspelt key also shows up as a missing one, and is the better thing to report.
        first = min(error.errors(), key=lambda found: found["type"] != "extra_forbidden")
        raise InputError(f"{path}: {_explain(first, model)}") from None


def _read(path: Path) -> dict[str, Any]:
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path}: a scenario is at most {MAX_BYTES // 1000} kB; is this one?")
    try:
        data = YAML(typ="safe", pure=True).load(path.read_bytes())
    except YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        where = f"line {mark.line + 1}: " if mark else ""
        what = getattr(error, "problem", None) or "this is not UTF-8 text"
        raise InputError(
            f"{path}: {where}{what}; write UTF-8 YAML, each key once, with plain spaces "
            "(no tabs or non-breaking ones)"
        ) from None
    except RecursionError:
        raise InputError(f"{path}: nested too deeply; a scenario has five levels") from None
    except (OSError, TypeError, ValueError) as error:
        raise InputError(f"{path}: cannot be read: {error}") from None
    if not isinstance(data, dict):
        raise InputError(f"{path}: expected `key: value` lines; start from `packhunt init`")
    version = data.get("version", FORMAT_VERSION)
    if not isinstance(version, int | float | str) or str(version) not in ("1", "1.0"):
        raise InputError(
            f"{path}: version: this release reads version {FORMAT_VERSION} only; "
            "correct it, or upgrade packhunt"
        )
    return data


def _explain(problem: Mapping[str, Any], model: type[BaseModel]) -> str:
    location, kind, found = problem["loc"], problem["type"], problem["input"]
    key = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in location)[1:]
    if kind == "extra_forbidden":
        keys = _keys_at(model, location[:-1])
        close = difflib.get_close_matches(str(location[-1]).lower(), keys, n=1)
        advice = f"did you mean '{close[0]}'?" if close else f"use {', '.join(keys)}"
        return f"{key}: unknown key; {advice}"
    if kind == "missing":
        return f"{key}: this is missing; add it"
    if kind == "value_error":
        return f"{key}: {problem['ctx']['error']}" if key else str(problem["ctx"]["error"])
    expected = {
        "string_pattern_mismatch": "use letters, digits and single underscores, letter first"
        + ("" if key.endswith("name") else ", with / between a topic's parts"),
        "tuple_type": "write a list"
        if key.endswith(("servos", "joints"))
        else "write two numbers, like [2, 3]",
        "list_type": "write a list, each item on a line that starts with `- `",
        "model_type": "write `key: value` pairs here",
    }.get(kind, problem["msg"].replace("Input should", "it should"))
    shown = f"found {found!r:.60}; " if isinstance(found, str | int | float) else ""
    return f"{key}: {shown}{expected}"


def _keys_at(model: type[BaseModel], location: tuple[int | str, ...]) -> list[str]:
    for part in location:
        if isinstance(part, str):
            annotation = model.model_fields[part].annotation
            model = (typing.get_args(annotation) or (annotation,))[0]
    return list(model.model_fields)
