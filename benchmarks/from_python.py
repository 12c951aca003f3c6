"""Measures programs that are written in Steep's Python package, beside JAX and Dr.Jit, and what recording costs.

Run it with a Python that has the package and those peers. Each program is a plain loop, and is timed from its first
operation until its result is read or finished.
"""

import argparse
import json
import math
import os
import runpy
import statistics
import sys
import time
import timeit
from collections.abc import Callable
from pathlib import Path

import checksums
import steep as st
from peers.inputs import CPU_SIZES, GPU_SIZES
from processes import printed_json, python_package, with_packages
from whole_programs import run_cold, run_jax

LAPLACIAN_WEIGHTS = [-205 / 72, 8 / 5, -1 / 5, 8 / 315, -1 / 560]
# The timed part, and what turns its result into checksums.
Program = tuple[Callable[[], st.Array], Callable[[st.Array], st.Array]]


def noise(shape: tuple[int, ...], seed: int) -> st.Array:
    """Numbers in [0, 1) from a hash of the flat position, which are the same in JAX."""
    h = st.arange(math.prod(shape), dtype=st.uint32) + seed * 0x9E3779B9 % 2**32
    h = (h ^ (h >> 16)) * 0x85EBCA6B
    h = (h ^ (h >> 13)) * 0xC2B2AE35
    return (((h ^ (h >> 16)) >> 8) / 2**24).reshape(shape)


