// Every function of integers against 128-bit arithmetic, on all triples of awkward values.
#include <algorithm>

#include "tests/support/checks.hpp"

namespace steep::test {
namespace {

__extension__ using Signed128 = __int128;
__extension__ using Unsigned128 = unsigned __int128;

template <class T>
void expect_integer_functions() {
  using Limits = std::numeric_limits<T>;
  using Wide = std::conditional_t<Limits::is_signed, Signed128, Unsigned128>;
  constexpr int kBits = 8 * sizeof(T);
  const std::vector<T> values{0,
                              Limits::max(),
                              1,
                              Limits::min(),
                              2,
                              static_cast<T>(-1),
                              37,
                              static_cast<T>(-100),
                              T{1} << (kBits / 2),
                              Limits::max() / 2 + 1,
                              static_cast<T>(0x9E3779B97F4A7C15)};
  const Shape shape(values.size(), values.size(), values.size());
  const auto each = [&](auto function) {
    return tabulate(shape, [&](int x, int y, int z, int) {
      const auto at = [&](int k) { return Wide{values[static_cast<std::size_t>(k)]}; };
      return static_cast<T>(function(at(x), at(y), at(z)));
    });
  };
  const auto saturate = [](auto x) { return std::clamp<decltype(x)>(x, Limits::min(), Limits::max()); };
  const auto bit = [](Wide x, int k) { return static_cast<int>(x >> k & 1); };
  const auto ones = [&](Wide x) {
    int count = 0;
    for (int k = 0; k < kBits; ++k) count += bit(x, k);
    return count;
  };
  const auto leading_zeros = [&](Wide x) {
    int count = 0;
    while (count < kBits && bit(x, kBits - 1 - count) == 0) ++count;
    return count;
  };
  const auto rotated = [&](Wide x, Wide by) {
    for (auto left = by & (kBits - 1); left > 0; --left)
      x = static_cast<T>(x * 2 + static_cast<Wide>(bit(x, kBits - 1)));
    return x;
  };

  const Array<T> a = make(shape, each([](Wide x, Wide, Wide) { return x; }));
  const Array<T> b = make(shape, each([](Wide, Wide y, Wide) { return y; }));
  const Array<T> c = make(shape, each([](Wide, Wide, Wide z) { return z; }));
#define STEEP_IS(result, expected) \
  is(result, shape,                \
     each([&]([[maybe_unused]] Wide x, [[maybe_unused]] Wide y, [[maybe_unused]] Wide z) { return expected; }))
  expect_all(STEEP_IS(a * b - c, x * y - z), STEEP_IS(a / b, y == 0 ? 0 : x / y), STEEP_IS(a % b, y == 0 ? 0 : x % y),
             STEEP_IS((a & b) | (~a ^ c), (x & y) | (~x ^ z)), STEEP_IS(a >> b, x >> (y & (kBits - 1))),
             STEEP_IS(a << b, x * (Wide{1} << (y & (kBits - 1)))), STEEP_IS(abs(a), x > 0 ? x : 0 - x),
             STEEP_IS(sign(a), x == 0  ? 0
                               : x > 0 ? 1
                                       : -1),
             STEEP_IS(clamp(a, b, c), std::min(std::max(x, y), z)), STEEP_IS(popcount(a), ones(x)),
             STEEP_IS(clz(a), leading_zeros(x)), STEEP_IS(rotate(a, b), rotated(x, y)),
             STEEP_IS(abs_diff(a, b), x > y ? x - y : y - x), STEEP_IS(add_sat(a, b), saturate(x + y)),
             STEEP_IS(sub_sat(a, b), saturate(static_cast<Signed128>(x - y))), STEEP_IS(hadd(a, b), (x + y) >> 1),
             STEEP_IS(rhadd(a, b), (x + y + 1) >> 1), STEEP_IS(mul_hi(a, b), x * y >> kBits),
             STEEP_IS(mad_hi(a, b, c), (x * y >> kBits) + z), STEEP_IS(mad_sat(a, b, c), saturate(x * y + z)),
             STEEP_IS(mul24(a, b), x * y), STEEP_IS(mad24(a, b, c), x * y + z));
#undef STEEP_IS
}

class IntegerFunctions : public OnEachEngine {};
STEEP_ON_BOTH_ENGINES(IntegerFunctions);

TEST_P(IntegerFunctions, MatchWideArithmeticInI32) { expect_integer_functions<std::int32_t>(); }
TEST_P(IntegerFunctions, MatchWideArithmeticInU32) { expect_integer_functions<std::uint32_t>(); }
TEST_P(IntegerFunctions, MatchWideArithmeticInI64) { expect_integer_functions<std::int64_t>(); }
TEST_P(IntegerFunctions, MatchWideArithmeticInU64) { expect_integer_functions<std::uint64_t>(); }

}  // namespace
}  // namespace steep::test
