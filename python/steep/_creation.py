"""Makes arrays, from host data or from a rule."""

import math
import operator
from collections.abc import Sequence
from typing import Any

import numpy as np

import steep

from . import _core
from ._array import OPERANDS, Array, ArrayLike
from ._axes import ShapeLike, as_shape
from ._core import DType
from ._dtypes import FLOATS, INTEGERS, TO_NUMPY, DTypeLike, as_dtype, float64, floating_type, iinfo, int64, uint64
from ._info import Device, check_device


def _holds_arrays(items: Sequence[Any]) -> bool:
    types = set(map(type, items))
    if any(issubclass(each, Array) for each in types):
        return True
    is_nested = any(issubclass(each, list | tuple) for each in types)
    return is_nested and any(_holds_arrays(item) for item in items if isinstance(item, list | tuple))


def _from_host(data: Any, dtype: DType | None) -> Array:
    host = np.asarray(data, None if dtype is None else TO_NUMPY[dtype])
    if host.dtype == object and all(isinstance(each, int) for each in host.flat):
        raise OverflowError("an integer does not fit 64 bits")
    if host.dtype.kind in "OSU":
        raise TypeError(f"an array holds numbers, and cannot be made from this {type(data).__name__}")
    own = as_dtype(host.dtype)
    # One number is a kernel's argument, and needs no transfer.
    if host.size == 1:
        return _core.full(host.shape, host.item(), own)
    return _core.from_host(np.require(host, TO_NUMPY[own], ["C", "A"]), own, host.shape)


def asarray(
    obj: Any, /, *, dtype: DTypeLike | None = None, device: Device | None = None, copy: bool | None = None
) -> Array:
    """An array from a number, nested lists, a NumPy array or a buffer. Host data is copied at the call."""
    check_device(device)
    wanted = None if dtype is None else as_dtype(dtype)
    if isinstance(obj, Array) and wanted in (None, obj.dtype):
        return obj.copy() if copy else obj
    if copy is False:
        raise ValueError("this array can only be made as a copy")
    if isinstance(obj, Array):
        return _core.convert(obj, as_dtype(wanted))
    # NumPy would read them, which evaluates, and which derivatives do not follow.
    if isinstance(obj, list | tuple) and _holds_arrays(obj):
        dtype = wanted or _core.common_type(*obj)
        return steep.stack([asarray(item, dtype=dtype) for item in obj])
    return _from_host(obj, wanted)


def as_array(x: ArrayLike) -> Array:
    """A quicker `asarray`, for a function's own arguments."""
    return x if isinstance(x, Array) else asarray(x)


def as_floating(x: ArrayLike) -> Array:
    """The array in the type in which a real function or a mean is computed."""
    x = as_array(x)
    return x if x.dtype in FLOATS else _core.convert(x, floating_type(x.dtype))


def as_operand(obj: object) -> Array | None:
    """The native operators call this for what is neither an array nor a Python number."""
    return asarray(obj) if isinstance(obj, OPERANDS) else None


def from_dlpack(x: Any, /, *, device: Device | None = None, copy: bool | None = None) -> Array:
    """A copy of another library's array, by way of the host's memory."""
    if isinstance(x, Array):
        return asarray(x, device=device, copy=copy)
    if copy is False:
        raise BufferError("Steep copies what it takes from another library, since its work is lazy")
    return asarray(np.from_dlpack(x, device="cpu"), device=device)


def astype(x: ArrayLike, dtype: DTypeLike, /, *, copy: bool = True, device: Device | None = None) -> Array:
    """The elements in another type. Floating point saturates on its way to an integer, and NaN gives 0."""
    return asarray(as_array(x), dtype=as_dtype(dtype), device=device, copy=copy or None)


def full(
    shape: ShapeLike, fill_value: ArrayLike, *, dtype: DTypeLike | None = None, device: Device | None = None
) -> Array:
    """One value everywhere. It takes no memory until it is written to."""
    return steep.broadcast_to(asarray(fill_value, dtype=dtype, device=device), shape)


def zeros(shape: ShapeLike, *, dtype: DTypeLike | None = None, device: Device | None = None) -> Array:
    """All 0, by default in float64."""
    check_device(device)
    return _core.full(as_shape(shape), False, as_dtype(dtype))


def ones(shape: ShapeLike, *, dtype: DTypeLike | None = None, device: Device | None = None) -> Array:
    """All 1, by default in float64."""
    check_device(device)
    return _core.full(as_shape(shape), True, as_dtype(dtype))


def empty(shape: ShapeLike, *, dtype: DTypeLike | None = None, device: Device | None = None) -> Array:
    """The same as `zeros`, which costs nothing."""
    return zeros(shape, dtype=dtype, device=device)


def full_like(
    x: ArrayLike, /, fill_value: ArrayLike, *, dtype: DTypeLike | None = None, device: Device | None = None
) -> Array:
    """`full` in the shape of an array, and by default in its type."""
    x = as_array(x)
    return full(x.shape, fill_value, dtype=as_dtype(dtype, x.dtype), device=device)


def zeros_like(x: ArrayLike, /, *, dtype: DTypeLike | None = None, device: Device | None = None) -> Array:
    """`zeros` in the shape of an array, and by default in its type."""
    x = as_array(x)
    return zeros(x.shape, dtype=as_dtype(dtype, x.dtype), device=device)


