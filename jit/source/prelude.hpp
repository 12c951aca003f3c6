// Instantiates embedded .cl files for the types and widths that a kernel names.
//
// The name steep_exp_float4 stands for one instance of exp.cl. The prelude defines the words below as macros, then
// gives the file's text, and then undefines them. The driver's preprocessor does the rest, so any `#if` works.
//
// These are the same in a whole program:
//
//     GPU, WIDE          1 on a GPU, and 1 with 64-bit indices; else 0
//     NVIDIA, AMPERE     1 for its driver, and 1 from compute capability 8.0 on; else 0
//     INDEX              the type of indices, int or long
//     FUNCTION           static inline
//     RARE               static and never inlined, for a long path that few arguments take
//     GROUP_SPACE        __local on a GPU, and __private on a CPU, where a work-group is one work item
//
// These belong to an instance, here float4 with 32-bit indices:
//
//     T, F, HALF         float, float4, float2
//     I, U               int4, uint4: the integers of T's size
//     L, UL              long4, ulong4
//     X, UX              int4, uint4: vectors of INDEX
//     AS_I, TO_I         as_int4, convert_int4; also for the other vectors
//     SATURATE_I         convert_int4_sat; also for the other vectors
//     BITS, WIDTH        32, 4
//     REAL, SIGNED       1, 1
//     K(0.5)             (float4)(0.5f)
//     PICK(0.5, 0.25)    (float4)(0.5f): the first number in f32, and the second in f64
//     FRACTION_BITS      23
//     ROUNDER            1.5 * 2^23. Adding it rounds to a whole number, which the low bits of the sum then hold
//     ANY(test)          whether a comparison of F, I or U holds in any lane
//     RARELY(test)       the same, where it seldom does
//     LOAD, STORE        vload4, vstore4
//     IOTA               (int4)(0, 1, 2, 3), of X
//     MAP(f, a)          (float4)(f(a.s0), f(a.s1) ...), for a function or macro f of scalars
//     MAP2(f, a, b)      (float4)(f(a.s0, b.s0), f(a.s1, b.s1) ...)
//     FN(log)            steep_log_float4
//     FN_I(any)          steep_any_int4; also for the other vectors, as in FN_U, FN_X and FN_HALF
//     FN_ONE(log)        steep_log_float
//
// An instance comes after those that its FN macros name, even in branches that do not apply. So a file that suits only
// some types or vendors guards itself with #if. A name with no file of its own is a function within the same file.
//
// A file's text up to its last #include comes before its words are defined, because Random123 uses names such as X.
// core/math/dialect_begin.inc defines a part of this dialect for the host.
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

/// A whole program: its pragmas, then the instances that `kernels` names, then `kernels`, and last any users'
/// functions.
std::string with_prelude(std::string_view kernels, const Dialect&);

}  // namespace steep::detail::jit
