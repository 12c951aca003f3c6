"""Strategies for arrays, and the comparison of a call in Steep with the same call in array-api-strict."""

import warnings

import array_api_strict
import numpy as np
import pytest
import steep
from hypothesis import strategies as st
from hypothesis.extra import numpy as npst

BOOL = ["bool"]
SIGNED = ["int8", "int16", "int32", "int64"]
UNSIGNED = ["uint8", "uint16", "uint32", "uint64"]
INTEGERS = SIGNED + UNSIGNED
REALS = ["float32", "float64"]
COMPLEXES = ["complex64", "complex128"]
FLOATS = REALS + COMPLEXES
ORDERED = INTEGERS + REALS
NUMERIC = INTEGERS + FLOATS
ALL = BOOL + NUMERIC


def shapes(min_dims=0, max_dims=4, min_side=0, max_side=4):
    return npst.array_shapes(min_dims=min_dims, max_dims=max_dims, min_side=min_side, max_side=max_side)


def tame_elements(dtype):
    """Multiples of a quarter, whose sums and short products are exact in any order."""
    quarters = st.integers(-12, 12).map(lambda n: n / 4)
    return {"f": quarters, "c": st.builds(complex, quarters, quarters)}.get(np.dtype(dtype).kind)


@st.composite
def arrays(draw, dtypes=ALL, shape=None, tame=False):
    dtype = draw(st.sampled_from(dtypes))
    return draw(
        npst.arrays(dtype, shapes() if shape is None else shape, elements=tame_elements(dtype) if tame else None)
    )


def partners(dtype, dtypes=ALL):
    """The types that the standard promotes with one."""

    def are_promotable(other):
        try:
            array_api_strict.result_type(getattr(array_api_strict, str(dtype)), getattr(array_api_strict, other))
        except TypeError:
            return False
        return True

    return list(filter(are_promotable, dtypes))


def in_namespace(xp, value):
    """Turns NumPy's arrays and types into the namespace's own."""
    if isinstance(value, np.ndarray):
        return xp.asarray(value.copy())
    if isinstance(value, np.dtype):
        return getattr(xp, value.name)
    if isinstance(value, tuple | list):
        return type(value)(in_namespace(xp, each) for each in value)
    return value


def assert_same_values(got, expected, ulps, scale):
    if expected.dtype.kind not in "fc":
        return np.testing.assert_array_equal(got, expected)
    info = np.finfo(expected.dtype)
    # The error of a complex part is measured against the whole number.
    size = np.maximum(*(np.nan_to_num(abs(part), posinf=0) for part in (expected.real, expected.imag)))
    slack = ulps * (info.eps * np.maximum(size, scale) + info.smallest_subnormal)
    for part in (np.real, np.imag):
        a, b = part(got), part(expected)
        is_right = (a == b) | (abs(a - b) <= slack) | (np.isnan(a) & np.isnan(b))
        assert is_right.all(), f"at {np.flatnonzero(~is_right)}, {got[~is_right]!r} is not {expected[~is_right]!r}"


def assert_same(got, expected, ulps=0, scale=0, signed_zeros=False):
    if isinstance(expected, tuple | list):
        assert isinstance(got, tuple | list) and len(got) == len(expected)
        assert getattr(got, "_fields", None) == getattr(expected, "_fields", None)
        for a, b in zip(got, expected):
            assert_same(a, b, ulps, scale)
    elif hasattr(expected, "__array_namespace__"):
        assert isinstance(got, steep.Array)
        a, b = np.from_dlpack(got), np.from_dlpack(expected)
        assert (got.dtype.name, got.shape, got.ndim, got.size) == (b.dtype.name, b.shape, b.ndim, b.size)
        assert_same_values(a, b, ulps, scale)
        if signed_zeros and b.dtype.kind == "f":
            assert (np.signbit(a) == np.signbit(b))[b == 0].all(), f"{a!r} is not {b!r}"
    else:
        assert type(got) is type(expected) and repr(got) == repr(expected)


def agree(call, *arguments, ulps=0, scale=0, signed_zeros=False, **keywords):
    """`call` is a name such as "fft.rfft", or a function that takes the namespace first. Errors must be alike."""

    def result_in(xp):
        given = in_namespace(xp, arguments)
        options = {name: in_namespace(xp, value) for name, value in keywords.items()}
        if callable(call):
            return call(xp, *given, **options)
        function = xp
        for name in call.split("."):
            function = getattr(function, name)
        return function(*given, **options)

    with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"), steep.use_engine("interpreter"):
        try:
            expected = result_in(array_api_strict)
        except (IndexError, OverflowError, ValueError) as error:
            kinds = tuple(kind for kind in (IndexError, OverflowError, ValueError) if isinstance(error, kind))
            with pytest.raises(kinds):
                str(result_in(steep))
        else:
            assert_same(result_in(steep), expected, ulps, scale, signed_zeros)
