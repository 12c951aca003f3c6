"""Compares a peer's result with values that the host computes. ../checks has the same checks, and their reasons."""

import math
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from . import inputs
from .inputs import Sizes

# Gives a result's error, as a multiple of the tolerance. A wrong size or a NaN is an infinite error.
Check = Callable[[Any], float]

CHEAP_SAMPLES = 2**18


def passes(error: float) -> bool:
    return error <= 1


def scattered_positions(size: int, count: int) -> Any:
    """All positions, or `count` of them by steps of the golden ratio, with the first and the last."""
    if size <= count:
        return np.arange(size)
    return np.append((np.arange(count - 1) * (1 + 5**0.5) / 2 % 1 * size).astype(np.int64), size - 1)


def elements(size: int, positions: Any, expected: Any, tolerance: Any) -> Check:
    def check(result: Any) -> float:
        if np.size(result) != size:
            return math.inf
        error = float(np.max(np.abs(np.ravel(result)[positions].astype(np.float64) - expected) / tolerance))
        return math.inf if math.isnan(error) else error

    return check


def close_to(expected: Any, share: float) -> Check:
    def check(result: Any) -> float:
        if np.shape(result) != expected.shape or not np.isfinite(result).all():
            return math.inf
        return float(np.linalg.norm(result - expected) / (share * np.linalg.norm(expected)))

    return check


def estimate(value: float, deviation: float, samples: int, bias: float = 0) -> Check:
    """Allows five standard errors."""
    return elements(1, [0], value, bias + 5 * deviation / math.sqrt(samples))


def triad(b: Any, c: Any) -> Check:
    at = scattered_positions(b.size, CHEAP_SAMPLES)
    return elements(b.size, at, b[at] + 3 * c[at].astype(np.float64), 1e-6)


def black_scholes(spot: Any, strike: Any, years: Any) -> Check:
    at = scattered_positions(spot.size, CHEAP_SAMPLES)
    s, k, t = (values[at].astype(np.float64) for values in (spot, strike, years))
    normal_below = np.vectorize(lambda x: 0.5 * math.erfc(-x / math.sqrt(2)))
    root = 0.3 * np.sqrt(t)
    d1 = (np.log(s / k) + 0.125 * t) / root
    return elements(spot.size, at, s * normal_below(d1) - k * np.exp(-0.08 * t) * normal_below(d1 - root), 2e-6 * s)


def same_as(expected: Any) -> Check:
    return lambda result: 0 if np.array_equal(result, expected) else math.inf


def sort(keys: Any) -> Check:
    """The keys have 24 bits, so counting sorts them."""
    counts = np.bincount((keys * 2**24).astype(np.int32))
    present = np.flatnonzero(counts)
    return same_as(np.repeat(present.astype(np.float32) / 2**24, counts[present]))


def stable_order(keys: Any) -> Check:
    """With its position below it, each key is distinct."""
    return same_as(np.sort((keys * 2**24).astype(np.int64) << 32 | np.arange(keys.size)) & (2**32 - 1))


def running_sums(a: Any) -> Check:
    at = scattered_positions(a.size, CHEAP_SAMPLES)
    return elements(a.size, at, np.cumsum(a, dtype=np.float64)[at], 1e-5 * np.sqrt(at + 1))


def negative_ones(a: Any) -> Check:
    return same_as(a[a < 0])


