"""The workloads' sizes and inputs, on the host. They are those of steep-bench."""

from dataclasses import dataclass
from typing import Any

import numpy as np

CG_ITERATIONS = 100
KMS_DECAY = 0.02
# The first and last spot, strike and years of the Black-Scholes prices.
RAMPS = ((50, 70), (65, 55), (0.25, 2))


@dataclass(frozen=True)
class Sizes:
    gpu: bool
    elements: int
    points: int
    paths: int
    heston_paths: int
    vector_paths: int
    traces: int
    samples: int
    dense_orders: tuple[int, ...]
    grid_sides: tuple[int, ...]
    gemm_side: int
    keys: int
    row: int


CPU_SIZES = Sizes(
    gpu=False,
    elements=2**24,
    points=2**24,
    paths=2**18,
    heston_paths=2**16,
    vector_paths=2**14,
    traces=256,
    samples=1024,
    dense_orders=(1024, 4096),
    grid_sides=(128, 1024),
    gemm_side=1024,
    keys=2**22,
    row=2**24,
)
GPU_SIZES = Sizes(
    gpu=True,
    elements=2**27,
    points=2**30,
    paths=2**24,
    heston_paths=2**24,
    vector_paths=2**20,
    traces=2048,
    samples=2048,
    dense_orders=(1024, 16384),
    grid_sides=(128, 2048),
    gemm_side=4096,
    keys=2**26,
    row=2**28,
)


def noise(count: int, seed: int) -> Any:
    """Numbers in [0, 1) in single precision, from a hash of each position."""
    values = np.empty(count, np.float32)
    block = 2**16  # The hash's steps then stay in the cache.
    for begin in range(0, count, block):
        h = np.arange(begin, min(begin + block, count), dtype=np.uint32) + np.uint32(seed * 0x9E3779B9 % 2**32)
        h = (h ^ (h >> 16)) * np.uint32(0x85EBCA6B)
        h = (h ^ (h >> 13)) * np.uint32(0xC2B2AE35)
        values[begin : begin + block] = ((h ^ (h >> 16)) >> 8).astype(np.float32) / 2**24
    return values


def triad(sizes: Sizes) -> list[Any]:
    return [noise(sizes.elements, seed) for seed in (1, 2)]


def black_scholes(sizes: Sizes) -> list[Any]:
    share = np.arange(sizes.elements, dtype=np.int32).astype(np.float32) / np.float32(sizes.elements)
    return [np.float32(low) + np.float32(high - low) * share for low, high in RAMPS]


def keys(sizes: Sizes) -> Any:
    return noise(sizes.keys, 1)


def long_row(sizes: Sizes) -> Any:
    return noise(sizes.row, 1) - 0.5


def traces(sizes: Sizes) -> Any:
    return noise(sizes.traces * sizes.samples, 1).reshape(sizes.traces, sizes.samples)


def gemm(sizes: Sizes, dtype: str) -> list[Any]:
    side = sizes.gemm_side
    return [(noise(side * side, seed) - 0.5).astype(dtype).reshape(side, side) for seed in (1, 2)]


def kms_matrix(order: int) -> Any:
    """exp(-KMS_DECAY |i - j|). Each row is a window on one vector."""
    diagonals = np.exp(-KMS_DECAY * np.abs(np.arange(1 - order, order))).astype(np.float32)
    return np.lib.stride_tricks.sliding_window_view(diagonals, order)[::-1].copy()


def dense_right_side(order: int) -> Any:
    return noise(order, 1) - 0.5


def sparse_right_side(side: int) -> Any:
    return noise(side * side, 1).astype(np.float64)


def basket_covariance() -> Any:
    """Of the logarithms of the basket's 20 assets, over its one year."""
    volatility = 0.1 + 0.02 * np.arange(20)
    return (0.5 + 0.5 * np.eye(20)) * np.outer(volatility, volatility)
