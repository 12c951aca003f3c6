"""Matrix products and other contractions."""

import math
from collections.abc import Callable, Sequence

from . import _core
from ._array import Array, ArrayLike
from ._axes import broadcast_shapes, one_axis, some_axes
from ._compositions import conj, imag, real
from ._core import ShapeError
from ._creation import as_array
from ._dtypes import COMPLEXES, arithmetic_type, part_type
from ._manipulation import Edge, as_edge, moveaxis, permute_dims
from ._reductions import sum


def _bilinear(product: Callable[[Array, Array], Array], x1: ArrayLike, x2: ArrayLike) -> Array:
    """Extends a product of real arrays of one type to any two arrays, in the way that C++ does."""
    a, b = as_array(x1), as_array(x2)
    part = part_type(_core.common_type(a, b))

    def of(left: Callable[[Array], Array], right: Callable[[Array], Array]) -> Array:
        return product(_core.convert(left(a), arithmetic_type(part)), _core.convert(right(b), arithmetic_type(part)))

    if a.dtype in COMPLEXES and b.dtype in COMPLEXES:
        return _core.make_complex(of(real, real) - of(imag, imag), of(real, imag) + of(imag, real))
    if a.dtype in COMPLEXES or b.dtype in COMPLEXES:
        return _core.make_complex(of(real, real), of(imag, real) if a.dtype in COMPLEXES else of(real, imag))
    return _core.convert(of(real, real), part)


def convolve(x: ArrayLike, taps: ArrayLike, /, *, edge: Edge = "zero") -> Array:
    """A centred convolution in the shape of `x`, as in SciPy's mode "same"."""
    return _bilinear(lambda left, right: _core.convolve(left, right, as_edge(edge)), x, taps)


def matmul(x1: ArrayLike, x2: ArrayLike, /) -> Array:
    """`x1 @ x2`: the products of the matrices in the last two axes. A vector counts as a row, or as a column."""
    a, b = as_array(x1), as_array(x2)
    dtype = _core.common_type(a, b)
    if a.ndim == 0 or b.ndim == 0 or a.shape[-1] != b.shape[-min(b.ndim, 2)]:
        raise ShapeError(f"matmul: the shapes {a.shape} and {b.shape} do not fit together")
    columns = b.shape[-1:] if b.ndim > 1 else ()
    shape = (*broadcast_shapes(a.shape[:-2], b.shape[:-2]), *a.shape[-2:-1], *columns)
    if 0 in shape or a.shape[-1] == 0:
        return _core.full(shape, 0, dtype)
    # The library would take a matrix of one row as a vector.
    return _core.reshape(_core.convert(a * b, dtype) if a.shape[-1] == 1 else _bilinear(_core.matmul, a, b), shape)


def vecdot(x1: ArrayLike, x2: ArrayLike, /, *, axis: int = -1) -> Array:
    """The inner products along an axis. The first operand is conjugated."""
    a, b = (moveaxis(x, axis, -1) for x in (x1, x2))
    if a.shape[-1] != b.shape[-1]:
        raise ShapeError(f"vecdot: the vectors have {a.shape[-1]} and {b.shape[-1]} elements")
    return sum(conj(a) * b, axis=-1, dtype=_core.common_type(a, b))


def tensordot(x1: ArrayLike, x2: ArrayLike, /, *, axes: int | tuple[Sequence[int], Sequence[int]] = 2) -> Array:
    """Sums products over two lists of axes. A number stands for that many last axes of `x1`, and first ones of `x2`."""
    a, b = as_array(x1), as_array(x2)
    if isinstance(axes, int):
        one_axis(axes, min(a.ndim, b.ndim) + 1)
        axes = range(-axes, 0), range(axes)
    summed_a, summed_b = some_axes(axes[0], a.ndim), some_axes(axes[1], b.ndim)
    if [a.shape[k] for k in summed_a] != [b.shape[k] for k in summed_b]:
        raise ShapeError(f"tensordot: the shapes {a.shape} and {b.shape} differ along {summed_a} and {summed_b}")
    kept_a, kept_b = [k for k in range(a.ndim) if k not in summed_a], [k for k in range(b.ndim) if k not in summed_b]
    rows, columns = [a.shape[k] for k in kept_a], [b.shape[k] for k in kept_b]
    terms = math.prod(a.shape[k] for k in summed_a)
    left = _core.reshape(permute_dims(a, [*kept_a, *summed_a]), (math.prod(rows), terms))
    right = _core.reshape(permute_dims(b, [*summed_b, *kept_b]), (terms, math.prod(columns)))
    return _core.reshape(matmul(left, right), rows + columns)
