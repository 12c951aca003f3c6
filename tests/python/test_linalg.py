"""The dense, sparse and iterative solvers, against NumPy and SciPy."""

import numpy as np
import pytest
import scipy.io
import scipy.linalg
import scipy.sparse
import scipy.sparse.linalg
import steep as st
from numpy.testing import assert_allclose

RNG = np.random.default_rng(0)
LINE = scipy.sparse.diags_array([-1.0, 2.0, -1.0], offsets=[-1, 0, 1], shape=(20, 20))
POISSON = scipy.sparse.kronsum(LINE, LINE)


def close(got, expected):
    assert_allclose(np.asarray(got), expected, rtol=1e-9, atol=1e-12, strict=True)


@pytest.mark.parametrize("n", [1, 4])
@pytest.mark.parametrize(("batch", "columns"), [((), ()), ((), (1,)), ((), (3,)), ((2,), ()), ((2, 3), (2,))])
def test_dense_solvers(n, batch, columns):
    a, b = RNG.normal(size=(*batch, n, n)) + 4 * np.eye(n), RNG.normal(size=(n, *columns))
    close(st.linalg.solve(a, b), np.linalg.solve(a, b))
    close(st.linalg.solve_triangular(a, b, upper=True), np.linalg.solve(np.triu(a), b))
    close(st.linalg.least_squares(a[..., :2], b), np.linalg.pinv(a[..., :2]) @ b)
    close(st.linalg.least_squares(a[..., :1, :], b[:1]), np.linalg.pinv(a[..., :1, :]) @ b[:1])
    close(st.linalg.inv(a), np.linalg.inv(a))
    close(st.linalg.cholesky(a @ a.mT, upper=True), np.linalg.cholesky(a @ a.mT, upper=True))


def test_small_functions():
    a = RNG.normal(size=(2, 3, 4))
    for offset in (-4, -1, 0, 2):
        close(st.linalg.diagonal(a, offset=offset), np.linalg.diagonal(a, offset=offset))
        close(st.linalg.trace(a, offset=offset), np.linalg.trace(a, offset=offset))
    close(st.linalg.norm(a * (1 + 2j), axis=1), np.linalg.norm(a * (1 + 2j), axis=1))
    close(st.linalg.outer(a[0, 0], a[1, :, 0]), np.outer(a[0, 0], a[1, :, 0]))
    b = RNG.normal(size=(20, 3))
    close(st.linalg.solve_tridiagonal(-1, 2, -1, b, axis=0), np.linalg.solve(LINE.toarray(), b))


def test_a_singular_matrix_is_an_arithmetic_error():
    x = st.linalg.solve(st.ones((2, 2)), st.ones(2))
    with pytest.raises(ArithmeticError, match="singular"):
        x.tolist()


@pytest.mark.parametrize("form", ["csr", "csc", "coo", "lil"])
@pytest.mark.parametrize("shape", [(5, 7), (1, 3), (3, 1)])
def test_sparse_matrices_come_from_scipy(form, shape):
    host = scipy.sparse.random_array(shape, density=0.7, rng=1, format=form)
    matrix, x = st.SparseMatrix(host), RNG.normal(size=(shape[1], 2))
    assert (matrix.shape, matrix.nnz, matrix.dtype) == (shape, host.nnz, st.float64)
    close(matrix @ x, host @ x)
    close(matrix @ (1j * x[:, 0]), host.toarray() @ (1j * x[:, 0]))
    close(matrix.T.with_values(2 * matrix.T.values()) @ (host @ x), 2 * host.T @ (host @ x))


def test_unsorted_and_repeated_entries_are_added_and_left_alone():
    host = scipy.sparse.csr_array(([1.0, 2.0, 3.0], [1, 0, 1], [0, 3]), shape=(1, 2))
    assert st.SparseMatrix(host).values().tolist() == [2, 4] and host.nnz == 3


def test_matrix_market(tmp_path):
    scipy.io.mmwrite(tmp_path / "a.mtx", LINE)
    assert st.read_matrix_market(tmp_path / "a.mtx", dtype=st.float32).diagonal().tolist() == [2] * 20
    with pytest.raises(OSError, match="missing.mtx"):
        st.read_matrix_market(tmp_path / "missing.mtx")


@pytest.mark.parametrize("solver", [st.linalg.conjugate_gradient, st.linalg.bicgstab, st.linalg.gmres])
@pytest.mark.parametrize(
    "form", [lambda a: a, st.SparseMatrix, lambda a: a.toarray(), lambda a: st.SparseMatrix(a).__matmul__]
)
def test_iterative_solvers(solver, form):
    b, seen = RNG.normal(size=20), []
    with st.use_engine("interpreter"):
        solution = solver(form(LINE), b, tolerance=1e-12, on_iteration=lambda k, _: seen.append(k))
    assert solution.converged and seen == list(range(1, solution.iterations + 1))
    close(solution.x, np.linalg.solve(LINE.toarray(), b))


def test_multigrid_saves_iterations():
    b = np.ones(400)
    with st.use_engine("interpreter"):
        plain = st.linalg.conjugate_gradient(POISSON, b)
        helped = st.linalg.conjugate_gradient(POISSON, b, preconditioner=st.linalg.multigrid(POISSON, coarsest_size=20))
    assert helped.converged and 2 * helped.iterations < plain.iterations
    assert_allclose(helped.x, scipy.sparse.linalg.spsolve(POISSON.tocsc(), b), rtol=1e-6)


def test_a_gradient_passes_through_a_solver_with_a_python_operator(engine):
    def total(stiffness):
        def apply(u):
            return stiffness * (2 * u - st.shift(u, 1, edge="zero") - st.shift(u, -1, edge="zero"))

        return st.sum(st.linalg.conjugate_gradient(apply, st.ones(5), tolerance=1e-12).x)

    value, (slope,) = st.gradient(total, 2.0)
    assert_allclose([float(value), float(slope)], [17.5 / 2, -17.5 / 4])


def test_an_exception_in_an_operator_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        st.linalg.gmres(lambda _: 1 / 0, st.ones(3))
    with pytest.raises(TypeError, match="tol"):
        st.linalg.gmres(LINE, st.ones(20), tol=1)
