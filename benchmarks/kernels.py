"""Measures the single kernels: runs steep-bench, and then each Python peer."""

import json
import os
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from processes import empty_caches, printed_json, python_package, with_packages

Rows = list[dict[str, Any]]


def run_steep_bench(program: Path, only: str, runs: int, failures: list[str]) -> Rows:
    with tempfile.TemporaryDirectory() as folder, empty_caches() as environment:
        if not only.startswith("first_answer"):
            # Nothing else here would be read back, and storing a kernel can take as long as building it.
            environment["STEEP_CACHE_DIR"] = "off"
        results = Path(folder, "rows.json")
        command = [str(program), f"--only={only}", f"--runs={runs}", f"--json={results}"]
        status = subprocess.run(command, env=environment, check=False).returncode
        if status != 0:
            failures.append(f"steep-bench --only={only} ended with exit status {status}")
        return list(json.loads(results.read_text())["rows"]) if results.exists() else []


def run_peer(name: str, gpu: bool, only: list[str], steeps: Rows, failures: list[str]) -> Rows:
    command = python_package("peers", name, "gpu" if gpu else "cpu", *only)
    rows, failure = printed_json(command, with_packages(dict(os.environ)))
    if failure:
        failures.append(f"{name} ended with {failure}")
    own = {row["workload"]: row["value"] for row in steeps if row["contender"] == "steep"}
    for row in rows:
        line = f"{row['workload']:20} {row['contender']:28} {row['value']:10.3f} ms "
        if row["workload"] in own:
            line += f"  steep takes {own[row['workload']] / row['value']:.2f} x"
        print(f"{line}  ({row['spelling']}){'' if row['correct'] else '  WRONG'}", flush=True)
        if not row["correct"]:
            failures.append(f"{row['workload']} is wrong in {row['contender']}, in tolerances: {row['errors']}")
    return rows


def measure(program: Path, gpu: bool, only: list[str], runs: int, peers: list[str], failures: list[str]) -> Rows:
    """Gives a row for each contender of each workload, and adds what went wrong to `failures`."""
    rows = run_steep_bench(program, ",".join(only), runs, failures)
    if not only:
        # A first answer must be the first work of its process.
        for steps in (100, 10_000):
            rows += run_steep_bench(program, f"first_answer_{steps}", runs, failures)
    if rows:
        for name in peers:
            rows += run_peer(name, gpu, only, rows, failures)
    return rows
