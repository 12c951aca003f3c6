// Records norms that are right even where the squares overflow or underflow.
//
// As in Blue's algorithm, one pass takes three sums of squares: of the elements as they are, of the large ones scaled
// down, and of all scaled up. The plain sum serves wherever it is safe. The scales are powers of two, so they round
// nothing.
#include <cmath>
#include <limits>
#include <steep/reduce.hpp>

#include "core/support/float_mode.hpp"
#include "lib/language/compose.hpp"

namespace steep::detail {
namespace {

struct Scales {
  double least_normal;
  /// Times this, even the least denormal has a normal square.
  double up;
  /// Divided by `up`, only numbers from here on have normal squares. The rest cannot matter to a sum that overflowed,
  /// and leaving them out spares a CPU its slow arithmetic on denormals.
  double large;
};

template <class T>
Scales scales_of() {
  using Limits = std::numeric_limits<T>;
  const double least_root = std::sqrt(Limits::min()), up = least_root / Limits::denorm_min();
  return {Limits::min(), up, least_root * up};
}

}  // namespace

Value reduce_norm(const Value& array, ReducedAxes axes) {
  const DefaultFloatMode mode;
  const Scales scales = array.type() == Type::F32 ? scales_of<float>() : scales_of<double>();
  const auto sum_of_squares = [&](const Value& x) { return reduce_sum(exactly(fn::multiply, x, x), axes); };
  const auto choose = [&](const Value& test, const Operand& yes, const Operand& no) {
    return apply_exact(fn::cond, array.type(), {test, yes, no});
  };
  const Value large = choose(exactly(fn::isless, exactly(fn::fabs, array), scales.large), 0, array);
  const Value plain = sum_of_squares(array);
  const Value shrunk = sum_of_squares(exactly(fn::multiply, large, 1 / scales.up));
  const Value enlarged = sum_of_squares(exactly(fn::multiply, array, scales.up));

  // A square that underflows loses less than one rounding of the least normal number.
  const std::size_t count = extent_of(array.shape(), axes.set);
  const Value too_small = exactly(fn::isless, plain, static_cast<double>(count) * scales.least_normal);
  const Value underflowed = exactly(fn::bit_and, too_small, exactly(fn::isgreater, enlarged, 0));
  const Value overflowed = exactly(fn::isinf, plain);
  const Value total = choose(overflowed, shrunk, choose(underflowed, enlarged, plain));
  const Value scale = choose(overflowed, scales.up, choose(underflowed, 1 / scales.up, 1));
  return exactly(fn::multiply, exactly(fn::sqrt, total), scale);
}

}  // namespace steep::detail
