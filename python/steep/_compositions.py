"""The standard's elementwise functions that C++ lacks or defines otherwise. Each is composed of the library's rows."""

import math
import operator
from collections.abc import Callable
from typing import Any

from . import _core
from ._array import Array, ArrayLike
from ._core import DType, Row, Takes, make_complex, where
from ._creation import as_array, zeros_like
from ._dtypes import COMPLEXES, FLOATS, INTEGERS, REALS, SIGNED, iinfo
from ._functions import atan2, copysign, cos, exp, fmod, hypot, log, maximum, minimum, sin

_REAL = {name: Row(name, name, Takes.REALS).unary for name in ("expm1", "log1p", "log2", "isnan", "isinf", "isfinite")}
_KEEPING_TYPE = {
    name: Row(name, name, Takes.ORDERED).unary for name in ("abs", "sign", "floor", "ceil", "trunc", "rint")
}
_power = Row("pow", "pow", Takes.REALS).binary
_truncating_divide = Row("floor_divide", "divide", Takes.ORDERED).binary
_shift_left = Row("bitwise_left_shift", "shift_left", Takes.BITS).binary
_shift_right = Row("bitwise_right_shift", "shift_right", Takes.BITS).binary


def _in_common_type(name: str, x1: ArrayLike, x2: ArrayLike, allowed: frozenset[DType]) -> tuple[Array, Array]:
    dtype = _core.common_type(x1, x2)
    if dtype not in allowed:
        raise TypeError(f"{name} does not take {dtype}")
    return _core.convert(x1, dtype), _core.convert(x2, dtype)


def real(x: ArrayLike, /) -> Array:
    """The real parts."""
    return _core.part(as_array(x), False)


def imag(x: ArrayLike, /) -> Array:
    """The imaginary parts, which are 0 for a real array."""
    x = as_array(x)
    return _core.part(x, True) if x.dtype in COMPLEXES else zeros_like(x)


def conj(x: ArrayLike, /) -> Array:
    """The complex conjugates."""
    x = as_array(x)
    return make_complex(real(x), -imag(x)) if x.dtype in COMPLEXES else x.copy()


def positive(x: ArrayLike, /) -> Array:
    """`+x`."""
    return as_array(x).copy()


def abs(x: ArrayLike, /) -> Array:
    """The magnitudes."""
    x = as_array(x)
    return hypot(real(x), imag(x)) if x.dtype in COMPLEXES else _KEEPING_TYPE["abs"](x)


def sign(x: ArrayLike, /) -> Array:
    """-1, 0 or 1, and NaN for NaN. For a complex number, the point of the unit circle in its direction."""
    x = as_array(x)
    if x.dtype in COMPLEXES:
        return where(x == 0, 0, x / abs(x))
    # Adding 0 turns -0 into +0.
    return where(isnan(x), x, _KEEPING_TYPE["sign"](x) + 0) if x.dtype in REALS else _KEEPING_TYPE["sign"](x)


def square(x: ArrayLike, /) -> Array:
    """`x * x`."""
    x = as_array(x)
    return x * x


def reciprocal(x: ArrayLike, /) -> Array:
    """`1 / x`."""
    return 1 / as_array(x)


# Rounding.


def _rounded(row: str, x: ArrayLike) -> Array:
    x = as_array(x)
    return _KEEPING_TYPE[row](x) if x.dtype in FLOATS else x.copy()


def floor(x: ArrayLike, /) -> Array:
    """Rounds down."""
    return _rounded("floor", x)


def ceil(x: ArrayLike, /) -> Array:
    """Rounds up."""
    return _rounded("ceil", x)


def trunc(x: ArrayLike, /) -> Array:
    """Rounds towards 0."""
    return _rounded("trunc", x)


def round(x: ArrayLike, /) -> Array:
    """Rounds to the nearest whole number, and a half to the even one. That is C++'s `rint`."""
    x = as_array(x)
    return make_complex(round(real(x)), round(imag(x))) if x.dtype in COMPLEXES else _rounded("rint", x)


def clip(x: ArrayLike, /, min: ArrayLike | None = None, max: ArrayLike | None = None) -> Array:
    """Keeps `x` within the bounds that are given, and in its own type. NaN propagates."""
    x = as_array(x)
    clipped = x
    for bound, keep in ((min, maximum), (max, minimum)):
        if isinstance(bound, int) and x.dtype in INTEGERS:
            bound = sorted((iinfo(x).min, bound, iinfo(x).max))[1]
        if bound is not None:
            clipped = keep(clipped, bound)
    return _core.convert(clipped, x.dtype)


# Tests.


def _test(row: str, x: ArrayLike, join: Callable[[Array, Array], Array], for_integers: bool) -> Array:
    x = as_array(x)
    if x.dtype in COMPLEXES:
        return join(_REAL[row](real(x)), _REAL[row](imag(x)))
    return _REAL[row](x) if x.dtype in REALS else _core.full(x.shape, for_integers, DType.bool)


def isnan(x: ArrayLike, /) -> Array:
    """True where an element, or either part of it, is NaN."""
    return _test("isnan", x, operator.or_, False)


def isinf(x: ArrayLike, /) -> Array:
    """True where an element, or either part of it, is infinite."""
    return _test("isinf", x, operator.or_, False)


