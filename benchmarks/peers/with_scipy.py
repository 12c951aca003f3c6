"""Conjugate gradient in SciPy, on the CPU."""

from functools import partial
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import cg

from . import inputs
from .harness import Peer, Spellings, Workloads
from .inputs import CG_ITERATIONS, Sizes


def laplacian(side: int) -> Any:
    line = sparse.diags([-1.0, 2.0, -1.0], [-1, 0, 1], (side, side))
    return sparse.kronsum(line, line, "csr")


def own_cg(a: Any, b: Any) -> Any:
    return cg(a, b, rtol=0, maxiter=CG_ITERATIONS)[0]


def cg_in_place(a: Any, b: Any) -> Any:
    """Updates the vectors with no temporaries."""
    x, r, p, rr = np.zeros_like(b), b.copy(), b.copy(), b @ b
    for _ in range(CG_ITERATIONS):
        ap = a @ p
        alpha, previous_rr = rr / (p @ ap), rr
        r -= np.multiply(ap, alpha, out=ap)
        x += np.multiply(p, alpha, out=ap)
        rr = r @ r
        p *= rr / previous_rr
        p += r
    return x


def dense_cg(order: int) -> Spellings:
    return {"its own cg": partial(own_cg, inputs.kms_matrix(order), inputs.dense_right_side(order))}


def sparse_cg(side: int) -> Spellings:
    a, b = laplacian(side), inputs.sparse_right_side(side)
    return {"its own cg": partial(own_cg, a, b), "a loop in place": partial(cg_in_place, a, b)}


def peers(sizes: Sizes) -> list[Peer]:
    if sizes.gpu:
        return []
    workloads: Workloads = {f"cg_dense_{order}": partial(dense_cg, order) for order in sizes.dense_orders}
    workloads |= {f"cg_sparse_{side}": partial(sparse_cg, side) for side in sizes.grid_sides}
    return [Peer("SciPy", workloads)]
