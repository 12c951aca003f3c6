// The optional libraries for matrix products. A function exists only if its library was found.
#pragma once

#include <string>

#include "core/ir/type.hpp"
#include "jit/device/device.hpp"

namespace steep::detail::jit {

#ifdef STEEP_HAVE_CBLAS
inline constexpr bool kHaveCblas = true;
#else
inline constexpr bool kHaveCblas = false;
#endif
#ifdef STEEP_HAVE_CLBLAST
inline constexpr bool kHaveClblast = true;
#else
inline constexpr bool kHaveClblast = false;
#endif

/// `count` products of an m x k and a k x n matrix, in row-major order.
struct Product {
  struct Operand {
    const Buffer& buffer;
    bool transposed;
    std::size_t row_length, step;  ///< the step to the next matrix is 0 if there is only one
  };
  Operand a, b;
  std::size_t m, n, k, count;
  Type type;

  /// CLBlast may pad all three matrices of a product, and counts their elements in an int.
  std::size_t padded_elements() const {
    constexpr std::size_t kMostPadding = 256;
    const std::size_t rows = m + kMostPadding, columns = n + kMostPadding, terms = k + kMostPadding;
    return rows * terms + terms * columns + rows * columns;
  }
};

/// For buffers in the host's memory. It waits for the device, and runs on this thread.
void multiply_by_cblas(Device&, const Product&, const Buffer& out);
/// `parameters` are as in Tuned::gemm.
void multiply_by_clblast(Device&, const Product&, const Buffer& out, const std::string& parameters);
/// CLBlast keeps its programs, and with them their context, for the whole process. This frees those of every device.
void clear_clblast();

}  // namespace steep::detail::jit
