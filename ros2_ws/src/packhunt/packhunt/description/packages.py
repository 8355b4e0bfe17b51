"""`$(find NAME)` and `package://NAME`, from a plain clone or workspace, or else a sourced ROS."""

import os
import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from urllib.parse import unquote

# A search goes so far above the file's package, so far down again, and through so many folders.
ABOVE, BELOW, MOST_FOLDERS = 3, 5, 20_000
SKIPPED = {"build", "install", "log", "node_modules", "venv"}
_NAME = re.compile(rb"<name>\s*([\w-]+)\s*</name>")


def folders_under(top: Path, depth: int = BELOW) -> Iterator[tuple[Path, list[str]]]:
    """With their files' names, the shallowest first."""
    waiting = [(top, depth)]
    for folder, left in waiting:
        _, inner, files = next(os.walk(folder), ("", [], []))
        yield folder, sorted(files)
        inner = [name for name in sorted(inner) if name[0] != "." and name not in SKIPPED]
        if left and len(waiting) < MOST_FOLDERS:
            waiting += [(folder / name, left - 1) for name in inner]


class Packages:
    """The nearest to `file` wins, after those in the `more` folders. Raises ValueError."""

    def __init__(self, file: Path, more: Sequence[Path] = ()) -> None:
        self._file, self._more, self._found = file.absolute(), more, dict[str, Path]()

    @cached_property
    def homes(self) -> list[Path]:
        """The file's package, and the clone or workspace round it, from the inside out."""
        parents = [*self._file.parents]
        own = next((n for n, p in enumerate(parents) if (p / "package.xml").is_file()), None)
        if own is None:
            return parents[:1]
        shared = (Path.home(), *Path.home().parents)
        above = [p for p in parents[own + 1 : own + 1 + ABOVE] if p not in shared]
        return [parents[own], *(p for p in above if len(p.parts) > 2)]

    def find(self, name: str) -> Path:
        if name not in self._found:
            self._found[name] = next(self._candidates(name), None) or self._missing(name)
        return self._found[name]

    def file(self, uri: str) -> Path:
        """It may not exist."""
        scheme, _, rest = uri.rpartition("://")
        if scheme in ("package", "model"):
            name, _, inner = rest.partition("/")
            return self.installed(self.find(name) / inner)
        return self.installed(self._file.parent / (unquote(rest) if scheme else rest))

    def installed(self, path: Path) -> Path:
        """A package may install a folder from deeper in its source, as `description/urdf`."""
        for home in () if path.exists() else self._found.values():
            if path.is_relative_to(home):
                moved = (folder / path.relative_to(home) for folder, _ in folders_under(home, 2))
                return next(filter(Path.exists, moved), path)
        return path

    def _candidates(self, name: str) -> Iterator[Path]:
        for top in (*self._more, *self.homes):
            for folder, files in folders_under(top):
                if "package.xml" in files and os.access(folder / "package.xml", os.R_OK):
                    found = _NAME.search((folder / "package.xml").read_bytes())
                    if found and found[1].decode() == name:
                        yield folder
        yield from (folder for folder in (*self._more, *self._file.parents) if folder.name == name)
        prefixes = filter(None, os.environ.get("AMENT_PREFIX_PATH", "").split(os.pathsep))
        yield from filter(Path.is_dir, (Path(prefix, "share", name) for prefix in prefixes))

    def _missing(self, name: str) -> Path:
        raise ValueError(
            f"it needs the package '{name[:80]}', which is not in or beside {self.homes[0]}; clone "
            "it there, list its folder under `packages` in a type file, or source its workspace"
        )
