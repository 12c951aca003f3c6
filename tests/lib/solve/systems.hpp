// Small systems for the solver's tests, and a residual that is computed without Steep's arithmetic.
#pragma once

#include <cmath>
#include <steep/steep.hpp>
#include <vector>

namespace steep::test {

/// -1 beside a diagonal of 2 + growth * row.
template <class T = double>
SparseMatrix<T> chain(std::size_t n, T growth = 0) {
  std::vector<typename SparseMatrix<T>::Triplet> entries;
  for (std::size_t k = 0; k < n; ++k) {
    entries.push_back({k, k, 2 + growth * static_cast<T>(k)});
    if (k > 0) entries.insert(entries.end(), {{k, k - 1, -1}, {k - 1, k, -1}});
  }
  return SparseMatrix<T>::from_triplets(n, n, entries);
}

template <class T>
double residual_on_host(const SparseMatrix<T>& A, const Array<T>& x, const Array<T>& b) {
  const std::vector<T> unknowns = x.to_vector(), right = b.to_vector();
  std::vector<long double> r(right.begin(), right.end());
  for (const auto& [row, column, value] : A.to_triplets()) r[row] -= static_cast<long double>(value) * unknowns[column];
  long double rr = 0, bb = 0;
  for (const long double element : r) rr += element * element;
  for (const long double element : right) bb += element * element;
  return static_cast<double>(std::sqrt(rr / bb));
}

}  // namespace steep::test
