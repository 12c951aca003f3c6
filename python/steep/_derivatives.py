"""Derivatives of whole programs. The library differentiates real arrays, so a complex one goes by its parts."""

from collections.abc import Callable
from typing import Any, NamedTuple

from . import _core
from ._array import Array, ArrayLike
from ._compositions import imag, real
from ._core import ShapeError
from ._creation import as_array
from ._dtypes import COMPLEXES, FLOATS, complex64, float64, part_type
from ._manipulation import broadcast_to, concat
from ._trees import leaves, rebuilt


class Derivatives(NamedTuple):
    """A function's value, and in `by` a derivative for each parameter, in that parameter's form."""

    value: Array
    by: tuple[Any, ...]


class _Parameters:
    """A function's parameters, which take the precision of the first array among them."""

    def __init__(self, trees: tuple[Any, ...]) -> None:
        self.trees = trees
        given = [leaf if isinstance(leaf, int | float | complex) else as_array(leaf) for leaf in leaves(trees)]
        if not given:
            raise TypeError("a derivative needs at least one parameter")
        dtypes = [leaf.dtype for leaf in given if isinstance(leaf, Array)]
        for dtype in dtypes:
            if dtype not in FLOATS:
                raise TypeError(f"there is no derivative by an array of {dtype}; convert it with astype")
        self.precision = part_type(dtypes[0]) if dtypes else float64
        self.arrays = [self.in_precision(leaf) for leaf in given]

    def in_precision(self, x: ArrayLike) -> Array:
        is_complex = _core.common_type(x) in COMPLEXES
        return _core.convert(x, _core.promote(self.precision, complex64) if is_complex else self.precision)

    def parts(self) -> list[Array]:
        return [part for x in self.arrays for part in ((real(x), imag(x)) if x.dtype in COMPLEXES else (x,))]

    def joined(self, parts: list[Array]) -> Any:
        """The inverse of `parts`, as trees."""
        each = iter(parts)
        arrays = [
            _core.make_complex(next(each), next(each)) if x.dtype in COMPLEXES else next(each) for x in self.arrays
        ]
        return rebuilt(self.trees, arrays)


class _Packing:
    """Puts a complex array's parts side by side in one real vector, and takes them out again."""

    complex_shape: tuple[int, ...] | None = None

    def pack(self, x: Array) -> Array:
        if x.dtype not in COMPLEXES:
            return x
        self.complex_shape = x.shape
        return concat([real(x), imag(x)], axis=None)

    def unpack(self, x: Array) -> Array:
        if self.complex_shape is None:
            return x
        parts = _core.reshape(x, (2, x.size // 2))
        return _core.reshape(_core.make_complex(parts[0], parts[1]), self.complex_shape)


def _as_value(given: Any) -> Array:
    if isinstance(given, tuple | list | dict):
        raise TypeError(f"the function must give one array, not a {type(given).__name__}")
    if not isinstance(given, Array):
        raise TypeError(
            f"the function must give one of Steep's arrays, not {type(given).__name__}: "
            "no derivative follows a read, such as float(x) or a function of NumPy"
        )
    return given


def gradient(f: Callable[..., Array], /, *parameters: Any) -> Derivatives:
    """The one real number that `f(*parameters)` gives, and its gradient by each parameter, in reverse mode.

    A parameter is an array or a number, or a tuple, list, dict or dataclass of them.

        value, (by_x,) = gradient(lambda x: sum(x * x), x)
    """
    given = _Parameters(parameters)

    def of_parts(parts: list[Array]) -> Array:
        value = _as_value(f(*given.joined(parts)))
        if value.dtype in COMPLEXES:
            raise TypeError("gradient needs a real function: take real() or abs(), or use vjp")
        if value.size != 1:
            raise ShapeError(
                f"gradient needs one number, but the function gave the shape {value.shape}; sum it, or use vjp"
            )
        return given.in_precision(value)

    value, *by = _core.differentiate("gradient", of_parts, given.parts(), None)
    return Derivatives(value, given.joined(by))


def vjp(f: Callable[..., Array], weights: ArrayLike, /, *parameters: Any) -> Derivatives:
    """`f`'s value of any shape, and the gradients of `sum(real(conj(weights) * f(*parameters)))`."""
    given, packing = _Parameters(parameters), _Packing()
    seed = given.in_precision(weights)

    def of_parts(parts: list[Array]) -> Array:
        value = given.in_precision(_as_value(f(*given.joined(parts))))
        if (value.dtype in COMPLEXES) != (seed.dtype in COMPLEXES):
            raise TypeError(f"vjp: weights of {seed.dtype} do not suit a value of {value.dtype}")
        if value.shape != seed.shape:
            raise ShapeError(f"vjp: weights of the shape {seed.shape} do not suit a value of {value.shape}")
        return packing.pack(value)

    value, *by = _core.differentiate("vjp", of_parts, given.parts(), packing.pack(seed))
    return Derivatives(packing.unpack(value), given.joined(by))


def jvp(f: Callable[[Array], Array], x: ArrayLike, direction: ArrayLike, /) -> Derivatives:
    """`f(x)` of any shape, and its derivative along a direction, in forward mode."""
    given, parameter, result = _Parameters((as_array(x),)), _Packing(), _Packing()
    (point,) = given.arrays
    seed = broadcast_to(_core.convert(direction, point.dtype), point.shape)

    def of_parts(parts: list[Array]) -> Array:
        return result.pack(given.in_precision(_as_value(f(parameter.unpack(parts[0])))))

    value, slope = _core.differentiate("jvp", of_parts, [parameter.pack(point)], parameter.pack(seed))
    return Derivatives(result.unpack(value), (result.unpack(slope),))


def derivatives(f: Callable[..., Array], /, *parameters: Any) -> Derivatives:
    """`f`'s value of any shape, and its derivative by each of a few single numbers, in one sweep of forward mode."""
    given, result = _Parameters(parameters), _Packing()

    def of_parts(parts: list[Array]) -> Array:
        # The derivative is by the real part, which for a holomorphic function is the complex one.
        moved = [_core.make_complex(re, imag(x)) if x.dtype in COMPLEXES else re for re, x in zip(parts, given.arrays)]
        return result.pack(given.in_precision(_as_value(f(*rebuilt(given.trees, moved)))))

    value, *by = map(result.unpack, _core.differentiate("derivatives", of_parts, [real(x) for x in given.arrays], None))
    return Derivatives(value, rebuilt(given.trees, by))


def stop_gradient(x: ArrayLike, /) -> Array:
    """The same elements, which every derivative takes as constants."""
    return _core.stop_gradient(as_array(x))
