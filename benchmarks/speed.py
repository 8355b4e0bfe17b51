"""The speed table: each row beside its peer, in one run. Give it a quiet machine.

python benchmarks/speed.py [--quick] [PART ...]
"""

import argparse
import importlib
import os

PARTS = ("falcon", "safety", "hunts", "worlds", "graph", "start_up", "bags", "bsac")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
    parser.add_argument("--quick", action="store_true", help="only show that it runs")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts).difference(PARTS):
        parser.error(f"there is no part {min(unknown)}")
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # The peers' is cached by pip.
    print("| Work | Ours | Peer or limit | Its time | Ratio | Target |\n" + "|---" * 6 + "|")
    for part in arguments.parts or PARTS:
        for row in importlib.import_module(part).rows(arguments.quick):
            ratio, over = row.peer / row.ours, "over " * row.cut_off
            missed = ", **missed**" if ratio < row.target else ""
            print(
                f"| {row.work} | {_short(row.ours)} {row.unit} | {row.peer_name} "
                f"| {over}{_short(row.peer)} {row.unit} | {over}{_short(ratio)}x "
                f"| {row.target:,g}x{missed} |",
                flush=True,
            )


def _short(value: float) -> str:
    return f"{float(f'{value:.3g}'):,g}"


if __name__ == "__main__":
    main()
