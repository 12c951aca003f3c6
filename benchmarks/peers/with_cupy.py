"""Conjugate gradient and sorting in CuPy, on the GPU."""

from functools import partial
from typing import Any

import cupy
import cupy.cublas
from cupyx.scipy import sparse
from cupyx.scipy.sparse.linalg import cg

from . import formulas, inputs
from .harness import Peer, Spellings, Workloads
from .inputs import CG_ITERATIONS, Sizes

# Each updates its last arguments in place, in one launch.
ADVANCE = cupy.ElementwiseKernel(
    "T rr, T pap, T p, T ap", "T x, T r", "T alpha = rr / pap; x += alpha * p; r -= alpha * ap", "advance"
)
TURN = cupy.ElementwiseKernel("T rr, T previous_rr, T r", "T p", "p = r + rr / previous_rr * p", "turn")


def laplacian(side: int) -> Any:
    line = sparse.diags([-cupy.ones(side - 1), cupy.full(side, 2.0), -cupy.ones(side - 1)], [-1, 0, 1])
    return (sparse.kron(line, sparse.eye(side), "csr") + sparse.kron(sparse.eye(side), line, "csr")).tocsr()


def fused_cg(a: Any, b: Any) -> Any:
    x, r, p, rr = cupy.zeros_like(b), b.copy(), b.copy(), cupy.cublas.dot(b, b)
    for _ in range(CG_ITERATIONS):
        ap, previous_rr = a @ p, rr
        ADVANCE(rr, cupy.cublas.dot(p, ap), p, ap, x, r)
        rr = cupy.cublas.dot(r, r)
        TURN(rr, previous_rr, r, p)
    return x


def solvers(a: Any, b: Any) -> Spellings:
    return {
        "its own cg": lambda: cg(a, b, rtol=0, maxiter=CG_ITERATIONS)[0],
        "a loop with no read": partial(formulas.cg_loop, a, b),
        "a loop with ElementwiseKernel and no read": partial(fused_cg, a, b),
    }


def dense_cg(order: int) -> Spellings:
    return solvers(cupy.asarray(inputs.kms_matrix(order)), cupy.asarray(inputs.dense_right_side(order)))


def sparse_cg(side: int) -> Spellings:
    return solvers(laplacian(side), cupy.asarray(inputs.sparse_right_side(side)))


def sort(sizes: Sizes) -> Spellings:
    return {"cupy.sort": partial(cupy.sort, cupy.asarray(inputs.keys(sizes)))}


def peers(sizes: Sizes) -> list[Peer]:
    if not sizes.gpu or not cupy.is_available():
        return []
    workloads: Workloads = {"sort": partial(sort, sizes)}
    workloads |= {f"cg_dense_{order}": partial(dense_cg, order) for order in sizes.dense_orders}
    workloads |= {f"cg_sparse_{side}": partial(sparse_cg, side) for side in sizes.grid_sides}
    return [Peer("CuPy", workloads, wait=lambda _: cupy.cuda.Device().synchronize(), to_host=cupy.asnumpy)]
