"""How many trials `packhunt stress` takes to find a failure, with each safeguard switched off.

python benchmarks/ablations.py [--most 2000] [NAME ...]
"""

import argparse
from itertools import chain, count, islice
from unittest.mock import patch

from packhunt.needs.navigator import Navigator
from packhunt.safety import regions
from packhunt.senses import returns
from packhunt.senses.localiser import FROZEN, Localiser
from packhunt.senses.returns import Returns
from packhunt.study.stress import draws
from packhunt.study.stress.search import search
from packhunt.study.stress.trial import carry_out
from packhunt.team.neighbours import Neighbours

keep, on_scan = Localiser._keep, Returns.on_scan


def tracker_alone(self, estimate):
    tracked = tuple(self._track["tracked"][0].tolist())
    keep(self, (tracked, tracked, False, False, 0.0, estimate[-1] * (estimate[-1] < FROZEN)))


def every_scan_new(self, *arguments):
    self._raw = b""
    on_scan(self, *arguments)


def empty_is_open(self, *arguments):
    self._sure = 0
    on_scan(self, *arguments[:-1], True)


def forgetful(self, *arguments):
    self.value = returns._NOTHING
    on_scan(self, *arguments)


SWITCHES = {
    "second_pose": [patch.object(Localiser, "_keep", tracker_alone)],
    "unheard_robots": [
        patch.object(regions, "ANYWHERE_M", float("inf")),
        patch.object(Neighbours, "sightings", lambda *_: ()),
        patch.object(regions, "overhang_m", lambda viewer, other: 0.2 if viewer.lidar else 0.0),
    ],
    "lidar_heights": [
        patch.object(regions, "overhang_m", lambda viewer, other: viewer.lidar and other.radius_m)
    ],
    "empty_scans": [patch.object(Returns, "on_scan", empty_is_open)],
    "repeated_scans": [patch.object(Returns, "on_scan", every_scan_new)],
    "blind_zone": [patch.object(Returns, "on_scan", forgetful)],
    # This shows only in the trials of a low battery, so every trial is made one.
    "routes": [
        patch.object(Navigator, "waypoint_m", lambda self, pose, to_m, *_: to_m),
        patch.object(draws, "ENERGY_SHARE", 1.0),
    ],
}


def trials_to_fail(name: str, seed: int, most: int) -> str:
    for switch in SWITCHES[name]:
        switch.start()
    try:
        trials = chain.from_iterable(search(f"{seed} {batch}", None, 100) for batch in count())
        for number, (trial, verdict) in enumerate(islice(trials, most), 1):
            if verdict.incident:
                patch.stopall()
                control = "fails" if carry_out(trial, trial.scenario()).incident else "passes"
                return f"{number} ({verdict.incident.kind}; with the safeguard it {control})"
        return f"none in {most}"
    finally:
        patch.stopall()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=list(SWITCHES), help=", ".join(SWITCHES))
    parser.add_argument("--seed", type=int, default=7)
    parser.add_argument("--most", type=int, default=2000)
    arguments = parser.parse_args()
    for name in arguments.names:
        print(f"{name}: {trials_to_fail(name, arguments.seed, arguments.most)}", flush=True)


if __name__ == "__main__":
    main()
