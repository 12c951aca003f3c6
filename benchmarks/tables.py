"""Prints benchmark results as the Markdown tables of docs/performance.md.

Run as `python tables.py RESULTS.json...`.
"""

import sys
from pathlib import Path
from typing import Any

from checksums import is_as_written
from results import load
from whole_programs import SIDES, nanoseconds_per_operation, summary

Row = dict[str, Any]

TIMES_HEADING = ["Program", "Steep", "JAX", "Steep / JAX", "First run: Steep; JAX", "Peak MB: Steep; JAX"]
COSTS_HEADING = [
    "Program",
    "Recording",
    "ns an operation",
    "(Steep - recording) / JAX",
    "Launches",
    "Programs built",
    "First run under `Engine::Jit`",
]


def number(value: float) -> str:
    """Three significant digits, or a whole number."""
    return f"{value:,.0f}" if value >= 99.95 else f"{value:#.3g}"


def table(heading: list[str], lines: list[list[str]]) -> str:
    rule = "|" + "---|" * len(heading)
    head, *body = ("| " + " | ".join(cells) + " |" for cells in (heading, *lines))
    return "\n".join([head, rule, *body])


def times_line(row: Row) -> list[str]:
    if "failure" in row:
        return [row["program"], "FAILED", *[""] * (len(TIMES_HEADING) - 2)]

    def both(figure: str, unit: float = 1) -> list[str]:
        return [number(row[side][figure] / unit) if side in row else "-" for side in SIDES]

    ratio = number(row["ratio"]) if "ratio" in row else "-"
    return [row["program"], *both("warm_ms"), ratio, "; ".join(both("first_ms")), "; ".join(both("peak_bytes", 1e6))]


def costs_line(row: Row) -> list[str]:
    steep = row["steep"]
    recording = [number(steep["recording_ms"]), number(nanoseconds_per_operation(steep))]
    rest = number(row["ratio_less_recording"]) if "ratio_less_recording" in row else "-"
    counts = [f"{steep[count]:,}" for count in ("launches", "builds")]
    return [
        row["program"],
        *recording,
        rest,
        *counts,
        number(steep["first_jit_ms"]) if "first_jit_ms" in steep else "-",
    ]


def programs_table(rows: list[Row]) -> str:
    """The programs as written and their mean, the further spellings and the objectives, and what Steep's times hold."""
    as_written = [times_line(row) for row in rows if is_as_written(row["program"])]
    further = [times_line(row) for row in rows if not is_as_written(row["program"])]
    costs = [costs_line(row) for row in rows if "failure" not in row]
    parts = [table(TIMES_HEADING, as_written)] if as_written else []
    parts.append(summary(rows))
    if further:
        parts.append(table(["Further program", *TIMES_HEADING[1:]], further))
    if costs:
        parts.append(table(COSTS_HEADING, costs))
    return "\n\n".join(parts)


def figure_of(row: Row, name: str) -> str:
    unit = "" if row["unit"] == "ms" else f" {row['unit']}"
    return f"{name} {number(row['value'])}{unit}{'' if row['correct'] else ' WRONG'}".strip()


def kernel_line(workload: str, rows: list[Row]) -> list[str]:
    """A peer that beats Steep's plain spelling is in bold."""
    own = next((row["value"] for row in rows if row["contender"] == "steep"), 0)
    steep, by_hand, peers = [], [], []
    for row in rows:
        name = row["contender"]
        if name.startswith("steep"):
            steep.append(figure_of(row, name.removeprefix("steep").removeprefix(",")))
    for row in sorted(rows, key=lambda row: row["value"]):
        name = row["contender"]
        if name.startswith(("hand-written", "clEnqueue")):
            by_hand.append(figure_of(row, name.removeprefix("hand-written")))
        elif not name.startswith("steep"):
            peers.append(f"**{figure_of(row, name)}**" if row["value"] < own else figure_of(row, name))
    return [workload, "; ".join(steep), "; ".join(by_hand), "; ".join(peers)]


def kernel_tables(rows: list[Row]) -> list[str]:
    workloads: dict[str, list[Row]] = {}
    for row in rows:
        workloads.setdefault(row["workload"], []).append(row)
    kernels, overheads = [], []
    for name, own in workloads.items():
        if name in ("overhead", "scaling", "auto", "first_answer", "matrix_market"):
            overheads += [[name, row["contender"], figure_of(row, "")] for row in own]
        else:
            kernels.append(kernel_line(name, own))
    spellings = [
        [row["workload"], row["contender"], row["spelling"]] for row in rows if len(row.get("spellings", ())) > 1
    ]
    parts = (
        (["Workload", "Steep", "Hand-written", "Peers"], kernels),
        (["Workload", "What", "Figure"], overheads),
        (["Workload", "Peer", "Its fastest spelling"], spellings),
    )
    return [table(heading, lines) for heading, lines in parts if lines]


def report(run: Row) -> str:
    parts = [f"## {run['device']}", ", ".join(f"{name} {version}" for name, version in run["versions"].items())]
    if run["programs"]:
        parts.append(programs_table(run["programs"]))
    return "\n\n".join(parts + kernel_tables(run["rows"]))


if __name__ == "__main__":
    print("\n\n".join(report(run) for run in load([Path(name) for name in sys.argv[1:]])))
