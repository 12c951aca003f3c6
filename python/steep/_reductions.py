"""Reductions and scans. They add in the library's order, so their bits are those of C++."""

import builtins
import math
import operator
from collections.abc import Sequence

import numpy as np

from . import _core
from ._array import Array, ArrayLike
from ._axes import Axes, along, from_end, one_axis, some_axes, with_extent
from ._compositions import imag, real, square
from ._core import DType
from ._creation import as_array, as_floating, full
from ._dtypes import COMPLEXES, FLOATS, NARROW, UNSIGNED, DTypeLike, as_dtype, int64, uint64
from ._functions import sqrt
from ._manipulation import broadcast_to, concat, moveaxis


def reduce(name: str, x: Array, axis: Axes, keepdims: bool) -> Array:
    """Takes the library's name for a reduction."""
    return _core.reduce(name, x, None if axis is None else some_axes(axis, x.ndim), keepdims)


def _in_summing_type(x: Array, dtype: DTypeLike | None) -> Array:
    """Integers are summed in 64 bits, unless the caller says otherwise."""
    if dtype is not None:
        return _core.convert(x, as_dtype(dtype))
    return x if x.dtype in FLOATS else _core.convert(x, uint64 if x.dtype in UNSIGNED else int64)


def _widened(x: Array) -> Array:
    """The library sums no narrow type."""
    return _core.convert(x, int64) if x.dtype in NARROW else x


def _total(name: str, x: Array, axis: Axes, keepdims: bool) -> Array:
    if x.dtype in NARROW:
        return _core.convert(reduce(name, _widened(x), axis, keepdims), x.dtype)
    return reduce(name, x, axis, keepdims)


def ordered(name: str, x: ArrayLike) -> Array:
    x = as_array(x)
    if x.dtype in COMPLEXES:
        raise TypeError(f"{name} does not take {x.dtype}, which has no order")
    return x


def sum(x: ArrayLike, /, *, axis: Axes = None, dtype: DTypeLike | None = None, keepdims: bool = False) -> Array:
    """The sum along some axes, and by default all. Integers are summed in 64 bits."""
    return _total("sum", _in_summing_type(as_array(x), dtype), axis, keepdims)


def prod(x: ArrayLike, /, *, axis: Axes = None, dtype: DTypeLike | None = None, keepdims: bool = False) -> Array:
    """The product along some axes, and by default all. Integers are multiplied in 64 bits."""
    return _total("product", _in_summing_type(as_array(x), dtype), axis, keepdims)


def mean(x: ArrayLike, /, *, axis: Axes = None, keepdims: bool = False) -> Array:
    """The mean along some axes, and by default all."""
    return reduce("mean", as_floating(x), axis, keepdims)


def var(x: ArrayLike, /, *, axis: Axes = None, correction: float = 0.0, keepdims: bool = False) -> Array:
    """The sum of the squared deviations, over n - correction. C++'s `variance` has a correction of 1."""
    x = as_floating(x)
    if x.dtype in COMPLEXES:
        re, im = (var(part, axis=axis, correction=correction, keepdims=keepdims) for part in (real(x), imag(x)))
        return re + im
    n = math.prod(x.shape[k] for k in some_axes(axis, x.ndim))
    if n == 1 and correction < 1:
        # The library's variance of one element is NaN. This is 0 if the element is finite.
        return reduce("sum", square(x - x), axis, keepdims)
    return reduce("variance", x, axis, keepdims) * ((n - 1) / (n - correction) if n > correction else math.nan)


def std(x: ArrayLike, /, *, axis: Axes = None, correction: float = 0.0, keepdims: bool = False) -> Array:
    """The square root of `var`. C++'s `stddev` has a correction of 1."""
    return sqrt(var(x, axis=axis, correction=correction, keepdims=keepdims))


def min(x: ArrayLike, /, *, axis: Axes = None, keepdims: bool = False) -> Array:
    """The least element along some axes, and by default all. NaN propagates."""
    return reduce("min", ordered("min", x), axis, keepdims)


def max(x: ArrayLike, /, *, axis: Axes = None, keepdims: bool = False) -> Array:
    """The greatest element along some axes, and by default all. NaN propagates."""
    return reduce("max", ordered("max", x), axis, keepdims)


def argmin(x: ArrayLike, /, *, axis: int | None = None, keepdims: bool = False) -> Array:
    """The position of the first least element along an axis, or in flat order."""
    return reduce("argmin", ordered("argmin", x), axis, keepdims)


def argmax(x: ArrayLike, /, *, axis: int | None = None, keepdims: bool = False) -> Array:
    """The position of the first greatest element along an axis, or in flat order."""
    return reduce("argmax", ordered("argmax", x), axis, keepdims)


