"""Draws benchmark results as an SVG chart: each contender's time as a multiple of Steep's.

Run as `python chart.py RESULTS.json... > chart.svg` to put the whole programs of several runs side by side.
"""

import math
import sys
from pathlib import Path
from typing import Any
from xml.sax.saxutils import escape

from checksums import OBJECTIVES
from results import load

PANEL, LABELS, BARS, LINE = 540, 195, 190, 17
# The scale is logarithmic, from a 64th of Steep's time to 64 times it.
LEAST, MOST = -6, 6


def position(ratio: float) -> float:
    return LABELS + BARS * (min(max(math.log2(ratio), LEAST + 0.1), MOST) - LEAST) / (MOST - LEAST)


def text(x: float, y: float, words: str, style: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" {style}>{escape(words)}</text>'


def workload_lines(name: str, rows: list[dict[str, Any]], top: int) -> list[str]:
    own = next(row["value"] for row in rows if row["contender"] == "steep")
    lines = [text(10, top, name, 'font-weight="bold"')]
    for k, row in enumerate(sorted(rows, key=lambda row: row["value"]), start=1):
        y, end = top + k * LINE, position(row["value"] / own)
        colour = "#d1495b" if row["contender"] == "steep" else "#8d99ae"
        lines += [
            text(LABELS - 6, y, row["contender"], 'text-anchor="end"'),
            f'<rect x="{LABELS}" y="{y - 11}" width="{end - LABELS:.0f}" height="13" fill="{colour}"/>',
            text(end + 5, y, f"{row['value']:.4g} ms ({row['value'] / own:.2f} x)".replace(" (1.00 x)", "")),
        ]
    return lines


def program_lines(rows: list[dict[str, Any]], top: int) -> list[str]:
    """JAX's warm time as a multiple of Steep's, which is the vertical line."""
    lines = [text(10, top, "whole programs: JAX beside Steep's line", 'font-weight="bold"')]
    for k, row in enumerate(rows, start=1):
        y, end = top + k * LINE, position(1 / row["ratio"])
        lines += [
            text(LABELS - 6, y, row["program"], 'text-anchor="end"'),
            f'<rect x="{LABELS}" y="{y - 11}" width="{end - LABELS:.0f}" height="13" fill="#8d99ae"/>',
            text(max(end, position(1)) + 5, y, f"{row['jax']['warm_ms']:.4g} ms ({1 / row['ratio']:.2f} x)"),
        ]
    return [*lines, f'<path d="M{position(1):.0f} {top + 4}v{len(rows) * LINE}" stroke="#d1495b" stroke-width="2"/>']


def chart(runs: list[dict[str, Any]]) -> str:
    """One panel for each run. It shows the workloads in which Steep has a rival."""
    lines, height = [], 0
    for number, run in enumerate(runs):
        lines += [f'<g transform="translate({number * PANEL})">', text(10, 22, run["device"], 'font-size="15"')]
        top = 50
        if programs := [row for row in run["programs"] if "ratio" in row and "failure" not in row]:
            lines += program_lines(programs, top)
            top += (len(programs) + 1) * LINE + 8
        for name in dict.fromkeys(row["workload"] for row in run["rows"]):
            rows = [row for row in run["rows"] if row["workload"] == name and not row["contender"].startswith("steep,")]
            if len(rows) > 1 and rows[0]["contender"] == "steep":
                lines += workload_lines(name, rows, top)
                top += (len(rows) + 1) * LINE + 8
        lines.append("</g>")
        height = max(height, top)
    lines.append(text(10, height, "Shorter is faster. Bars show time over Steep's, on a logarithmic scale."))
    size = f'width="{len(runs) * PANEL + 20}" height="{height + 14}"'
    head = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="12">'
    return "\n".join([head, f'<rect {size} fill="white"/>', *lines, "</svg>\n"])


def only_programs(run: dict[str, Any]) -> dict[str, Any]:
    """Leaves out the single kernels and the functions whose gradients are timed."""
    programs = [row for row in run["programs"] if not row["program"].startswith(tuple(OBJECTIVES))]
    return run | {"rows": [], "programs": programs}


if __name__ == "__main__":
    print(chart([only_programs(run) for run in load([Path(name) for name in sys.argv[1:]])]), end="")
