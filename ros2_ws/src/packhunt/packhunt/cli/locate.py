"""`packhunt locate`."""

import math
from pathlib import Path
from typing import Annotated

import typer

from packhunt.cli.output import JsonFlag, exit_on, report, stderr
from packhunt.core.errors import InputError
from packhunt.core.files import check_folder, write_text

MOST_TOLD = 10


def locate(
    bag: Annotated[Path, typer.Argument(help="A recording with scans and odometry.")],
    map_name: Annotated[str, typer.Option("--map", help="A Nav2 map's YAML file.")],
    start: Annotated[
        tuple[float, float, float],
        typer.Option(metavar="X Y DEG", help="The robot's pose on the map at the first scan."),
    ],
    out: Annotated[Path, typer.Option(help="Gets a pose for each scan, in TUM format.")],
    scan: Annotated[str | None, typer.Option(help="The topic, if there are several.")] = None,
    odom: Annotated[str | None, typer.Option(help="The topic, if there are several.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Follow a recorded robot over a map by its scans, as `pose.source: lidar` would.

    Example: packhunt locate my_bag --map lab.yaml --start 1.5 -2 90 --out poses.tum
    """
    from packhunt.bags import locate as locating
    from packhunt.bags.reader import Bag
    from packhunt.core.reading import checked
    from packhunt.core.sections import KeyProblem
    from packhunt.readings import Pose
    from packhunt.scenario.arena import Arena

    with exit_on(InputError):
        try:
            floor = checked(Arena, {"map": map_name}, Path()).floor
        except KeyProblem as problem:
            raise InputError(f"--{problem}") from None
        if not (floor.holds(*start[:2]) and math.isfinite(start[2])):
            (x0_m, y0_m), (x1_m, y1_m) = floor.corners_m
            span = f"keep x in {x0_m:g} to {x1_m:g} and y in {y0_m:g} to {y1_m:g}"
            raise InputError(f"--start: {start} is no pose on the map's floor; {span}")
        recording = Bag(bag)
        if out.is_dir() or (out.exists() and out.suffix not in (".tum", ".txt")):
            raise InputError(f"--out: {out} exists, and is no .tum or .txt file; name another")
        check_folder(out.parent)
        pose = Pose(*start[:2], math.radians(start[2]))
        found = locating.locate(recording, floor.surfaces(0.0), pose, (scan, odom))
    write_text(out, found.tum())
    for note in found.notes:
        stderr.print(f"warning: {note}")
    spans, count = found.lost_spans_s(), len(found.poses)
    figures = {
        "scans": count,
        "lost_s": round(sum(end_s - start_s for start_s, end_s, _ in spans), 3),
        "lost": [{"from_s": a, "to_s": b, "why": why} for a, b, why in spans],
        "ms_per_scan": round(1e3 * found.matching_s / count, 3),
        "out": str(out),
    }
    lines = [f"Wrote {count} poses to {out}, at {figures['ms_per_scan']} ms a scan."]
    lines += [f"LOST from {a:.1f} to {b:.1f} s: {why}." for a, b, why in spans[:MOST_TOLD]]
    ending = f"It was lost for {figures['lost_s']:.1f} s; its poses then are guesses."
    report(figures, "\n".join([*lines, ending if spans else "It was never lost."]), as_json)