def any(x: ArrayLike, /, *, axis: Axes = None, keepdims: bool = False) -> Array:
    """Whether any element is not zero, along some axes and by default all."""
    return reduce("any_of", _core.convert(x, DType.bool), axis, keepdims)


def all(x: ArrayLike, /, *, axis: Axes = None, keepdims: bool = False) -> Array:
    """Whether no element is zero, along some axes and by default all."""
    return reduce("all_of", _core.convert(x, DType.bool), axis, keepdims)


def count_nonzero(x: ArrayLike, /, *, axis: Axes = None, keepdims: bool = False) -> Array:
    """How many elements are not zero, along some axes and by default all."""
    return sum(_core.convert(x, DType.bool), axis=axis, keepdims=keepdims)


def quantile(x: ArrayLike, q: float | Sequence[float], /, *, axis: int | None = None) -> Array:
    """Quantiles by linear interpolation, along an axis or of all elements. Several levels give a new first axis."""
    x = as_floating(ordered("quantile", x))
    if axis is None:
        x, axis = x.ravel(), 0
    own = one_axis(axis, x.ndim)
    levels = np.asarray(q, np.float64)
    quantiles = moveaxis(_core.quantile(x, levels.ravel().tolist(), own - x.ndim), own, 0)
    return _core.reshape(quantiles, levels.shape + quantiles.shape[1:])


def histogram(x: ArrayLike, /, bins: int, range: tuple[float, float], *, weights: ArrayLike | None = None) -> Array:
    """The counts of all elements in equal bins over a range, or the sums of their weights. The rest are skipped."""
    x, bins, (low, high) = as_floating(ordered("histogram", x)), operator.index(bins), map(float, range)
    if weights is None:
        return _core.histogram(x.ravel(), bins, low, high, None)
    return _core.histogram(x.ravel(), bins, low, high, broadcast_to(_widened(as_array(weights)), x.shape).ravel())


def _scan(name: str, x: Array, axis: int | None, initial: int | None) -> Array:
    if axis is None and x.ndim > 1:
        raise ValueError(f"a running total of the shape {x.shape} needs an axis")
    if x.ndim == 0:
        x = x.ravel()
    own = from_end(axis or 0, x.ndim)
    totals = _core.convert(_core.along_axis(name, _widened(x), own), x.dtype)
    if initial is None:
        return totals
    return concat([full(with_extent(x.shape, own, 1), initial, dtype=x.dtype), totals], axis=own)


def cumulative_sum(
    x: ArrayLike, /, *, axis: int | None = None, dtype: DTypeLike | None = None, include_initial: bool = False
) -> Array:
    """Running sums along an axis, each with its own element. With `include_initial`, a 0 comes first."""
    return _scan("cumsum", _in_summing_type(as_array(x), dtype), axis, 0 if include_initial else None)


def cumulative_prod(
    x: ArrayLike, /, *, axis: int | None = None, dtype: DTypeLike | None = None, include_initial: bool = False
) -> Array:
    """Running products along an axis, each with its own element. With `include_initial`, a 1 comes first."""
    return _scan("cumprod", _in_summing_type(as_array(x), dtype), axis, 1 if include_initial else None)


def cumulative_min(x: ArrayLike, /, *, axis: int | None = None) -> Array:
    """The least element so far along an axis. NaN propagates."""
    return _scan("cummin", ordered("cumulative_min", x), axis, None)


def cumulative_max(x: ArrayLike, /, *, axis: int | None = None) -> Array:
    """The greatest element so far along an axis. NaN propagates."""
    return _scan("cummax", ordered("cumulative_max", x), axis, None)


def diff(
    x: ArrayLike, /, *, axis: int = -1, n: int = 1, prepend: ArrayLike | None = None, append: ArrayLike | None = None
) -> Array:
    """The differences of neighbours along an axis, taken `n` times."""
    x = as_array(x)
    axis = one_axis(axis, x.ndim)
    if n < 0:
        raise ValueError(f"diff: n is {n}, which is negative")
    one_position = with_extent(x.shape, axis, 1)

    def as_part(end: ArrayLike) -> Array:
        part = _core.convert(end, _core.common_type(x, end))
        return part if part.ndim > 0 else _core.spread(part, one_position)

    differences = concat([as_part(part) for part in (prepend, x, append) if part is not None], axis=axis)
    subtract = operator.ne if differences.dtype is DType.bool else operator.sub
    for _ in range(builtins.min(n, differences.shape[axis])):
        differences = subtract(differences[along(axis, slice(1, None))], differences[along(axis, slice(-1))])
    return differences
