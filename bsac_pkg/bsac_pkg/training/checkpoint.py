"""What a run needs to go on, and whether it is the same run."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import BaseModel

from bsac_pkg import storage
from bsac_pkg.errors import InputError
from bsac_pkg.interface import Interface
from bsac_pkg.network import StrategyNetwork
from bsac_pkg.policy import Origin, upgrade_origin
from bsac_pkg.settings import Settings
from bsac_pkg.storage import Array
from bsac_pkg.training.run import Evaluation

KIND = "BSAC checkpoint"
# A run may move to other hardware.
MAY_CHANGE = {"device", "precision", "threads", "checkpoint_every_s"}


class Checkpoint(BaseModel):
    interface: Interface
    network: StrategyNetwork
    origin: Origin
    history: list[Evaluation]
    rng: dict[str, Any]

    @classmethod
    def load(cls, path: Path) -> tuple["Checkpoint", dict[str, Array]]:
        if not path.is_file():
            raise InputError(f"{path}: no checkpoint to resume from; start a new run")
        return storage.read(path, KIND, cls, _upgrade)

    def save(self, path: Path, arrays: Mapping[str, Array]) -> None:
        storage.write(path, KIND, self, arrays)

    def check(
        self, interface: Interface, network: StrategyNetwork, seed: int, asked: Settings
    ) -> None:
        """Of the settings, only those that were named count, since defaults change."""
        then, named = self.origin.settings, asked.model_fields_set - MAY_CHANGE
        pairs = {
            "task": (self.interface.task, interface.task),
            "task arguments": (self.interface.task_kwargs, interface.task_kwargs),
            "observations": (self.interface.observation_names, interface.observation_names),
            "nodes": (list(self.network.nodes.items()), list(network.nodes.items())),
            "seed": (self.origin.seed, seed),
        } | {key: (getattr(then, key), getattr(asked, key)) for key in sorted(named)}
        for key, (was, now) in pairs.items():
            if was != now and now is not None:
                raise InputError(
                    f"this run has {key} {was}, not {now}; "
                    "resume it with the arguments that started it"
                )

    def settings(self, asked: Settings) -> Settings:
        return self.origin.settings.model_copy(update=asked.model_dump(include=MAY_CHANGE))


def _upgrade(header: dict[str, Any], arrays: dict[str, Array]) -> None:
    """In version 1, each state of a transition began with a 1."""
    upgrade_origin(header, arrays)
    interface = header["interface"]
    ones = [0, 1 + len(interface["observations"]) + len(interface["joints"])]
    for part in ("rows", "moments", "shift", "scale"):
        arrays[f"replay.{part}"] = np.delete(arrays[f"replay.{part}"], ones, axis=-1)
