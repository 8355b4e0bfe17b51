"""A study's folder. Each run that ends is kept at once, so that a kill loses only those running."""

import os
from pathlib import Path

from pydantic import ValidationError

from packhunt.core.errors import InputError
from packhunt.study.jobs import Job, Record


class Folder:
    def __init__(self, path: Path) -> None:
        self.path, self._records = path, path / "records"
        if path.is_dir() and not self._records.is_dir() and any(path.iterdir()):
            raise InputError(f"--out: {path} holds other files, and no study; name another folder")
        self._records.mkdir(parents=True, exist_ok=True)

    def finished(self, job: Job) -> Record | None:
        """Not one that failed: that is tried again."""
        try:
            record = Record.model_validate_json(self.record_path(job).read_bytes())
        except (FileNotFoundError, ValidationError):
            return None
        return record if record.outcome else None

    def keep(self, record: Record) -> None:
        path = self.record_path(record.job)
        draft = path.with_suffix(f".{os.getpid()}")
        draft.write_text(record.model_dump_json(), encoding="utf-8")
        draft.replace(path)

    def record_path(self, job: Job) -> Path:
        return self._records / f"{job.key}.json"
