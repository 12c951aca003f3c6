"""Loops whose body is recorded once, and not for each pass or element."""

import operator
from collections.abc import Callable
from functools import partial
from typing import Any, SupportsIndex

from . import _core
from ._array import Array, ArrayLike
from ._axes import ShapeLike, as_shape
from ._core import DType, ShapeError
from ._creation import as_array
from ._dtypes import INTEGERS, int64
from ._trees import leaves, leaves_like, rebuilt


def _is_number(leaf: object) -> bool:
    return isinstance(leaf, int | float | complex)


class _State:
    """A loop's state: trees for the user's functions, and one list of arrays for the native module."""

    def __init__(self, trees: tuple[Any, ...]) -> None:
        self.trees = trees
        self.firsts: list[Any] = [leaf if _is_number(leaf) else as_array(leaf) for leaf in leaves(trees)]

    def arguments(self, arrays: list[Any]) -> Any:
        return rebuilt(self.trees, arrays)

    def result(self, arrays: list[Array]) -> Any:
        """One tree stands by itself."""
        trees = self.arguments(arrays)
        return trees[0] if len(trees) == 1 else trees

    def leaves_of(self, given: Any) -> list[Any]:
        if not self.trees:
            return []
        if given is None:
            raise TypeError("the body gave None, but must return the next state")
        # One tree may stand by itself, or in a tuple as several do.
        is_bare = len(self.trees) == 1 and (
            isinstance(self.trees[0], tuple | list) or not isinstance(given, tuple) or len(given) != 1
        )
        return leaves_like(self.trees, (given,) if is_bare else given)

    def type_numbers(self, step: Callable[..., Any]) -> None:
        """A Python number, as in `total = 0`, takes the type and the shape that the body gives it."""
        while any(map(_is_number, self.firsts)):
            trial = [leaf if _is_number(leaf) else leaf.copy() for leaf in self.firsts]
            nexts = self.leaves_of(_core.rehearse(partial(step, *self.arguments(trial))))
            open_places = [k for k, leaf in enumerate(self.firsts) if _is_number(leaf)]
            # A number that becomes an array may make another one an array in the pass after.
            for k in [k for k in open_places if isinstance(nexts[k], Array)] or open_places:
                shape = nexts[k].shape if isinstance(nexts[k], Array) else ()
                self.firsts[k] = _core.full(shape, self.firsts[k], _core.common_type(self.firsts[k], nexts[k]))

    def nexts(self, given: Any) -> list[Array]:
        """What the body gave, in the state's own types."""
        nexts = self.leaves_of(given)
        for first, value in zip(self.firsts, nexts):
            _core.require_assignable(value, first.dtype)
        return [_core.convert(value, first.dtype) for first, value in zip(self.firsts, nexts)]


def _as_bound(bound: Any) -> Array:
    array = as_array(bound)
    if array.dtype not in INTEGERS:
        raise TypeError(f"for_range: a bound is an integer, not {array.dtype}")
    return _core.convert(array, int64)


def for_range(
    begin: SupportsIndex | Array, end: SupportsIndex | Array, body: Callable[..., Any], /, *state: Any
) -> Any:
    """Runs `state = body(k, *state)` for k from `begin` up to `end`, and gives the last state.

    `k` is an array of int64. With arrays for bounds, each element has its own. The state is arrays and numbers, which
    may lie in tuples, lists, dicts and dataclasses. It keeps its types.

        total = for_range(0, n, lambda k, total: total + a[:, k] * x[k], 0)
    """
    if not callable(body):
        raise TypeError("for_range takes its body after the two bounds, and has no step")
    loop = _State(state)
    bounds: tuple[Array, Array] | tuple[int, int]
    if isinstance(begin, Array) or isinstance(end, Array):
        bounds = _as_bound(begin), _as_bound(end)
        first = _core.where(True, *bounds)
    else:
        bounds = operator.index(begin), operator.index(end)
        if bounds[0] >= bounds[1]:
            return loop.result([as_array(leaf).copy() for leaf in loop.firsts])
        first = _core.full((), bounds[0], int64)
    loop.type_numbers(lambda *trees: body(first.copy(), *trees))
    return loop.result(
        _core.for_range(
            bounds[0], bounds[1], lambda k, arrays: loop.nexts(body(k, *loop.arguments(arrays))), loop.firsts
        )
    )


def while_loop(test: Callable[..., ArrayLike], body: Callable[..., Any], /, *state: Any) -> Any:
    """Runs `state = body(*state)` while `test(*state)` holds, and gives the last state, as `for_range` does.

    The test broadcasts against the state, so each element leaves by itself.
    """
    loop = _State(state)
    loop.type_numbers(body)
    arrays = _core.while_loop(
        lambda arrays: _core.convert(as_array(test(*loop.arguments(arrays))), DType.bool),
        lambda arrays: loop.nexts(body(*loop.arguments(arrays))),
        loop.firsts,
    )
    return loop.result(arrays)


def parallel_for(shape: ShapeLike, body: Callable[..., object], /) -> None:
    """Runs `body(i, j, ...)` for each position of a shape of up to three axes. The indices are arrays of int64.

    The body reads arrays as they were before the loop, or as its own iteration wrote them. `a[j] += v` adds the value
    of every iteration.
    """
    extents = as_shape(shape)
    if not 1 <= len(extents) <= 3:
        raise ShapeError(f"parallel_for takes a shape of one to three axes, not {extents}")

    def record() -> None:
        if body(*(_core.positions(extents, axis, int64) for axis in range(-len(extents), 0))) is not None:
            raise TypeError("the body of a parallel_for gives no value; write it to an array, as in out[i] = value")

    _core.parallel_for(extents, record)
