"""Draws trials, goes on round those with the least gap, and shrinks each that fails."""

from collections.abc import Iterator
from contextlib import suppress
from copy import deepcopy
from io import StringIO
from random import Random

from ruamel.yaml import YAML

from packhunt.core.errors import InputError
from packhunt.study.stress.draws import draw, vary
from packhunt.study.stress.trial import Data, Trial, Verdict, carry_out

DRAWN_SHARE = 0.7
CLOSEST = 4
MOST_REFUSED = 2000


def search(seed: str, base: Data | None, trials: int) -> Iterator[tuple[Trial, Verdict]]:
    rng, closest, done, refused = Random(seed), list[tuple[float, int, Trial]](), 0, 0
    plan = f"generated-{rng.randrange(10**6)}"  # One for them all, since its routes take a while.
    while done < trials:
        try:
            varies = closest and done >= DRAWN_SHARE * trials and refused < 20
            trial = vary(rng, rng.choice(closest)[2]) if varies else draw(rng, base, plan)
            scenario = trial.scenario()
        except ValueError as error:
            if (refused := refused + 1) > MOST_REFUSED:
                raise InputError(f"no starts can be drawn on this floor: {error}") from None
            continue
        verdict, done, refused = carry_out(trial, scenario), done + 1, 0
        yield trial, verdict
        if not verdict.incident and trial.until_docked is None:
            closest = sorted([*closest, (min(verdict.gap_m, verdict.fence_gap_m), done, trial)])
            del closest[CLOSEST:]


def shrunk(trial: Trial, verdict: Verdict) -> tuple[Trial, Verdict]:
    """Without whatever it fails in the same way without."""
    kind = verdict.incident and verdict.incident.kind
    for section, key in (("", "faults"), ("arena", "obstacles")):
        for index in reversed(range(len(trial.data.get(section, trial.data).get(key, ())))):
            simpler = trial._replace(data=deepcopy(trial.data))
            del simpler.data.get(section, simpler.data)[key][index]
            with suppress(ValueError):
                found = carry_out(simpler, simpler.scenario())
                if found.incident and found.incident.kind == kind:
                    trial, verdict = simpler, found
    return trial, verdict


def as_file(trial: Trial, verdict: Verdict) -> str:
    text, yaml = StringIO(), YAML(typ="safe")
    yaml.default_flow_style = None
    yaml.dump({key: value for key, value in trial.data.items() if value or key == "capture"}, text)
    happened = " ".join(str(verdict.incident).split())
    return f"# {happened}\n# To see it again: packhunt eval FILE --hunts 1\n{text.getvalue()}"
