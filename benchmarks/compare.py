"""Measures Steep beside hand-written OpenCL and whichever peers are installed, and checks every result."""

import argparse
import json
import os
import sys
from pathlib import Path
from typing import Any

import kernels
import whole_programs
from chart import chart
from checksums import PROGRAMS
from peers import PEERS
from processes import installed_version, printed_json


def words(text: str) -> list[str]:
    return [word for word in text.split(",") if word]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="the steep-bench to run, with steep-programs beside it")
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument("--programs", type=words, default=[], help="only these whole programs, in this order")
    choice.add_argument("--only", type=words, default=[], help="the starts of names, with commas, such as pi,cg,wave")
    parser.add_argument("--part", choices=("kernels", "programs"), help="only the single kernels or the whole programs")
    parser.add_argument("--runs", type=int, default=5, help="warm runs of each C++ contender and each whole program")
    parser.add_argument("--peers", type=words, default=PEERS, help=f"the peers to run if installed: {','.join(PEERS)}")
    parser.add_argument(
        "--output", type=Path, help="the folder for results.json and results.svg (default: the program's)"
    )
    arguments = parser.parse_args()
    if not set(arguments.peers) <= set(PEERS):
        parser.error(f"--peers takes {', '.join(PEERS)}")
    if arguments.programs:
        if unknown := [name for name in arguments.programs if name not in PROGRAMS]:
            parser.error(f"no program is called {', '.join(unknown)}; there are {', '.join(PROGRAMS)}")
        if arguments.part == "kernels":
            parser.error("--programs and --part kernels exclude each other")
        arguments.part = "programs"
    if arguments.runs < 1:
        parser.error("--runs must be at least 1")
    return arguments


def find_peers(names: list[str]) -> dict[str, str]:
    versions = {}
    for name in names:
        if version := installed_version(name):
            versions[name] = version
        else:
            print(f"{name} is not installed; `pip install {name}` adds it to the comparison")
    return versions


def write(run: dict[str, Any], folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    results = folder / "results.json"
    results.write_text(json.dumps(run, indent=1) + "\n")
    results.with_suffix(".svg").write_text(chart([run]))


def main() -> int:
    arguments = parse_arguments()
    steep_bench = arguments.program.resolve()
    steep_programs = steep_bench.with_name("steep-programs")
    folder = arguments.output or steep_bench.parent
    printed, failure = printed_json([str(steep_programs)], dict(os.environ))
    if failure:
        print(f"steep-programs ended with {failure}", file=sys.stderr)
        return 1
    gpu, peers = printed[0]["gpu"], find_peers(arguments.peers)
    failures: list[str] = []
    run: dict[str, Any] = printed[0] | {"versions": peers, "rows": [], "programs": [], "failures": failures}
    sys.stdout.flush()

    # A word that starts no program's name is left to steep-bench, which knows the kernels.
    only: list[str] = arguments.only
    programs = arguments.programs or [name for name in PROGRAMS if not only or name.startswith(tuple(only))]
    other_words = [word for word in only if not any(name.startswith(word) for name in programs)]
    if arguments.part == "kernels" or (arguments.part is None and (other_words or not only)):
        run["rows"] = kernels.measure(steep_bench, gpu, only, arguments.runs, list(peers), failures)
        write(run, folder)  # The programs take minutes more, and may be interrupted.
    if arguments.part == "programs" and other_words:
        failures.append(f"no program starts with {', '.join(other_words)}")
    elif arguments.part != "kernels" and programs:
        rows: list[whole_programs.Row] = []
        run["programs"] = rows
        for row in whole_programs.measure(steep_programs, gpu, programs, arguments.runs, "jax" in peers):
            rows.append(row)
            if "failure" in row:
                failures.append(f"{row['program']}: {row['failure']}")
            run["geometric_means"] = {key: whole_programs.geometric_mean(rows, key) for key in ("warm_ms", "first_ms")}
            write(run, folder)  # An interrupted run keeps its rows.
        print(whole_programs.summary(rows))

    write(run, folder)
    print(f"wrote results.json and results.svg in {folder}")
    for failure in failures:
        print(f"FAILED: {failure}", file=sys.stderr)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
