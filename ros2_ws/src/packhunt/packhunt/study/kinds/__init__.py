"""The kinds of run, by the name that a study gives them."""

import pkgutil

from packhunt.study.kinds.base import Kind

BUILT_IN = ("grid", "hunts", "joints", "tactics")


def kind_named(name: str) -> type[Kind]:
    """Imported when asked for: a study on the grid need not wait for MuJoCo."""
    return pkgutil.resolve_name(f"{__name__}.{name}:{name.title()}")
