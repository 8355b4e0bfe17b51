"""From a path or a shipped name to a checked scenario."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from packhunt.core import reading
from packhunt.core.errors import InputError
from packhunt.core.sections import KeyProblem
from packhunt.scenario.checks import check_pursuit
from packhunt.scenario.joints import JointsScenario
from packhunt.scenario.pursuit import PursuitScenario
from packhunt.scenario.shipped import SHIPPED

Scenario = PursuitScenario | JointsScenario


def locate(path_or_name: str | Path) -> Path:
    return reading.locate(path_or_name, SHIPPED, "scenario")


def load(path_or_name: str | Path, changes: Mapping[str, Any] | None = None) -> Scenario:
    """`changes` stand in place of what the file says."""
    path = locate(path_or_name)
    data = reading.changed(reading.read(path, "scenario"), changes or {})
    kind = data.get("kind") or "pursuit"
    try:
        if kind == "joints":
            return reading.checked(JointsScenario, data, path.parent)
        if kind != "pursuit":
            raise KeyProblem("kind", "use pursuit or joints")
        scenario = reading.checked(PursuitScenario, data, path.parent)
        check_pursuit(scenario)
        return scenario
    except KeyProblem as problem:
        raise InputError(f"{path}: {problem}") from None
