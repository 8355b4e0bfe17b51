"""From a robot's name, its description or a type file, to the files that describe it."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from xml.etree import ElementTree

from packhunt.core import reading
from packhunt.core.errors import InputError
from packhunt.description.expanding import read_xml
from packhunt.description.extras import Legs, TypeFile
from packhunt.description.packages import Packages

ROBOT_TYPES = {
    path.name.removesuffix(".urdf.xacro"): path
    for path in sorted((Path(__file__).parents[1] / "urdf").glob("*.urdf.xacro"))
}
TYPE_FILES = (".yaml", ".yml")


class Source:
    """Raises ValueError if it is a type file at fault."""

    def __init__(self, name_or_path: str) -> None:
        self.name = name_or_path
        self.path = Path(name_or_path).expanduser()
        """Of the description."""
        self._folder = self.path.parent
        with self.blamed():
            self.said = said = type_file(name_or_path)
        self.legs = said.legs or Legs()
        self.path = ROBOT_TYPES.get(said.description) or self.file(said.description)
        self.packages = Packages(self.path, list(map(self.file, said.packages)))

    def file(self, name: str) -> Path:
        """One that the type file names."""
        return self._folder / Path(name).expanduser()

    @cached_property
    def urdf(self) -> ElementTree.Element:
        return read_xml(self.path, self.packages, self.said.args)

    @cached_property
    def is_mjcf(self) -> bool:
        try:
            with self.path.open("rb") as file:
                return next(ElementTree.iterparse(file, ["start"]))[1].tag == "mujoco"
        except (OSError, ValueError, ElementTree.ParseError):
            return False  # The URDF reader says what is wrong with it.

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """Whatever goes wrong within is a ValueError that names the file to mend."""
        try:
            yield
        except InputError as error:
            raise ValueError(str(error)) from None
        except OSError as error:
            raise ValueError(f"{self.name}: {error.filename}: {error.strerror}") from None
        except ValueError as error:
            words = " ".join(str(error).split())
            is_said = words.startswith(("legs.", "lidar.", "drive.", "drive:", "controllers:"))
            raise ValueError(f"{self.name if is_said else self.path}: {words}") from None


def type_file(name_or_path: str) -> TypeFile:
    """A description by itself is as one that only names it."""
    if (path := Path(name_or_path).expanduser()).suffix.lower() not in TYPE_FILES:
        return TypeFile(
            description=name_or_path if name_or_path in ROBOT_TYPES else f"./{path.name}"
        )
    return reading.checked(TypeFile, reading.read(path, "type file"), path.parent)
