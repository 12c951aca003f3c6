// One step of programs/acoustic.hpp in 3-D, as an OpenMP loop.
#pragma once

#include <cstddef>

namespace bench {

/// The extents of a grid, and the strides of its arrays, which have at least four zeros beyond each face.
/// `nx` is a multiple of 16.
struct PaddedGrid {
  std::ptrdiff_t nx, ny, nz, row, plane;
};

/// Writes the next field over `previous`. Each pointer is to the first point inside the padding.
void advance_with_openmp(PaddedGrid, const float* u, float* previous, const float* v2, const float* damp);

}  // namespace bench
