"""Reads the results.json files that compare.py writes."""

import json
from pathlib import Path
from typing import Any


def load(files: list[Path]) -> list[dict[str, Any]]:
    """One run for each device. Files from the same device are joined, as when each holds one --part."""
    runs: dict[str, dict[str, Any]] = {}
    for file in files:
        part = json.loads(file.read_text())
        run = runs.setdefault(part["device"], {"device": part["device"], "versions": {}, "rows": [], "programs": []})
        run["versions"] |= part["versions"]
        run["rows"] += part["rows"]
        run["programs"] += part["programs"]
    return list(runs.values())
