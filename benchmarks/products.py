"""Times matrix products of many shapes in Steep, and in cuBLAS through PyTorch or in OpenBLAS through NumPy."""

import argparse
import os
import statistics
import sys
import time
from collections.abc import Callable
from typing import Any

from processes import printed_json

RUNS, QUEUED = 9, 4

# Rows, columns, terms, batch and the operands' forms; see products.cpp.
GPU_SHAPES = [
    "4096 4096 4096 1 NN",
    "4096 4096 4096 1 TN",
    "4096 4096 4096 1 NT",
    "4097 4097 4097 1 NN",
    "1000 1000 1000 1 NN",
    "256 256 256 1 NN",
    "16 16 16 100000 NN",
    "100 100 100 1000 SN",
    "64 10000000 64 1 NN",
    "8 10000000 8 1 NN",
    "1000000 8 200 1 NN",
    "50 50 1000000 1 NN",
    "50 50 1000000 1 TN",
]
CPU_SHAPES = [
    "1024 1024 1024 1 NN",
    "1024 1024 1024 1 TN",
    "1024 1024 1024 1 NT",
    "1025 1025 1025 1 NN",
    "2048 2048 2048 1 NN",
    "256 256 256 1 NN",
    "16 16 16 10000 NN",
    "100 100 100 100 SN",
    "64 200000 64 1 NN",
    "8 1000000 8 1 NN",
    "50000 8 200 1 NN",
    "50 50 100000 1 NN",
    "50 50 100000 1 TN",
]


def peer_milliseconds(case: str, uniform: Callable[[tuple[int, ...], str], Any], wait: Callable[[], None]) -> float:
    dtype, *sizes, forms = case.split()
    rows, columns, terms, batch = map(int, sizes)

    def operand(height: int, width: int, form: str) -> Any:
        items = () if form == "S" or batch == 1 else (batch,)
        if form == "T":
            return uniform((*items, width, height), dtype).swapaxes(-1, -2)
        return uniform((*items, height, width), dtype)

    a, b = operand(rows, terms, forms[0]), operand(terms, columns, forms[1])
    times = []
    for _ in range(1 + RUNS):
        start = time.perf_counter()
        for _ in range(QUEUED):
            a @ b
        wait()
        times.append((time.perf_counter() - start) * 1e3 / QUEUED)
    return statistics.median(times[1:])


def by_cublas(case: str) -> float:
    import torch

    torch.backends.cuda.matmul.allow_tf32 = False
    types = {"f32": torch.float32, "f64": torch.float64}
    return peer_milliseconds(
        case, lambda shape, dtype: torch.rand(shape, dtype=types[dtype], device="cuda") * 2 - 1, torch.cuda.synchronize
    )


def by_openblas(case: str) -> float:
    import numpy as np

    rng, types = np.random.default_rng(1), {"f32": np.float32, "f64": np.float64}
    return peer_milliseconds(case, lambda shape, dtype: rng.uniform(-1, 1, shape).astype(types[dtype]), lambda: None)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", help="the path of steep-products")
    parser.add_argument("device", choices=("cpu", "gpu"), help="the kind of device that Steep uses here")
    parser.add_argument("--rounds", type=int, default=1, help="repeats it all, and keeps each side's least median")
    options = parser.parse_args()
    if options.rounds < 1:
        parser.error("--rounds must be at least 1")
    shapes, peer = (GPU_SHAPES, by_cublas) if options.device == "gpu" else (CPU_SHAPES, by_openblas)
    cases = [f"{dtype} {shape}" for dtype in ("f32", "f64") for shape in shapes]
    command = [options.program, f"--cases={','.join(cases)}", f"--runs={RUNS}", f"--queued={QUEUED}"]
    own: dict[str, list[float]] = {case: [] for case in cases}
    theirs: dict[str, list[float]] = {case: [] for case in cases}
    for _ in range(options.rounds):
        rows, failure = printed_json(command, dict(os.environ))
        if failure:
            sys.exit(f"steep-products ended with {failure}")
        for row in rows:
            if not row["exact"]:
                sys.exit(f"{row['case']} does not have the bits of the stated order")
            own[row["case"]].append(row["ms"])
            theirs[row["case"]].append(peer(row["case"]))

    print(f"{'':28} {'Steep, ms':>10} {'peer':>10} {'ratio':>6}")
    for case in cases:
        steep, other = min(own[case]), min(theirs[case])
        print(f"{case:28} {steep:10.3f} {other:10.3f} {steep / other:6.2f}")


if __name__ == "__main__":
    main()
