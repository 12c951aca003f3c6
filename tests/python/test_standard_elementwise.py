"""The standard's elementwise functions and operators, against array-api-strict."""

import cmath
import itertools
import math
import operator

import numpy as np
import pytest
import steep
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as npst
from strict import ALL, BOOL, COMPLEXES, FLOATS, INTEGERS, NUMERIC, ORDERED, REALS, agree, arrays, partners, shapes

ANALYTIC = [
    "acos",
    "acosh",
    "asin",
    "asinh",
    "atan",
    "atanh",
    "cos",
    "cosh",
    "exp",
    "expm1",
    "log",
    "log10",
    "log1p",
    "log2",
    "sin",
    "sinh",
    "sqrt",
    "tan",
    "tanh",
]
UNARY = {
    **dict.fromkeys([*ANALYTIC, "reciprocal"], FLOATS),
    **dict.fromkeys(
        ["abs", "conj", "isfinite", "isinf", "isnan", "negative", "positive", "real", "round", "sign", "square"],
        NUMERIC,
    ),
    **dict.fromkeys(["ceil", "floor", "trunc"], ORDERED),
    "bitwise_invert": BOOL + INTEGERS,
    "imag": COMPLEXES,
    "logical_not": BOOL,
    "signbit": REALS,
}
BINARY = {
    **dict.fromkeys(["add", "multiply", "pow", "subtract"], NUMERIC),
    **dict.fromkeys(["atan2", "copysign", "hypot", "logaddexp", "nextafter"], REALS),
    **dict.fromkeys(["bitwise_and", "bitwise_or", "bitwise_xor"], BOOL + INTEGERS),
    **dict.fromkeys(["bitwise_left_shift", "bitwise_right_shift"], INTEGERS),
    **dict.fromkeys(["equal", "not_equal"], ALL),
    **dict.fromkeys(
        ["floor_divide", "greater", "greater_equal", "less", "less_equal", "maximum", "minimum", "remainder"], ORDERED
    ),
    **dict.fromkeys(["logical_and", "logical_or", "logical_xor"], BOOL),
    "divide": FLOATS,
}
OPERATORS = {
    "add": "add",
    "subtract": "sub",
    "multiply": "mul",
    "divide": "truediv",
    "floor_divide": "floordiv",
    "remainder": "mod",
    "pow": "pow",
    "bitwise_and": "and",
    "bitwise_or": "or",
    "bitwise_xor": "xor",
    "bitwise_left_shift": "lshift",
    "bitwise_right_shift": "rshift",
    "equal": "eq",
    "not_equal": "ne",
    "less": "lt",
    "less_equal": "le",
    "greater": "gt",
    "greater_equal": "ge",
}
INEXACT = {*ANALYTIC, "atan2", "hypot", "logaddexp", "pow"}
# NumPy's own complex forms of these overflow early, or treat infinities otherwise than Annex G of the C standard.
NAIVE_IN_NUMPY = {"divide", "expm1", "log1p", "multiply", "pow", "reciprocal", "sign", "square"}
SPECIAL = [0.0, -0.0, 0.5, -0.5, 1.0, -1.0, 1.5, -1.5, 2.0, -2.0, 2.5, 3.0, -3.0, math.inf, -math.inf, math.nan]


def tolerance(name, dtypes):
    if set(dtypes) & set(COMPLEXES):
        return {"ulps": 64 if name == "pow" else 16, "scale": 1 if name in ("expm1", "log1p") else 0}
    return {"ulps": 8 if name in INEXACT else 0, "scale": 1 if name == "logaddexp" else 0}


@pytest.mark.parametrize("name", UNARY)
@given(data=st.data())
def test_unary(name, data):
    dtype = data.draw(st.sampled_from(UNARY[name]))
    x = data.draw(arrays([dtype], tame=dtype in COMPLEXES and name in NAIVE_IN_NUMPY))
    if name == "reciprocal" and dtype in COMPLEXES:
        x[x == 0] = 1
    if name == "signbit":
        x[np.isnan(x)] = 1
    agree(name, x, signed_zeros=True, **tolerance(name, [dtype]))


def specified(name, x1, x2):
    """Replaces operands for which the standard leaves the result open, or allows NumPy's departure from it."""
    is_complex = np.iscomplexobj(x1) or np.iscomplexobj(x2)
    if "shift" in name or (name == "pow" and x2.dtype.kind == "i"):
        x2[x2 < 0] = 3
    if name in ("divide", "pow") and is_complex:
        x1[x1 == 0], x2[x2 == 0] = 1, 1
    if name == "floor_divide":
        x1[np.isinf(x1)], x2[np.isinf(x2)] = 1, 1
    if name == "copysign":
        x2[np.isnan(x2)] = 1
    return x1, x2


@st.composite
def operands(draw, name, shape1=None, shape2=None):
    dtypes = [draw(st.sampled_from(BINARY[name]))]
    dtypes.append(draw(st.sampled_from(partners(dtypes[0], BINARY[name]))))
    if shape1 is None:
        shape1, shape2 = draw(npst.mutually_broadcastable_shapes(num_shapes=2, max_dims=4, min_side=0)).input_shapes
    tame = name in NAIVE_IN_NUMPY and bool(set(dtypes) & set(COMPLEXES))
    x1, x2 = specified(name, draw(arrays(dtypes[:1], shape1, tame)), draw(arrays(dtypes[1:], shape2, tame)))
    return x1, x2, tolerance(name, dtypes)


