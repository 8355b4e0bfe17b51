"""The files of one training run: the best policy, and a folder beside it for the rest."""

import statistics
import time
from collections.abc import Mapping
from pathlib import Path

from pydantic import BaseModel
from tensorboard.compat.proto.event_pb2 import Event
from tensorboard.compat.proto.summary_pb2 import Summary
from tensorboard.summary.writer.record_writer import RecordWriter

from bsac_pkg.errors import InputError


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
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            self._events.write_bytes(b"")
        except OSError as error:
            raise InputError(f"{self.policy}: {error}; choose another output file") from None

    def log(self, evaluation: Evaluation, metrics: Mapping[str, float]) -> None:
        """Append a point to each TensorBoard curve."""
        scalars = {"eval/return": evaluation.mean, "eval/worst_return": min(evaluation.returns)}
        scalars |= {f"train/{name}": value for name, value in metrics.items()}
        values = [Summary.Value(tag=tag, simple_value=value) for tag, value in scalars.items()]
        event = Event(wall_time=time.time(), step=evaluation.steps, summary=Summary(value=values))
        with self._events.open("ab") as file:
            RecordWriter(file).write(event.SerializeToString())
