"""The iterative solvers, and multigrid."""

import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, TypeAlias, TypedDict, Unpack

from . import _core
from ._array import Array, ArrayLike
from ._core import ShapeError, Solver
from ._creation import as_array
from ._dtypes import floating_type
from ._sparse import SparseMatrix, as_sparse

Operator: TypeAlias = Callable[[Array], Array]


class SolveOptions(TypedDict, total=False):
    """The keywords of the iterative solvers. They mean what the members of C++'s `SolveOptions` do."""

    tolerance: float
    max_iterations: int
    jacobi: bool
    preconditioner: Operator | None
    first_guess: ArrayLike | None
    on_iteration: Callable[[int, float], object] | None
    preconditioned_residual: bool


@dataclass
class _Settings:
    """Those with their defaults, as the native module reads them."""

    tolerance: float = 0
    max_iterations: int = 0
    jacobi: bool = True
    preconditioner: Operator | None = None
    first_guess: ArrayLike | None = None
    on_iteration: Callable[[int, float], object] | None = None
    preconditioned_residual: bool = False


class Report(NamedTuple):
    """How the solve of one item of a batch ended."""

    converged: bool
    iterations: int
    residual: float
    status: str


@dataclass(frozen=True)
class Solution:
    """The result of an iterative solver. `residual` is relative, and `status` says why the solve ended."""

    x: Array
    converged: bool
    iterations: int
    residual: float
    status: str
    items: tuple[Report, ...]


def _giving_arrays(function: Operator) -> Operator:
    return lambda vector: as_array(function(vector))


def _solve(solver: Solver, restart: int, a: Any, b: ArrayLike, options: SolveOptions) -> Solution:
    known = SolveOptions.__annotations__
    if unknown := sorted(options.keys() - known.keys()):
        raise TypeError(f"a solver has no option {unknown[0]!r}; its options are {', '.join(known)}")
    settings, load = _Settings(**options), as_array(b)
    if operator.index(settings.max_iterations) < 0 or operator.index(restart) < 0:
        raise ValueError("a number of iterations cannot be negative")
    matrix: _core.Sparse | Array | Operator
    if isinstance(a, SparseMatrix) or hasattr(a, "tocsr"):
        sparse = as_sparse(a)
        matrix, dtype = sparse._matrix, sparse.dtype
    elif callable(a):
        matrix, dtype = _giving_arrays(a), floating_type(load.dtype)
    else:
        matrix = as_array(a)
        dtype = floating_type(_core.common_type(matrix, load))
    if load.ndim == 0:
        raise ShapeError("the right-hand side has no axes")
    settings = replace(
        settings,
        tolerance=float(settings.tolerance),
        jacobi=bool(settings.jacobi),
        preconditioned_residual=bool(settings.preconditioned_residual),
        preconditioner=settings.preconditioner and _giving_arrays(settings.preconditioner),
        first_guess=None if settings.first_guess is None else as_array(settings.first_guess),
    )
    x, report, items = _core.iterate(solver, restart, matrix, _core.convert(load, dtype), settings)
    return Solution(x, *report, tuple(Report(*item) for item in items))


def conjugate_gradient(a: Any, b: ArrayLike, /, **options: Unpack[SolveOptions]) -> Solution:
    """Solves `a @ x == b` for a symmetric positive definite `a`: a sparse or dense matrix, or a function of `x`.

    A batch of right-hand sides lies along the first of four axes, as in the shape (batch, 1, 1, n).
    """
    return _solve(Solver.CONJUGATE_GRADIENT, 0, a, b, options)


def bicgstab(a: Any, b: ArrayLike, /, **options: Unpack[SolveOptions]) -> Solution:
    """Like `conjugate_gradient`, for any `a`. Its residual may rise on the way."""
    return _solve(Solver.BICGSTAB, 0, a, b, options)


def gmres(a: Any, b: ArrayLike, /, *, restart: int = 30, **options: Unpack[SolveOptions]) -> Solution:
    """Like `conjugate_gradient`, for any `a`. It keeps one vector for each iteration until it restarts."""
    return _solve(Solver.GMRES, restart, a, b, options)


def multigrid(
    a: Any,
    /,
    *,
    near_null: Sequence[ArrayLike] = (),
    unknowns_per_node: int = 0,
    coordinates: Sequence[ArrayLike] = (),
    smoother_degree: int = 3,
    strength_threshold: float | None = None,
    coarsest_size: int = 200,
) -> Operator:
    """One V-cycle of smoothed aggregation for a sparse matrix, to give a solver as its `preconditioner`."""
    return _core.multigrid(
        as_sparse(a)._matrix,
        near_null=[as_array(x) for x in near_null],
        unknowns_per_node=operator.index(unknowns_per_node),
        coordinates=[as_array(x) for x in coordinates],
        smoother_degree=operator.index(smoother_degree),
        strength_threshold=None if strength_threshold is None else float(strength_threshold),
        coarsest_size=operator.index(coarsest_size),
    )