def ones_like(x: ArrayLike, /, *, dtype: DTypeLike | None = None, device: Device | None = None) -> Array:
    """`ones` in the shape of an array, and by default in its type."""
    x = as_array(x)
    return ones(x.shape, dtype=as_dtype(dtype, x.dtype), device=device)


def empty_like(x: ArrayLike, /, *, dtype: DTypeLike | None = None, device: Device | None = None) -> Array:
    """The same as `zeros_like`."""
    return zeros_like(x, dtype=dtype, device=device)


def _whole_range(numbers: range, dtype: DType) -> Array:
    if numbers and not all(iinfo(dtype).min <= end <= iinfo(dtype).max for end in (numbers[0], numbers[-1])):
        raise OverflowError(f"arange: the numbers from {numbers[0]} to {numbers[-1]} do not fit {dtype}")
    if dtype is uint64 or max(abs(numbers.start), abs(numbers.step)) >= 2**63:
        # Sums wrap, so they end up right whatever happens on the way.
        wide, start, step = uint64, numbers.start % 2**64, numbers.step % 2**64
    else:
        wide, start, step = int64, numbers.start, numbers.step
    return _core.convert(start + step * _core.positions((len(numbers),), -1, wide), dtype)


def arange(
    start: float,
    /,
    stop: float | None = None,
    step: float = 1,
    *,
    dtype: DTypeLike | None = None,
    device: Device | None = None,
) -> Array:
    """The numbers `start`, `start + step` and so on, which end before `stop`."""
    check_device(device)
    if stop is None:
        start, stop = 0, start
    start, stop, step = (each.item() if isinstance(each, Array | np.generic) else each for each in (start, stop, step))
    if step == 0:
        raise ValueError("arange: the step is 0")
    numbers = (
        range(start, stop, step) if isinstance(start, int) and isinstance(stop, int) and isinstance(step, int) else None
    )
    own = as_dtype(dtype, float64 if numbers is None else int64)
    count = math.ceil(max((stop - start) / step, 0)) if numbers is None else len(numbers)
    if start == 0 and step == 1 and own in (DType.float32, float64, int64):
        return _core.positions((count,), -1, own)
    if numbers is not None and own in INTEGERS:
        return _whole_range(numbers, own)
    return _core.convert(start + step * _core.positions((count,), -1, float64), own)


def linspace(
    start: complex,
    stop: complex,
    /,
    num: int,
    *,
    dtype: DTypeLike | None = None,
    device: Device | None = None,
    endpoint: bool = True,
) -> Array:
    """`num` evenly spaced numbers, which are computed in double precision."""
    check_device(device)
    k, intervals = _core.positions((operator.index(num),), -1, float64), num - 1 if endpoint else num
    spaced = start + k * ((stop - start) / max(intervals, 1))
    points = _core.where(k == 0, start, _core.where(k == intervals, stop, spaced))
    return asarray(points, dtype=dtype)


def _above_diagonal(rows: int, columns: int, k: int) -> Array:
    """Positive for the elements of a matrix that are above its `k`-th diagonal, and negative for those below."""
    near_k = min(max(operator.index(k), -rows), columns)
    return _core.positions((1, columns), -1, int64) - _core.positions((rows, 1), -2, int64) - near_k


def eye(
    n_rows: int,
    n_cols: int | None = None,
    /,
    *,
    k: int = 0,
    dtype: DTypeLike | None = None,
    device: Device | None = None,
) -> Array:
    """A matrix with ones on the diagonal that is `k` above the main one."""
    ones_at = _above_diagonal(n_rows, n_rows if n_cols is None else n_cols, k) == 0
    return asarray(ones_at, dtype=as_dtype(dtype), device=device)


def matrix_shape(name: str, x: Array) -> tuple[int, int]:
    if x.ndim < 2:
        raise _core.ShapeError(f"{name} needs a matrix, but the shape is {x.shape}")
    return x.shape[-2], x.shape[-1]


def tril(x: ArrayLike, /, *, k: int = 0) -> Array:
    """Each matrix with zeros above its `k`-th diagonal."""
    x = as_array(x)
    return _core.where(_above_diagonal(*matrix_shape("tril", x), k) <= 0, x, False)


def triu(x: ArrayLike, /, *, k: int = 0) -> Array:
    """Each matrix with zeros below its `k`-th diagonal."""
    x = as_array(x)
    return _core.where(_above_diagonal(*matrix_shape("triu", x), k) >= 0, x, False)


def meshgrid(*arrays: ArrayLike, indexing: str = "xy") -> tuple[Array, ...]:
    """Spreads each vector along its own axis of a grid. With "xy", the first two axes change places."""
    if indexing not in ("xy", "ij"):
        raise ValueError(f'meshgrid: indexing is "xy" or "ij", not {indexing!r}')
    axes = list(range(len(arrays)))
    if indexing == "xy":
        axes[:2] = reversed(axes[:2])
    shapes = ([-1 if axis == own else 1 for axis in range(len(arrays))] for own in axes)
    return steep.broadcast_arrays(*map(steep.reshape, arrays, shapes))
