"""What the standard does not cover: NumPy's habits, other libraries, values that stay values, and errors."""

import copy
import operator
import pickle

import numpy as np
import pytest
import scipy.fft
import scipy.integrate
import scipy.signal
import scipy.special
import scipy.stats
import steep as st
from strict import ALL


def same(got, expected):
    assert isinstance(got, st.Array)
    np.testing.assert_array_equal(np.asarray(got), expected, strict=isinstance(expected, np.ndarray))


@pytest.mark.parametrize("dtype", ALL)
def test_each_type_goes_to_the_device_and_back(dtype, jit):
    host = np.arange(24).reshape(2, 3, 4).astype(dtype)
    x = st.asarray(host)
    same(st.where(x != 3, x, x[0]), np.where(host != 3, host, host[0]))
    assert st.stats().launches == 1


def test_compositions_have_the_same_bits_on_both_engines():
    x = st.asarray(np.random.default_rng(0).normal(0, 9, 64))
    n = x.astype(st.int8)

    def results():
        reals = [x % 1.5, x // -0.7, st.logaddexp(x, 1), st.round(x), abs(st.expm1(x + 0.3j)), st.sign(x)]
        whole = [n % -5, n // 3, n**3, n << 9, n >> abs(n), st.searchsorted(st.sort(n), n, side="right")]
        return np.asarray(st.stack(reals)), np.asarray(st.stack(whole))

    with st.use_engine("interpreter"):
        expected = results()
    with st.use_engine("jit"):
        for got, each in zip(results(), expected):
            np.testing.assert_array_equal(got, each)


@pytest.mark.parametrize("layout", [np.asfortranarray, lambda a: a[::-1, ::2], lambda a: a.astype(">f8")])
def test_any_layout_of_numpy_is_read(layout):
    host = layout(np.arange(12.0).reshape(3, 4))
    assert st.asarray(host).tolist() == host.tolist()


def test_host_data_is_copied_both_ways():
    host = np.ones(3)
    x = st.asarray(host)
    host[0] = 7
    np.asarray(x)[1] = 8
    np.from_dlpack(x)[2] = 9
    same(x, [1, 1, 1])


def test_a_view_without_a_copy_is_read_only_and_outlives_later_writes(engine):
    x = st.arange(4.0) + 1
    view = np.asarray(x, copy=False)
    assert not view.flags.writeable and np.shares_memory(view, np.from_dlpack(x, copy=False))
    x[0] = 9
    same(x, [9, 2, 3, 4])
    assert view.tolist() == [1, 2, 3, 4]


def test_numpy_leaves_its_operators_to_steep():
    x = st.asarray([1, 2], dtype=np.float32)
    same(np.ones(2, np.float32) + x, np.float32([2, 3]))
    same(np.float64(2) * x, np.float32([2, 4]))
    same(np.eye(2) @ x, np.float64([1, 2]))
    same(x[np.int64(1)], 2)
    same(x[[1, 1, 0]], [2, 2, 1])


def test_a_list_of_arrays_is_stacked_and_not_read():
    x = st.ones(2, dtype="float32") * 2
    st.reset_stats()
    stacked = st.asarray([[x[0], 1], x])
    assert st.stats().interpreted_traces == st.stats().jit_traces == 0
    assert stacked.tolist() == [[2, 1], [2, 2]]


def test_a_name_shares_a_variable_but_a_slice_or_a_copy_does_not():
    x = st.zeros(3)
    alias, part, copies = x, x[:2], [copy.copy(x), copy.deepcopy(x), +x, st.real(x), st.floor(x), x.astype(x.dtype)]
    x += 1
    part[0] = 5
    same(alias, [1, 1, 1])
    same(part, [5, 0])
    assert all(each.tolist() == [0, 0, 0] for each in copies)


@pytest.mark.parametrize("view", [lambda x: x[0], lambda x: x.T, lambda x: x.ravel(), lambda x: x.imag])
def test_a_write_that_numpy_would_make_through_a_view_is_refused(view):
    x = st.zeros((2, 2), dtype=complex)
    with pytest.raises(TypeError, match=r"write to a\[i, j\]"):
        view(x)[1] = 5


def test_repeated_indices_add_only_in_scatter_add():
    x, at = st.zeros(3), [0, 0, 2]
    same(st.scatter_add(x, at, [1, 2, 3]), [3, 0, 3])
    x[at] += 1
    same(x, [1, 0, 1])


def test_a_mask_with_one_value_reads_nothing():
    x = st.arange(5.0) - 2
    st.reset_stats()
    x[x < 0] = 0
    assert st.stats().interpreted_traces == st.stats().jit_traces == 0
    same(x, [0, 0, 0, 1, 2])


def test_text():
    x = st.asarray([[1.5, 2], [3, 4]], dtype=st.float32)
    assert repr(x) == "Array([[1.5, 2. ],\n       [3. , 4. ]], dtype=float32)"
    assert repr(st.zeros((0, 3))) == "Array([], shape=(0, 3), dtype=float64)"
    assert f"{x[0]} {x[0]:.2f} {x[0, 0]:6.2f}" == "[1.5 2. ] [1.50 2.00]   1.50"


def test_pickles():
    same(pickle.loads(pickle.dumps(st.arange(3, dtype=st.uint8))), np.uint8([0, 1, 2]))


def test_functions_beyond_the_standard():
    host = np.random.default_rng(1).normal(size=(3, 9))
    x, row = st.asarray(host), np.sort(host[0])
    pairs = [
        (st.erf(x), scipy.special.erf(host)),
        (st.normal_cdf(x), scipy.special.ndtr(host)),
        (st.fma(x, 2, x), 3 * host),
        (st.shift(x, 1, axis=0, edge="zero"), np.vstack([0 * row, host[:-1]])),
        (st.pad(x, 1, 2, edge="clamp"), np.pad(host, [(0, 0), (1, 2)], "edge")),
        (st.quantile(x, 0.3), np.quantile(host, 0.3)),
        (st.quantile(x, [0.1, 0.9], axis=1), np.quantile(host, [0.1, 0.9], axis=1)),
        (st.histogram(x, 4, (-1, 1)), np.histogram(host, 4, (-1, 1))[0]),
        (st.histogram(x, 4, (-1, 1), weights=x), np.histogram(host, 4, (-1, 1), weights=host)[0]),
        (st.interp(x, row, host[1]), np.interp(host, row, host[1])),
        (st.convolve(x, [[1, 2j, 3]]), scipy.signal.convolve(host, [[1, 2j, 3]], "same")),
        (st.cumulative_max(x, axis=1), np.maximum.accumulate(host, 1)),
        (st.isin(x, row[:4], invert=True), np.isin(host, row[:4], invert=True)),
        (st.isin(1j * x, 1j * row[:4]), np.isin(host, row[:4])),
        (np.std(x, ddof=1), host.std(ddof=1)),
        (np.max(x, axis=1), host.max(1)),
        (x.std(0, ddof=1), host.std(0, ddof=1)),
        (st.var(x + 2j * x), np.var(host + 2j * host)),
        (st.sum(x > 0), np.sum(host > 0)),
        (st.mean(x > 0), np.mean(host > 0)),
        ((x > 0) @ (x > 0).T, (host > 0) @ (host > 0).T),
    ]
    for got, expected in pairs:
        np.testing.assert_allclose(np.asarray(got), expected, rtol=1e-13, strict=True)


@pytest.mark.parametrize(
    "function",
    [
        scipy.special.logsumexp,
        lambda x: scipy.special.softmax(x, axis=1),
        scipy.stats.zscore,
        scipy.stats.skew,
        lambda x: scipy.stats.variation(x, axis=1),
        scipy.fft.rfft,
        scipy.integrate.trapezoid,
    ],
)
def test_scipy_runs_on_steeps_arrays(function):
    host = np.random.default_rng(2).uniform(1, 2, (5, 6))
    got = function(st.asarray(host))
    assert isinstance(got, st.Array)
    np.testing.assert_allclose(np.asarray(got), function(host), rtol=1e-11)


@pytest.mark.parametrize(
    ("call", "kind", "message"),
    [
        (lambda: st.zeros((1, 2, 3, 4, 5)), ValueError, r"has 5 axes, but an array has at most 4"),
        (lambda: st.asarray(np.zeros((1,) * 5)), ValueError, "at most 4"),
        (lambda: st.zeros((2, 2, 2, 2))[None], ValueError, "at most 4"),
        (lambda: st.stack([st.zeros((1, 1, 1, 1))]), ValueError, "at most 4"),
        (lambda: st.zeros((2, 3)) + st.zeros(2), ValueError, r"add: the shapes \(2, 3\) and \(2,\) do not broadcast"),
        (lambda: operator.iadd(st.zeros(2), st.zeros((2, 2))), ValueError, "in place cannot change the shape"),
        (lambda: operator.iadd(st.arange(2), 0.5), TypeError, "real values do not fit an array of int64"),
        (lambda: st.zeros(2, dtype=st.uint8) + 256, OverflowError, "256 does not fit uint8"),
        (lambda: st.asarray(2**64), OverflowError, "64 bits"),
        (lambda: st.asarray(np.zeros(2, np.float16)), TypeError, "no type float16"),
        (lambda: st.asarray("one"), TypeError, "holds numbers"),
        (lambda: st.zeros(2) + "one", TypeError, "unsupported operand"),
        (lambda: st.sin(None), TypeError, "holds numbers"),
        (lambda: st.zeros(2) < 1j, TypeError, "less does not take complex128"),
        (lambda: st.zeros(2)[2], IndexError, "the index 2 is outside axis 0"),
        (lambda: st.zeros(2)[0, 0], IndexError, "2 axes"),
        (lambda: st.zeros(2)[0.5], IndexError, "not float"),
        (lambda: bool(st.zeros(2)), ValueError, "neither true nor false"),
        (lambda: st.zeros(2, device="cuda"), ValueError, "steep.init"),
        (lambda: st.shift(st.zeros(2), 1.5), TypeError, "integer"),
        (lambda: st.Array([1]), TypeError, "steep.asarray"),
        (lambda: hash(st.zeros(2)), TypeError, "unhashable"),
    ],
)
def test_errors(call, kind, message):
    with pytest.raises(kind, match=message):
        call()


def test_a_bad_index_that_is_found_later_names_its_line(engine):
    picked, line = st.arange(5.0)[st.asarray([1, -6])], (lambda: None).__code__.co_firstlineno
    with pytest.raises(IndexError, match="-6") as caught:
        float(st.sum(picked))
    assert f"{__file__}:{line}" in caught.value.__notes__[0]
