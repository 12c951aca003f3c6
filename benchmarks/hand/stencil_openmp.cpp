// The OpenMP loop of the acoustic stencil. It is built with -march=native, so it must use no inline function from a
// header: the linker could give this file's copy to the rest of the program.
#include "stencil_openmp.hpp"

namespace bench {
namespace {

/// A thread marches along z through this many rows, so that their nine planes stay in its second-level cache.
constexpr std::ptrdiff_t kBlockRows = 16;
/// The floats in a cache line.
constexpr std::ptrdiff_t kLine = 16;

constexpr float kWeights[]{-205.F / 72, 8.F / 5, -1.F / 5, 8.F / 315, -1.F / 560};

/// Adds the six points at the distance K from `u`.
template <int K>
float add_ring(float laplacian, const float* u, const PaddedGrid& grid) {
  laplacian += kWeights[K] * (u[-K] + u[K]);
  laplacian += kWeights[K] * (u[-K * grid.row] + u[K * grid.row]);
  return laplacian + kWeights[K] * (u[-K * grid.plane] + u[K * grid.plane]);
}

void advance_row(PaddedGrid grid, const float* __restrict u, float* __restrict previous, const float* __restrict v2,
                 const float* __restrict damp) {
  for (std::ptrdiff_t line = 0; line < grid.nx; line += kLine) {
    // What comes from memory is fetched two rows ahead, which saves a sixth of the time on a Zen 3.
    const std::ptrdiff_t ahead = line + 2 * grid.row;
    __builtin_prefetch(u + 4 * grid.plane + ahead);
    __builtin_prefetch(previous + ahead);
    __builtin_prefetch(v2 + ahead);
    __builtin_prefetch(damp + ahead);
#pragma omp simd
    for (std::ptrdiff_t x = line; x < line + kLine; ++x) {
      float laplacian = add_ring<1>((3 * kWeights[0]) * u[x], u + x, grid);
      laplacian = add_ring<2>(laplacian, u + x, grid);
      laplacian = add_ring<3>(laplacian, u + x, grid);
      laplacian = add_ring<4>(laplacian, u + x, grid);
      previous[x] = (2 * u[x] - (1 - damp[x]) * previous[x] + v2[x] * laplacian) / (1 + damp[x]);
    }
  }
}

}  // namespace

void advance_with_openmp(PaddedGrid grid, const float* u, float* previous, const float* v2, const float* damp) {
#pragma omp parallel for collapse(2) schedule(static)
  for (std::ptrdiff_t first = 0; first < grid.ny; first += kBlockRows) {
    for (std::ptrdiff_t z = 0; z < grid.nz; ++z) {
      for (std::ptrdiff_t y = first; y < first + kBlockRows && y < grid.ny; ++y) {
        const std::ptrdiff_t start = z * grid.plane + y * grid.row;
        advance_row(grid, u + start, previous + start, v2 + start, damp + start);
      }
    }
  }
}

}  // namespace bench
