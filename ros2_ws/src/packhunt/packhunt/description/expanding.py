"""From a URDF or xacro file to plain XML, with no ROS sourced."""

from collections.abc import Mapping
from pathlib import Path
from unittest.mock import patch
from xml.etree.ElementTree import Element, fromstring
from xml.parsers.expat import ExpatError

import xacro
from xacro import substitution_args

from packhunt.description.packages import Packages

MAX_BYTES = 2_000_000


def read_xml(
    path: Path, packages: Packages | None = None, args: Mapping[str, str] | None = None
) -> Element:
    """With its macros expanded. Raises ValueError."""
    known, absolute = packages or Packages(path), xacro.abs_filename_spec

    def find(name: str) -> str:
        return str(known.find(name))

    # xacro has no way to be told where packages are.
    with (
        patch.object(substitution_args, "_eval_find", find),
        patch.dict(substitution_args._eval_dict, find=find),
        patch.object(xacro, "abs_filename_spec", lambda f: str(known.installed(Path(absolute(f))))),
    ):
        try:
            if path.stat().st_size > MAX_BYTES:
                raise ValueError(f"a description is at most {MAX_BYTES // 10**6} MB")
            return fromstring(xacro.process_file(str(path), mappings=dict(args or {})).toxml())
        except (OSError, RecursionError, ExpatError, xacro.XacroException) as error:
            raise ValueError(_cause(error)) from None


def _cause(error: Exception) -> str:
    """xacro repeats each error inside the next."""
    inner = error
    while getattr(inner, "exc", None):
        inner = inner.exc  # type: ignore[attr-defined]
    if isinstance(inner, substitution_args.ArgException):
        return f"it needs the argument '{inner}'; give it under `args` in a type file"
    return str(inner if type(inner) is ValueError else error)
