// Both engines give the bits of the host's build, and those bits stay what they are.
#include <fmt/format.h>

#include <cmath>
#include <map>

#include "core/ir/function.hpp"
#include "reference/samples.hpp"
#include "tests/release/0.1/golden.hpp"
#include "tests/support/engines.hpp"

namespace steep::test {
namespace {

/// Evaluates every function in the catalogue together, which takes the JIT few builds.
template <class T, class CasesFor>
std::vector<std::vector<T>> results_of_all(CasesFor cases_for) {
  std::map<Operands, std::pair<Array<T>, Arrayf64>> inputs;
  for (const Operands operands : {Operands::One, Operands::Two, Operands::RealAndInteger}) {
    std::vector<T> as;
    std::vector<double> bs;
    for (const Arguments each : cases_for(operands)) {
      as.push_back(static_cast<T>(each.a));
      bs.push_back(each.b);
    }
    inputs[operands] = {make(as), make(bs)};
  }
  std::vector<Array<T>> arrays;
  for (const RealFunction& function : real_functions()) {
    const detail::Function& row = detail::find_function(function.name);
    const auto& [a, b] = inputs.at(function.operands);
    const detail::Type type = detail::type_of<T>;
    if (function.operands == Operands::One) {
      arrays.emplace_back(apply(row, type, {a.handle()}));
    } else {
      arrays.emplace_back(apply(row, type, {a.handle(), convert(b.handle(), row.on(type).operands[1])}));
    }
  }
  eval(arrays);
  std::vector<std::vector<T>> results;
  results.reserve(arrays.size());
  for (const Array<T>& array : arrays) results.push_back(array.to_vector());
  return results;
}

/// All NaNs count as one.
template <class T>
std::uint64_t comparable_bits(T x) {
  return std::isnan(x) ? ~std::uint64_t{0} : detail::to_bits(x);
}

template <class T>
void expect_bits_of_host() {
  std::map<Operands, std::vector<Arguments>> cases;
  for (const Operands operands : {Operands::One, Operands::Two, Operands::RealAndInteger}) {
    cases[operands] = random_cases<T>(operands, 20'000, 3);
    for (const Arguments each : hard_cases<T>(operands)) cases[operands].push_back(each);
  }
  const auto results = results_of_all<T>([&](Operands operands) { return cases.at(operands); });
  for (std::size_t row = 0; row < results.size(); ++row) {
    const RealFunction& function = real_functions()[row];
    for (std::size_t k = 0; k < results[row].size(); ++k) {
      const Arguments arguments = cases.at(function.operands)[k];
      const T expected = function(T{}, arguments);
      if (comparable_bits(results[row][k]) == comparable_bits(expected)) continue;
      ADD_FAILURE() << fmt::format("{} of ({:a}, {:a}) is {:a}, and {:a} on the host", function.name, arguments.a,
                                   arguments.b, results[row][k], expected);
      break;
    }
  }
}

/// They come from integers, so that no maths library has a say in them.
template <class T>
std::vector<Arguments> golden_cases(Operands operands) {
  using Limits = std::numeric_limits<T>;
  std::vector<Arguments> cases;
  for (const auto& [low, high] : {std::pair(-4, 4), {-12, 11}, {Limits::min_exponent - 9, Limits::max_exponent}}) {
    const std::vector<T> numbers = golden::numbers<T>(2000, low, high, true);
    for (std::size_t k = 1; k < numbers.size(); ++k)
      cases.push_back({numbers[k], operands == Operands::Two ? numbers[k - 1] : static_cast<double>(k % 41) - 20});
  }
  return cases;
}

template <class T>
void expect_golden_hashes() {
  // Users' stored results depend on these. Never change one to make a test pass.
  static const std::map<std::string, std::uint64_t> recorded{
#include "golden_hashes.inc"
  };
  const auto results = results_of_all<T>(golden_cases<T>);
  for (std::size_t row = 0; row < results.size(); ++row) {
    std::uint64_t hash = 0;
    for (const T result : results[row]) hash = golden::scramble(hash ^ comparable_bits(result));
    const std::string name = golden::named<T>(std::string(real_functions()[row].name));
    EXPECT_TRUE(recorded.contains(name) && recorded.at(name) == hash)
        << fmt::format("{{\"{}\", {:#018x}}},", name, hash);
  }
}

class FunctionBits : public OnEachEngine {};
STEEP_ON_BOTH_ENGINES(FunctionBits);

TEST_P(FunctionBits, AreTheHostsInF32WhateverTheOtherLanesHold) { expect_bits_of_host<float>(); }
TEST_P(FunctionBits, AreTheHostsInF64WhateverTheOtherLanesHold) { expect_bits_of_host<double>(); }

TEST_P(FunctionBits, AreTheGoldenOnes) {
  expect_golden_hashes<float>();
  expect_golden_hashes<double>();
}

}  // namespace
}  // namespace steep::test
