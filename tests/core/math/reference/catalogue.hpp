// The real functions of core/math, each beside MPFR's function of the same meaning.
#pragma once

#include <mpfr.h>

#include <span>
#include <string_view>

namespace steep::test {

enum class Operands { One, Two, RealAndInteger };

/// A double holds any f32, f64 or i32. A function of one operand ignores `b`.
struct Arguments {
  double a, b = 0;
};

struct RealFunction {
  std::string_view name;
  Operands operands;
  bool keeps_exact_results;  ///< it gives each result that can be represented with no error
  float (*f32)(Arguments);
  double (*f64)(Arguments);
  /// Returns 0 if the result is exact.
  int (*reference)(mpfr_ptr result, mpfr_srcptr a, mpfr_srcptr b);

  template <class T>
  T operator()(T, Arguments arguments) const {
    if constexpr (sizeof(T) == 4) {
      return f32(arguments);
    } else {
      return f64(arguments);
    }
  }
};

/// All but nextafter, which needs no more precision to check.
std::span<const RealFunction> real_functions();

inline constexpr double kMostUlps = 4;

/// The error in ULP. It is infinite if a special value, or a result that must be exact, is not as C requires.
/// Below -2, lgamma has zeros, and a unit is never less than that of 1/2.
template <class T>
double error_of(const RealFunction&, Arguments);

}  // namespace steep::test
