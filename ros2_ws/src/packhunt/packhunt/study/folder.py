"""A study's folder. Each run that ends is kept at once, so that a kill loses only those running."""

from pathlib import Path

from pydantic import ValidationError

from packhunt.core.errors import InputError
from packhunt.core.files import check_folder, write_text
from packhunt.study.jobs import Job, Record


class Folder:
    def __init__(self, path: Path) -> None:
        self.path, self._records = path, path / "records"
        if path.is_dir() and not self._records.is_dir() and any(path.iterdir()):
            raise InputError(f"--out: {path} holds other files, and no study; name another folder")
        check_folder(path)
        self._records.mkdir(parents=True, exist_ok=True)

    def finished(self, job: Job) -> Record | None:
        """Not one that failed: that is tried again."""
        try:
            record = Record.model_validate_json(self.record_path(job).read_bytes())
        except (FileNotFoundError, ValidationError):
            return None
        return record if record.outcome else None

    def keep(self, record: Record) -> None:
        write_text(self.record_path(record.job), record.model_dump_json())

    def record_path(self, job: Job) -> Path:
        return self._records / f"{job.key}.json"
