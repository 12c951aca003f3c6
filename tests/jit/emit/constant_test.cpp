// A driver's compiler can work out some operands by itself, and must then still give the interpreter's results.
#include <cmath>
#include <cstdint>
#include <limits>

#include "core/ir/function.hpp"
#include "tests/support/engines.hpp"
#include "tests/support/rows.hpp"

namespace steep::test {
namespace {

/// Every real function of `special`, in few kernels, so that one that spoils its neighbours shows too.
template <class T, class Special>
std::vector<std::pair<std::string_view, double>> results_on(Engine engine, Special special) {
  const UseEngine scope(engine);
  const Arrayi32 whole = 3;
  std::vector<std::string_view> names;
  std::vector<Arrayf64> arrays;
  for (const detail::Function& function : detail::function_table()) {
    const detail::Overload& overload = function.on(detail::type_of<T>);
    if (overload.loop == nullptr) continue;
    // One that all shared would be stored, and so unknown.
    const Array<T> operand = special();
    const auto in = [&](std::size_t k) {
      return overload.operands[k] == detail::type_of<T> ? operand.handle() : whole.handle();
    };
    const detail::Value result = call_row(function, detail::type_of<T>, in);
    names.push_back(function.name);
    arrays.emplace_back(convert(result, detail::Type::F64));
  }
  eval(arrays);
  std::vector<std::pair<std::string_view, double>> results;
  results.reserve(names.size());
  for (std::size_t k = 0; k < names.size(); ++k) results.emplace_back(names[k], arrays[k].to_vector().at(0));
  return results;
}

template <class T, class Special>
void expect_engines_agree(Special special) {
  const auto expected = results_on<T>(Engine::Interpreter, special), actual = results_on<T>(Engine::Jit, special);
  ASSERT_GT(expected.size(), 80U);
  for (std::size_t k = 0; k < expected.size(); ++k) {
    // Which sign a NaN has is left open.
    if (expected[k].first == "signbit") continue;
    EXPECT_THAT(actual[k].second, testing::NanSensitiveDoubleEq(expected[k].second)) << expected[k].first;
  }
}

TEST(KnownOperands, NanAndInfinityGiveTheInterpretersResults) {
  expect_engines_agree<float>([] { return nan(make({3U})); });
  expect_engines_agree<float>([] { return nan(index_u32(0, 40)); });
  expect_engines_agree<double>([] { return nan(make({std::uint64_t{3}})); });
  // A position along an axis of one element is the constant 0.
  expect_engines_agree<float>([] { return log(index_f32(1, 40)); });
  expect_engines_agree<double>([] { return -log(index_f64(1, 1)); });
}

/// A row of `value`, all of whose lanes the compiler knows.
template <class T>
Array<T> known_row(const Array<T>& value) {
  const Array<T> nans(nan(index_u32(0, 64)));
  return cond(isnan(nans), value, nans);
}

template <class T, class... Integers>
void expect_known_infinities_saturate() {
  const UseEngine scope(Engine::Jit);
  const auto lowest = [] { return log(Array<T>(index_f32(1, 64))); };
  const auto expect = [&]<class Integer>(Integer) {
    using Limits = std::numeric_limits<Integer>;
    EXPECT_THAT(Array<Integer>(known_row(lowest())).to_vector(), testing::Each(Limits::min()));
    EXPECT_THAT(Array<Integer>(known_row(-lowest())).to_vector(), testing::Each(Limits::max()));
  };
  (expect(Integers{}), ...);
}

TEST(KnownOperands, InfinitiesSaturateAsIntegers) {
  expect_known_infinities_saturate<float, std::int32_t, std::uint64_t>();
  expect_known_infinities_saturate<double, std::uint32_t, std::int64_t>();
}

}  // namespace
}  // namespace steep::test
