// Instantiates embedded .cl files for the types and widths that a kernel names.
#pragma once

#include <string>
#include <string_view>

#include "core/ir/type.hpp"

namespace steep::detail::jit {

struct Dialect {
  Type index_type;
  bool gpu;
  unsigned nvidia_capability = 0;  ///< see DeviceFacts
};

/// A whole program: its pragmas, then the functions that `kernels` names, then `kernels`.
///
/// The name steep_exp_float4 stands for exp.cl, with these words replaced:
///
///     F, HALF, T  float4, float2, float   I, U, L, UL   int4, uint4, long4, ulong4
///     X, UX, INDEX                        the vector, unsigned vector and scalar of `index_type`
///     BITS, WIDTH, REAL, SIGNED, WIDE, GPU  numbers, which also decide `#if A` and `#if A == B`
///     NVIDIA, AMPERE                      such numbers too: its driver, and compute capability 8.0 or more
///     PTX(sqrt.approx.f32, y, x)          sets each float of y by one of NVIDIA's instructions
///     AS_I, TO_I, SATURATE_I              as_int4, convert_int4, convert_int4_sat; also for the other vectors
///     FN(log)     steep_log_float4        FN(log, uint)   steep_log_uint4
///     FN2(log)    steep_log_float2        FN8(log)        steep_log_float8
///     K(0.5)      (float4)(0.5f)          EACH(f(a.LANE)) (float4)(f(a.s0), f(a.s1) ...)
///     LOAD, STORE, IOTA, FUNCTION         vload4, vstore4, (int4)(0, 1, 2, 3), static inline
std::string with_prelude(std::string_view kernels, const Dialect&);

/// `(type)(0, 1 ... width - 1)`.
std::string lane_numbers(Type, int width);
/// `(type)(...)` of `expression` once for each lane, with s0, s1 ... in place of LANE. Or for several `at_once`.
std::string for_each_lane(std::string_view type, int width, std::string_view expression, int at_once = 1);

}  // namespace steep::detail::jit
