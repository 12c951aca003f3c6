// Runs random programs on both engines. STEEP_FUZZ_SEED is the first seed, STEEP_FUZZ_PROGRAMS their number, and
// STEEP_FUZZ_STATEMENTS the most statements that each has outside its loops. A time loop's body has a quarter as many.
#include <gtest/gtest.h>

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <string>

#include "core/ir/type.hpp"
#include "core/passes/passes.hpp"
#include "products.hpp"
#include "program.hpp"
#include "sweeps.hpp"
#include "tests/support/engines.hpp"
#include "tests/support/ways.hpp"
#include "time_loop.hpp"

namespace steep::fuzz {
namespace {

std::uint64_t setting(const char* name, std::uint64_t otherwise) {
  const char* value = std::getenv(name);
  return value == nullptr ? otherwise : std::stoull(value);
}

using detail::from_bits;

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
    const T a = from_bits<T>(expected.bits[k]), b = from_bits<T>(actual.bits[k]);
    if constexpr (std::is_floating_point_v<T>) {
      if (std::isnan(a) && std::isnan(b)) continue;
    }
    if (count++ == 0) first = fmt::format("element {} is {}, and {} in the reference", k, b, a);
  }
  return count == 0 ? "" : fmt::format("{}; {} of {} differ", first, count, expected.bits.size());
}

/// Empty if it ran to its end.
std::string run_on(Engine engine, Program& program) {
  const UseEngine scope(engine);
  // The reference must not share a mistake in a pass that only saves work.
  detail::passes::settings().optimises = engine == Engine::Jit;
  try {
    program.run(static_cast<int>(setting("STEEP_FUZZ_STATEMENTS", 24)));
    return "";
  } catch (const Error& error) {
    return fmt::format("{} throws after the last line below: {}\n",
                       engine == Engine::Jit ? "The JIT" : "The interpreter", error.what());
  }
}

testing::AssertionResult engines_agree(std::uint64_t seed) {
  Program interpreted(seed, true), compiled(seed, false);
  std::string problems = run_on(Engine::Interpreter, interpreted);
  if (!problems.empty()) return testing::AssertionFailure() << problems << interpreted.listing();
  problems = run_on(Engine::Jit, compiled);
  for (std::size_t k = 0; k < compiled.readings().size(); ++k) {
    const Reading &expected = interpreted.readings().at(k), &actual = compiled.readings()[k];
    const std::string found = with_type(expected.type, [&]<class T>(T) { return difference<T>(expected, actual); });
    if (!found.empty()) problems += fmt::format("{}: {}\n", expected.source, found);
  }
  if (problems.empty()) return testing::AssertionSuccess();
  return testing::AssertionFailure() << '\n' << problems << compiled.listing();
}

/// Once for each way that the JIT may be forced to run loops and small stages.
testing::AssertionResult in_each_way(std::uint64_t seed, const std::function<testing::AssertionResult()>& check) {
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

void expect_for_each_seed(std::uint64_t default_count,
                          const std::function<testing::AssertionResult(std::uint64_t)>& check) {
  const std::uint64_t first = setting("STEEP_FUZZ_SEED", 0), count = setting("STEEP_FUZZ_PROGRAMS", default_count);
  for (std::uint64_t seed = first; seed - first < count; ++seed) {
    // The seed must be known even if a driver crashes.
    fmt::print("seed {}\n", seed);
    std::fflush(stdout);
    EXPECT_TRUE(check(seed)) << "Repeat it with STEEP_FUZZ_SEED=" << seed << " STEEP_FUZZ_PROGRAMS=1";
  }
}

TEST(RandomPrograms, GiveTheSameResultsOnBothEngines) {
  expect_for_each_seed(8, [](std::uint64_t seed) { return in_each_way(seed, [&] { return engines_agree(seed); }); });
}

template <class T>
testing::AssertionResult time_loops_agree(std::uint64_t seed, Engine engine) {
  const TimeLoops<T> program(seed, std::max(2, static_cast<int>(setting("STEEP_FUZZ_STATEMENTS", 24)) / 4));
  const auto run = [&](bool is_reference) {
    const UseEngine scope(is_reference ? Engine::Interpreter : engine);
    detail::passes::settings().optimises = !is_reference;
    return program.run(is_reference);
  };
  std::string problems;
  try {
    const std::vector<Reading> expected = run(true), actual = run(false);
    for (std::size_t k = 0, wrong = 0; k < expected.size() && wrong < 8; ++k) {
      const std::string found = difference<T>(expected[k], actual.at(k));
      if (found.empty()) continue;
      problems += fmt::format("read {}, {}: {}\n", k, expected[k].source, found);
      ++wrong;
    }
  } catch (const Error& error) {
    problems = fmt::format("It throws: {}\n", error.what());
  }
  if (problems.empty()) return testing::AssertionSuccess();
  return testing::AssertionFailure() << '\n' << problems << program.listing();
}

void expect_time_loops_agree(Engine engine, std::uint64_t default_count) {
  expect_for_each_seed(default_count, [&](std::uint64_t seed) {
    const auto check = [&] {
      return seed % 2 == 0 ? time_loops_agree<float>(seed, engine) : time_loops_agree<std::int32_t>(seed, engine);
    };
    return engine == Engine::Jit ? in_each_way(seed, check) : check();
  });
}

TEST(RandomTimeLoops, GiveTheResultsOfEagerStepsOnTheInterpreter) { expect_time_loops_agree(Engine::Interpreter, 100); }

TEST(RandomTimeLoops, GiveTheResultsOfEagerStepsOnTheJit) { expect_time_loops_agree(Engine::Jit, 4); }

testing::AssertionResult sweeps_agree(std::uint64_t seed) {
  std::string listing;
  const auto bits_on = [&](Engine engine) {
    detail::passes::settings().optimises = engine == Engine::Jit;
    const int statements = std::max(2, static_cast<int>(setting("STEEP_FUZZ_STATEMENTS", 24)) / 4);
    return Reading{.bits = test::bits_on(engine, [&] { return random_sweeps(seed, statements, listing); })};
  };
  const Reading expected = bits_on(Engine::Interpreter);
  return in_each_way(seed, [&] {
    const std::string found = difference<float>(expected, bits_on(Engine::Jit));
    return found.empty() ? testing::AssertionSuccess() : testing::AssertionFailure() << found << '\n' << listing;
  });
}

TEST(RandomSweeps, GiveTheSameBitsInEachWay) { expect_for_each_seed(6, sweeps_agree); }

TEST(RandomProducts, GiveTheSameBitsOnBothEngines) {
  expect_for_each_seed(8, [](std::uint64_t seed) {
    std::string listing;
    const auto bits_on = [&](Engine engine) {
      detail::passes::settings().optimises = engine == Engine::Jit;
      Reading reading{};
      reading.bits = test::bits_on(engine, [&] { return random_product(seed, listing); });
      return reading;
    };
    const Reading expected = bits_on(Engine::Interpreter), actual = bits_on(Engine::Jit);
    if (expected.bits == actual.bits) return testing::AssertionSuccess();
    return testing::AssertionFailure() << difference<double>(expected, actual) << '\n' << listing;
  });
}

}  // namespace
}  // namespace steep::fuzz
