"""Reads arrays to the host, as NumPy arrays or as text."""

from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._core import Tensor
from ._dtypes import COMPLEXES, TO_NUMPY
from ._log import users_line, warn

# The latest lines whose index arrays a kernel will have to check.
_unchecked_lines: deque[tuple[str, int]] = deque(maxlen=4)


def note_unchecked_index() -> None:
    line = users_line()
    if line not in _unchecked_lines:
        _unchecked_lines.append(line)


@contextmanager
def _naming_lines() -> Iterator[None]:
    """A bad index is found at a read, so the traceback alone would not show the line that is to blame."""
    try:
        yield
    except _core.OutOfBounds as error:
        if _unchecked_lines:
            lines = ", ".join(f"{file}:{line}" for file, line in _unchecked_lines)
            error.add_note(f"An index array is checked when its result is read. The latest were used at {lines}.")
        raise


def _warn_of_lost_derivative(x: Tensor) -> None:
    if _core.has_derivative(x):
        warn(
            "an array that depends on a parameter is read to the host, where no derivative follows it; "
            "use Steep's functions and SparseMatrix, or read stop_gradient(x) if a constant is meant"
        )


def _copy_of(x: Tensor) -> NDArray[Any]:
    host = np.empty(x.shape, TO_NUMPY[x.dtype])
    with _naming_lines():
        _core.read_into(x, host)
    return host


def read(x: Tensor) -> NDArray[Any]:
    """A copy of the elements, to compute with."""
    _warn_of_lost_derivative(x)
    return _copy_of(x)


def view(x: Tensor, refusal: type[Exception]) -> NDArray[Any]:
    """The elements in Steep's own memory, which must not be written."""
    if x.dtype in COMPLEXES:
        raise refusal("a complex array is kept as two real ones, so it can only be copied")
    if x.size == 0:
        return read(x)
    _warn_of_lost_derivative(x)
    with _naming_lines():
        return _core.host_bytes(x).view(TO_NUMPY[x.dtype]).reshape(x.shape)


def describe(x: Tensor) -> str:
    try:
        host = _copy_of(x)
    except _core.ArgumentError:
        return f"Array(<in a loop's body>, shape={x.shape}, dtype={x.dtype})"
    shows_shape = 0 < x.size <= np.get_printoptions()["threshold"]
    shape = "" if shows_shape else f"shape={x.shape}, "
    return f"Array({np.array2string(host, separator=', ', prefix='Array(')}, {shape}dtype={x.dtype})"


def format_elements(x: Tensor, spec: str) -> str:
    if not spec:
        return str(_copy_of(x))
    formatter: Any = {"all": lambda element: format(element.item(), spec)}
    return np.array2string(_copy_of(x), formatter=formatter)
