// Runs random programs on both engines.
#include "core/passes/passes.hpp"
#include "products.hpp"
#include "program.hpp"
#include "seeds.hpp"
#include "sweeps.hpp"
#include "tests/support/engines.hpp"
#include "time_loop.hpp"

namespace steep::fuzz {
namespace {

/// Empty if it ran to its end.
std::string run_on(Engine engine, Program& program) {
  const UseEngine scope(engine);
  // The reference must not share a mistake in a pass that only saves work.
  detail::passes::settings().optimises = engine == Engine::Jit;
  try {
    program.run(most_statements());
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

TEST(RandomPrograms, GiveTheSameResultsOnBothEngines) {
  expect_for_each_seed(8, [](std::uint64_t seed) { return in_each_way(seed, [&] { return engines_agree(seed); }); });
}

template <class T>
testing::AssertionResult time_loops_agree(std::uint64_t seed, Engine engine) {
  const TimeLoops<T> program(seed, most_statements_in_a_body());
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
    return Reading{
        .bits = test::bits_on(engine, [&] { return random_sweeps(seed, most_statements_in_a_body(), listing); })};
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
