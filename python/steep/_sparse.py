"""Sparse matrices."""

from __future__ import annotations

import os
from typing import Any

import numpy as np

from . import _core
from ._array import Array, ArrayLike
from ._core import DType, ShapeError
from ._creation import as_array
from ._dtypes import REALS, TO_NUMPY, DTypeLike, as_dtype, float32, float64


class SparseMatrix:
    """An immutable matrix of float32 or float64 in compressed rows. It is made from any of SciPy's sparse matrices."""

    __slots__ = ("_matrix",)
    __module__ = "steep"
    _matrix: _core.Sparse

    def __init__(self, matrix: Any, /, *, dtype: DTypeLike | None = None) -> None:
        if not hasattr(matrix, "tocsr") or matrix.ndim != 2:
            raise TypeError(f"one of SciPy's sparse matrices with two axes is needed, not this {type(matrix).__name__}")
        rows = matrix.tocsr()
        own = as_dtype(dtype, float32 if rows.dtype == np.float32 else float64)
        if own not in REALS or rows.dtype.kind == "c":
            raise TypeError(f"a sparse matrix holds float32 or float64, not {rows.dtype if own in REALS else own}")
        starts, columns = (np.ascontiguousarray(each, np.int64) for each in (rows.indptr, rows.indices))
        values = np.ascontiguousarray(rows.data, TO_NUMPY[own])
        self._matrix = _core.Sparse.from_csr(rows.shape[1], starts, columns, values)

    @classmethod
    def _of(cls, matrix: _core.Sparse) -> SparseMatrix:
        made = cls.__new__(cls)
        made._matrix = matrix
        return made

    @property
    def shape(self) -> tuple[int, int]:
        """The numbers of rows and of columns."""
        rows, columns, _ = self._matrix.sizes()
        return rows, columns

    @property
    def nnz(self) -> int:
        """The number of entries."""
        return self._matrix.sizes()[2]

    @property
    def dtype(self) -> DType:
        """The type of the entries."""
        return self._matrix.dtype()

    @property
    def T(self) -> SparseMatrix:
        """The transpose."""
        return self._of(self._matrix.transpose())

    def diagonal(self) -> Array:
        """The diagonal, as a vector."""
        return self._matrix.diagonal()

    def values(self) -> Array:
        """The entries' values, by row and then by column."""
        return self._matrix.values()

    def with_values(self, values: ArrayLike, /) -> SparseMatrix:
        """A matrix with the same pattern and these values. Derivatives follow them."""
        return self._of(self._matrix.with_values(as_array(values)))

    def __matmul__(self, other: ArrayLike, /) -> Array:
        """The product with a vector or a dense matrix, in this matrix's precision."""
        right = as_array(other)
        if right.ndim == 0 or right.shape[-min(right.ndim, 2)] != self.shape[1]:
            raise ShapeError(f"matmul: the shapes {self.shape} and {right.shape} do not fit together")
        if right.ndim == 1:
            return _core.reshape(self._matrix.times(right), self.shape[:1])
        if self.shape[1] == 1:
            # The library would take one row as a vector.
            return (self @ [1.0])[:, None] * right
        return _core.reshape(self._matrix.times(right), (*right.shape[:-2], self.shape[0], right.shape[-1]))

    def __repr__(self) -> str:
        return f"SparseMatrix(shape={self.shape}, nnz={self.nnz}, dtype={self.dtype})"


def read_matrix_market(path: str | os.PathLike[str], /, *, dtype: DTypeLike = float64) -> SparseMatrix:
    """Reads a Matrix Market file, which may be compressed by gzip."""
    return SparseMatrix._of(_core.Sparse.from_file(os.fspath(path), as_dtype(dtype)))


def as_sparse(matrix: Any) -> SparseMatrix:
    return matrix if isinstance(matrix, SparseMatrix) else SparseMatrix(matrix)
