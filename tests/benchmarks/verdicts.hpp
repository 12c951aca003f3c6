// Matchers that say whether an array passes one of the benchmarks' checks.
#pragma once

#include <gmock/gmock.h>

#include <steep/steep.hpp>

#include "benchmarks/checks/inputs.hpp"
#include "benchmarks/checks/workloads.hpp"

namespace bench {

/// The checks are under test here, so the arrays come from the engine that builds no kernels.
class BenchmarkCheck : public testing::Test {
  steep::UseEngine engine_{steep::Engine::Interpreter};
};

MATCHER_P(Passes, check, negation ? "fails the check" : "passes the check") {
  const double error = check(arg.to_vector());
  *result_listener << "whose error is " << error << " tolerances";
  return checks::passes(error);
}

inline auto Fails(const checks::Check& check) { return testing::Not(Passes(check)); }

}  // namespace bench
