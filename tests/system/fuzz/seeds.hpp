// Runs a check for each seed. STEEP_FUZZ_SEED is the first seed, STEEP_FUZZ_PROGRAMS their number, and
// STEEP_FUZZ_STATEMENTS the most statements that a program has outside its loops. A time loop's body has a quarter as
// many.
#pragma once

#include <gtest/gtest.h>

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <string>

#include "core/ir/type.hpp"
#include "program.hpp"
#include "tests/support/ways.hpp"

namespace steep::fuzz {

inline std::uint64_t setting(const char* name, std::uint64_t otherwise) {
  const char* value = std::getenv(name);
  return value == nullptr ? otherwise : std::stoull(value);
}

inline int most_statements() { return static_cast<int>(setting("STEEP_FUZZ_STATEMENTS", 24)); }
inline int most_statements_in_a_body() { return std::max(2, most_statements() / 4); }

/// Empty if the readings agree.
template <class T>
std::string difference(const Reading& expected, const Reading& actual) {
  if (expected.index_error != actual.index_error)
    return expected.index_error ? "only the interpreter throws IndexError" : "only the JIT throws IndexError";
  if (expected.bits.size() != actual.bits.size()) return "the sizes differ";
  std::string first;
  std::size_t count = 0;
  for (std::size_t k = 0; k < expected.bits.size(); ++k) {
    if (expected.bits[k] == actual.bits[k]) continue;
    const T a = detail::from_bits<T>(expected.bits[k]), b = detail::from_bits<T>(actual.bits[k]);
    if constexpr (std::is_floating_point_v<T>) {
      if (std::isnan(a) && std::isnan(b)) continue;
    }
    if (count++ == 0) first = fmt::format("element {} is {}, and {} in the reference", k, b, a);
  }
  return count == 0 ? "" : fmt::format("{}; {} of {} differ", first, count, expected.bits.size());
}

/// Once for each way that the JIT may be forced to run loops and small stages.
inline testing::AssertionResult in_each_way(std::uint64_t seed,
                                            const std::function<testing::AssertionResult()>& check) {
  using test::LoopWay;
  const std::pair<const char*, test::LoopSettings> ways[] = {
      {"replayed", {LoopWay::Replayed}},
      {"in a work item", {LoopWay::InWorkItem}},
      {"in one launch",
       {.way = LoopWay::InOneLaunch, .groups = seed / 2 % 2 * 3, .patience = seed % 3 * 5000, .passes = 3}}};
  for (const auto& [name, settings] : ways) {
    const test::UseLoopSettings scope(settings);
    if (testing::AssertionResult result = check(); !result) return result << "with loops " << name << '\n';
  }
  return testing::AssertionSuccess();
}

inline void expect_for_each_seed(std::uint64_t default_count,
                                 const std::function<testing::AssertionResult(std::uint64_t)>& check) {
  const std::uint64_t first = setting("STEEP_FUZZ_SEED", 0), count = setting("STEEP_FUZZ_PROGRAMS", default_count);
  for (std::uint64_t seed = first; seed - first < count; ++seed) {
    // The seed must be known even if a driver crashes.
    fmt::print("seed {}\n", seed);
    std::fflush(stdout);
    EXPECT_TRUE(check(seed)) << "Repeat it with STEEP_FUZZ_SEED=" << seed << " STEEP_FUZZ_PROGRAMS=1";
  }
}

}  // namespace steep::fuzz
