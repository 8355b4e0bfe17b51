"""What a calibration found, and the type file that holds it."""

import math
import os
from dataclasses import dataclass
from io import StringIO
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML

from packhunt.calibration.fitting import fit_response, fit_survey
from packhunt.calibration.routine import Log
from packhunt.description import ROBOT_TYPES
from packhunt.description.source import type_file
from packhunt.description.wheeled import GRIP_MPS2
from packhunt.readings import Point
from packhunt.scenario.needs import USUAL_RESPONSE_S, Safety
from packhunt.scenario.pursuit import PursuitScenario, Robot


@dataclass
class Figures:
    """None where it had no tracker, or no pose, to measure that by."""

    top_speed_mps: float
    braking_mps2: float
    acceleration_mps2: float | None
    """None if it showed no limit."""
    response_s: float
    dead_s: float
    wheel_radius_m: float | None = None
    track_m: float | None = None
    veer_deg_per_m: float | None = None
    tracker_delay_s: float | None = None
    marker_m: Point | None = None
    marker_deg: float | None = None


def measure(log: Log, scenario: PursuitScenario, robot: Robot) -> Figures:
    """Raises RunError."""
    body, by_tracker = robot.body, scenario.pose.source == "tracker"
    response, survey = fit_response(log, body.top_speed_mps), fit_survey(log, by_tracker)
    share = survey.distance_share if survey else 1.0
    ramp_mps2 = round(share * response.gain * response.acceleration_mps2, 3)
    found = Figures(
        round(share * response.top_mps, 4),
        min(ramp_mps2, GRIP_MPS2),
        ramp_mps2 if ramp_mps2 < GRIP_MPS2 else None,
        round(response.response_s, 3),
        round(response.dead_s, 3),
    )
    if ramp_mps2 >= GRIP_MPS2:  # So brief a ramp cannot be told from a lag.
        found.response_s = round(found.response_s + found.top_speed_mps / ramp_mps2 / 2, 3)
    if survey:
        found.wheel_radius_m = round(body.wheel_radius_m * share, 5)
        found.track_m = round(body.track_m * share / survey.turn_share, 4)
        found.veer_deg_per_m = round(math.degrees(survey.veer_rad_per_m), 2)
    if survey and by_tracker:
        found.tracker_delay_s = round(survey.delay_s, 3)
        found.marker_m = round(survey.marker_m[0], 3), round(survey.marker_m[1], 3)
        found.marker_deg = round(math.degrees(survey.marker_rad), 1)
    return found


def as_type_file(found: Figures, robot: Robot, safety: Safety, path: Path) -> str:
    """The robot's type with the measured drive, and comments on what belongs elsewhere."""
    body, data = robot.body, _moved(robot.type, path.parent)
    # The filter takes a command to act within its reaction time, less the usual response.
    late_s = max(0.0, found.dead_s - (safety.reaction_s - USUAL_RESPONSE_S))
    drive = {"braking_mps2": found.braking_mps2, "response_s": round(found.response_s + late_s, 3)}
    drive |= {"acceleration_mps2": found.acceleration_mps2} if found.acceleration_mps2 else {}
    notes = [f"Measured on {robot.name} by `packhunt calibrate`. Give this file as its `type`."]
    share = (found.wheel_radius_m or body.wheel_radius_m) / body.wheel_radius_m
    if found.wheel_radius_m and found.track_m and robot.hardware.driver:
        drive |= {"wheel_radius_m": found.wheel_radius_m, "track_m": found.track_m}
        drive["top_speed_mps"] = min(found.top_speed_mps, round(share * body.top_speed_mps, 4))
    else:  # Its own stack is commanded in its own metres.
        drive["top_speed_mps"] = round(min(found.top_speed_mps / share, body.top_speed_mps), 4)
        if found.track_m:
            notes.append(
                f"In its own stack, multiply the wheel radius by {share:.3f} and the separation "
                f"by {found.track_m / body.track_m:.3f}."
            )
    if found.marker_m:
        marker = f"marker_m: {list(found.marker_m)}, marker_deg: {found.marker_deg}"
        notes.append(f"In the scenario, under its `hardware`: {marker}")
        notes.append(f"And under `pose`: delay_s: {found.tracker_delay_s}")
    text, yaml = StringIO(), YAML(typ="safe")
    yaml.default_flow_style, yaml.representer.sort_base_mapping_type_on_output = False, False
    yaml.dump(data | {"drive": data.get("drive", {}) | drive}, text)
    return "".join(f"# {note}\n" for note in notes) + text.getvalue()


def _moved(type_name: str, folder: Path) -> dict[str, Any]:
    """Its type file's keys, with the paths as seen from another folder."""

    def moved(name: str) -> str:
        path = Path(type_name).parent / Path(name).expanduser()
        is_path = name not in ROBOT_TYPES and name != "none"
        return f"./{os.path.relpath(path.resolve(), folder.resolve())}" if is_path else name

    data = type_file(type_name).model_dump(exclude_unset=True)
    data |= {key: moved(data[key]) for key in ("description", "controllers") if key in data}
    data |= {"packages": list(map(moved, data["packages"]))} if "packages" in data else {}
    return {"version": 1, "description": data["description"]} | data
