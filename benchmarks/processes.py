"""Starts the processes that measure. Each has its own, so that none holds another's memory or compiled code."""

import importlib.metadata
import importlib.util
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any


@contextmanager
def empty_caches() -> Iterator[dict[str, str]]:
    """An environment in which neither Steep nor a driver finds any kernel that was built before."""
    with tempfile.TemporaryDirectory() as empty:
        yield os.environ | {
            "STEEP_CACHE_DIR": f"{empty}/steep",
            "POCL_CACHE_DIR": f"{empty}/pocl",
            "CUDA_CACHE_DISABLE": "1",
        }


def printed_json(command: list[str], environment: dict[str, str]) -> tuple[list[dict[str, Any]], str | None]:
    """The JSON objects that a command prints, one to a line, and what went wrong if it failed."""
    done = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    objects = [json.loads(line) for line in done.stdout.splitlines() if line.startswith("{")]
    if done.returncode == 0:
        return objects, None
    return objects, f"exit status {done.returncode}: {done.stderr[-3000:].strip()}"


def python_package(name: str, *arguments: str) -> list[str]:
    """The command that runs a package beside this file. It needs the environment of `with_packages`."""
    return [sys.executable, "-m", name, *arguments]


def with_packages(environment: dict[str, str]) -> dict[str, str]:
    paths = [str(Path(__file__).resolve().parent), environment.get("PYTHONPATH", "")]
    return environment | {"PYTHONPATH": os.pathsep.join(path for path in paths if path)}


def installed_version(module: str) -> str | None:
    if importlib.util.find_spec(module) is None:
        return None
    try:
        return importlib.metadata.version(module)
    except importlib.metadata.PackageNotFoundError:
        # CuPy's distributions are named after CUDA's version.
        return importlib.metadata.version(importlib.metadata.packages_distributions()[module][0])
