"""Derivatives, against those worked out by hand."""

import numpy as np
import pytest
import steep as st
from numpy.testing import assert_allclose

X = np.array([[0.5, -1.0, 2.0], [1.5, 0.25, -0.75]])


def test_gradient_has_each_parameters_form(engine):
    def f(model, scale):
        return scale * st.sum(st.sin(model["x"]) * model["w"][0])

    value, (by_model, by_scale) = st.gradient(f, {"x": st.asarray(X), "w": [X[:1]]}, 2)
    assert value.shape == by_scale.shape == ()
    assert_allclose(by_model["x"], 2 * np.cos(X) * X[:1], strict=True)
    assert_allclose(by_model["w"][0], 2 * np.sin(X).sum(0, keepdims=True), strict=True)
    assert_allclose([float(value), float(by_scale)], np.array([2, 1]) * (np.sin(X) * X[0]).sum())


def test_gradient_follows_writes_masks_and_loops(engine):
    def f(x):
        x[x < 0] = 0
        x[0, ::2] *= 3
        return st.sum(st.for_range(0, 3, lambda _, y: y * x, 1)[[1, 0, 0], 0]) + st.sum(st.stop_gradient(x))

    given = st.asarray(X)
    assert_allclose(st.gradient(f, given).by[0], [[2 * 81 * 0.25, 0, 0], [3 * 2.25, 0, 0]])
    assert given.tolist() == X.tolist()


def test_the_other_modes():
    x, square = st.asarray(X, dtype=st.float32), lambda x: x**2
    assert_allclose(st.vjp(square, X + 1, x).by[0], np.float32(2 * X * (X + 1)), strict=True)
    assert_allclose(st.jvp(square, x, X + 1).by[0], np.float32(2 * X * (X + 1)), strict=True)
    _, (by_a, by_b) = st.derivatives(lambda a, b: a * st.exp(b * x), st.asarray(2, dtype=st.float32), 0.5)
    assert_allclose(by_a, np.float32(np.exp(X / 2)), rtol=1e-6, strict=True)
    assert_allclose(by_b, 2 * X * np.exp(X / 2), rtol=1e-6)


def test_derivatives_nest():
    def slope(x):
        return st.gradient(lambda p: (1 - p[0]) ** 2 + 100 * (p[1] - p[0] ** 2) ** 2, x).by[0]

    assert st.jvp(slope, st.ones(2), [1, 0]).by[0].tolist() == [802, -400]


def test_complex_parameters_and_values():
    z, w = X + 1j * X[::-1], 1j - X
    assert_allclose(st.gradient(lambda z: st.sum(abs(z) ** 2), z).by[0], 2 * z)
    assert_allclose(st.jvp(st.square, z, w).by[0], 2 * z * w)
    assert_allclose(st.vjp(st.square, w, z).by[0], np.conj(2 * z) * w)
    assert_allclose(st.derivatives(lambda a: st.exp(a * z), 0.5j).by[0], z * np.exp(0.5j * z))


@pytest.mark.parametrize(
    ("call", "kind", "message"),
    [
        (lambda: st.gradient(st.sin, X), ValueError, r"one number, but the function gave the shape \(2, 3\)"),
        (lambda: st.gradient(st.sum, st.arange(3)), TypeError, "int64"),
        (lambda: st.gradient(lambda x: 2.0, 1.0), TypeError, "one of Steep's arrays"),
        (lambda: st.gradient(lambda x: 1j * x, 1.0), TypeError, "a real function"),
        (lambda: st.vjp(st.sin, [1, 2], X), ValueError, "weights of the shape"),
        (lambda: st.derivatives(st.sin, X), ValueError, "derivatives"),
    ],
)
def test_errors(call, kind, message):
    with pytest.raises(kind, match=message):
        call()


@pytest.mark.parametrize("read", [np.sin, lambda x: float(x[0, 0]), lambda x: np.asarray(x, copy=False)])
def test_a_read_that_would_lose_a_derivative_warns(read):
    with pytest.warns(RuntimeWarning, match="no derivative follows") as caught:
        st.gradient(lambda x: st.sum(x * read(2 * x)), X)
    assert caught[0].filename == __file__


@pytest.mark.filterwarnings("error")
def test_a_test_a_print_and_a_constant_do_not_warn():
    def f(x):
        assert x[0, 0] > 0 and f"{x} {x!r} {x:.1f}"
        return st.sum(x * np.sin(st.stop_gradient(x)))

    assert_allclose(st.gradient(f, X).by[0], np.sin(X))


def test_derivatives_follow_the_bounds_of_a_uniform_draw():
    slope = st.gradient(lambda high: st.sum(st.RNG().uniform(3, high=high)), 1.5).by[0]
    assert_allclose(slope, st.sum(st.RNG().uniform(3)))
