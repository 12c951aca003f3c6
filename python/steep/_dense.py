"""The direct solvers, and the small functions of matrices. Those lie in the last two axes; the rest broadcast."""

import math
from collections.abc import Callable

from . import _core
from ._array import Array, ArrayLike
from ._axes import Axes, broadcast_shapes, from_end
from ._compositions import abs
from ._core import ShapeError
from ._creation import arange, as_array, eye, matrix_shape
from ._dtypes import DTypeLike, floating_type
from ._manipulation import broadcast_to
from ._reductions import reduce, sum


def _in_one_precision(*operands: ArrayLike) -> list[Array]:
    dtype = floating_type(_core.common_type(*operands))
    return [_core.convert(x, dtype) for x in operands]


def _solution(name: str, solver: Callable[[Array, Array], Array], x1: ArrayLike, x2: ArrayLike) -> Array:
    a, b = _in_one_precision(x1, x2)
    rows, unknowns = matrix_shape(name, a)
    if b.ndim == 0 or b.shape[-min(b.ndim, 2)] != rows:
        raise ShapeError(f"{name}: a right-hand side of the shape {b.shape} does not suit a matrix of {a.shape}")
    batch = broadcast_shapes(a.shape[:-2], b.shape[:-2])
    if b.ndim == 1:
        return _core.reshape(solver(a, b), (*batch, unknowns))
    count, columns = math.prod(batch), b.shape[-1]
    if rows == 1:
        # The library takes a right-hand side of one row as a vector, so each of its columns goes by itself.
        each_a = _core.reshape(broadcast_to(a, (*batch, 1, unknowns)), (count, 1, 1, unknowns))
        each_b = _core.reshape(broadcast_to(b, (*batch, 1, columns)), (count, columns, 1, 1))
        return _core.reshape(solver(each_a, each_b), (*batch, columns, unknowns)).mT
    return _core.reshape(solver(a, b), (*batch, unknowns, columns))


def solve(x1: ArrayLike, x2: ArrayLike, /) -> Array:
    """The x with `x1 @ x == x2`, by partial pivoting. A singular matrix gives NumericError at a read."""
    return _solution("solve", _core.solve, x1, x2)


def solve_triangular(a: ArrayLike, b: ArrayLike, /, *, upper: bool = False) -> Array:
    """`solve` for one triangle of `a`, with its diagonal. The other elements are not used."""
    return _solution("solve_triangular", lambda left, right: _core.solve_triangular(left, right, upper), a, b)


def least_squares(a: ArrayLike, b: ArrayLike, /) -> Array:
    """The x that brings `a @ x` nearest to `b`. If `a` is wider than high, the shortest x that solves the system."""
    return _solution("least_squares", _core.least_squares, a, b)


def solve_tridiagonal(
    lower: ArrayLike, middle: ArrayLike, upper: ArrayLike, b: ArrayLike, /, *, axis: int = -1
) -> Array:
    """Solves one system along each line of an axis. The diagonals broadcast, and may be numbers."""
    operands = _in_one_precision(lower, middle, upper, b)
    ndim = len(broadcast_shapes(*(x.shape for x in operands)))
    return _core.solve_tridiagonal(operands[0], operands[1], operands[2], operands[3], from_end(axis, ndim))


def cholesky(x: ArrayLike, /, *, upper: bool = False) -> Array:
    """The lower L with `L @ L.mT == x`, or its transpose. It reads only the lower triangle of `x`."""
    (a,) = _in_one_precision(x)
    matrix_shape("cholesky", a)
    return _core.cholesky(a).mT if upper else _core.cholesky(a)


def inv(x: ArrayLike, /) -> Array:
    """The inverse of each matrix. `solve` is quicker and more accurate than a product with it."""
    a = as_array(x)
    return solve(a, eye(matrix_shape("inv", a)[0], dtype=floating_type(a.dtype)))


def outer(x1: ArrayLike, x2: ArrayLike, /) -> Array:
    """The matrix whose row i is `x1[i] * x2`."""
    a, b = as_array(x1), as_array(x2)
    if a.ndim != 1 or b.ndim != 1:
        raise ShapeError(f"outer takes two vectors, but the shapes are {a.shape} and {b.shape}")
    return a[:, None] * b


def diagonal(x: ArrayLike, /, *, offset: int = 0) -> Array:
    """The diagonal of each matrix that is `offset` above the main one."""
    a = as_array(x)
    (rows, columns), row, column = matrix_shape("diagonal", a), max(-offset, 0), max(offset, 0)
    k = arange(min(rows - row, columns - column))
    return a[..., row + k, column + k]


def trace(x: ArrayLike, /, *, offset: int = 0, dtype: DTypeLike | None = None) -> Array:
    """The sum of `diagonal`."""
    return sum(diagonal(x, offset=offset), axis=-1, dtype=dtype)


def norm(x: ArrayLike, /, *, axis: Axes = None, keepdims: bool = False) -> Array:
    """The root of the sum of the squared magnitudes, without its overflow, along some axes and by default all."""
    return reduce("norm", abs(*_in_one_precision(x)), axis, keepdims)
