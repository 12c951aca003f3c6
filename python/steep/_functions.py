"""The elementwise functions that are one row of the library's table, and so have the bits of the C++ function."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeAlias, TypeVar

from . import _core
from ._array import Array, ArrayLike
from ._core import Row, Takes
from ._creation import as_array
from ._dtypes import COMPLEXES

Unary: TypeAlias = Callable[[ArrayLike], Array]
Binary: TypeAlias = Callable[[ArrayLike, ArrayLike], Array]
F = TypeVar("F", bound=Callable[..., Any])


def _named(function: F, name: str, doc: str) -> F:
    function.__name__ = function.__qualname__ = name
    function.__module__, function.__doc__ = "steep", doc
    function.__code__ = function.__code__.replace(co_name=name, co_qualname=name)
    return function


def _unary(name: str, doc: str, takes: Takes = Takes.REALS, row: str = "") -> Unary:
    record = Row(name, row or name, takes).unary

    def function(x: ArrayLike, /) -> Array:
        return record(x)

    return _named(function, name, doc)


def _binary(name: str, doc: str, takes: Takes = Takes.REALS, row: str = "") -> Binary:
    record = Row(name, row or name, takes).binary

    def function(x1: ArrayLike, x2: ArrayLike, /) -> Array:
        return record(x1, x2)

    return _named(function, name, doc)


def _analytic(name: str, doc: str) -> Unary:
    """A function that the library also has for complex arrays."""
    record = Row(name, name, Takes.REALS).unary

    def function(x: ArrayLike, /) -> Array:
        x = as_array(x)
        return _core.apply_complex(name, x) if x.dtype in COMPLEXES else record(x)

    return _named(function, name, doc)


add = _binary("add", "`x1 + x2`.", Takes.NUMBERS)
subtract = _binary("subtract", "`x1 - x2`.", Takes.NUMBERS)
multiply = _binary("multiply", "`x1 * x2`.", Takes.NUMBERS)
divide = _binary("divide", "`x1 / x2`. Integers are divided in float64.")
negative = _unary("negative", "`-x`.", Takes.NUMBERS, "negate")
maximum = _binary("maximum", "The greater of each pair. NaN propagates.", Takes.ORDERED, "max")
minimum = _binary("minimum", "The lesser of each pair. NaN propagates.", Takes.ORDERED, "min")

equal = _binary("equal", "`x1 == x2`.", Takes.NUMBERS, "isequal")
not_equal = _binary("not_equal", "`x1 != x2`.", Takes.NUMBERS, "isnotequal")
less = _binary("less", "`x1 < x2`.", Takes.NUMBERS, "isless")
less_equal = _binary("less_equal", "`x1 <= x2`.", Takes.NUMBERS, "islessequal")
greater = _binary("greater", "`x1 > x2`.", Takes.NUMBERS, "isgreater")
greater_equal = _binary("greater_equal", "`x1 >= x2`.", Takes.NUMBERS, "isgreaterequal")

bitwise_and = _binary("bitwise_and", "`x1 & x2`.", Takes.BITS, "and")
bitwise_or = _binary("bitwise_or", "`x1 | x2`.", Takes.BITS, "or")
bitwise_xor = _binary("bitwise_xor", "`x1 ^ x2`.", Takes.BITS, "xor")
bitwise_invert = _unary("bitwise_invert", "`~x`.", Takes.BITS, "not")
logical_and = _binary("logical_and", "True where neither is zero.", Takes.TRUTHS, "and")
logical_or = _binary("logical_or", "True where either is not zero.", Takes.TRUTHS, "or")
logical_xor = _binary("logical_xor", "True where just one is not zero.", Takes.TRUTHS, "xor")
logical_not = _unary("logical_not", "True where `x` is zero.", Takes.TRUTHS, "not")

exp = _analytic("exp", "e to the power `x`.")
log = _analytic("log", "The natural logarithm.")
log10 = _analytic("log10", "The logarithm to base 10.")
sqrt = _analytic("sqrt", "The square root.")
sin = _analytic("sin", "The sine of an angle in radians.")
cos = _analytic("cos", "The cosine of an angle in radians.")
tan = _analytic("tan", "The tangent of an angle in radians.")
asin = _analytic("asin", "The inverse sine.")
acos = _analytic("acos", "The inverse cosine.")
atan = _analytic("atan", "The inverse tangent.")
sinh = _analytic("sinh", "The hyperbolic sine.")
cosh = _analytic("cosh", "The hyperbolic cosine.")
tanh = _analytic("tanh", "The hyperbolic tangent.")
asinh = _analytic("asinh", "The inverse hyperbolic sine.")
acosh = _analytic("acosh", "The inverse hyperbolic cosine.")
atanh = _analytic("atanh", "The inverse hyperbolic tangent.")

atan2 = _binary("atan2", "The angle of the point (`x2`, `x1`), from -pi to pi.")
hypot = _binary("hypot", "The distance of the point (`x1`, `x2`) from 0, without overflow on the way.")
copysign = _binary("copysign", "The magnitude of `x1` with the sign of `x2`.")
nextafter = _binary("nextafter", "The neighbour of `x1` in the direction of `x2`.")
signbit = _unary("signbit", "True where the sign is negative, as it is for -0.")

# These are not in the standard.
erf = _unary("erf", "The error function.")
erfc = _unary("erfc", "1 - erf(x), without its cancellation.")
normal_cdf = _unary("normal_cdf", "The standard normal distribution function.")
normal_icdf = _unary("normal_icdf", "The inverse of `normal_cdf`.")
lgamma = _unary("lgamma", "The logarithm of the gamma function's magnitude.")
tgamma = _unary("tgamma", "The gamma function.")
sigmoid = _unary("sigmoid", "1 / (1 + exp(-x)).")
softplus = _unary("softplus", "log(1 + exp(x)), without its overflow.")
rsqrt = _unary("rsqrt", "1 / sqrt(x).")
cbrt = _unary("cbrt", "The cube root.")
exp2 = _unary("exp2", "2 to the power `x`.")
exp10 = _unary("exp10", "10 to the power `x`.")
sinpi = _unary("sinpi", "sin(pi * x), with an exact product.")
cospi = _unary("cospi", "cos(pi * x), with an exact product.")
fmod = _binary("fmod", "The remainder with the sign of `x1`, which is C++'s `%`.", Takes.ORDERED, "modulo")
_record_fma = Row("fma", "fma", Takes.REALS).ternary


def fma(x1: ArrayLike, x2: ArrayLike, x3: ArrayLike, /) -> Array:
    """`x1 * x2 + x3`, rounded once."""
    return _record_fma(x1, x2, x3)


def where(condition: ArrayLike, x1: ArrayLike, x2: ArrayLike, /) -> Array:
    """`x1` where the condition holds, and `x2` elsewhere. Both are computed."""
    return _core.where(condition, x1, x2)


def make_complex(re: ArrayLike, im: ArrayLike, /) -> Array:
    """A complex array from its parts. Unlike `re + 1j * im`, it keeps infinities and the signs of zeros."""
    return _core.make_complex(re, im)
