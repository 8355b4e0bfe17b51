"""Measures the manual's figures: all of them, which takes two cores most of a day, or those named.

python benchmarks/figures.py [--maps FOLDER] [--makers FOLDER] [--list] [NAME ...]

What a command prints is kept in runs/figures/COMMIT/. Repeat this one to go on after a break.
"""

import hashlib
import shlex
import subprocess
import sys
from pathlib import Path
from typing import Annotated

import typer
from table import PACKHUNT

HERE = Path(__file__).parent
SMALL = "tb3_sandbox", "kobuki_lab", "small_house"
LARGE = {"depot": "--predators 7 --hunts 15", "warehouse": "--predators 11 --hunts 8"}
TUNED_ON = {"Hopper-v5": 10, "Walker2d-v5": 10, "HalfCheetah-v5": 5, "Ant-v5": 5, "Humanoid-v5": 1}
HELD_OUT = dict.fromkeys(("InvertedDoublePendulum-v5", "Pusher-v5", "Swimmer-v5"), 1)


def commands(maps: Path | None, makers: Path | None) -> dict[str, list[str]]:
    """By the sections of the manual. Those that need a folder are left out without it."""
    found = {
        "house": [
            "packhunt eval house --hunts 200 --seed 41",
            "packhunt eval house --hunts 200 --seed 41 --policy best-script",
            f"packhunt eval {_quoted(HERE / 'house_patrol.yaml')} --hunts 48 --seed 16",
        ],
        "pursuit-paper": ["packhunt study pursuit-paper", "pursuit_peers.py"],
        "hunters": ["packhunt study hunters"],
        "scenarios": [
            "packhunt eval swarm --hunts 10 --seed 1",
            "packhunt eval lab --hunts 100 --seed 1",
            "packhunt run lab --backend emulated --hunts 20 --seed 41",
            "packhunt eval legged --hunts 100 --seed 1",
            "packhunt eval patrol --hunts 320 --seed 1",
        ],
        "faults": ["faults.py --hunts 220", "kills.py"],
        "stress": [
            "packhunt stress --trials 30000 --seed 2028",
            "packhunt stress house --trials 4000 --seed 1602",
            "packhunt stress search --trials 10000 --seed 41",
            "ablations.py",
        ],
        "drivers": [
            "standstill.py",
            "serial_faults.py --seed 11",
            "serial_faults.py --seed 11 --both-ways",
        ],
        "bsac-defaults": [
            f"packhunt train joints {task} --seed {seed} --json"
            for task, seeds in (TUNED_ON | HELD_OUT).items()
            for seed in range(301, 301 + seeds)
        ],
        "bsac-paper": ["packhunt study bsac-paper"],
        "joints": [
            f"packhunt run {name} --hunts 20 --seed 9000"
            for name in ("hopper", "walker", "humanoid")
        ],
        "gait": ["gait.py", "gait.py --varied --runs 30"],
        "speed": ["speed.py", "memory.py"],
    }
    if maps:
        files = {name: _quoted(min((maps / name).glob("*.yaml"))) for name in (*SMALL, *LARGE)}
        found["buildings"] = [
            *(f"maps.py hunts {file} --seed 42 {LARGE.get(n, '')}" for n, file in files.items()),
            f"maps.py costs {files['small_house']} {files['warehouse']}",
        ]
        found["ppo"] = [
            f"ppo.py {kind} 160 {' '.join(files.values())}" for kind in ("tactics", "wheels")
        ]
        found["lidars"] = [
            f"search.py {files[name]} --seed 41 {case}"
            for name in SMALL[1:]
            for case in ("", "--boxes 5", "--search patrol")
        ]
    if makers:
        found["makers-legs"] = [
            f"packhunt train joints {_quoted(file)} --seed {seed} --json"
            for file in sorted(makers.glob("*.yaml"))
            for seed in (33, 34, 35)
        ]
    return found


def _quoted(path: Path) -> str:
    return shlex.quote(str(path.absolute()))


def measure(line: str, folder: Path) -> bool:
    """Whether it succeeded, now or before."""
    program, *words = shlex.split(line)
    kept = folder / f"{hashlib.sha256(line.encode()).hexdigest()[:12]}.txt"
    if not kept.exists():
        start = [PACKHUNT] if program == "packhunt" else [sys.executable, HERE.absolute() / program]
        done = subprocess.run([*start, *words], cwd=folder, stdout=subprocess.PIPE, text=True)
        if done.returncode:
            print(f"$ {line}\n{done.stdout}failed, with status {done.returncode}\n", flush=True)
            return False
        kept.write_text(f"$ {line}\n{done.stdout}")
    print(kept.read_text(), flush=True)
    return True


def main(
    names: Annotated[list[str] | None, typer.Argument(show_default="all")] = None,
    maps: Annotated[
        Path | None, typer.Option(help=f"Has a folder for each of {', '.join([*SMALL, *LARGE])}.")
    ] = None,
    makers: Annotated[Path | None, typer.Option(help="Has legged robots' type files.")] = None,
    only_list: Annotated[bool, typer.Option("--list", help="Only print the commands.")] = False,
) -> None:
    known = commands(maps, makers)
    if unknown := set(names or ()).difference(known):
        raise typer.BadParameter(f"{min(unknown)}: give its folder, or one of {', '.join(known)}")
    lines = [(name, line) for name in names or known for line in known[name]]
    if only_list:
        print("\n".join(f"{name}: {line}" for name, line in lines))
        return
    commit = subprocess.check_output(
        ["git", "describe", "--always", "--dirty"], cwd=HERE, text=True
    )
    (folder := Path("runs/figures", commit.strip())).mkdir(parents=True, exist_ok=True)
    if commit.strip().endswith("dirty"):  # The code may have changed since.
        for kept in folder.glob("*.txt"):
            kept.unlink()
    failed = [line for _, line in lines if not measure(line, folder)]
    raise typer.Exit(bool(failed))


if __name__ == "__main__":
    typer.run(main)
