"""The checks of the Python peers pass the right result, and fail planted faults."""

import math
import unittest
from dataclasses import replace
from typing import Any

import numpy as np
from peers import checks, formulas, inputs, with_numpy
from peers.harness import Peer, measure

SIZES = replace(
    inputs.CPU_SIZES, elements=1024, traces=16, samples=64, dense_orders=(1024,), gemm_side=32, keys=1024, row=1024
)


def migrate(data: Any, traces: range) -> Any:
    depth, x = 12 / 64 * np.arange(64, dtype=np.float32), 12 / 16 * np.arange(16, dtype=np.float32)[:, None]
    return sum(data[k, formulas.echo_time(np, depth, x - x[k], 64).astype(int) % 64] for k in traces)


def iterate_after(count: int, a: Any, b: Any) -> Any:
    state = formulas.cg_start(b)
    for _ in range(count):
        state = formulas.cg_step(a, *state)
    return state[0]


class Laplacian:
    """The matrix of a square grid, as a sum over its two axes."""

    def __init__(self, side: int) -> None:
        self.line = 2 * np.eye(side) - np.eye(side, k=1) - np.eye(side, k=-1)

    def __matmul__(self, x: Any) -> Any:
        u = x.reshape(self.line.shape)
        return (self.line @ u + u @ self.line).ravel()


class PeerChecks(unittest.TestCase):
    def expect(self, workload: str, right: Any, **faults: Any) -> None:
        check = checks.for_workload(workload, SIZES)
        self.assertLessEqual(check(right), 1)
        for name, wrong in (faults | {"nan": right * math.nan, "too_long": np.append(right, 0)}).items():
            with self.subTest(name):
                self.assertFalse(checks.passes(check(wrong)))

    def test_triad(self) -> None:
        b, c = inputs.triad(SIZES)
        self.expect("triad", b + 3 * c, swapped=c + 3 * b, shifted=b + 3 * np.roll(c, 1))

    def test_black_scholes(self) -> None:
        prices = formulas.black_scholes(np, np.vectorize(math.erfc), *inputs.black_scholes(SIZES))
        self.expect("black_scholes", prices, reversed=prices[::-1], a_cent_more=prices + 0.01)

    def test_sort(self) -> None:
        keys = inputs.keys(SIZES)
        self.expect("sort", np.sort(keys), unsorted=keys, other_keys=np.sort(inputs.noise(SIZES.keys, 2)))

    def test_argsort(self) -> None:
        keys = inputs.keys(SIZES)
        self.expect("argsort", np.argsort(keys, kind="stable"), ranks=np.argsort(np.argsort(keys)))
        self.assertFalse(checks.passes(checks.stable_order(np.array([0.5, 0.25, 0.5]))(np.array([1, 2, 0]))))

    def test_cumsum_and_filter(self) -> None:
        a = inputs.long_row(SIZES)
        self.expect("cumsum", np.cumsum(a), without_own_element=np.cumsum(a) - a)
        self.expect("filter", a[a < 0], reversed=a[a < 0][::-1])

    def test_kirchhoff(self) -> None:
        data = inputs.traces(SIZES)
        self.expect(
            "kirchhoff",
            migrate(data, range(16)),
            one_fixed_sample=np.full(data.shape, data[:, 32].sum()),
            the_next_sample=migrate(np.roll(data, -1, 1), range(16)),
            a_missing_trace=migrate(data, range(15)),
        )

    def test_products(self) -> None:
        a, b = inputs.gemm(SIZES, "float32")
        self.expect("gemm_f32", a @ b, left_transposed=a.T @ b, right_transposed=a @ b.T, swapped=b @ a)
        self.expect("gemm_f64", a.astype(np.float64) @ b, single_precision=a @ b)

    def test_sparse_cg(self) -> None:
        a, b = Laplacian(64), inputs.sparse_right_side(64)
        faults = {f"after_{count}": iterate_after(count, a, b) for count in (1, 99, 101)}
        self.expect("cg_sparse_64", iterate_after(100, a, b), **faults)

    def test_dense_cg(self) -> None:
        a, b = inputs.kms_matrix(1024), inputs.dense_right_side(1024)
        self.expect("cg_dense_1024", iterate_after(100, a, b), stopped_early=iterate_after(90, a, b))

    def test_estimates(self) -> None:
        walk = 10 * np.random.default_rng(0).standard_normal(SIZES.paths)
        self.expect("option", formulas.option_price(np, walk), steps_missing=formulas.option_price(np, walk * 0.9**0.5))
        self.expect("pi", np.float32(math.pi), one_draw_for_both_coordinates=8**0.5)
        self.expect("heston", np.float32(16.07), constant_variance=7.36)
        self.expect("libor", np.float32(47.6), rates_never_move=6.38)
        self.expect("basket", np.float32(9.6), independent_assets=2.83)

    def test_one_wrong_spelling_makes_a_row_wrong(self) -> None:
        keys = inputs.keys(SIZES)
        peer = Peer("planted", {"sort": lambda: {"right": lambda: np.sort(keys), "unsorted": lambda: keys}})
        self.assertFalse(measure(peer, "sort", checks.for_workload("sort", SIZES))["correct"])

    def test_numpy_passes_as_a_peer(self) -> None:
        (peer,) = with_numpy.peers(SIZES)
        for workload in ("triad", "sort", "gemm_f32", "gemm_f64"):
            self.assertTrue(measure(peer, workload, checks.for_workload(workload, SIZES))["correct"], workload)


if __name__ == "__main__":
    unittest.main()
