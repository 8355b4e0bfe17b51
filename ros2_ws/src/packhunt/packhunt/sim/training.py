"""A BSAC learner for a Gymnasium task, or for a robot that is to walk. Needs torch."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from bsac_pkg import InputError, Policy, Settings
from packhunt.description.legged import SHIPPED
from packhunt.description.source import TYPE_FILES, Source
from packhunt.description.trained import BOUNDS

if TYPE_CHECKING:
    from bsac_pkg.training import BSAC

ROBOT_SUFFIXES = (".urdf", ".xacro", ".xml", ".mjcf", *TYPE_FILES)
TEST_EPISODES = 20


def is_robot(task: str) -> bool:
    return task in SHIPPED or task.lower().endswith(ROBOT_SUFFIXES)


def learner_for(
    task: str,
    network: str | None,
    preset: str | None,
    changes: Mapping[str, Any],
    task_args: Mapping[str, Any],
    seed: int,
    out: Path | None = None,
    resume: bool = False,
) -> "BSAC":
    try:
        from bsac_pkg.training import BSAC
    except ModuleNotFoundError as error:
        raise InputError(f"training needs {error.name}: install packhunt[train]") from None
    preset = preset or ("walking" if is_robot(task) else "default")
    settings = Settings.preset(preset, **changes)
    if is_robot(task):
        from packhunt.sim.walking import TASK_ID, Walk

        task, task_args = TASK_ID, {**task_args, "robot": task}
        try:  # Here a fault in the description gets its own message, with no talk of Gymnasium.
            if "actions" not in task_args and _takes_targets(task_args, out if resume else None):
                task_args["actions"] = "position"
            Walk(**task_args)
        except ValueError as error:
            raise InputError(str(error)) from None
    return BSAC(task, network, settings, seed=seed, task_kwargs=task_args, out=out, resume=resume)


def _takes_targets(task_args: Mapping[str, Any], resumed: Path | None) -> bool:
    """A run goes on as it began, and `<servos>` are driven by current."""
    if resumed and resumed.is_file():
        return "actions" in Policy.load(resumed).interface.task_kwargs
    source = Source(task_args["robot"])
    with source.blamed():
        by_current = not source.is_mjcf and source.urdf.find("packhunt/servos") is not None
    return not (by_current or "torque_nm" in task_args)


def store_bounds(policy: Policy, bounds: Mapping[str, float], path: Path) -> None:
    facts = policy.interface.task_facts | {BOUNDS: dict(bounds)}
    policy.interface = policy.interface.model_copy(update={"task_facts": facts})
    policy.save(path)


def fresh_returns(policy: Policy, learner: "BSAC") -> list[float]:
    """On episodes that neither training nor its evaluations can have drawn."""
    from bsac_pkg.training import FRESH_SEED, evaluate

    return evaluate(policy, learner.env, TEST_EPISODES, FRESH_SEED)
