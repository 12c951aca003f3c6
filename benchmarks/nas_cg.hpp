// The CG kernel of the NAS Parallel Benchmarks: inverse iteration for an eigenvalue of a random sparse matrix.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <steep/steep.hpp>
#include <vector>

namespace bench::nas {

struct Class {
  char name;
  std::size_t order, random_entries;
  double shift;
  /// The published answer.
  double zeta;
};

inline constexpr std::array kClasses{Class{'S', 1400, 7, 10, 8.5971775078648}, Class{'W', 7000, 8, 12, 10.362595087124},
                                     Class{'A', 14000, 11, 20, 17.130235054029}};
/// A run verifies if its zeta is this close, relative to the published one.
inline constexpr double kTolerance = 1e-10;

/// The benchmarks' generator, which multiplies by 5^13 modulo 2^46.
class Uniform {
 public:
  double next() {
    state_ = state_ * 1'220'703'125 % (std::uint64_t{1} << 46);
    return static_cast<double>(state_) * 0x1p-46;
  }

 private:
  std::uint64_t state_ = 314'159'265;
};

struct Entry {
  std::size_t position;
  double value;
};

/// Random values at distinct random positions, and then a half at `own`.
inline std::vector<Entry> random_vector(const Class& problem, std::size_t own, Uniform& uniform) {
  const auto positions = static_cast<double>(std::bit_ceil(problem.order));
  std::vector<Entry> entries;
  while (entries.size() < problem.random_entries) {
    const double value = uniform.next();
    const auto position = static_cast<std::size_t>(positions * uniform.next());
    if (position < problem.order && std::ranges::count(entries, position, &Entry::position) == 0)
      entries.push_back({position, value});
  }
  std::erase_if(entries, [own](const Entry& entry) { return entry.position == own; });
  entries.push_back({own, 0.5});
  return entries;
}

/// The sum of the vectors' outer products, with weights that fall geometrically from 1 to 0.1, and 0.1 - shift on the
/// diagonal. With the shift it is negative definite.
inline steep::SparseMatrix<double> matrix(const Class& problem) {
  constexpr double kLastWeight = 0.1;
  const double ratio = std::pow(kLastWeight, 1 / static_cast<double>(problem.order));
  Uniform uniform;
  uniform.next();  // The first number is not used.
  std::vector<steep::SparseMatrix<double>::Triplet> triplets;
  double weight = 1;
  for (std::size_t k = 0; k < problem.order; ++k, weight *= ratio) {
    const std::vector<Entry> v = random_vector(problem, k, uniform);
    for (const Entry& row : v) {
      for (const Entry& column : v)
        triplets.push_back({row.position, column.position, weight * row.value * column.value});
    }
    triplets.push_back({k, k, kLastWeight - problem.shift});
  }
  return steep::SparseMatrix<double>::from_triplets(problem.order, problem.order, triplets);
}

/// Exactly 25 steps towards A z = x. They test nothing, and are one loop on the device.
inline steep::Arrayf64 approximate_solve(const steep::SparseMatrix<double>& A, const steep::Arrayf64& x) {
  using namespace steep;
  Arrayf64 z = zeros_f64(x.size()), r = x, p = x, rho = dot_product(x, x);
  const auto step = [&](const Arrayi64&) {
    const Arrayf64 q = matmul(A, p), last_rho = rho, alpha = rho / dot_product(p, q);
    z += alpha * p;
    r -= alpha * q;
    rho = dot_product(r, r);
    p = r + rho / last_rho * p;
  };
  for_range(0, 25, step, z, r, p, rho);
  return z;
}

struct Result {
  /// The eigenvalue's estimate, and |x - A z| for the last solve.
  double zeta, residual;
};

/// The timed part: 15 rounds of inverse iteration. The host waits only for the last.
inline Result run(const Class& problem, const steep::SparseMatrix<double>& A) {
  using namespace steep;
  Arrayf64 x = ones_f64(problem.order), zeta, residual;
  eval(x);
  for (int round = 0; round < 15; ++round) {
    const Arrayf64 z = approximate_solve(A, x);
    residual = norm(x - matmul(A, z));
    zeta = problem.shift + 1 / dot_product(x, z);
    x = z / norm(z);
    eval(residual, zeta, x);
  }
  const std::vector<double> last = concat({zeta, residual}, Axis::X).to_vector();
  return {last[0], last[1]};
}

}  // namespace bench::nas