def isfinite(x: ArrayLike, /) -> Array:
    """True where an element is neither infinite nor NaN."""
    return _test("isfinite", x, operator.and_, True)


# Exponentials and logarithms.


def expm1(x: ArrayLike, /) -> Array:
    """`exp(x) - 1`, which stays accurate near 0."""
    z = as_array(x)
    if z.dtype not in COMPLEXES:
        return _REAL["expm1"](z)
    re, im = real(z), imag(z)
    # Adding 0 turns -0 into the +0 that the standard wants.
    near_zero = make_complex(expm1(re) * cos(im) - 2 * square(sin(im / 2)) + 0, exp(re) * sin(im))
    return where(abs(z) < 1, near_zero, exp(z) - 1)


def log1p(x: ArrayLike, /) -> Array:
    """`log(1 + x)`, which stays accurate near 0."""
    z = as_array(x)
    if z.dtype not in COMPLEXES:
        return _REAL["log1p"](z)
    re, im = real(z), imag(z)
    near_zero = make_complex(log1p(re * (2 + re) + im * im) / 2, atan2(im, 1 + re))
    return where(abs(z) < 0.5, near_zero, log(1 + z))


def log2(x: ArrayLike, /) -> Array:
    """The logarithm to base 2."""
    x = as_array(x)
    return log(x) / math.log(2) if x.dtype in COMPLEXES else _REAL["log2"](x)


def logaddexp(x1: ArrayLike, x2: ArrayLike, /) -> Array:
    """`log(exp(x1) + exp(x2))`, without its overflow."""
    a, b = _in_common_type("logaddexp", x1, x2, REALS | INTEGERS)
    a, b = a * 1.0, b * 1.0
    # The difference of two equal infinities would be NaN.
    return where(a == b, a / 2 + b / 2 + math.log(2), maximum(a, b) + log1p(exp(-abs(a - b))))


def _integer_power(base: Array, exponent: Any) -> Array:
    """Squares and multiplies. A negative exponent in an array gives the quotient, truncated."""
    is_known = isinstance(exponent, int)
    if is_known and exponent < 0:
        raise ValueError("an integer has no negative powers; convert it with astype")
    result, factor = _core.full(base.shape, 1, base.dtype), base
    for bit in range(exponent.bit_length() if is_known else iinfo(exponent).bits):
        result = where((exponent >> bit) & 1, result * factor, result)
        factor = factor * factor
    return result if is_known else where((exponent < 0) & (base != 1) & (base + 1 != 0), 0, result)


def pow(x1: ArrayLike, x2: ArrayLike, /) -> Array:
    """`x1 ** x2`. With the Python number 2 as the exponent, it is `x1 * x1`."""
    if type(x2) is int and x2 == 2:
        return square(x1)
    dtype = _core.common_type(x1, x2)
    if dtype in FLOATS:
        return _power(x1, x2)
    base, exponent = _in_common_type("pow", x1, x2, INTEGERS)
    return _integer_power(base, x2 if isinstance(x2, int) else exponent)


# Division and shifts.


def _has_other_sign(truncated_remainder: Array, divisor: Array) -> Array:
    return (truncated_remainder != 0) & ((truncated_remainder < 0) != (divisor < 0))


def remainder(x1: ArrayLike, x2: ArrayLike, /) -> Array:
    """`x1 % x2`, which has the sign of `x2`. An integer's remainder by 0 is 0."""
    a, b = _in_common_type("remainder", x1, x2, REALS | INTEGERS)
    rest = fmod(a, b)
    if a.dtype in REALS:
        return copysign(where(_has_other_sign(rest, b), rest + b, rest), b)
    return where(_has_other_sign(rest, b), rest + b, rest) if a.dtype in SIGNED else rest


def floor_divide(x1: ArrayLike, x2: ArrayLike, /) -> Array:
    """`x1 // x2`, which rounds down. An integer's quotient by 0 is 0."""
    a, b = _in_common_type("floor_divide", x1, x2, REALS | INTEGERS)
    rest = fmod(a, b)
    if a.dtype in INTEGERS:
        return _truncating_divide(a, b) - _has_other_sign(rest, b)
    # A rounded a / b may reach the next whole number, as 1 / 0.1 does.
    whole = copysign(round((a - rest) / b - _has_other_sign(rest, b)), a / b)
    return where(isfinite(whole) & isfinite(b), whole, floor(a / b))


def bitwise_left_shift(x1: ArrayLike, x2: ArrayLike, /) -> Array:
    """`x1 << x2`. A count beyond the type's width leaves 0."""
    a, count = _in_common_type("bitwise_left_shift", x1, x2, INTEGERS)
    return where(count < iinfo(a).bits, _shift_left(a, count), 0)


def bitwise_right_shift(x1: ArrayLike, x2: ArrayLike, /) -> Array:
    """`x1 >> x2`. A count beyond the type's width leaves only the sign."""
    a, count = _in_common_type("bitwise_right_shift", x1, x2, INTEGERS)
    if a.dtype in SIGNED:
        return _shift_right(a, minimum(count, iinfo(a).bits - 1))
    return where(count < iinfo(a).bits, _shift_right(a, count), 0)
