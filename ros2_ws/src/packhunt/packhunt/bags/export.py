"""Summaries as JSON and CSV, and the rule that no export ever harms a bag."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from packhunt.bags.analysis.figures import Summary
from packhunt.bags.storage.files import METADATA, STORAGE_NAME, is_storage
from packhunt.bags.text import printable
from packhunt.core.errors import InputError
from packhunt.core.files import check_folder, write_text
from packhunt.core.spreadsheet import inert

Row = dict[str, Any]

OF_A_BAG = ("hunts", "episodes", "findings")
OF_A_ROBOT = ("overrides", "stops", "joints", "goals", "localisation_jumps")
TABLES = ("bags", "robots", "topics", *OF_A_BAG, *OF_A_ROBOT)


def as_json(summaries: Sequence[Summary]) -> Row:
    """One bag's figures, or several under `bags` with their totals."""
    bags = [summary.as_dict() for summary in summaries]
    if len(bags) == 1:
        return bags[0]
    return {
        "messages": sum(bag["messages"] for bag in bags),
        "duration_s": sum(bag["duration_s"] for bag in bags),
        "partial": any(bag["partial"] for bag in bags),
        "robots": {f"{b['bag']}: {name}": r for b in bags for name, r in b["robots"].items()},
        "bags": bags,
    }


def csv_paths(target: Path) -> dict[str, Path]:
    """A folder gets every table, and a .csv file that of the robots."""
    if target.suffix.lower() == ".csv":
        return {"robots": target}
    return {table: target / f"{table}.csv" for table in TABLES}


def write_csv(summaries: Sequence[Summary], target: Path) -> None:
    bags = [summary.as_dict() for summary in summaries]
    for table, path in csv_paths(target).items():
        rows = [{"bag": bag["bag"]} | dict(_flat(row)) for bag in bags for row in _rows(bag, table)]
        text = io.StringIO()
        writer = csv.DictWriter(text, list(dict.fromkeys(["bag", *(k for r in rows for k in r)])))
        writer.writerow({key: _inert(key) for key in writer.fieldnames})
        writer.writerows({key: _inert(value) for key, value in row.items()} for row in rows)
        write_text(path, text.getvalue())


def check_target(target: Path, bags: Iterable[Path]) -> None:
    """Raises InputError if writing there would change a bag, or cannot be done."""
    real = target.resolve()
    folders = [bag.parent if bag.name == METADATA else bag for bag in bags]
    if any(real.is_relative_to(folder.resolve()) for folder in folders):
        raise InputError(f"{target} would change a bag that is being read; write it elsewhere")
    try:
        stored = real.is_file() and is_storage(real)
    except OSError as error:
        raise InputError(f"cannot write {target}: {error.strerror}") from None
    if stored or real.name == METADATA or STORAGE_NAME.fullmatch(real.name):
        raise InputError(f"{target} is a bag's file, or is named as one; choose another name")
    if real.exists() and not real.is_file():
        raise InputError(f"{target} is not a plain file; choose another name")
    check_folder(target.parent)


def _rows(bag: Row, table: str) -> Iterator[Row]:
    if table == "bags":
        yield {key: value for key, value in bag.items() if key not in TABLES}
    elif table in OF_A_BAG:
        yield from bag[table]
    elif table in OF_A_ROBOT:
        for name, robot in bag["robots"].items():
            yield from ({"robot": name} | row for row in robot[table])
    else:
        for name, row in bag[table].items():
            figures = {key: value for key, value in row.items() if key not in OF_A_ROBOT}
            yield {table.removesuffix("s"): name} | figures | {"partial": bag["partial"]}


def _flat(row: Row, prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in row.items():
        if isinstance(value, dict):
            yield from _flat(value, f"{prefix}{key}.")
        elif isinstance(value, list):
            yield prefix + key, "; ".join(map(str, value))
        elif value is not None:
            yield prefix + key, value


def _inert(value: Any) -> Any:
    return inert(printable(value)) if isinstance(value, str) else value
