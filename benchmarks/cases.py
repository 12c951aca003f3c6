"""Runs a program that times a list of cases, such as steep-products, and a peer on the same cases."""

import argparse
import os
import statistics
import sys
import time
from collections.abc import Callable

from processes import printed_json

RUNS, QUEUED = 9, 4

# Gives the milliseconds for a case.
Peer = Callable[[str], float]


def milliseconds(call: Callable[[], object], wait: Callable[[], None]) -> float:
    """Times a peer as cases.hpp times Steep."""
    times = []
    for _ in range(1 + RUNS):
        start = time.perf_counter()
        for _ in range(QUEUED):
            call()
        wait()
        times.append((time.perf_counter() - start) * 1e3 / QUEUED)
    return statistics.median(times[1:])


def compare(description: str, name: str, by_device: dict[str, tuple[list[str], Peer]]) -> None:
    """The main function. Each kind of device has its cases, which run in both precisions, and its peer."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("program", help=f"the path of {name}")
    parser.add_argument("device", choices=by_device, help="the kind of device that Steep uses here")
    parser.add_argument("--rounds", type=int, default=1, help="repeats it all, and keeps each side's least median")
    options = parser.parse_args()
    if options.rounds < 1:
        parser.error("--rounds must be at least 1")
    shapes, peer = by_device[options.device]
    cases = [f"{dtype} {shape}" for dtype in ("f32", "f64") for shape in shapes]
    command = [options.program, f"--cases={','.join(cases)}", f"--runs={RUNS}", f"--queued={QUEUED}"]
    own: dict[str, list[float]] = {case: [] for case in cases}
    theirs: dict[str, list[float]] = {case: [] for case in cases}
    for _ in range(options.rounds):
        rows, failure = printed_json(command, dict(os.environ))
        if failure:
            sys.exit(f"{name} ended with {failure}")
        for row in rows:
            if not row["right"]:
                sys.exit(f"{row['case']} has a wrong result")
            own[row["case"]].append(row["ms"])
            theirs[row["case"]].append(peer(row["case"]))

    print(f"{'':28} {'Steep, ms':>10} {'peer':>10} {'ratio':>6}")
    for case in cases:
        steep, other = min(own[case]), min(theirs[case])
        print(f"{case:28} {steep:10.3f} {other:10.3f} {steep / other:6.2f}")
