"""Draws and Sobol points. The numbers are those that the C++ samples of the manual print."""

import math
import pickle

import numpy as np
import pytest
import scipy.stats
import steep as st


def test_gamma_and_poisson_draws_have_the_bits_of_cpp():
    paths, steps, kappa, theta, sigma = 1 << 14, 12, 2, 0.09, 0.8
    decay = math.exp(-kappa / steps)
    scale, rng, v = sigma * sigma * (1 - decay) / (2 * kappa), st.RNG(1), st.asarray(0.04)
    for _ in range(steps):
        jumps = rng.poisson(paths, mean=v * decay / scale)
        v = rng.gamma(paths, k=2 * kappa * theta / (sigma * sigma) + jumps, scale=scale)
    assert f"{st.mean(v):.6g}" == "0.0829792"


def test_each_distribution_has_its_mean_and_type():
    rng, n = st.RNG(5, dtype=st.float32, variant="threefry"), 20_000
    draws = [
        (rng.uniform(n, low=1, high=3), 2, st.float32),
        (rng.exponential(n, rate=st.asarray(4.0)), 0.25, st.float32),
        (rng.bernoulli(n, probability=0.3), 0.3, st.bool),
        (rng.integers(n, low=5, high=10, dtype=st.int32), 7, st.int32),
        (rng.bits(n), 2**31, st.uint32),
    ]
    for x, mean, dtype in draws:
        assert (x.dtype, x.shape) == (dtype, (n,)) and float(st.mean(x)) == pytest.approx(mean, rel=0.03)


def test_a_copy_or_a_position_replays_draws():
    rng = st.RNG(7)
    rng.normal()
    others = [rng.copy(), pickle.loads(pickle.dumps(rng)), st.RNG(7)]
    others[2].position = 1
    expected = rng.normal((2, 3)).tolist()
    assert all(other.normal((2, 3)).tolist() == expected for other in others)


def test_sobol_points_are_scipys():
    expected = scipy.stats.qmc.Sobol(3, scramble=False).random(16).T
    points = np.asarray(st.Sobol().uniform(st.arange(3)[:, None], 16))
    assert set(map(tuple, points.T)) == set(map(tuple, expected.T))
    assert st.Sobol().skipping(4).uniform(2, 12).tolist() == points[2, 4:].tolist()
    assert 0 < float(st.min(st.Sobol(1).uniform(0, 16))) < 1 / 16


def test_the_bridge_puts_its_first_normal_into_the_whole_path():
    increments = st.brownian_bridge(st.eye(4), axis=0)
    np.testing.assert_allclose(st.sum(increments, axis=0), [2, 0, 0, 0], atol=1e-15)


@pytest.mark.parametrize(
    ("call", "kind"),
    [
        (lambda: st.RNG(-1), OverflowError),
        (lambda: st.RNG(dtype=st.int32), TypeError),
        (lambda: st.RNG().normal(-1), ValueError),
        (lambda: st.RNG().exponential(3, rate=-1), ValueError),
        (lambda: st.Sobol().uniform(st.Sobol.DIMENSIONS, 4), ValueError),
    ],
)
def test_errors(call, kind):
    with pytest.raises(kind):
        call()
