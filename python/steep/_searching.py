"""Sorts, searches and sets. A result whose length depends on the data evaluates that data."""

import math
from typing import Literal, NamedTuple

from . import _core
from ._array import Array, ArrayLike
from ._axes import from_end
from ._compositions import imag, isnan, real
from ._core import DType, ShapeError, where
from ._creation import arange, as_array, asarray, zeros
from ._dtypes import COMPLEXES, REALS, arithmetic_type, floating_type, iinfo, int64
from ._functions import nextafter
from ._indexing import positions_of
from ._manipulation import flip, shift
from ._reductions import any, cumulative_sum, diff, ordered


def sort(x: ArrayLike, /, *, axis: int = -1, descending: bool = False, stable: bool = True) -> Array:
    """Sorts along an axis. It is always stable, and NaN counts as the greatest."""
    x = ordered("sort", x)
    if descending:
        return flip(sort(flip(x, axis=axis), axis=axis), axis=axis)
    return _core.along_axis("sort", x, from_end(axis, x.ndim))


def argsort(x: ArrayLike, /, *, axis: int = -1, descending: bool = False, stable: bool = True) -> Array:
    """The positions that sort along an axis. Equal elements always keep their order."""
    x = ordered("argsort", x)
    if descending:
        backwards = flip(argsort(flip(x, axis=axis), axis=axis), axis=axis)
        return x.shape[axis] - 1 - backwards
    return _core.along_axis("argsort", x, from_end(axis, x.ndim))


def _table(name: str, x: Array) -> Array:
    if x.ndim != 1:
        raise ShapeError(f"{name}: the table needs one axis, but its shape is {x.shape}")
    return ordered(name, x)


def searchsorted(
    x1: ArrayLike, x2: ArrayLike, /, *, side: Literal["left", "right"] = "left", sorter: ArrayLike | None = None
) -> Array:
    """Where each of `x2` would go in the ascending `x1`: before the elements that equal it, or on their right."""
    if side not in ("left", "right"):
        raise ValueError(f'searchsorted: side is "left" or "right", not {side!r}')
    dtype = arithmetic_type(_core.common_type(as_array(x1), x2))
    table, values = _table("searchsorted", _core.convert(x1, dtype)), _core.convert(x2, dtype)
    if sorter is not None:
        table = table[sorter]
    if side == "left":
        return _core.searchsorted(table, values)
    # The right of a value is the left of the next one. NaN comes after infinity.
    if dtype in REALS:
        is_last, following = isnan(values), where(values == math.inf, math.nan, nextafter(values, math.inf))
    else:
        is_last, following = values == iinfo(dtype).max, values + 1
    return where(is_last, table.size, _core.searchsorted(table, following))


def interp(x: ArrayLike, xp: ArrayLike, fp: ArrayLike, /) -> Array:
    """The straight lines through the points (`xp`, `fp`) at `x`, and the nearer end's value outside them."""
    table, values = as_array(xp), as_array(fp)
    dtype = floating_type(_core.common_type(x, table, real(values)))
    values = _core.convert(values, _core.promote(values.dtype, dtype))
    return _core.interpolate(_core.convert(x, dtype), _table("interp", _core.convert(table, dtype)), values)


def nonzero(x: ArrayLike, /) -> tuple[Array, ...]:
    """The positions along each axis of the elements that are not zero."""
    mask = _core.convert(x, DType.bool)
    if mask.ndim == 0:
        raise ShapeError("nonzero needs an array with at least one axis")
    return positions_of(mask)


def isin(x1: ArrayLike, x2: ArrayLike, /, *, invert: bool = False) -> Array:
    """True where an element of `x1` equals any of `x2`."""
    dtype = arithmetic_type(_core.common_type(x1, x2))
    values, table = _core.convert(x1, dtype), _core.convert(x2, dtype).ravel()
    if dtype in COMPLEXES or table.size == 0:
        found = _core.reshape(any(values.ravel()[:, None] == table, axis=1), values.shape)
    else:
        table = sort(table)
        found = _core.gather(table, _core.searchsorted(table, values), _core.Edge.clamp) == values
    return found != invert


class UniqueAll(NamedTuple):
    values: Array
    indices: Array
    inverse_indices: Array
    counts: Array


class UniqueCounts(NamedTuple):
    values: Array
    counts: Array


class UniqueInverse(NamedTuple):
    values: Array
    inverse_indices: Array


def unique_all(x: ArrayLike, /) -> UniqueAll:
    """The distinct elements in ascending order, each one's first position, the way back, and their counts.

    Each NaN is distinct, and complex numbers are ordered by their real parts first.
    """
    x = as_array(x)
    flat = x.ravel()
    order = argsort(imag(flat) if x.dtype in COMPLEXES else flat)
    if x.dtype in COMPLEXES:
        order = order[argsort(real(flat)[order])]
    ascending = flat[order]
    is_first = (ascending != shift(ascending, 1)) | (arange(x.size) == 0)
    starts = _core.nonzero(is_first)
    inverse = zeros(x.size, dtype=int64)
    inverse[order] = cumulative_sum(is_first) - 1
    counts = diff(starts, append=asarray([x.size]))
    return UniqueAll(ascending[starts], order[starts], _core.reshape(inverse, x.shape), counts)


def unique_counts(x: ArrayLike, /) -> UniqueCounts:
    """The distinct elements, and how often each occurs."""
    unique = unique_all(x)
    return UniqueCounts(unique.values, unique.counts)


def unique_inverse(x: ArrayLike, /) -> UniqueInverse:
    """The distinct elements, and the positions among them that give `x` again."""
    unique = unique_all(x)
    return UniqueInverse(unique.values, unique.inverse_indices)


def unique_values(x: ArrayLike, /) -> Array:
    """The distinct elements in ascending order. Each NaN is distinct."""
    return unique_all(x).values
