"""Measure a gait again, as training does, or under training's variation and pushes.

python benchmarks/gait.py [ROBOT] [--policy FILE] [--runs 100] [--varied] [--write]
"""

import argparse
import json
import re
import textwrap

from bsac_pkg import Policy
from bsac_pkg.training import FRESH_SEED
from packhunt.description.source import Source
from packhunt.sim.gait_trials import Rig, bounds_of, measure, roaming


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("robot", nargs="?", default="quad", help="as for `packhunt train joints`")
    parser.add_argument("--policy", default="quad")
    parser.add_argument("--runs", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0, help="none is a seed of training")
    parser.add_argument("--varied", action="store_true", help="as in training, pushes and all")
    parser.add_argument("--write", action="store_true", help="replace the description's <gait>")
    options = parser.parse_args()
    try:
        policy = Policy.load(options.policy)
        rig = Rig(options.robot, policy, FRESH_SEED + options.seed, options.varied)
    except ValueError as error:
        parser.exit(2, f"error: {error}\n")
    # Pushes would swamp the figures that are measured from a steady state.
    figures = (roaming if options.varied else measure)(rig, options.runs) | {"falls": rig.falls}
    print(json.dumps({key: float(f"{value:.3g}") for key, value in figures.items()}, indent=1))
    if options.varied or not (bounds := bounds_of(figures)):
        return
    words = " ".join(f'{key}="{value}"' for key, value in bounds.items())
    element = "\n          ".join([f'<gait policy="{options.policy}"', *textwrap.wrap(words, 80)])
    print(element := element + "/>")
    if options.write:
        path = Source(options.robot).path
        text, found = re.subn(r"<gait\s[^>]*/>", lambda _: element, path.read_text())
        if not found:
            parser.exit(2, f"error: {path} has no <gait> yet; paste this one into <packhunt>\n")
        path.write_text(text)


if __name__ == "__main__":
    main()
