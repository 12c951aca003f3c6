"""The standard's array object, types and namespace, against array-api-strict."""

import inspect
import itertools
import operator

import array_api_strict
import numpy as np
import pytest
import steep
import test_standard_arrays
import test_standard_elementwise
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as npst
from strict import ALL, BOOL, FLOATS, INTEGERS, ORDERED, agree, arrays, partners, shapes

STRICT_ONLY = {"ArrayAPIStrictFlags", "Device", *(f"{verb}_array_api_strict_flags" for verb in ("get", "set", "reset"))}
NAMES = sorted(set(array_api_strict.__all__) - STRICT_ONLY) + [f"fft.{name}" for name in array_api_strict.fft.__all__]
FUNCTIONS = [name for name in NAMES if inspect.isfunction(operator.attrgetter(name)(array_api_strict))]
TESTED_HERE = {
    "__array_namespace_info__",
    "can_cast",
    "empty",
    "empty_like",
    "finfo",
    "iinfo",
    "isdtype",
    "result_type",
}
KINDS = ["bool", "signed integer", "unsigned integer", "integral", "real floating", "complex floating", "numeric"]


def test_the_version_and_every_name_are_the_standards():
    assert steep.__array_api_version__ == array_api_strict.__array_api_version__
    assert {name for name in NAMES if "." not in name} <= set(steep.__all__)
    assert set(steep.fft.__all__) == set(array_api_strict.fft.__all__)
    assert (steep.e, steep.pi, steep.inf, steep.newaxis) == (np.e, np.pi, np.inf, None) and np.isnan(steep.nan)


def test_every_function_is_compared():
    elementwise = {*test_standard_elementwise.UNARY, *test_standard_elementwise.BINARY, "clip"}
    assert set(FUNCTIONS) == elementwise | set(test_standard_arrays.CASES) | TESTED_HERE


@pytest.mark.parametrize("name", FUNCTIONS)
def test_signature(name):
    ours, theirs = (
        inspect.signature(operator.attrgetter(name)(xp)).parameters.values() for xp in (steep, array_api_strict)
    )
    assert [(each.name, each.kind) for each in ours] == [(each.name, each.kind) for each in theirs]
    for own, other in zip(ours, theirs):
        if other.default is None or type(other.default) in (bool, int, float, str):
            assert own.default == other.default


def test_every_public_function_has_a_docstring():
    for module in (steep, steep.fft, steep.linalg):
        assert [
            name for name in module.__all__ if callable(getattr(module, name)) and not getattr(module, name).__doc__
        ] == []


def test_the_info_lists_the_same_types():
    ours, theirs = steep.__array_namespace_info__(), array_api_strict.__array_namespace_info__()
    assert ours.capabilities() == theirs.capabilities() | {"max dimensions": 4}
    assert ours.devices() == (ours.default_device(),) == (steep.zeros(1).device,)
    for kind in [None, *KINDS, ("bool", "integral")]:
        assert set(ours.dtypes(kind=kind)) == set(theirs.dtypes(kind=kind))
    for key, dtype in theirs.default_dtypes().items():
        assert getattr(array_api_strict, ours.default_dtypes()[key].name) == dtype


def test_promotion():
    for a, b in itertools.product(map(np.dtype, ALL), repeat=2):
        agree("can_cast", a, b)
        agree("isdtype", a, b)
        if b.name in partners(a):
            agree(lambda xp, *dtypes: xp.zeros((), dtype=xp.result_type(*dtypes)), a, np.zeros(1, b))
    for name, number in [("int8", 1), ("float32", 1), ("float32", 1.0), ("float32", 1j), ("bool", True)]:
        agree(lambda xp, *given: xp.zeros((), dtype=xp.result_type(*given)), np.dtype(name), number)


@pytest.mark.parametrize("name", ALL)
def test_what_is_known_of_a_type(name):
    dtype = np.dtype(name)
    for kind in [*KINDS, ("bool", "integral"), "no kind"]:
        agree("isdtype", dtype, kind)
    agree(lambda xp, own: xp.zeros_like(xp.empty_like(xp.empty((2, 0, 3), dtype=own))), dtype)
    if name in INTEGERS:
        agree(lambda xp, own: operator.attrgetter("bits", "min", "max")(xp.iinfo(own)), dtype)
    if name in FLOATS:
        agree(lambda xp, own: operator.attrgetter("bits", "eps", "min", "max", "smallest_normal")(xp.finfo(own)), dtype)
        agree(lambda xp, x: xp.zeros((), dtype=xp.finfo(x).dtype), np.zeros(1, dtype))


@pytest.mark.parametrize(
    ("convert", "dtypes"),
    [(bool, ALL), (complex, ALL), (float, BOOL + ORDERED), (int, BOOL + ORDERED), (operator.index, INTEGERS)],
)
@given(data=st.data())
def test_conversion_to_a_number(convert, dtypes, data):
    agree(lambda _, x: convert(x), data.draw(arrays(dtypes, ())))


@given(arrays())
def test_attributes(x):
    agree(lambda _, own: own.T, x)
    agree(lambda _, own: own.mT, x)
    agree(lambda xp, own: (own.__array_namespace__() is xp, own.to_device(own.device)), x)
    agree(lambda _, own: list(own), x.ravel())


def numpy_agrees(x, key, values):
    """array-api-strict refuses most of NumPy's keys, so these are compared with NumPy itself."""
    own = steep.asarray(x)
    with steep.use_engine("interpreter"):
        picked = own[key]
        assert picked.shape == np.shape(x[key])
        np.testing.assert_array_equal(np.asarray(picked), x[key], strict=True)
        own[key] = x[key] = values
        np.testing.assert_array_equal(np.asarray(own), x, strict=True)


@given(data=st.data())
def test_basic_indices(data):
    x = data.draw(arrays(shape=shapes(max_dims=3)))
    key = data.draw(npst.basic_indices(x.shape, allow_newaxis=True, max_dims=4))
    shape = np.shape(x[key])
    numpy_agrees(x, key, data.draw(arrays([x.dtype], st.sampled_from([shape, shape[1:], ()]))))


@given(data=st.data())
def test_masks(data):
    x = data.draw(arrays(shape=shapes(max_dims=3)))
    first = data.draw(st.integers(0, x.ndim))
    mask = data.draw(arrays(BOOL, x.shape[first : data.draw(st.integers(first, x.ndim))]))
    key = (*[slice(None)] * first, mask)
    shape = x[key].shape
    numpy_agrees(x, key, data.draw(arrays([x.dtype], st.sampled_from([shape, shape[1:], ()]))))
    agree(lambda _, own, index: own[index], x, data.draw(arrays(BOOL, shapes(max_dims=2, min_side=1))))


@given(data=st.data())
def test_integer_arrays_among_other_indices(data):
    x = data.draw(arrays(shape=shapes(1, 3, min_side=1)))
    indices = data.draw(npst.integer_array_indices(x.shape, result_shape=shapes(0, 2)))
    key = tuple(data.draw(st.just(index) | st.slices(n) | st.integers(-n, n - 1)) for index, n in zip(indices, x.shape))
    numpy_agrees(x, key, data.draw(arrays([x.dtype], np.shape(x[key]))))
    agree(lambda _, own, index: own[index], x, indices)
