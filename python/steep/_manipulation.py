"""Rearranges arrays. All of it but `repeat` by an array is index arithmetic, which copies nothing."""

import math
import operator
from collections.abc import Sequence
from typing import Literal, TypeAlias

import steep

from . import _core
from ._array import Array, ArrayLike
from ._axes import Axes, ShapeLike, along, as_shape, broadcast_shapes, from_end, one_axis, some_axes, with_extent
from ._core import ShapeError
from ._creation import arange, as_array, matrix_shape
from ._dtypes import INTEGERS, int64

# What a position outside an array reads: the other end, the nearest element, or 0.
Edge: TypeAlias = Literal["wrap", "clamp", "zero"]
_EDGES = dict(_core.Edge.__members__)


def as_edge(edge: Edge) -> _core.Edge:
    if edge not in _EDGES:
        raise ValueError(f'an edge is "wrap", "clamp" or "zero", not {edge!r}')
    return _EDGES[edge]


def reshape(x: ArrayLike, /, shape: ShapeLike, *, copy: bool | None = None) -> Array:
    """The same elements in another shape, of which one extent may be -1. It is a value, whatever `copy` says."""
    x, wanted = as_array(x), as_shape(shape)
    extents, known = wanted, -math.prod(wanted)
    if wanted.count(-1) == 1 and known > 0:
        extents = with_extent(wanted, wanted.index(-1), x.size // known)
    if math.prod(extents) != x.size or any(extent < 0 for extent in extents):
        raise ShapeError(f"reshape: an array of the shape {x.shape} does not fit {wanted}")
    return _core.reshape(x, extents)


def broadcast_to(x: ArrayLike, /, shape: ShapeLike) -> Array:
    """The array repeated along its axes of extent 1, and along new first axes."""
    x, extents = as_array(x), as_shape(shape)
    if x.ndim > len(extents) or any(own not in (1, new) for own, new in zip(x.shape[::-1], extents[::-1])):
        raise ShapeError(f"the shape {x.shape} does not broadcast to {extents}")
    return _core.spread(x, extents)


def broadcast_arrays(*arrays: ArrayLike) -> tuple[Array, ...]:
    """Each array in the shape to which all of them broadcast."""
    given = [as_array(x) for x in arrays]
    shape = broadcast_shapes(*(x.shape for x in given))
    return tuple(_core.spread(x, shape) for x in given)


def expand_dims(x: ArrayLike, /, axis: int | Sequence[int] = 0) -> Array:
    """Adds axes of extent 1, at these positions of the result."""
    x = as_array(x)
    ndim = x.ndim + (len(axis) if isinstance(axis, Sequence) else 1)
    new, old = some_axes(axis, ndim), iter(x.shape)
    return _core.reshape(x, [1 if k in new else next(old) for k in range(ndim)])


def squeeze(x: ArrayLike, /, axis: int | Sequence[int]) -> Array:
    """Removes axes of extent 1."""
    x = as_array(x)
    axes = some_axes(axis, x.ndim)
    if any(x.shape[k] != 1 for k in axes):
        raise ShapeError(f"squeeze: the shape {x.shape} has more than one position along the axis {axis}")
    return _core.reshape(x, [extent for k, extent in enumerate(x.shape) if k not in axes])


def permute_dims(x: ArrayLike, /, axes: Sequence[int]) -> Array:
    """The array with its axes in the listed order."""
    x = as_array(x)
    order = some_axes(axes, x.ndim)
    if len(order) != x.ndim:
        raise ShapeError(f"permute_dims: {tuple(axes)} does not list each axis of the shape {x.shape}")
    return _core.permute(x, [axis - x.ndim for axis in reversed(order)])


def moveaxis(x: ArrayLike, source: int | Sequence[int], destination: int | Sequence[int], /) -> Array:
    """Moves some axes to new positions. The others keep their order."""
    x = as_array(x)
    sources, destinations = some_axes(source, x.ndim), some_axes(destination, x.ndim)
    if len(sources) != len(destinations):
        raise ValueError(f"moveaxis: {len(sources)} axes cannot go to {len(destinations)} positions")
    moved, others = dict(zip(destinations, sources)), (k for k in range(x.ndim) if k not in sources)
    return permute_dims(x, [moved[k] if k in moved else next(others) for k in range(x.ndim)])


def matrix_transpose(x: ArrayLike, /) -> Array:
    """Swaps the last two axes."""
    x = as_array(x)
    matrix_shape("matrix_transpose", x)
    return _core.permute(x, [-2, -1])


def flip(x: ArrayLike, /, *, axis: Axes = None) -> Array:
    """Reverses some axes, and by default all."""
    x = as_array(x)
    axes = some_axes(axis, x.ndim)
    return x[tuple(slice(None, None, -1 if k in axes else 1) for k in range(x.ndim))]


def concat(arrays: Sequence[ArrayLike], /, *, axis: int | None = 0) -> Array:
    """Joins arrays along an axis that they have. With None, it joins all their elements in flat order."""
    parts = [as_array(x).ravel() if axis is None else as_array(x) for x in arrays]
    if not parts:
        raise ValueError("at least one array is needed")
    own = from_end(axis or 0, parts[0].ndim)
    if any(
        x.ndim != parts[0].ndim or with_extent(x.shape, own, 0) != with_extent(parts[0].shape, own, 0) for x in parts
    ):
        raise ShapeError(
            f"concat: the shapes {', '.join(str(x.shape) for x in parts)} may differ only along axis {axis}"
        )
    dtype = _core.common_type(*parts)
    return _core.concat([_core.convert(x, dtype) for x in parts], own)


def stack(arrays: Sequence[ArrayLike], /, *, axis: int = 0) -> Array:
    """Joins arrays of one shape along a new axis."""
    parts = [as_array(x) for x in arrays]
    if len({x.shape for x in parts}) > 1:
        raise ShapeError(f"stack: the shapes {', '.join(str(x.shape) for x in parts)} differ")
    return concat([expand_dims(x, axis) for x in parts], axis=axis)


def unstack(x: ArrayLike, /, *, axis: int = 0) -> tuple[Array, ...]:
    """The array at each position along an axis."""
    x = as_array(x)
    axis = one_axis(axis, x.ndim)
    return tuple(x[along(axis, k)] for k in range(x.shape[axis]))


def shift(x: ArrayLike, /, by: int, *, axis: int = -1, edge: Edge = "wrap") -> Array:
    """`out[i] = x[i - by]` along an axis. A stencil of shifts is one kernel."""
    x = as_array(x)
    return _core.shift(x, from_end(axis, x.ndim), operator.index(by), as_edge(edge))


def roll(x: ArrayLike, /, shift: int | Sequence[int], *, axis: Axes = None) -> Array:
    """Moves elements to later positions, and those at the end to the start. With no axis, it does so in flat order."""
    x = as_array(x)
    if axis is None:
        return _core.reshape(roll(x.ravel(), shift, axis=0), x.shape)
    steps, axes = as_shape(shift), as_shape(axis)
    if len(steps) not in (1, len(axes)):
        raise ValueError(f"roll: {len(steps)} shifts do not suit {len(axes)} axes")
    rolled = x.copy()
    for by, each in zip(steps * len(axes), axes):
        own = from_end(each, x.ndim)
        rolled = _core.shift(rolled, own, by if abs(by) < x.shape[own] else by % max(x.shape[own], 1), _core.Edge.wrap)
    return rolled


def pad(x: ArrayLike, /, before: int, after: int, *, axis: int = -1, edge: Edge = "zero") -> Array:
    """Lengthens an axis at both ends."""
    x = as_array(x)
    return _core.pad(x, from_end(axis, x.ndim), operator.index(before), operator.index(after), as_edge(edge))


def tile(x: ArrayLike, repetitions: Sequence[int], /) -> Array:
    """Repeats the whole array along each of its last axes."""
    x, counts = as_array(x), as_shape(repetitions)
    tiled = _core.reshape(x, (1,) * (len(counts) - x.ndim) + x.shape)
    if any(count < 0 for count in counts):
        raise ShapeError(f"tile: the repetitions {counts} are negative")
    for axis, count in enumerate(counts, tiled.ndim - len(counts)):
        if count == 0 or tiled.shape[axis] == 0:
            tiled = tiled[along(axis, slice(0))]
        else:
            tiled = pad(tiled, 0, (count - 1) * tiled.shape[axis], axis=axis, edge="wrap")
    return tiled


def repeat(x: ArrayLike, repeats: ArrayLike, /, *, axis: int | None = None) -> Array:
    """Repeats each position along an axis, or each element. An array of counts is read, to learn the length."""
    x = as_array(x).ravel() if axis is None else as_array(x)
    own = from_end(axis or 0, x.ndim)
    counts = as_array(repeats)
    if counts.dtype not in INTEGERS:
        raise TypeError(f"repeat: the counts must be integers, not {counts.dtype}")
    if isinstance(repeats, int):
        return _core.repeat(x, own, operator.index(repeats))
    counts = broadcast_to(_core.convert(counts, int64), x.shape[own])
    if steep.any(counts < 0):
        raise ValueError("repeat: a count is negative")
    sources = steep.searchsorted(steep.cumulative_sum(counts), arange(int(steep.sum(counts))), side="right")
    return steep.take(x, sources, axis=own)
