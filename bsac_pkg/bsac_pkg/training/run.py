"""The files of one training run: the best policy, and a folder beside it for the rest."""

import os
import statistics
import time
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryFile

from pydantic import BaseModel
from tensorboard.compat.proto.event_pb2 import Event
from tensorboard.compat.proto.summary_pb2 import Summary
from tensorboard.summary.writer.record_writer import RecordWriter

from bsac_pkg.errors import InputError
from bsac_pkg.storage import writing


class Evaluation(BaseModel):
    steps: int
    seconds: float
    """Spent on training and evaluation so far."""
    returns: list[float]

    @property
    def mean(self) -> float:
        return statistics.fmean(self.returns)


class Run:
    def __init__(self, out: str | Path) -> None:
        self.policy = Path(out).expanduser()
        self.folder = self.policy.parent / f"{self.policy.name.removesuffix('.safetensors')}.run"
        self.checkpoint = self.folder / "checkpoint.safetensors"
        self.network = self.folder / "network.yaml"
        self.plot = self.folder / "returns.png"
        self.animation = self.folder / "episode.gif"
        self._events = self.folder / "events.out.tfevents.bsac"

    def exists(self) -> bool:
        return self.policy.exists() or self.folder.exists()

    def claim(self) -> None:
        """Make the folder now, so that a path that cannot be written fails before training."""
        for path in (self.policy, self.checkpoint):
            if path.exists():
                raise InputError(f"{path} exists; resume that run, or choose another output file")
        self.check_writable()
        with writing(self._events):
            self.folder.mkdir(parents=True, exist_ok=True)
            self._events.write_bytes(b"")

    def check_writable(self) -> None:
        try:
            for folder in (self.policy.parent, self.folder):
                home = next(path for path in (folder, *folder.parents) if os.path.lexists(path))
                with TemporaryFile(dir=home, buffering=0) as probe:
                    probe.write(b"\0")  # A full disk still takes an empty file.
        except OSError as error:
            raise InputError(
                f"cannot write {self.policy}: {error.strerror}; choose another output file"
            ) from None

    def log(self, evaluation: Evaluation, metrics: Mapping[str, float]) -> None:
        """Append a point to each TensorBoard curve."""
        scalars = {"eval/return": evaluation.mean, "eval/worst_return": min(evaluation.returns)}
        scalars |= {f"train/{name}": value for name, value in metrics.items()}
        values = [Summary.Value(tag=tag, simple_value=value) for tag, value in scalars.items()]
        event = Event(wall_time=time.time(), step=evaluation.steps, summary=Summary(value=values))
        with writing(self._events):
            self._events.touch()
            size = self._events.stat().st_size
            try:
                with self._events.open("ab") as file:
                    RecordWriter(file).write(event.SerializeToString())
            except OSError:  # Half a record would hide all that a resumed run adds after it.
                os.truncate(self._events, size)
                raise
