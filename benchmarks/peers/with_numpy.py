"""The workloads in NumPy, on the CPU."""

from functools import partial
from typing import Any

import numpy as np

from . import formulas, inputs
from .harness import Peer, Spellings, Workloads
from .inputs import Sizes


def triad(sizes: Sizes) -> Spellings:
    b, c = inputs.triad(sizes)
    whole, in_blocks = np.empty_like(b), np.empty_like(b)

    def into(out: Any, block: int) -> Any:
        for begin in range(0, len(out), block):
            part = slice(begin, begin + block)
            np.multiply(c[part], 3, out=out[part])
            np.add(out[part], b[part], out=out[part])
        return out

    return {
        "out=, in blocks that fit the cache": partial(into, in_blocks, 2**15),
        "out=": partial(into, whole, len(b)),
        "operators": partial(formulas.triad, b, c),
    }


def sort(sizes: Sizes) -> Spellings:
    return {"np.sort": partial(np.sort, inputs.keys(sizes))}


def gemm(sizes: Sizes, dtype: str) -> Spellings:
    a, b = inputs.gemm(sizes, dtype)
    return {"out=": partial(np.matmul, a, b, out=np.empty_like(a))}


def dense_cg(order: int) -> Spellings:
    return {"a loop": partial(formulas.cg_loop, inputs.kms_matrix(order), inputs.dense_right_side(order))}


def peers(sizes: Sizes) -> list[Peer]:
    if sizes.gpu:
        return []
    workloads: Workloads = {
        "triad": partial(triad, sizes),
        "sort": partial(sort, sizes),
        "gemm_f32": partial(gemm, sizes, "float32"),
        "gemm_f64": partial(gemm, sizes, "float64"),
    }
    workloads |= {f"cg_dense_{order}": partial(dense_cg, order) for order in sizes.dense_orders}
    return [Peer("NumPy", workloads)]
