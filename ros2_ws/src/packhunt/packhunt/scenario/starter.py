"""The scenario that `packhunt init --map` writes: a pack that suits the floor."""

import json
import math
import os
from pathlib import Path
from string import Template

from packhunt.core import reading
from packhunt.core.errors import InputError
from packhunt.core.sections import KeyProblem
from packhunt.scenario.checks import check_pursuit
from packhunt.scenario.floor_checks import place
from packhunt.scenario.maps import FOLDER, locate_map
from packhunt.scenario.pursuit import PursuitScenario

LEAST_PREDATORS, MOST_PREDATORS = 4, 12
# A pack must span the floor, so it grows as the floor's side does.
METRES_EACH = 3.0


def starter(map_name: str, path: Path, picture: Path) -> tuple[str, PursuitScenario]:
    """The text for `path`. Raises InputError if no hunt fits on that map."""
    robots = [{"name": f"wolf{n}"} for n in range(1, LEAST_PREDATORS + 1)]
    data = {"arena": {"map": map_name}, "robots": [*robots, {"name": "rabbit", "role": "prey"}]}
    try:
        check_pursuit(scenario := reading.checked(PursuitScenario, data, Path()))
    except KeyProblem as problem:
        raise InputError(str(problem).replace("arena.map", "--map", 1)) from None
    ground, name = scenario.ground, locate_map(map_name, Path())
    count = round(math.sqrt(ground.areas_m2[ground.region]) / METRES_EACH)
    numbers = range(1, min(max(count, LEAST_PREDATORS), MOST_PREDATORS) + 1)
    if name != map_name and not Path(map_name).expanduser().is_absolute():
        name = os.path.relpath(Path(name).resolve(), path.parent.resolve())
    text = Template((FOLDER / "template.txt").read_text()).substitute(
        picture=json.dumps(picture.name, ensure_ascii=False),
        map=json.dumps(name, ensure_ascii=False),
        spot=f"[{place(ground.middle_m(ground.region))[1:-1]}]",
        predators="\n".join(f"  - {{name: wolf{n}, type: burger}}" for n in numbers),
    )
    return text, scenario
