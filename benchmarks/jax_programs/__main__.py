"""Measures one whole program, and prints its figures as JSON. Run as `python -m jax_programs NAME gpu|cpu`."""

import argparse
import json
import statistics
import time
from typing import Any

import jax

from . import algebra, finance, grids, objectives
from .program import Program

# JAX narrows everything to 32 bits unless it is told otherwise.
SINGLE_PRECISION = (finance.lmm_greeks, finance.localvol_greeks, finance.autocall, finance.exposure)
PROGRAMS = {
    each.__name__: each for each in (*grids.PROGRAMS, *finance.PROGRAMS, *algebra.PROGRAMS)
} | objectives.PROGRAMS


def measure(program: Program, warm_runs: int) -> dict[str, Any]:
    """The first run includes tracing and compiling. The peak is that of XLA's plan for the executable."""
    inputs = jax.block_until_ready(program.inputs)
    times, compiled, result = [], None, None
    for _ in range(1 + warm_runs):
        result = None  # Frees the previous one.
        start = time.perf_counter()
        compiled = compiled or jax.jit(program.run).lower(*inputs).compile()
        result = jax.block_until_ready(compiled(*inputs))
        times.append((time.perf_counter() - start) * 1e3)
    memory: Any = compiled and compiled.memory_analysis()
    return {
        "first_ms": times[0],
        "warm_ms": statistics.median(times[1:]),
        "peak_bytes": memory.argument_size_in_bytes + memory.output_size_in_bytes + memory.temp_size_in_bytes,
        "checksums": program.checksums(result),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name", choices=PROGRAMS)
    parser.add_argument("device", choices=("gpu", "cpu"), help="a GPU gets the large size")
    parser.add_argument("--runs", type=int, default=3, help="warm runs, after the first")
    arguments = parser.parse_args()
    prepare, gpu = PROGRAMS[arguments.name], arguments.device == "gpu"

    if not gpu:
        jax.config.update("jax_platforms", "cpu")
    jax.config.update("jax_enable_compilation_cache", False)
    jax.config.update("jax_enable_x64", prepare not in SINGLE_PRECISION)
    jax.config.update("jax_default_matmul_precision", "highest")  # True single precision, and not TF32.
    if jax.default_backend() == arguments.device:
        print(json.dumps(measure(prepare(gpu), arguments.runs)))
    else:
        print(json.dumps({"skipped": "this JAX does not support the GPU"}))


if __name__ == "__main__":
    main()
