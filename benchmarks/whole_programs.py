"""Measures the whole programs in Steep and in JAX, and compares their checksums."""

import statistics
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

import checksums
from processes import empty_caches, printed_json, python_package, with_packages

Row = dict[str, Any]

SIDES = ("steep", "jax")
NAME_WIDTH = max(map(len, checksums.PROGRAMS))
HEADING = " " * NAME_WIDTH + (
    "   warm ms       JAX   ratio recording   ns/op  rest/JAX  first ms       JAX  launches  built   peak MB       JAX"
)


def algorithm_of(name: str) -> str:
    """The name in JAX, which has one spelling of each program."""
    return "jacobi_2d" if name.startswith("jacobi_2d") else checksums.FURTHER_SPELLINGS.get(name, name)


def run_cold(command: list[str], engine: str = "auto") -> Row:
    with empty_caches() as environment:
        printed, failure = printed_json(command, with_packages(environment) | {"STEEP_ENGINE": engine})
    if failure or not printed:
        return {"failure": failure or "no figures"}
    return printed[-1]


def run_steep(program: Path, name: str, gpu: bool, runs: int) -> Row:
    """Under Engine::Auto. A program as written also has a first run under Engine::Jit, which waits for every build."""
    command = [str(program), f"--name={name}", f"--size={'large' if gpu else 'small'}"]
    figures = run_cold([*command, f"--runs={runs}"])
    if "failure" in figures or not checksums.is_as_written(name):
        return figures
    on_jit = run_cold([*command, "--runs=1"], "jit")
    return on_jit if "failure" in on_jit else figures | {"first_jit_ms": on_jit["first_ms"]}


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
    return row | {
        "jax": jax,
        "ratio": steep["warm_ms"] / jax["warm_ms"],
        "ratio_less_recording": (steep["warm_ms"] - steep["recording_ms"]) / jax["warm_ms"],
        "tolerances": checksums.tolerances(gpu)[name],
    }


def nanoseconds_per_operation(steep: Row) -> float:
    return float(1e6 * steep["recording_ms"] / steep["operations"])


def counts_in_mean(row: Row) -> bool:
    return "jax" in row and "failure" not in row and checksums.is_as_written(row["program"])


def geometric_mean(rows: list[Row], figure: str) -> float | None:
    """Of Steep's figure over JAX's, for the programs as written. The three of jacobi_2d count as one."""
    ratios = defaultdict(list)
    for row in filter(counts_in_mean, rows):
        ratios[algorithm_of(row["program"])].append(row["steep"][figure] / row["jax"][figure])
    return statistics.geometric_mean(map(statistics.geometric_mean, ratios.values())) if ratios else None


def best_spellings(rows: list[Row]) -> dict[str, Row]:
    """For each program that counts in the mean, the row of its fastest spelling."""
    programs = {algorithm_of(row["program"]) for row in rows if counts_in_mean(row)}
    compared = [row for row in rows if "jax" in row and "failure" not in row]
    slowest_first = sorted(compared, key=lambda row: -row["ratio"])
    return {algorithm_of(row["program"]): row for row in slowest_first if algorithm_of(row["program"]) in programs}


def describe(row: Row) -> str:
    if "failure" in row:
        return f"{row['program']:{NAME_WIDTH}} FAILED"

    def both(figure: str, digits: int, unit: float = 1) -> str:
        return " ".join(f"{row[side][figure] / unit:9.{digits}f}" if side in row else f"{'-':>9}" for side in SIDES)

    def ratio(key: str, width: int) -> str:
        return f"{row[key]:{width}.2f}" if key in row else f"{'-':>{width}}"

    steep = row["steep"]
    columns = (
        f"{row['program']:{NAME_WIDTH}}",
        both("warm_ms", 2),
        ratio("ratio", 7),
        f"{steep['recording_ms']:9.3f} {nanoseconds_per_operation(steep):7.0f}",
        ratio("ratio_less_recording", 9),
        both("first_ms", 0),
        f"{steep['launches']:9} {steep['builds']:6}",
        both("peak_bytes", 1, 1e6),
    )
    return " ".join(columns)


def measure(program: Path, gpu: bool, names: list[str], runs: int, with_jax: bool) -> Iterator[Row]:
    """Prints and yields a row for each program. JAX runs once for all the spellings of one."""
    print(HEADING, flush=True)
    for name in names:
        row = judge(
            name, gpu, run_steep(program, name, gpu, runs), run_jax(algorithm_of(name), gpu, runs) if with_jax else None
        )
        print(describe(row), flush=True)
        yield row


def summary(rows: list[Row]) -> str:
    if not any("jax" in row and "failure" not in row for row in rows):
        return "No checksum was confirmed. That needs a JAX that supports this device."
    compared = {algorithm_of(row["program"]) for row in rows if counts_in_mean(row)}
    if not compared:
        return "There is no geometric mean, which is of the programs as written."
    warm, first = (geometric_mean(rows, figure) for figure in ("warm_ms", "first_ms"))
    best = statistics.geometric_mean(row["ratio"] for row in best_spellings(rows).values())
    return (
        f"Steep's time over JAX's, as a geometric mean of {len(compared)}: {warm:.2f} warm, {first:.2f} in a first run,"
        f" and {best:.2f} warm with the fastest spelling of each."
    )
