"""Indexing by masks and integer arrays, under NumPy's rules. The native module calls it for any key but a box."""

from __future__ import annotations

import math
import operator
from typing import Any

import numpy as np

from . import _core
from ._array import Array, ArrayLike
from ._axes import Shape, along, broadcast_shapes, one_axis
from ._core import DType, OutOfBounds, ShapeError
from ._creation import as_array, asarray
from ._dtypes import INTEGERS, int64
from ._host import note_unchecked_index
from ._manipulation import broadcast_to


def positions_of(mask: Array) -> tuple[Array, ...]:
    """The positions along each axis of the elements that are true."""
    flat = _core.nonzero(mask)
    if mask.ndim == 1:
        return (flat,)
    return tuple(flat // math.prod(mask.shape[axis + 1 :]) % extent for axis, extent in enumerate(mask.shape))


def _as_entry(entry: Any) -> Any:
    """Gives None, an ellipsis, a slice, an int or an array."""
    if entry is None or entry is ... or isinstance(entry, slice):
        return entry
    if isinstance(entry, list | tuple) and not entry:
        return asarray([], dtype=int64)
    if isinstance(entry, Array | np.ndarray | list | tuple | bool | np.bool):
        index = asarray(entry)
        if index.dtype is not DType.bool and index.dtype not in INTEGERS:
            raise IndexError(f"an index array holds integers or bool, not {index.dtype}")
        return index
    if not hasattr(entry, "__index__"):
        raise IndexError(f"an index is an integer, a slice, None, an ellipsis or an array, not {type(entry).__name__}")
    return operator.index(entry)


def _is_mask(entry: Any) -> bool:
    return isinstance(entry, Array) and entry.dtype is DType.bool


def _axes_taken(entry: Any) -> int:
    if entry is None or entry is ...:
        return 0
    return int(entry.ndim) if _is_mask(entry) else 1


def _entries_of(x: Array, key: Any) -> list[Any]:
    """The key's entries, which have one ellipsis among them."""
    entries = [_as_entry(entry) for entry in (key if isinstance(key, tuple) else (key,))]
    ellipses, taken = sum(entry is ... for entry in entries), sum(map(_axes_taken, entries))
    if ellipses > 1:
        raise IndexError("an index has at most one ellipsis")
    if taken > x.ndim:
        raise IndexError(f"an index for {taken} axes does not suit the shape {x.shape}")
    return entries if ellipses else [*entries, ...]


def _is_box(entries: list[Any]) -> bool:
    """Whether the native module takes it, now that NumPy's integers are Python's."""
    return not _core.is_in_parallel_for() and not any(isinstance(entry, Array) for entry in entries)


def _check_mask(mask: Array, shape: Shape) -> None:
    if any(own not in (extent, 0) for own, extent in zip(mask.shape, shape)):
        raise IndexError(f"a mask of the shape {mask.shape} does not suit axes of the extents {shape[: mask.ndim]}")


def _leading_mask(x: Array, entries: list[Any]) -> Array | None:
    """The key's only entry, if that is a mask of the first axes."""
    is_alone = len(entries) == 2 and _is_mask(entries[0])
    return entries[0] if is_alone and entries[0].shape == x.shape[: entries[0].ndim] else None


class _Selection:
    """Sorts a key's entries into slices, which each give the result an axis, and index arrays, which share some."""

    def __init__(self, x: Array, entries: list[Any]) -> None:
        self.shape = x.shape
        # For each axis of x, an index array, or a range and its place in `extents`.
        self.indices: list[Array | tuple[range, int]] = []
        self.extents: list[int] = []
        self.shared_shapes: list[Shape] = []
        # The shared axes stand where the index arrays do, or first if other entries come between those.
        places = [k for k, entry in enumerate(entries) if isinstance(entry, Array | int)]
        are_together = not places or places[-1] - places[0] == len(places) - 1
        self.shared_at = 0
        for k, entry in enumerate(entries):
            if are_together and places and k == places[0]:
                self.shared_at = len(self.extents)
            if entry is ...:
                for _ in range(x.ndim - sum(map(_axes_taken, entries))):
                    self._take(slice(None))
            else:
                self._take(entry)

    def _take(self, entry: Any) -> None:
        axis = len(self.indices)
        if entry is None:
            self.extents.append(1)
        elif isinstance(entry, slice):
            positions = range(self.shape[axis])[entry]
            self.indices.append((positions, len(self.extents)))
            self.extents.append(len(positions))
        elif isinstance(entry, int):
            if not -self.shape[axis] <= entry < self.shape[axis]:
                raise OutOfBounds(f"the index {entry} is outside axis {axis}, which has {self.shape[axis]} positions")
            self.indices.append(_core.full((), entry % self.shape[axis], int64))
        elif _is_mask(entry):
            _check_mask(entry, self.shape[axis:])
            # A mask with no axes takes none, but still says how many elements are picked.
            found = positions_of(entry if entry.ndim > 0 else entry.ravel())
            self.indices.extend(found[: entry.ndim])
            self.shared_shapes.append(found[0].shape)
        else:
            self.indices.append(entry)
            self.shared_shapes.append(entry.shape)

    def flat_index(self) -> Array:
        """The flat position of each element that is picked, in the result's shape."""
        try:
            shared = broadcast_shapes(*self.shared_shapes)
        except ShapeError as error:
            raise IndexError(f"index arrays: {error}") from None
        if shared and self.extents and _core.is_in_parallel_for():
            raise ShapeError(
                f"an iteration of parallel_for works on single elements, so an array of the shape {self.shape} needs "
                "an index for each axis; walk along a row with for_range, or give parallel_for another axis"
            )
        shape = (*self.extents[: self.shared_at], *shared, *self.extents[self.shared_at :])
        if not self.indices or 0 in shape:
            return _core.full(shape, 0, int64)

        def with_axes_after(index: Array, count: int) -> Array:
            return _core.reshape(index, index.shape + (1,) * count) if count else index

        def in_result(index: Array | tuple[range, int]) -> Array:
            if isinstance(index, Array):
                return with_axes_after(index, len(self.extents) - self.shared_at)
            positions, place = index
            after = len(self.extents) - 1 - place + (len(shared) if place < self.shared_at else 0)
            steps = _core.positions((len(positions),) + (1,) * after, -1 - after, int64)
            return positions.start + (positions.step if len(positions) > 1 else 1) * steps

        return _core.spread(_core.flat_index(self.shape, [in_result(index) for index in self.indices]), shape)


class _Element(Array):
    """What `a[i]` gives in a parallel_for. It lets `a[i] += v` add every iteration's value, as it does in C++."""

    __slots__ = ("key", "source", "sum_of")
    source: Array
    key: Any
    # The elements as they were read, what was added to them, and the result.
    sum_of: tuple[Array, Array, Array] | None

    @staticmethod
    def of(value: Array, source: Array, key: Any, terms: tuple[Array, Array] | None = None) -> _Element:
        element = _core.share(_Element, value)
        element.source, element.key, element.sum_of = source, key, terms and (*terms, value)
        return element

    def _plus(self, term: Array) -> Any:
        total = self + term
        if self.sum_of is not None:
            return total
        return _Element.of(total, self.source, self.key, (self.copy(), term))

    def _as_term(self, other: ArrayLike) -> Array:
        _core.require_assignable(other, self.dtype)
        return _core.convert(other, self.dtype)

    def __iadd__(self, other: ArrayLike, /) -> Any:
        return self._plus(self._as_term(other))

    def __isub__(self, other: ArrayLike, /) -> Any:
        return self._plus(-self._as_term(other))

    def terms_for(self, target: Array, key: Any) -> tuple[Array, Array] | None:
        """The two terms, if this is the right side of `target[key] += ...`."""
        if self.sum_of is None or target is not self.source or key is not self.key:
            return None
        return self.sum_of[:2] if _core.have_same_value(self, self.sum_of[2]) else None


def _noting_faults(result: Array) -> Array:
    if _core.may_have_fault(result):
        note_unchecked_index()
    return result


def get_elements(x: Array, key: Any) -> Array:
    entries = _entries_of(x, key)
    if _is_box(entries):
        return x[tuple(entries)]
    mask = _leading_mask(x, entries)
    if mask is not None and mask.ndim == x.ndim:
        return _core.filter(x, mask)
    picked = _noting_faults(_core.gather(x, _Selection(x, entries).flat_index()))
    return _Element.of(picked, x, key) if _core.is_in_parallel_for() else picked


def _values_for(x: Array, flat: Array, values: ArrayLike) -> tuple[Array, Array]:
    """The positions and the values of a write, in one shape."""
    _core.require_assignable(values, x.dtype)
    given = _core.convert(values, x.dtype)
    if _core.is_in_parallel_for():
        return flat, given
    while given.ndim > flat.ndim and given.shape[0] == 1:
        given = given[0]
    return flat, broadcast_to(given, flat.shape)


def set_elements(x: Array, key: Any, values: ArrayLike) -> None:
    entries = _entries_of(x, key)
    if _is_box(entries):
        x[tuple(entries)] = values
        return
    mask = _leading_mask(x, entries)
    if mask is not None and as_array(values).ndim <= x.ndim - mask.ndim:
        # Each picked position gets the same values, so the host need not learn how many there are.
        _core.require_assignable(values, x.dtype)
        chosen = broadcast_to(_core.convert(values, x.dtype), x.shape[mask.ndim :])
        _core.update(x, _core.where(_core.reshape(mask, mask.shape + (1,) * chosen.ndim), chosen, x))
        return
    flat = _Selection(x, entries).flat_index()
    terms = values.terms_for(x, key) if isinstance(values, _Element) else None
    if terms is None:
        _core.write_elements(x, *_values_for(x, flat, values))
    else:
        _core.write_elements(x, flat, terms[1], before=terms[0])
    _noting_faults(x)


def scatter_add(x: ArrayLike, key: Any, values: ArrayLike, /) -> Array:
    """A new array with every value added at `x[key]`, as by `np.add.at`. Their order changes no bit."""
    total = as_array(x).copy()
    flat, terms = _values_for(total, _Selection(total, _entries_of(total, key)).flat_index(), values)
    _core.write_elements(total, flat, terms, before=_core.gather(total, flat))
    return _noting_faults(total)


def _integer_indices(name: str, indices: ArrayLike) -> Array:
    index: Array = _as_entry(as_array(indices))
    if index.dtype is DType.bool:
        raise IndexError(f"{name} takes integers as its indices, and no mask")
    return index


def take(x: ArrayLike, indices: ArrayLike, /, *, axis: int | None = None) -> Array:
    """The array at some positions along an axis, which only a vector need not name."""
    x = as_array(x)
    if axis is None and x.ndim != 1:
        raise ValueError(f"take needs an axis for the shape {x.shape}")
    return x[along(one_axis(axis or 0, x.ndim), _integer_indices("take", indices))]


def take_along_axis(x: ArrayLike, indices: ArrayLike, /, *, axis: int = -1) -> Array:
    """Picks within each line along an axis, by that line's own indices, such as those of `argsort`."""
    x, index = as_array(x), _integer_indices("take_along_axis", indices)
    if index.ndim != x.ndim:
        raise ShapeError(f"take_along_axis: the shapes {x.shape} and {index.shape} differ in their number of axes")
    own = one_axis(axis, x.ndim)
    grid = (_core.positions((extent,) + (1,) * (x.ndim - 1 - k), k - x.ndim, int64) for k, extent in enumerate(x.shape))
    return x[tuple(index if k == own else positions for k, positions in enumerate(grid))]
