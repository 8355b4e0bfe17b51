"""What a kind of run is: its settings, and how to carry it out for one seed."""

import os
from abc import abstractmethod
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationInfo

from packhunt.core.sections import Section

FigureName = Annotated[str, Field(pattern=r"^[A-Za-z]\w*$", max_length=40)]


def _found(value: str, info: ValidationInfo) -> str:
    path = (info.context or Path()) / Path(value).expanduser()
    return str(path.absolute()) if path.suffix and os.path.isfile(path) else value  # noqa: PTH113


NameOrPath = Annotated[str, AfterValidator(_found)]
"""A path counts from the study's folder."""


def _all_found(value: Any, info: ValidationInfo) -> Any:
    if isinstance(value, dict):
        return {key: _all_found(item, info) for key, item in value.items()}
    if isinstance(value, list):
        return [_all_found(item, info) for item in value]
    return _found(value, info) if isinstance(value, str) else value


Changes = Annotated[dict[str, Any], AfterValidator(_all_found)]


class Outcome(BaseModel):
    """It depends on the settings and the seed alone, so it holds no timings."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    figures: dict[FigureName, float | None] = Field(min_length=1, max_length=50)
    out_of: dict[FigureName, int] = {}
    """For each figure that is a share, the number of tries."""
    curves: dict[FigureName, list[float | None]] = {}
    """The first is what the others are drawn against."""
    texts: list[str] = []


class Kind(Section):
    @abstractmethod
    def check(self) -> None:
        """Raises ValueError or InputError now, where `run` would raise it hours later."""

    @abstractmethod
    def sources(self) -> list[Path]:
        """The files and packages that an outcome depends on."""

    @abstractmethod
    def run(self, seed: int) -> Outcome: ...
