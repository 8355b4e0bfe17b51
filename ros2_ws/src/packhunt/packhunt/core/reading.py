"""From a YAML file to a checked model, or to one message that says what to mend."""

import difflib
import typing
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError
from ruamel.yaml.error import YAMLError

from packhunt.core.bounded_yaml import Bounded, TooLarge, load_yaml
from packhunt.core.errors import InputError
from packhunt.core.sections import FORMAT_VERSION, KeyProblem

MAX_BYTES = 256_000
M = TypeVar("M", bound=BaseModel)


def locate(path_or_name: str | Path, shipped: Mapping[str, Path], noun: str) -> Path:
    path = shipped.get(str(path_or_name), Path(path_or_name).expanduser())
    if not path.is_file():
        raise InputError(
            f"there is no {noun} '{path_or_name}'; give the path of a YAML file"
            + f", or one of {', '.join(shipped)}" * bool(shipped)
        )
    return path


def read(path: Path, noun: str) -> dict[str, Any]:
    """A file of one of our own formats."""
    data = parsed(path, noun)
    version = data.get("version", FORMAT_VERSION)
    if not isinstance(version, int | float | str) or str(version) not in ("1", "1.0"):
        raise InputError(
            f"{path}: version: this release reads version {FORMAT_VERSION} only; "
            "correct it, or upgrade packhunt"
        )
    return data


def parsed(path: Path, noun: str, constructor: type[Bounded] = Bounded) -> dict[str, Any]:
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path}: a {noun} is at most {MAX_BYTES // 1000} kB; is this one?")
    try:
        data = load_yaml(path.read_bytes(), constructor)
    except TooLarge as error:
        raise InputError(f"{path}: {error}") from None
    except YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        where = f"line {mark.line + 1}: " if mark else ""
        what = getattr(error, "problem", None) or "this is not UTF-8 text"
        raise InputError(
            f"{path}: {where}{what}; write UTF-8 YAML, each key once, with plain spaces "
            "(no tabs or non-breaking ones)"
        ) from None
    except RecursionError:
        raise InputError(f"{path}: nested too deeply; a {noun} needs few levels") from None
    except (OSError, TypeError, ValueError) as error:
        raise InputError(f"{path}: cannot be read: {error}") from None
    if not isinstance(data, dict):
        start = "`packhunt init`" if noun == "scenario" else f"the manual's example of a {noun}"
        raise InputError(f"{path}: expected `key: value` lines; start from {start}")
    return data


def changed(data: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """`data` with other values, section by section. A key `a.b` is `b` within `a`."""
    result = dict(data)
    for path, value in changes.items():
        key, dot, rest = str(path).partition(".")
        value = {rest: value} if dot else value
        if isinstance(value, dict):
            value = changed(old if isinstance(old := result.get(key), dict) else {}, value)
        result[key] = value
    return result


def checked(model: type[M], data: object, folder: Path) -> M:
    """Raises KeyProblem. Paths in `data` count from `folder`."""
    try:
        return model.model_validate(data, context=folder)
    except ValidationError as error:
        # A misspelt key also shows up as a missing one, and is the better thing to report.
        first = min(error.errors(), key=lambda found: found["type"] != "extra_forbidden")
        parts = (f"[{part}]" if isinstance(part, int) else f".{part}" for part in first["loc"])
        raise KeyProblem("".join(parts)[1:], _advice(first, model)) from None


def _advice(problem: Mapping[str, Any], model: type[BaseModel]) -> str:
    location, kind, found = problem["loc"], problem["type"], problem["input"]
    key = str(location[-1]) if location else ""
    if kind == "extra_forbidden":
        return f"unknown key; {suggestion(key, _keys_at(model, location[:-1]))}"
    if kind == "missing":
        return "this is missing; add it"
    if kind == "value_error":
        return str(problem["ctx"]["error"])
    expected = {
        "string_pattern_mismatch": "use letters, digits and single underscores, letter first"
        + ("" if key.endswith("name") else ", with / between a topic's parts"),
        "tuple_type": "write a list"
        if key.endswith(("servos", "joints"))
        else "write two numbers, like [2, 3]",
        "list_type": "write a list, each item on a line that starts with `- `",
        "model_type": "write `key: value` pairs here",
        "dict_type": "write `key: value` pairs here",
    }.get(kind, problem["msg"].replace("Input should", "it should"))
    shown = f"found {found!r:.60}; " if isinstance(found, str | int | float) else ""
    return shown + expected


def suggestion(word: str, choices: list[str]) -> str:
    close = difflib.get_close_matches(word.lower(), choices, n=1)
    return f"did you mean '{close[0]}'?" if close else f"use {', '.join(choices)}"


def _keys_at(model: type[BaseModel], location: tuple[int | str, ...]) -> list[str]:
    for part in location:
        if isinstance(part, str):
            annotation = model.model_fields[part].annotation
            model = (typing.get_args(annotation) or (annotation,))[0]
    return list(model.model_fields)