def kirchhoff(data: Any) -> Check:
    traces, samples = data.shape
    at, trace = scattered_positions(data.size, 2048), np.arange(traces)
    time = 0.5 + np.hypot(at[:, None] % samples, (at[:, None] // samples - trace) * (samples / traces))
    # A time within four roundings of the border between two samples may read either.
    early, exact, late = (data[trace, (time * scale).astype(int) % samples] for scale in (1 - 5e-7, 1, 1 + 5e-7))
    return elements(data.size, at, exact.sum(1, np.float64), 1e-5 * traces + np.abs(late - early).sum(1))


def pi(points: int) -> Check:
    return estimate(math.pi, math.sqrt(math.pi * (4 - math.pi)), points)


def option(pairs: int) -> Check:
    """The midpoint rule gives the mean and the variance of a pair of antithetic paths."""
    z = np.linspace(-8, 8, 200_001)
    weights = np.exp(-z * z / 2)
    payoff = math.exp(-0.08 * 0.25) * np.maximum(60 * np.exp((0.08 - 0.3**2 / 2) * 0.25 + 0.3 * 0.5 * z) - 65, 0)
    pair = (payoff + payoff[::-1]) / 2
    price = float(np.average(pair, weights=weights))
    return estimate(price, math.sqrt(np.average((pair - price) ** 2, weights=weights)), pairs)


def heston(paths: int) -> Check:
    return estimate(16.070154917, 28, paths, bias=0.05)


def libor(paths: int) -> Check:
    return estimate(47.635, 68, paths, bias=0.015)


def basket(paths: int) -> Check:
    """The mean of the assets' logarithms is itself normal."""
    covariance, z = inputs.basket_covariance(), np.linspace(-8, 8, 200_001)
    weights = np.exp(-z * z / 2)
    logarithm = 0.05 - covariance.diagonal().mean() / 2 + math.sqrt(covariance.mean()) * z
    payoff = math.exp(-0.05) * np.maximum(100 * np.exp(logarithm) - 100, 0)
    price = float(np.average(payoff, weights=weights))
    return estimate(price, math.sqrt(np.average((payoff - price) ** 2, weights=weights)), paths)


def gemm(a: Any, b: Any) -> Check:
    side, at = len(a), scattered_positions(a.size, 4096)
    columns = b.T.copy()
    expected = [(a[i // side].astype(np.longdouble) * columns[i % side]).sum() for i in at]
    return elements(a.size, at, np.array(expected, np.float64), side * float(np.finfo(a.dtype).eps) / 4)


def cg_iterate(apply: Callable[[Any], Any], b: Any, iterations: int) -> Any:
    """Conjugate gradient from zero. Its vectors are rounded to b's type, because rounding slows its convergence."""
    x, r, p = np.zeros(b.shape), b.copy(), b.copy()
    rr = np.vdot(r, r)
    for _ in range(iterations):
        ap = apply(p).astype(b.dtype, copy=False)
        alpha, previous_rr = rr / np.vdot(p, ap), rr
        x += alpha * p
        r -= alpha * ap
        rr = np.vdot(r, r)
        p *= rr / previous_rr
        p += r
    return x


def apply_kms(x: Any) -> Any:
    """The matrix is constant along its diagonals, so its product is a convolution."""
    n = len(x)
    diagonals = np.exp(-inputs.KMS_DECAY * np.abs(np.arange(-n, n)))
    return np.fft.irfft(np.fft.rfft(diagonals) * np.fft.rfft(x.astype(np.float64), 2 * n))[n:]


def apply_laplacian(u: Any) -> Any:
    out = 4 * u
    out[1:] -= u[:-1]
    out[:-1] -= u[1:]
    out[:, 1:] -= u[:, :-1]
    out[:, :-1] -= u[:, 1:]
    return out


def dense_cg(b: Any) -> Check:
    return close_to(cg_iterate(apply_kms, b, inputs.CG_ITERATIONS), 0.015)


def sparse_cg(b: Any) -> Check:
    side = math.isqrt(b.size)
    return close_to(cg_iterate(apply_laplacian, b.reshape(side, side), inputs.CG_ITERATIONS).ravel(), 1e-8)


@cache
def for_workload(workload: str, sizes: Sizes) -> Check:
    if workload.startswith("cg_dense_"):
        return dense_cg(inputs.dense_right_side(int(workload.removeprefix("cg_dense_"))))
    if workload.startswith("cg_sparse_"):
        return sparse_cg(inputs.sparse_right_side(int(workload.removeprefix("cg_sparse_"))))
    others: dict[str, Callable[[], Check]] = {
        "triad": lambda: triad(*inputs.triad(sizes)),
        "black_scholes": lambda: black_scholes(*inputs.black_scholes(sizes)),
        "sort": lambda: sort(inputs.keys(sizes)),
        "argsort": lambda: stable_order(inputs.keys(sizes)),
        "cumsum": lambda: running_sums(inputs.long_row(sizes)),
        "filter": lambda: negative_ones(inputs.long_row(sizes)),
        "kirchhoff": lambda: kirchhoff(inputs.traces(sizes)),
        "pi": lambda: pi(sizes.points),
        "option": lambda: option(sizes.paths),
        "heston": lambda: heston(sizes.heston_paths),
        "libor": lambda: libor(sizes.vector_paths),
        "basket": lambda: basket(sizes.vector_paths),
        "gemm_f32": lambda: gemm(*inputs.gemm(sizes, "float32")),
        "gemm_f64": lambda: gemm(*inputs.gemm(sizes, "float64")),
    }
    return others[workload]()
