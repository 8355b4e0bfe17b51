"""The study file, and the rows and runs that it stands for."""

import json
import math
from collections.abc import Collection, Iterator
from functools import reduce
from itertools import product
from pathlib import Path
from typing import Annotated, Any, NamedTuple

from pydantic import BeforeValidator, ConfigDict, Field, model_validator

from bsac_pkg import InputError as BsacInputError
from packhunt.core import reading
from packhunt.core.errors import InputError
from packhunt.core.sections import FORMAT_VERSION, Count, KeyProblem, Section
from packhunt.study.jobs import Job, digest
from packhunt.study.kinds import BUILT_IN, kind_named

SHIPPED = {p.stem: p for p in sorted((Path(__file__).parents[1] / "studies").glob("*.yaml"))}
MAX_SEEDS = 10_000
MAX_ROWS = 1000
MAX_RUNS = 100_000


def _counted(seeds: object) -> object:
    if isinstance(seeds, str):
        seeds = int(seeds) if seeds.strip().isdecimal() else 0
    if isinstance(seeds, int | float):
        if isinstance(seeds, bool) or not 1 <= seeds <= MAX_SEEDS or seeds % 1:
            raise ValueError(f"write a count from 1 to {MAX_SEEDS}, or a list like [1, 2, 3]")
        return list(range(1, int(seeds) + 1))
    return seeds


def _listed(values: object) -> object:
    return values if isinstance(values, list) else [values]


Seeds = Annotated[
    list[Annotated[Count, Field(ge=0, lt=2**31)]],
    BeforeValidator(_counted),
    Field(min_length=1, max_length=MAX_SEEDS),
]
Values = Annotated[list[Any], BeforeValidator(_listed), Field(min_length=1)]


class Experiment(Section):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    name: str
    run: str
    seeds: Seeds = [1, 2, 3, 4, 5]
    settings: dict[str, Any] = {}
    vary: dict[str, Values] = {}
    """Every combination of these is a row, for each case."""
    cases: dict[str, dict[str, Any] | None] = {}
    against: str | None = None
    """The case that the others are compared with."""

    @model_validator(mode="after")
    def _fits(self) -> "Experiment":
        if not (0 < len(self.name) <= 60 and self.name.replace("-", "_").isidentifier()):
            raise ValueError("name: it names a file, so use letters, digits, - and _, letter first")
        if self.run not in BUILT_IN and not self.run.endswith(".py"):
            raise ValueError(f"run: {reading.suggestion(self.run, [*BUILT_IN, 'a .py file'])}")
        if len(set(self.seeds)) < len(self.seeds):
            raise ValueError("seeds: a repeated seed would count one run twice; remove it")
        if self.against not in (None, *self.cases):
            raise ValueError("against: name one of `cases`")
        for key, values in self.vary.items():
            if len(set(map(_text, values))) < len(values):
                raise ValueError(f"vary.{key}: a value is listed twice; remove one")
            if any(key in (case or {}) for case in self.cases.values()):
                raise ValueError(f"{key} is in both `vary` and `cases`; keep it in one")
        if self.row_count > MAX_ROWS:
            raise ValueError(f"these are {self.row_count:,} rows; a table has {MAX_ROWS} at most")
        return self

    @property
    def row_count(self) -> int:
        return math.prod(map(len, self.vary.values())) * max(len(self.cases), 1)

    def variants(self) -> Iterator[tuple[dict[str, str], dict[str, Any]]]:
        """Each row's labels, and its settings."""
        for values in product(*self.vary.values()):
            varied = dict(zip(self.vary, values, strict=True))
            for name, case in (self.cases or {"": None}).items():
                labels = {key: _text(value) for key, value in varied.items()}
                labels |= {"case": name} if self.cases else {}
                yield labels, reduce(reading.changed, (self.settings, varied, case or {}), {})


class Study(Section):
    version: Count = FORMAT_VERSION
    experiments: list[Experiment] = Field(min_length=1, max_length=100)


class Row(NamedTuple):
    labels: dict[str, str]
    jobs: list[Job]
    """One for each seed."""


class Table(NamedTuple):
    experiment: Experiment
    rows: list[Row]

    def among(self, jobs: Collection[Job]) -> "Table":
        rows = [Row(row.labels, [job for job in row.jobs if job in jobs]) for row in self.rows]
        return Table(self.experiment, rows)


def load(path: Path, only: Collection[str] = ()) -> list[Table]:
    """Raises InputError, before anything runs, if any row's settings are wrong."""
    data = reading.read(path, "study")
    try:
        experiments = reading.checked(Study, data, path.parent).experiments
        if len({e.name.lower() for e in experiments}) < len(experiments):
            raise KeyProblem("experiments", "two have one name; rename one")
        if (runs := sum(e.row_count * len(e.seeds) for e in experiments)) > MAX_RUNS:
            raise KeyProblem("experiments", f"these are {runs:,} runs; the most is {MAX_RUNS:,}")
        names = [experiment.name for experiment in experiments]
        for name in set(only).difference(names):
            raise InputError(f"--only: no experiment '{name}'; {reading.suggestion(name, names)}")
        experiments = [e for e in experiments if e.name in (only or names)]
        return [Table(e, [_row(e, *v, path.parent) for v in e.variants()]) for e in experiments]
    except KeyProblem as problem:
        raise InputError(f"{path}: {problem}") from None


def names(path: Path) -> list[str]:
    """Of every experiment in a file that `load` has passed."""
    study = reading.checked(Study, reading.read(path, "study"), path.parent)
    return [experiment.name for experiment in study.experiments]


def _row(
    experiment: Experiment, labels: dict[str, str], settings: dict[str, Any], folder: Path
) -> Row:
    kind = experiment.run
    if kind not in BUILT_IN:
        kind, settings = "own", {"file": kind, "settings": settings}
    try:
        checked = reading.checked(kind_named(kind), settings, folder)
        checked.check()
    except (ValueError, OSError, InputError, BsacInputError) as error:
        raise KeyProblem(", ".join([experiment.name, *labels.values()]), str(error)) from None
    text, sources = checked.model_dump_json(), digest(checked)
    return Row(labels, [Job(kind, text, seed, sources) for seed in experiment.seeds])


def _text(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, default=str)
