"""Options, evaluation, and the ways to see what ran."""

import operator
import os
from collections.abc import Iterator
from contextlib import closing, contextmanager
from enum import Enum
from typing import Any, Literal, NamedTuple, TypeAlias, TypeVar

from . import _core
from ._array import Array
from ._trees import leaves

Engine: TypeAlias = Literal["auto", "interpreter", "jit"]
Math: TypeAlias = Literal["exact", "fast"]
Mode = TypeVar("Mode", bound=Enum)


class Stats(NamedTuple):
    """Counts for the whole process, since it began or since `reset_stats()`."""

    interpreted_traces: int
    jit_traces: int
    launches: int
    kernels_built: int
    kernels_loaded: int
    uploads: int
    downloads: int
    bytes_uploaded: int
    bytes_downloaded: int
    peak_device_bytes: int


class DeviceInfo(NamedTuple):
    """An OpenCL device: its name, whether it is a GPU and has float64, and its bytes."""

    name: str
    gpu: bool
    fp64: bool
    memory: int


def _mode(modes: type[Mode], name: str) -> Mode:
    if name not in modes.__members__:
        raise ValueError(f"{name!r} is none of {', '.join(map(repr, modes.__members__))}")
    return modes[name]


def init(
    *,
    engine: Engine | None = None,
    math: Math | None = None,
    device: str | int | None = None,
    memory_limit: int | None = None,
    cache_dir: str | os.PathLike[str] | None = None,
    stand_in: bool | None = None,
) -> None:
    """Applies settings for the process. One that is not given comes from its variable, such as STEEP_DEVICE.

    `device` is "gpu", "cpu", a position in `devices()` or part of a name. `memory_limit` is in bytes.
    """
    options = _core.Options()
    if engine is not None:
        options.engine = _mode(_core.Engine, engine)
    if math is not None:
        options.math = _mode(_core.Math, math)
    if device is not None:
        options.device = str(device)
    if memory_limit is not None:
        if operator.index(memory_limit) < 0:
            raise ValueError(f"the memory limit {memory_limit} is negative")
        options.memory_limit = memory_limit
    if cache_dir is not None:
        options.set_cache_dir(os.fsencode(cache_dir))
    if stand_in is not None:
        options.stand_in = stand_in
    _core.init(options)


@contextmanager
def use_engine(engine: Engine) -> Iterator[None]:
    """Within the `with` statement, this thread's evaluations run on that engine."""
    with closing(_core.EngineScope(_mode(_core.Engine, engine))):
        yield


@contextmanager
def use_math(math: Math) -> Iterator[None]:
    """Within the `with` statement, this thread records in that mode. "fast" gives up the same bits."""
    with closing(_core.MathScope(_mode(_core.Math, math))):
        yield


def _arrays_in(trees: tuple[Any, ...]) -> list[Array]:
    arrays = leaves(trees)
    for leaf in arrays:
        if not isinstance(leaf, Array):
            raise TypeError(f"only Steep's arrays can be evaluated, not {type(leaf).__name__}")
    return arrays


def eval(*arrays: Any) -> None:
    """Computes arrays together, so that they share their work. They may lie in tuples, lists, dicts and dataclasses."""
    _core.eval(_arrays_in(arrays))


def explain(*arrays: Any) -> str:
    """The engine, the program and the kernels that would compute these arrays."""
    return _core.explain(_arrays_in(arrays))


def finish() -> None:
    """Waits until the device has done what was evaluated."""
    _core.finish()


def shutdown() -> None:
    """Frees the caches. Arrays keep their values."""
    _core.shutdown()


def stats() -> Stats:
    """Counts of traces, launches, builds and transfers."""
    return Stats(*_core.stats())


def reset_stats() -> None:
    """Sets those counts to 0."""
    _core.reset_stats()


def devices() -> list[DeviceInfo]:
    """Every OpenCL device."""
    return [DeviceInfo(*fields) for fields in _core.devices()]


def current_device() -> DeviceInfo | None:
    """The device on which kernels run, if there is one."""
    fields = _core.current_device()
    return None if fields is None else DeviceInfo(*fields)
