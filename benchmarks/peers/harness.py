"""Times and checks each spelling of a peer's workload, and keeps the fastest."""

import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from .checks import Check, passes

Work = Callable[[], Any]
# The plausible ways to write one workload, by name. Which is the fastest depends on the device and the version.
Spellings = dict[str, Work]
# Each puts its inputs on the device, and gives its spellings.
Workloads = dict[str, Callable[[], Spellings]]

LEAST_RUNS, MOST_RUNS = 5, 100
LEAST_MILLISECONDS = 50
# A spelling that takes this many times as long as the best so far is timed only twice.
HOPELESS = 2


@dataclass
class Peer:
    name: str
    workloads: Workloads
    # Returns when a result is finished.
    wait: Callable[[Any], object] = lambda _: None
    to_host: Callable[[Any], Any] = np.asarray


def median_milliseconds(peer: Peer, work: Work, best: float) -> float:
    times: list[float] = []
    while len(times) < LEAST_RUNS or (len(times) < MOST_RUNS and sum(times) < LEAST_MILLISECONDS):
        start = time.perf_counter()
        peer.wait(work())
        times.append((time.perf_counter() - start) * 1e3)
        if len(times) > 1 and min(times) > HOPELESS * best:
            break
    return statistics.median(times)


def measure(peer: Peer, workload: str, check: Check) -> dict[str, Any]:
    """A row of the results. It is correct only if every spelling is."""
    times: dict[str, float] = {}
    errors: dict[str, float] = {}
    for spelling, work in peer.workloads[workload]().items():
        # The first run compiles, and the second fills the allocator's pool. That one is checked, as a replay could fail.
        peer.wait(work())
        errors[spelling] = check(peer.to_host(work()))
        times[spelling] = median_milliseconds(peer, work, min(times.values(), default=float("inf")))
    fastest = min(times, key=times.__getitem__)
    return {
        "workload": workload,
        "contender": peer.name,
        "value": times[fastest],
        "unit": "ms",
        "correct": all(passes(error) for error in errors.values()),
        "errors": {spelling: error if np.isfinite(error) else None for spelling, error in errors.items()},
        "spelling": fastest,
        "spellings": times,
    }
