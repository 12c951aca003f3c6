"""Measures the whole programs in Steep and in JAX, and compares their checksums."""

import statistics
from collections import defaultdict
from functools import cache
from pathlib import Path
from typing import Any

import checksums
from processes import empty_caches, printed_json, python_package, with_packages

Row = dict[str, Any]

SIDES = ("steep", "jax")
HEADING = "                   warm ms       JAX   ratio  first ms       JAX  launches  built   peak MB       JAX"


def algorithm_of(name: str) -> str:
    """Steep has three spellings of jacobi_2d, and JAX has one."""
    return "jacobi_2d" if name.startswith("jacobi_2d") else name


def run_cold(command: list[str]) -> Row:
    with empty_caches() as environment:
        printed, failure = printed_json(command, with_packages(environment))
    if failure or not printed:
        return {"failure": failure or "no figures"}
    return printed[-1]


@cache
def run_jax(algorithm: str, gpu: bool, runs: int) -> Row:
    return run_cold(python_package("jax_programs", algorithm, "gpu" if gpu else "cpu", f"--runs={runs}"))


def judge(name: str, gpu: bool, steep: Row, jax: Row | None) -> Row:
    """A program's row. It has a "failure" if either side failed, or if they disagree."""
    row: Row = {"program": name, "steep": steep}
    if "failure" in steep:
        return row | {"failure": f"Steep ended with {steep['failure']}"}
    if None in steep["checksums"]:
        return row | {"failure": "Steep's checksum is not finite"}
    if jax is None or "skipped" in jax:
        return row
    if "failure" in jax:
        return row | {"failure": f"JAX ended with {jax['failure']}"}
    if not checksums.agree(name, gpu, steep["checksums"], jax["checksums"]):
        row["failure"] = f"Steep's checksums are {steep['checksums']}, and JAX's are {jax['checksums']}"
    return row | {"jax": jax, "ratio": steep["warm_ms"] / jax["warm_ms"], "tolerances": checksums.tolerances(gpu)[name]}


def geometric_mean(rows: list[Row], figure: str) -> float | None:
    """Of Steep's figure over JAX's. The spellings of one algorithm count once, by their own geometric mean."""
    ratios = defaultdict(list)
    for row in rows:
        if "jax" in row and "failure" not in row:
            ratios[algorithm_of(row["program"])].append(row["steep"][figure] / row["jax"][figure])
    return statistics.geometric_mean(map(statistics.geometric_mean, ratios.values())) if ratios else None


def describe(row: Row) -> str:
    if "failure" in row:
        return f"{row['program']:16} FAILED"

    def both(figure: str, digits: int, unit: float = 1) -> str:
        return " ".join(f"{row[side][figure] / unit:9.{digits}f}" if side in row else f"{'-':>9}" for side in SIDES)

    ratio = f"{row['ratio']:7.2f}" if "ratio" in row else f"{'-':>7}"
    counts = f"{row['steep']['launches']:9} {row['steep']['builds']:6}"
    return (
        f"{row['program']:16} {both('warm_ms', 2)} {ratio} {both('first_ms', 0)} {counts} {both('peak_bytes', 1, 1e6)}"
    )


def measure(program: Path, gpu: bool, names: list[str], runs: int, with_jax: bool, failures: list[str]) -> list[Row]:
    """Gives a row for each program, and adds what went wrong to `failures`."""
    print(HEADING, flush=True)
    rows = []
    for name in names:
        steep = run_cold([str(program), f"--name={name}", f"--size={'large' if gpu else 'small'}", f"--runs={runs}"])
        row = judge(name, gpu, steep, run_jax(algorithm_of(name), gpu, runs) if with_jax else None)
        print(describe(row), flush=True)
        if "failure" in row:
            failures.append(f"{name}: {row['failure']}")
        rows.append(row)
    print(summary(rows))
    return rows


def summary(rows: list[Row]) -> str:
    compared = {algorithm_of(row["program"]) for row in rows if "jax" in row and "failure" not in row}
    if not compared:
        return "No checksum was confirmed. That needs a JAX that supports this device."
    warm, first = (geometric_mean(rows, figure) for figure in ("warm_ms", "first_ms"))
    return (
        f"Steep's time over JAX's, as a geometric mean of {len(compared)}: {warm:.2f} warm, {first:.2f} in a first run."
    )
