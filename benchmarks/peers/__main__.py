"""Measures one peer, and prints a JSON row for each workload. Run as `python -m peers NAME gpu|cpu [START...]`."""

import argparse
import importlib
import json
import sys
import traceback

from . import PEERS, checks
from .harness import measure
from .inputs import CPU_SIZES, GPU_SIZES


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name", choices=PEERS)
    parser.add_argument("device", choices=("gpu", "cpu"))
    parser.add_argument("only", nargs="*", help="the starts of workloads' names")
    arguments = parser.parse_args()
    sizes = GPU_SIZES if arguments.device == "gpu" else CPU_SIZES

    status = 0
    for peer in importlib.import_module(f"peers.with_{arguments.name}").peers(sizes):
        for workload in peer.workloads:
            if arguments.only and not workload.startswith(tuple(arguments.only)):
                continue
            try:
                print(json.dumps(measure(peer, workload, checks.for_workload(workload, sizes))), flush=True)
            except Exception:  # noqa: BLE001 (the other workloads should still run)
                print(f"{workload} in {peer.name}: {traceback.format_exc(limit=-3)}", file=sys.stderr)
                status = 1
    return status


if __name__ == "__main__":
    sys.exit(main())
