"""Products, and the dense, sparse and iterative solvers. It has no eigenvalues, determinants or singular values."""

from ._dense import (
    cholesky,
    diagonal,
    inv,
    least_squares,
    norm,
    outer,
    solve,
    solve_triangular,
    solve_tridiagonal,
    trace,
)
from ._manipulation import matrix_transpose
from ._products import matmul, tensordot, vecdot
from ._solvers import Solution, bicgstab, conjugate_gradient, gmres, multigrid

__all__ = [
    "Solution",
    "bicgstab",
    "cholesky",
    "conjugate_gradient",
    "diagonal",
    "gmres",
    "inv",
    "least_squares",
    "matmul",
    "matrix_transpose",
    "multigrid",
    "norm",
    "outer",
    "solve",
    "solve_triangular",
    "solve_tridiagonal",
    "tensordot",
    "trace",
    "vecdot",
]