def wave3d(large: bool) -> Program:
    n, steps = (512, 100) if large else (48, 60)
    z, y, x = st.meshgrid(*[st.arange(n, dtype=st.float32)] * 3, indexing="ij")
    sponges = [(st.maximum(0, st.maximum(10 - i, i - (n - 11))) / 10) ** 2 for i in (x, y, z)]
    damp, v2 = 0.1 * (sponges[0] + sponges[1] + sponges[2]), st.where(z < n // 2, 0.09, 0.16).astype(st.float32)
    st.eval(damp, v2)

    def run() -> st.Array:
        u, previous, record = st.zeros_like(v2), st.zeros_like(v2), st.zeros((steps, n), dtype=st.float32)
        for t in range(steps):
            laplacian = 3 * LAPLACIAN_WEIGHTS[0] * u
            for k in range(1, 5):
                for axis in (2, 1, 0):
                    beside = st.shift(u, k, axis=axis, edge="zero") + st.shift(u, -k, axis=axis, edge="zero")
                    laplacian += LAPLACIAN_WEIGHTS[k] * beside
            u, previous = (2 * u - (1 - damp) * previous + v2 * laplacian) / (1 + damp), u
            a = (math.pi * 0.04 * (t - 30)) ** 2
            u[12, n // 2, n // 2] += (1 - 2 * a) * math.exp(-a)
            record[t] = u[14, n // 2]
        return st.sum(record.astype(st.float64) ** 2)

    return run, st.Array.ravel


def jacobi_2d(large: bool) -> Program:
    n, steps = (2800, 999) if large else (150, 49)
    first_a, first_b = noise((n, n), 1), noise((n, n), 2)
    st.eval(first_a, first_b)

    def run() -> st.Array:
        a, b = first_a.copy(), first_b.copy()
        for _ in range(steps):
            b[1:-1, 1:-1] = 0.2 * (a[1:-1, 1:-1] + a[1:-1, :-2] + a[1:-1, 2:] + a[2:, 1:-1] + a[:-2, 1:-1])
            a[1:-1, 1:-1] = 0.2 * (b[1:-1, 1:-1] + b[1:-1, :-2] + b[1:-1, 2:] + b[2:, 1:-1] + b[:-2, 1:-1])
        return a

    return run, lambda a: st.sum(a * (0.5 + noise(a.shape, 99))).ravel()


def lmm_greeks(large: bool) -> Program:
    paths, rates, steps, d = 2**20 if large else 2**12, 80, 40, 0.25

    def price(first_rates: st.Array, volatilities: st.Array) -> st.Array:
        rng, libor = st.RNG(1, dtype=st.float32), st.broadcast_to(first_rates, (rates, paths))
        for n in range(steps):
            z = math.sqrt(d) * rng.normal(paths)
            vol = st.shift(volatilities, n + 1, axis=0, edge="zero")
            c = d * vol
            libor = libor * st.exp(c * st.cumulative_sum(c * libor / (1 + d * libor), axis=0) + vol * (z - 0.5 * c))

        bonds = st.exp(-st.cumulative_sum(st.log(1 + d * libor[steps:]), axis=0))
        annuities, tenor = d * st.cumulative_sum(bonds, axis=0), st.arange(1, rates - steps + 1)[:, None]
        is_traded = (tenor == 4) | (tenor == 8) | (tenor == 20) | (tenor == 28) | (tenor == 40)
        payoff = sum(st.maximum(0, 1 - bonds - strike * annuities) for strike in (0.045, 0.05, 0.055))
        return st.mean(100 * st.sum(st.where(is_traded, payoff, 0), axis=0) / st.prod(1 + d * libor[:steps], axis=0))

    k = st.arange(rates, dtype=st.float32)[:, None]
    parameters = 0.05 + 0.00002 * k, 0.2 - 0.0005 * k
    st.eval(parameters)

    def run() -> st.Array:
        value, (delta, vega) = st.gradient(price, *parameters)
        return st.stack([value, st.sum(delta), st.sum(vega)])

    return run, st.Array.ravel


def option(large: bool) -> Program:
    price = runpy.run_path(str(Path(__file__).parents[1] / "demos" / "python" / "option.py"))["price"]
    return lambda: price((GPU_SIZES if large else CPU_SIZES).paths), st.Array.ravel


PROGRAMS = {program.__name__: program for program in (option, wave3d, jacobi_2d, lmm_greeks)}


def measure(program: Program, warm_runs: int) -> dict[str, object]:
    run, summarise = program
    times = []
    with st.use_engine("jit"):
        for _ in range(1 + warm_runs):
            st.reset_stats()
            start = time.perf_counter()
            result = run()
            st.eval(result)
            st.finish()
            times.append((time.perf_counter() - start) * 1e3)
        figures = {"warm_ms": statistics.median(times[1:]), "launches": st.stats().launches}
        return figures | {"checksums": summarise(result).tolist()}


def compare(name: str, gpu: bool, runs: int) -> bool:
    """Prints a row, and says whether both sides ran and were right."""
    device = "gpu" if gpu else "cpu"
    steep = run_cold([sys.executable, __file__, device, f"--alone={name}", f"--runs={runs}"])
    if "failure" in steep:
        print(f"{name}: {steep['failure']}")
        return False
    if name == "option":
        rows, failure = printed_json(python_package("peers", "drjit", device, name), with_packages(dict(os.environ)))
        peer, peer_ms = "Dr.Jit", rows[0]["value"] if rows else None
        # The formula of Black and Scholes, within five standard errors.
        is_right = bool(rows) and rows[0]["correct"] and abs(steep["checksums"][0] - 2.1334) < (0.004 if gpu else 0.03)
    else:
        jax = run_jax(name, gpu, runs)
        peer, peer_ms, failure = "JAX", jax.get("warm_ms"), jax.get("failure")
        is_right = "checksums" in jax and checksums.agree(name, gpu, steep["checksums"], jax["checksums"])
    beside = f"{peer_ms:.2f} ms, ratio {steep['warm_ms'] / peer_ms:.2f}" if peer_ms else f"did not run: {failure}"
    verdict = "" if is_right else ", NOT CONFIRMED"
    print(
        f"{name:11} {steep['warm_ms']:9.2f} ms in {steep['launches']:4} launches; {peer} {beside}{verdict}", flush=True
    )
    return is_right


def print_recording_costs() -> None:
    """Each statement is recorded 20,000 times into one trace, which is then freed. Both count."""
    setup = "x = st.arange(100.0); y = x + 1; rng = st.RNG()"
    statements = [
        "x = x + y",
        "x = 2.5 * x",
        "x += y",
        "m = m & m",
        "x = st.exp(x)",
        "x = st.maximum(x, 0)",
        "x = st.where(m, x, y)",
    ]
    for statement in [*statements, "z = x[1:-1]", "z = rng.normal(100)", "x = st.shift(x, 1)", "z = st.sum(x)"]:
        loop = f"for _ in range(20_000): {statement}\ndel x"
        seconds = min(timeit.repeat(loop, f"{setup}; m = x > 3", number=1, repeat=9, globals={"st": st}))
        print(f"{statement:22} {seconds / 20_000 * 1e9:5.0f} ns")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("device", choices=("gpu", "cpu"), help="a GPU gets the large sizes")
    parser.add_argument("--runs", type=int, default=5, help="warm runs, after the first")
    parser.add_argument("--alone", choices=PROGRAMS, help="measure only Steep's side of one program, and print JSON")
    arguments = parser.parse_args()
    gpu = arguments.device == "gpu"
    if arguments.alone:
        st.init(device=arguments.device)
        print(json.dumps(measure(PROGRAMS[arguments.alone](gpu), arguments.runs)))
        return 0
    print_recording_costs()
    verdicts = [compare(name, gpu, arguments.runs) for name in PROGRAMS]
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
