"""Checks the shapes and axes that functions are given. The native module counts axes from the end."""

import operator
from collections.abc import Iterable, Sequence
from typing import SupportsIndex, TypeAlias

import numpy as np
from numpy.lib.array_utils import normalize_axis_index, normalize_axis_tuple

from ._core import ShapeError

Shape: TypeAlias = tuple[int, ...]
ShapeLike: TypeAlias = SupportsIndex | Sequence[SupportsIndex]
Axes: TypeAlias = int | Sequence[int] | None


def as_shape(shape: ShapeLike) -> Shape:
    if isinstance(shape, int):
        return (shape,)
    if isinstance(shape, Iterable) and getattr(shape, "ndim", 1) != 0:
        return tuple(map(operator.index, shape))
    return (operator.index(shape),)  # type: ignore[arg-type]


def one_axis(axis: int, ndim: int) -> int:
    """Counts it from the start. One that is out of range raises NumPy's AxisError, a ValueError and an IndexError."""
    return normalize_axis_index(axis, ndim)


def some_axes(axes: Axes, ndim: int) -> tuple[int, ...]:
    """Likewise for several, which must differ. None stands for all."""
    if isinstance(axes, int):
        return (normalize_axis_index(axes, ndim),)
    return tuple(range(ndim)) if axes is None else normalize_axis_tuple(axes, ndim)


def from_end(axis: int, ndim: int) -> int:
    return normalize_axis_index(axis, ndim) - ndim


def along(axis: int, entry: object) -> tuple[object, ...]:
    """An index that has the entry at one axis, which is counted from the start."""
    return (*[slice(None)] * axis, entry, ...)


def with_extent(shape: Shape, axis: int, extent: int) -> Shape:
    changed = list(shape)
    changed[axis] = extent
    return tuple(changed)


def broadcast_shapes(*shapes: Shape) -> Shape:
    """The shape to which all of these broadcast."""
    try:
        return np.broadcast_shapes(*shapes)
    except ValueError:
        raise ShapeError(f"the shapes {' and '.join(map(str, shapes))} do not broadcast") from None
