// Sources that several tests share, so that a driver compiles each only once.
#pragma once

#include <cstddef>
#include <numeric>
#include <steep/steep.hpp>
#include <vector>

#include "tests/support/engines.hpp"

namespace steep::test {

using Floats = std::vector<float>;
using Ints = std::vector<std::int32_t>;

inline constexpr const char* kScale =
    "__kernel void scale(__global float* a, float factor) { a[get_global_id(0)] *= factor; }";

inline constexpr const char* kCopy =
    "__kernel void copy(__global float* to, __global const float* from) { to[get_global_id(0)] = "
    "from[get_global_id(0)]; }";

/// Adds to each element its mirror image within the work-group, times a factor.
inline constexpr const char* kMirror = R"(
__kernel void mirror(__global float* a, float factor, __local float* tile) {
  const size_t i = get_local_id(0);
  tile[i] = a[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  a[get_global_id(0)] += factor * tile[get_local_size(0) - 1 - i];
})";

/// 0, 1, 2 ...
inline Floats ramp(std::size_t count) {
  Floats values(count);
  std::iota(values.begin(), values.end(), 0.0f);
  return values;
}

}  // namespace steep::test