@pytest.mark.parametrize("name", BINARY)
@given(data=st.data())
def test_binary(name, data):
    x1, x2, slack = data.draw(operands(name))
    agree(name, x1, x2, signed_zeros=name not in ("maximum", "minimum"), **slack)


@pytest.mark.parametrize("name", BINARY)
@given(data=st.data())
def test_binary_with_a_python_number(name, data):
    x1, x2, slack = data.draw(operands(name, shapes(), ()))
    agree(name, x1, x2.item(), **slack)
    x1, x2, slack = data.draw(operands(name, (), shapes()))
    agree(name, x1.item(), x2, **slack)


@pytest.mark.parametrize("name", OPERATORS)
@given(data=st.data())
def test_operators(name, data):
    plain = getattr(operator, f"__{OPERATORS[name]}__")
    x1, x2, slack = data.draw(operands(name, shapes(max_dims=2), shapes(max_dims=2)))
    agree(lambda _, a, b: plain(a, b), x1, x2, **slack)
    if x1.ndim == 0:
        agree(lambda _, b: plain(x1.item(), b), x2, **slack)
    in_place = getattr(operator, f"__i{OPERATORS[name]}__", None)
    if in_place and np.result_type(x1, x2) == x1.dtype:
        agree(lambda _, a, b: (in_place(a, b), a), x1, x2, **slack)


@pytest.mark.parametrize(
    ("function", "dtypes"),
    [(abs, ORDERED), (operator.neg, NUMERIC), (operator.pos, NUMERIC), (operator.invert, BOOL + INTEGERS)],
)
@given(data=st.data())
def test_unary_operators(function, dtypes, data):
    agree(lambda _, x: function(x), data.draw(arrays(dtypes)), signed_zeros=True)


@given(data=st.data())
def test_clip(data):
    low_shape, high_shape, shape = data.draw(npst.mutually_broadcastable_shapes(num_shapes=3, max_dims=3)).input_shapes
    x = data.draw(arrays(ORDERED, shape))
    a, b = (data.draw(arrays([x.dtype], each)) for each in (low_shape, high_shape))
    low, high = np.asarray(np.minimum(a, b)), np.asarray(np.maximum(a, b))
    agree(
        "clip", x, data.draw(st.sampled_from([None, low, low.min().item()])), data.draw(st.sampled_from([None, high]))
    )


@pytest.mark.parametrize("dtype", REALS)
def test_real_special_cases(dtype):
    x = np.array(SPECIAL, dtype)
    for name in (name for name, dtypes in UNARY.items() if dtype in dtypes):
        agree(name, x, signed_zeros=True, **tolerance(name, [dtype]))
    for name in (name for name, dtypes in BINARY.items() if dtype in dtypes):
        x1, x2 = specified(name, x[:, None].copy(), x.copy())
        agree(name, x1, x2, signed_zeros=name not in ("maximum", "minimum"), **tolerance(name, [dtype]))


def magnitudes_of_parts(xp, name, z):
    result = getattr(xp, name)(z)
    return abs(xp.real(result)), abs(xp.imag(result))


@pytest.mark.parametrize("dtype", COMPLEXES)
def test_complex_special_cases(dtype):
    z = np.array([complex(*parts) for parts in itertools.product(SPECIAL, repeat=2)], dtype)
    for name in (name for name, dtypes in UNARY.items() if dtype in dtypes and name not in NAIVE_IN_NUMPY):
        # Where a part is NaN, C leaves the sign of the other open.
        with np.errstate(all="ignore"):
            is_open = np.isnan(z) | np.isnan(getattr(np, name)(z))
        agree(name, z[~is_open], **tolerance(name, [dtype]))
        if name in ANALYTIC:
            agree(magnitudes_of_parts, name, z[is_open], ulps=16)


INF = math.inf


@pytest.mark.parametrize(
    ("name", "operands", "expected"),
    [
        ("floor_divide", (INF, 2.0), INF),
        ("floor_divide", (-INF, 2.0), -INF),
        ("floor_divide", (2.0, -INF), -0.0),
        ("floor_divide", (-2.0, -INF), 0.0),
        ("floor_divide", (INF, INF), math.nan),
        ("expm1", (complex(-0.0, 0),), 0j),
        ("expm1", (complex(INF, 0),), complex(INF, 0)),
        ("expm1", (complex(-INF, 1),), complex(-1, 0)),
        ("expm1", (complex(math.nan, 0),), complex(math.nan, 0)),
        ("expm1", (1e-20 + 1e-30j,), 1e-20 + 1e-30j),
        ("log1p", (complex(-1, 0),), complex(-INF, 0)),
        ("log1p", (complex(1, INF),), complex(INF, math.pi / 2)),
        ("log1p", (complex(-INF, 1),), complex(INF, math.pi)),
        ("log1p", (1e-20 + 1e-30j,), 1e-20 + 1e-30j),
        ("sign", (0j,), 0j),
        ("sign", (complex(math.nan, 1),), complex(math.nan, math.nan)),
    ],
)
def test_special_cases_that_numpy_misses(name, operands, expected):
    got = getattr(steep, name)(*map(steep.asarray, operands)).item()
    assert repr(got) == repr(expected) or (cmath.isclose(got, expected, rel_tol=1e-15) and expected != 0)
